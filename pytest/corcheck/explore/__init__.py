"""`corcheck explore`: has a subject rewrite every method of real assemblies."""
