"""What a sanitizer in a process has to say."""

from dataclasses import dataclass

from corcheck.model.finding import Finding

ADDRESS, THREAD, UNDEFINED = "address", "thread", "undefined"  # as in -fsanitize= and in rule IDs
NAMES = {ADDRESS: "ASan", THREAD: "TSan", UNDEFINED: "UBSan"}


@dataclass(frozen=True)
class Sanitized:
    kinds: tuple[str, ...]
    findings: tuple[Finding, ...] = ()
    ended_it: bool = False  # a sanitizer ended the process, at a report
    trouble: str = ""  # why the process was not checked as it should have been
    displaced: tuple[str, ...] = ()  # the families of our own watch that stood aside
