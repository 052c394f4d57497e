"""One start of a workload: its variables, what it gives, and the ways in which it can go wrong."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from corcheck.base.errors import SetupError, Status
from corcheck.launch import files, notes, start
from corcheck.launch.notes import Noted, Span
from corcheck.launch.request import Command, Launch
from corcheck.model.evidence import Profiling
from corcheck.model.subject import Settings, Subject
from corcheck.model.summary import Summary
from corcheck.model.tally import Activity, Usage, combined
from corcheck.product import events
from corcheck.runtimes import environment
from corcheck.subjects.trial import Trial
from corcheck.traces import summaries

# What a sample has besides its figures.
LOADING = "loading"  # seconds from the start until the profiler, if any, was initialised
START_JIT, START_METHODS = "start_jit", "start_methods"  # compilation during start-up
WORK_JIT, WORK_METHODS = "work_jit", "work_methods"  # and in the whole of a command
WORK_PAUSE = "work_pause"  # seconds of GC pause for a request, or in the whole of a command
CLIENT_BUSY = "client_busy"  # the share of its time in which the load generator was working
COLD = "cold"  # 1 if the JIT was still at work when the load began
LOST = "lost"  # the .NET processes that ended with no call of exit
# For each figure that is of one process, the key of that process's ID.
PROCESS_OF = {"memory": "largest_process", "startup": "first_process"}

Sample = dict[str, float]  # it lacks a figure that the run could not give
Activities = Mapping[Activity, Usage]


class Spoilt(SetupError):
    """A run that the profiler is to blame for, or that proves nothing of it."""

    def __init__(self, status: Status, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Run:
    trial: Trial
    settings: Settings
    profiling: Profiling
    has_stopwatch: bool
    directory: Path

    @property
    def subject(self) -> Subject:
        return self.trial.subject

    def variables(self, base: dict[str, str]) -> dict[str, str]:
        """Unlike any other launch's, they preload nothing."""
        if self.trial.is_ours:
            base = base | environment.recording(self.directory / files.TRACE, events.default_mask())
        return self._noting(start.with_profiler(self.launch(Command(())), base, self.directory))

    def under_layer(self, words: Sequence[str]) -> dict[str, str]:
        """The variables of `exec`, which keep a command's children under the layer."""
        return self._noting(start.of(self.launch(Command(words)), self.directory).variables)

    def blamed(self, message: str) -> SetupError:
        """For a workload that has crashed, hung or failed."""
        if self.profiling is Profiling.BARE:
            return SetupError(f"even with no profiler, {message}")
        return Spoilt(Status.FAILED, f"with the profiler, {message}")

    def summaries(self) -> list[Summary]:
        """Of the layer's traces, so far."""
        traces = sorted(self.directory.glob(f"{files.LAYER_TRACE}*"))
        return list(filter(None, map(summaries.read_if_possible, traces)))

    def activities(self) -> Activities:
        return combined(each.tally for each in self.summaries()).activities

    def launch(self, command: Command, timeout: float | None = None) -> Launch:
        # The watch would add to the times of the callbacks.
        trial = dataclasses.replace(self.trial, watch=())
        return Launch(command, self.profiling, trial, self.settings, timeout)

    def _noting(self, variables: dict[str, str]) -> dict[str, str]:
        # The stopwatch must also work in a process that the subject declines.
        losses = 1 + (self.has_stopwatch and self.profiling is not Profiling.BARE)
        variables = notes.with_probe(variables, self.directory, self.subject.library, losses)
        return notes.with_stopwatch(variables, self.directory) if self.has_stopwatch else variables


@dataclass(frozen=True)
class Counts:
    """What the profiler did in a run under the layer."""

    startup: Activities
    work: Activities  # under load, or in the whole of a command
    requests: int = 1  # 1 for a command
    summaries: Sequence[Summary] = field(default_factory=list)


class Workload(Protocol):
    @property
    def title(self) -> str: ...

    @property
    def unmeasurable(self) -> Mapping[str, str]:
        """Each figure that it cannot give, with the reason."""

    def measure(self, run: Run) -> Sample:
        """With no stopwatch."""

    def time(self, run: Run) -> Sample:
        """What only the stopwatch can tell."""

    def count(self, run: Run) -> Counts: ...

    def crashes(self, run: Run) -> list[str]:
        """Those that a witness sees, which no measured run has."""

    def calibrate(self, without: Sample, with_it: Sample) -> None:
        """Learns from a round that does not count."""


def of_pauses(pauses: Sequence[Span], requests: int = 1) -> Sample:
    lengths = [end - began for began, end in pauses]
    total = sum(lengths)
    figures = {"gc_pause": total / len(lengths), "gc_longest": max(lengths)} if lengths else {}
    return figures | {WORK_PAUSE: total / requests}


def of_start_jit(processes: Iterable[Noted], until: float) -> Sample:
    lengths = [b - a for each in processes for a, b in each.compilations if b <= until]
    return {START_JIT: sum(lengths), START_METHODS: len(lengths)}


def since(before: Activities, now: Activities) -> Activities:
    pairs = ((activity, before.get(activity, Usage()), usage) for activity, usage in now.items())
    return {
        each: Usage(b.calls - a.calls, b.ns - a.ns) for each, a, b in pairs if b.calls > a.calls
    }
