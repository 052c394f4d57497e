"""Frozen data that the other packages hand to each other. Nothing here does I/O."""
