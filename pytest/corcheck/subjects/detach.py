"""The ways to ask a profiler to detach. The diagnostics port has no command for that."""

import re

OURS = "call:corcheck_detach"  # for the reference and the misbehaving profiler

_WAY = re.compile(r"self|file:.+|call:[A-Za-z_]\w*", re.S | re.A)


def complaint(way: str) -> str | None:
    return None if _WAY.fullmatch(way) else f"expected self, file:PATH or call:NAME, not '{way}'"
