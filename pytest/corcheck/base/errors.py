"""Exit statuses, and the error that is shown as one line instead of a traceback."""

import difflib
import signal
from collections.abc import Iterable
from enum import IntEnum


class Status(IntEnum):
    PASSED = 0
    FAILED = 1
    ERROR = 2
    NOTHING_TESTED = 3


class SetupError(Exception):
    """Bad usage, bad input or a missing tool. The message is one line that names the cause."""


class Interrupted(KeyboardInterrupt):
    """A signal asked corcheck to stop."""

    def __init__(self, number: int) -> None:
        super().__init__(signal.Signals(number).name)
        self.number = number


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Says that NAME is no KIND, and what was probably meant."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    message = f"unknown {kind} '{name[:60]}'"
    if nearest := difflib.get_close_matches(name[:60].casefold(), by_folded, n=1, cutoff=0.5):
        return f"{message}; did you mean {by_folded[nearest[0]]}?"
    if len(by_folded) <= 12:
        return f"{message}; choose from {', '.join(by_folded.values())}"
    return message


def signal_of(interrupt: KeyboardInterrupt) -> int:
    """One that we raised names its signal; Python's own is Ctrl-C."""
    return getattr(interrupt, "number", int(signal.SIGINT))


def cause_of(error: SetupError | OSError) -> str:
    if not isinstance(error, OSError):
        return str(error)
    cause = error.strerror or str(error)
    return f"{error.filename}: {cause}" if error.filename else cause
