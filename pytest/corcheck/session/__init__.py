"""A run from its options to its results: what is launched, how often, and what is kept."""
