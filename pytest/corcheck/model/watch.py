"""The families of rules that look inside the subject, which --watch chooses among."""

FAMILIES = ("mem", "leak", "fd", "lock", "signal")
CHEAP = ("fd", "lock", "signal")  # the default for a user's own command

Families = tuple[str, ...]
