"""The shapes of the corpus, which share a process and each get a result."""
