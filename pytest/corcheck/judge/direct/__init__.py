"""Runs with the subject and no layer, where that is what the user asked for."""
