"""The `corcheck` command: a thin front on the other packages."""
