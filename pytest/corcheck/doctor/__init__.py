"""Why a profiler does or does not load, what it does once loaded, and its first config."""
