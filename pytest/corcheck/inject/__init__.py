"""Choosing the plans of --inject and --replay."""
