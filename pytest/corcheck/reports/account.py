"""All that is known when a run has ended. Every report is made from this alone."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from corcheck.base.errors import Status
from corcheck.base.statuses import describe_exit
from corcheck.base.text import counted, listed
from corcheck.inject.sweep import Sweep
from corcheck.judge.gate.review import Review
from corcheck.judge.status import MAYBE_DEADLOCKED, idle_cells
from corcheck.model.result import Outcome, Result, by_cell, systems_of
from corcheck.model.subject import Subject
from corcheck.model.tally import Tally, combined
from corcheck.reports import injection
from corcheck.reports.reproduce import Reproduce

Front = Literal["run", "exec", "fuzz", "explore", "pytest"]
_UNTRIED = (Outcome.NOT_EXERCISED, Outcome.SKIPPED)
_NOUNS = {
    "exec": ("process", "processes"),
    "fuzz": ("program",),
    "explore": ("assembly", "assemblies"),
}


@dataclass(frozen=True)
class Account:
    command: Front
    subject: Subject | None  # None for the reference
    results: Sequence[Result]  # with nothing injected
    status: int  # a Status, or 128 and the signal that interrupted the run
    reproduce: Reproduce
    review: Review = field(default_factory=Review)
    swept: Sweep | None = None
    seconds: float = 0.0
    obstacle: str = ""  # why there is no result at all
    facts: Mapping[str, object] = field(default_factory=dict)  # the command's own keys in the JSON
    about: Mapping[str, str] = field(default_factory=dict)  # and its own lines on the page

    @property
    def interrupted(self) -> bool:
        return self.status > 128

    @property
    def systems(self) -> set[str]:
        return systems_of(self.results)

    @property
    def injected(self) -> Sequence[Result]:
        return self.swept.results if self.swept else []

    @property
    def everything(self) -> list[Result]:
        return [*self.results, *self.injected]

    @functools.cached_property
    def tally(self) -> Tally:
        return combined(result.subject.tally for result in self.results)

    def verdict(self) -> tuple[str, str]:
        """The status in a word or a few, and a sentence that gives the ground for it."""
        if self.interrupted:
            by = "" if self.command == "pytest" else f" by {describe_exit(128 - self.status)}"
            return "Interrupted", f"The run was stopped{by} before its end, so this is no pass."
        if self.status == Status.ERROR:
            if self.obstacle:
                return "Error", f"The run could not be made: {self.obstacle}"
            failed = self._share(Outcome.FAILED)
            also = f", and {failed} failed" if failed else ""
            return "Error", f"{self._share(Outcome.ERROR)} could not be judged{also}."
        if self.status == Status.FAILED:
            return "Failed", f"{self._share(Outcome.FAILED)} failed."
        if self.status == Status.PASSED:
            late = sum(each.outcome is Outcome.SKIPPED for each in self.injected)
            but = f" The time budget left out {counted(late, 'injection')}." * bool(late)
            return "Passed", f"{self._share(Outcome.PASSED)} passed, and none failed.{but}"
        if any(result.not_loaded for result in self.results):
            return "The profiler did not load", "This is no pass. The findings say why."
        if any(result.subject.maybe_deadlocked for result in self.results):
            return "Nothing was tested", f"This is no pass: {MAYBE_DEADLOCKED}."
        idle = idle_cells(self.results)
        if 0 < len(idle) < len(by_cell(self.results)):
            ground = "This is no pass: what passed in the other cells says nothing of that."
            return f"Nothing was tested in {listed(idle)}", ground
        if self.swept and (cause := injection.why_nothing(self.swept)):
            return "Nothing was injected", f"This is no pass: {cause}."
        cause = self.obstacle or f"no {self._nouns()[0]} passed or failed"
        return "Nothing was tested", f"This is no pass: {cause}."

    def _share(self, outcome: Outcome) -> str:
        parts = []
        struck = [each for each in self.injected if each.outcome not in _UNTRIED]
        for results, nouns in ((self.results, self._nouns()), (struck, ("injection",))):
            if number := sum(result.outcome is outcome for result in results):
                parts.append(f"{number} of {counted(len(results), *nouns)}")
        return " and ".join(parts)

    def _nouns(self) -> tuple[str, ...]:
        if self.command in _NOUNS:
            return _NOUNS[self.command]
        return ("scenario run",) if len(by_cell(self.results)) > 1 else ("scenario",)
