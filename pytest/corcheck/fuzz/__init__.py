"""`corcheck fuzz`: generated programs, with and without the subject."""
