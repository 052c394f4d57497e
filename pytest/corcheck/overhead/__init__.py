"""`corcheck overhead`: what a profiler costs. docs/overhead.md has the method."""
