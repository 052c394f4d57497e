"""What `corcheck init` finds out about a profiler, and the config that it writes."""
