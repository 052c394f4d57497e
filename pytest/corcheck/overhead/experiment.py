"""Runs the rounds, and proves of each run that the profiler was in it or was not."""

import contextlib
import dataclasses
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from corcheck.base.errors import SetupError, Status
from corcheck.base.text import tell
from corcheck.launch import notes
from corcheck.launch.notes import Noted
from corcheck.model.evidence import Profiling
from corcheck.overhead import runs
from corcheck.overhead.runs import Counts, Run, Sample, Spoilt, Workload
from corcheck.reports.progress import Progress
from corcheck.session.context import Session
from corcheck.subjects import own_launcher
from corcheck.system import children, signals

_USUAL_SECONDS = 75.0  # for the rounds, unless their number is given
_FEWEST_ROUNDS, _MOST_ROUNDS = 6, 40
_LOOKS_FOR_CRASH = 3


@dataclass
class Measured:
    without: list[Sample] = field(default_factory=list)  # one for each round
    with_it: list[Sample] = field(default_factory=list)
    processes: int = 0  # of .NET, in the last run with the profiler
    profiled: int = 0  # those in which it was active
    of_unprofiled: set[str] = field(default_factory=set)  # figures that came from one of the others
    rounds_with_loss: int = 0  # of a process, which ended with no exit only with the profiler
    counts: Counts | None = None
    uncounted: str = ""  # why there are no counts


class Experiment:
    def __init__(self, session: Session, workload: Workload) -> None:
        self._session, self._workload = session, workload
        self._found = Measured()
        self._is_notification_only = self._has_counted = False

    def run(self, rounds: int | None) -> Measured:
        """The number of rounds is fixed first: stopping at a good result would spoil the odds."""
        tell(["a trial round, and a run under the layer; neither counts"])
        began = time.monotonic()
        without, with_it = self._round(0)
        seconds = time.monotonic() - began
        self._workload.calibrate(without, with_it)
        self._count()
        rounds = rounds or min(max(round(_USUAL_SECONDS / seconds), _FEWEST_ROUNDS), _MOST_ROUNDS)
        tell([f"{rounds} rounds, which will take about {max(1, rounds * seconds):.0f} s"])
        with Progress(sys.stderr) as progress:
            progress.begin("rounds", rounds)
            progress.tick()
            for number in range(1, rounds + 1):
                without, with_it = self._round(number)
                self._found.without.append(without)
                self._found.with_it.append(with_it)
                progress.update(number, 0)
        return self._found

    def _round(self, number: int) -> tuple[Sample, Sample]:
        """The arms take turns to go first."""
        samples: dict[Profiling, Sample] = {Profiling.BARE: {}, Profiling.DIRECT: {}}
        for has_stopwatch in (False, True):
            for profiling in list(samples)[:: -1 if number % 2 else 1]:
                samples[profiling] |= self._sample(profiling, has_stopwatch)
        without, with_it = samples.values()
        if with_it.get(runs.LOST, 0) > without.get(runs.LOST, 0):
            self._look_for_crash()
        return without, with_it

    def _look_for_crash(self) -> None:
        """The lost process may instead have been killed by its parent, as a slow test host is."""
        self._found.rounds_with_loss += 1
        if self._found.rounds_with_loss > _LOOKS_FOR_CRASH:
            return
        crashes = {}
        for profiling in (Profiling.BARE, Profiling.DIRECT):
            with self._run(profiling, False) as run:
                crashes[profiling] = self._workload.crashes(run)
        if new := [each for each in crashes[run.profiling] if each not in crashes[Profiling.BARE]]:
            raise run.blamed(f"a process of the command crashed: {new[0]}; try corcheck exec")

    def _sample(self, profiling: Profiling, has_stopwatch: bool) -> Sample:
        with self._run(profiling, has_stopwatch) as run:
            try:
                sample = (self._workload.time if has_stopwatch else self._workload.measure)(run)
            except Spoilt:
                raise
            except SetupError:
                # A profiler that has not loaded never becomes ready, and that is the lesser news.
                if profiling is Profiling.DIRECT and (processes := notes.read(run.directory)):
                    self._prove_present(processes)
                raise
            processes = notes.read(run.directory)
        if profiling is Profiling.BARE:
            _prove_absent(processes)
        else:
            self._prove_present(processes)
            others = {each.pid for each in processes if not self._is_profiled(each)}
            self._found.of_unprofiled |= {
                figure for figure, key in runs.PROCESS_OF.items() if sample.get(key) in others
            }
        # One that was killed may not have got as far as its first callback.
        exited = [each for each in processes if each.peak_bytes] or processes[:1]
        if has_stopwatch and not all(each.is_watched for each in exited):
            raise SetupError("the runtime did not load the stopwatch, which times the GC pauses")
        return sample

    def _prove_present(self, processes: Sequence[Noted]) -> None:
        if not any(map(self._is_profiled, processes)):
            self._count()  # which tells a notification-only profiler, and why one does not load
        profiled = sum(map(self._is_profiled, processes))
        if not profiled:
            why = self._found.uncounted or "it does load under the layer"
            raise Spoilt(
                Status.NOTHING_TESTED,
                f"the profiler did not load, so nothing was measured: {why}; try corcheck doctor",
            )
        self._found.processes, self._found.profiled = len(processes), profiled

    def _is_profiled(self, process: Noted) -> bool:
        return process.has_library and (process.has_main_profiler or self._is_notification_only)

    def _count(self) -> None:
        """The figures are worth having even if this run fails."""
        if self._has_counted:
            return
        self._has_counted = True
        with self._run(Profiling.LAYERED, False) as run:
            try:
                counts, problem = self._workload.count(run), ""
            except SetupError as error:
                counts, problem = None, str(error)
            summaries, processes = run.summaries(), notes.read(run.directory)
        if not (ready := [each for each in summaries if each.ready]):
            found = (f for each in summaries for f in each.findings if f.rule.family == "load")
            causes = (f"{each.rule.id}: {each.message.splitlines()[0]}" for each in found)
            self._found.uncounted = next(causes, problem or "the runtime never opened the library")
        elif counts is None:
            self._found.uncounted = problem
        else:
            self._found.counts = dataclasses.replace(counts, summaries=ready)
        has_main = any(each.has_main_profiler for each in processes)
        self._is_notification_only = bool(ready and processes and not has_main)

    @contextlib.contextmanager
    def _run(self, profiling: Profiling, has_stopwatch: bool) -> Iterator[Run]:
        """No process of a run may take time from the next."""
        session = self._session
        assert session.trial
        with (
            session.workspace.scratch() as directory,
            children.adopted() as orphanage,
            signals.on_stop_signal(orphanage.kill_all),
        ):
            try:
                yield Run(
                    session.trial, session.options.settings, profiling, has_stopwatch, directory
                )
            except SetupError:
                own_launcher.require_running(session.trial.subject)
                raise
            finally:
                orphanage.kill_all()
        own_launcher.require_running(session.trial.subject)


def _prove_absent(processes: Sequence[Noted]) -> None:
    if not processes:
        problem = "no .NET process started with corcheck's variables and with profiling allowed"
    elif any(each.has_main_profiler for each in processes):
        problem = "a profiler was active in the run that must have none; the command loads it"
    else:
        return
    raise Spoilt(Status.NOTHING_TESTED, f"nothing was measured: {problem}")
