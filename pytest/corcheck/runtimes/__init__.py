"""Finding, fetching and starting a .NET runtime."""
