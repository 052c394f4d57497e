"""Why a profiler does or does not load."""
