"""Attending a launcher that belongs to a profiler."""
