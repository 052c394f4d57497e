"""A Launch says what to run, and with which profiler."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from corcheck.model import watch
from corcheck.model.cell import Platform
from corcheck.model.check import Check
from corcheck.model.ending import Stop
from corcheck.model.evidence import Profiling
from corcheck.model.plan import Plan
from corcheck.model.subject import Settings, Subject
from corcheck.runtimes.dotnet import Runtime
from corcheck.subjects.trial import Trial
from corcheck.system import host


@dataclass(frozen=True)
class Scenario:
    """A check file's app. It runs in its own directory, and reports its own results."""

    check: Check
    runtime: Runtime


@dataclass(frozen=True)
class Assembly:
    """Any app, on a runtime that we choose and with the suite's settings."""

    path: Path
    arguments: Sequence[str]
    runtime: Runtime


@dataclass(frozen=True)
class Command:
    """A user's command, in the user's environment."""

    words: Sequence[str]
    on_terminal: bool = True  # otherwise it has no input, and its output is captured
    stop: Stop = field(default_factory=Stop)
    stdin: int | None = None  # on the terminal, a descriptor in place of our own
    runtime: Runtime | None = None  # the one that `dotnet` stands for, if we choose it


@dataclass(frozen=True)
class Launch:
    app: Scenario | Assembly | Command
    profiling: Profiling
    trial: Trial | None = None  # needed for LAYERED and DIRECT
    settings: Settings = ()  # they have the last word
    timeout: float | None = None  # in place of the usual limit
    plan: Plan | None = None
    alone: bool = False  # for a scenario with no layer: not even the witness is preloaded
    probed: bool = False  # for a command with no layer: the probe tells if a profiler is active

    @property
    def platform(self) -> Platform:
        return self.app.runtime.platform if self.app.runtime else host.platform()

    @property
    def emulated(self) -> bool:
        return self.platform.arch != host.arch()

    @property
    def held_seconds(self) -> float:
        """The most that its plan holds the app up."""
        slowdown = self.app.runtime.slowdown if self.app.runtime else 1
        return self.plan.held_seconds * slowdown if self.plan else 0.0

    @property
    def stop(self) -> Stop:
        return self.app.stop if isinstance(self.app, Command) else Stop()

    @property
    def subject(self) -> Subject | None:
        """Its build for the app's platform."""
        return self.trial.subject.on(self.platform) if self.trial else None

    @property
    def has_subject(self) -> bool:
        return self.profiling in (Profiling.LAYERED, Profiling.DIRECT)

    @property
    def watched(self) -> watch.Families:
        """The families of rules that look inside the subject."""
        if self.profiling is not Profiling.LAYERED or not self.trial:
            return ()
        usual: watch.Families = watch.CHEAP if isinstance(self.app, Command) else watch.FAMILIES
        if self.plan and self.plan.kind == "unlock":  # only a guarded heap shows what it provokes
            usual = tuple(dict.fromkeys((*usual, "mem")))
        return usual if self.trial.watch is None else self.trial.watch

    @property
    def attaches_subject(self) -> bool:
        return self.has_subject and bool(self.trial and self.trial.attach)
