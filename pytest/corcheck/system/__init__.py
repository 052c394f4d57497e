"""All that knows the operating system: processes, signals, files and binary formats."""
