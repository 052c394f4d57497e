"""Sorts findings by cause. `grouping.by_cause` is the way in."""
