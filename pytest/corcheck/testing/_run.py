"""What a test asks for, and what it gets back."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from corcheck.base.errors import unknown
from corcheck.product import catalogue
from corcheck.testing._trace import Trace


@dataclass(frozen=True)
class Failure:
    """Makes a method of the runtime fail, to reach an error path."""

    method: str
    """Such as "GetModuleMetaData", with or without its interface."""
    result: str | None = None
    """Such as "E_OUTOFMEMORY". It may be left out if the method has only one way to fail."""
    call: int | None = field(default=None, kw_only=True)
    """Only this call fails, counted from 1. Otherwise every call does."""


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One broken rule at one place."""

    rule: str
    severity: str
    """Either "error" or "warning"."""
    message: str
    count: int
    method: str
    """The managed method or type that it concerns, or ""."""
    suppressed: bool
    """Whether a suppression or the baseline accepts it."""


@dataclass(frozen=True, kw_only=True)
class Run:
    """One run of an app."""

    status: int | None
    """The exit status: negative for a signal, and None if it was killed at the time limit."""
    output: str = field(repr=False)
    """The last 256 KiB of its standard output and error, together."""
    trace: Trace
    """What passed between the runtime and the profiler in the app's own process."""
    _findings: Sequence[Finding] = field(repr=False)

    def findings(self, *ids: str) -> list[Finding]:
        """Those of the rules IDS, or of all, in the app and its .NET children."""
        __tracebackhide__ = True
        for each in ids:
            if each not in catalogue.rules():
                raise ValueError(unknown("rule", each, catalogue.rules()))
        return [finding for finding in self._findings if not ids or finding.rule in ids]
