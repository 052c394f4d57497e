"""The profiler under test: how a user describes it, and making it ready to start."""
