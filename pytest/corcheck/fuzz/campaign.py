"""Tries programs until the time is up, and shrinks each new kind of failure as soon as it comes."""

import dataclasses
import functools
import itertools
import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from corcheck.base.errors import SetupError, cause_of
from corcheck.fuzz import causes, saving, trial
from corcheck.fuzz.saving import Saved
from corcheck.fuzz.trial import Counts, Failure, Tried
from corcheck.model import watch
from corcheck.model.result import Outcome, Result
from corcheck.session.context import Session
from corcheck.system import workers

SEED_LIMIT = 10**12
MOST_FAILURES = 10_000
_FULLY_WATCHED = 4  # one program in so many, since guarding the heap costs a quarter more
_MOST_SHRINKS, _MOST_LATE_SHRINKS = 16, 4
_ROUND = 256  # programs for each worker, unless there is news before that


@dataclass(frozen=True)
class Limits:
    seconds: float | None
    programs: int | None
    jobs: int


@dataclass(frozen=True)
class _Program:
    number: int
    seed: int
    cell: str


@dataclass(frozen=True)
class _Idle:
    """A job that gave nothing to keep. The workers take None for a worker's death."""

    trouble: str = ""


_Answer = Saved | Tried | _Idle


class Campaign:
    """Its fields are current at any moment, so that an interrupt loses nothing."""

    def __init__(self, session: Session, seed: int, limits: Limits, directory: Path) -> None:
        self.session, self.limits, self.directory = session, limits, directory
        self.programs: list[Tried] = []
        self.counts = Counts()
        self.failures: list[Failure] = []
        self.saved: list[Saved] = []
        self.troubles: list[Result] = []
        self._attempted: list[Failure] = []
        self._shrinking = self._late_shrinks = 0
        self._deadline = time.monotonic() + (limits.seconds or float("inf"))
        every = map(_Program, itertools.count(), seeds(seed), itertools.cycle(session.runtimes))
        self._upcoming = itertools.islice(every, limits.programs)
        self._waiting: list[_Program] = []
        self._round_is_over = session.workspace.shared() / "round-is-over"  # seen by the workers

    def run(self, tick: Callable[[], None]) -> None:
        while True:
            self._round_is_over.unlink(missing_ok=True)
            room = _ROUND * self.limits.jobs - len(self._waiting)
            self._waiting += itertools.islice(self._upcoming, room)
            programs = list(self._waiting) if self._goes_on() else []
            shrinks = self._worth_shrinking()
            if not programs:
                shrinks = shrinks[: _MOST_LATE_SHRINKS - self._late_shrinks]
                self._late_shrinks += len(shrinks)
            self._attempted += shrinks
            self._shrinking = len(shrinks)
            work: list[Failure | _Program] = [*shrinks, *programs]
            if not work:
                return
            jobs = [functools.partial(self._do, each) for each in work]
            workers.call_each(jobs, self.limits.jobs, functools.partial(self._receive, work), tick)

    def sorting(self) -> causes.Sorting:
        return causes.sort(self.failures, self.saved, self.counts)

    def _goes_on(self) -> bool:
        """More programs would only repeat an error, or that nothing gets rewritten."""
        outcomes = {each.result.outcome for each in self.programs}
        if self.troubles or Outcome.ERROR in outcomes or len(self.failures) >= MOST_FAILURES:
            return False
        if len(self.programs) < len(self.session.runtimes):
            return True
        return outcomes != {Outcome.NOT_EXERCISED} and time.monotonic() < self._deadline

    def _worth_shrinking(self) -> list[Failure]:
        """For each kind of finding the simplest, which is least likely to have two causes."""
        tried = {each.finding.cause for each in self._attempted if not causes.is_nameless(each)}
        chosen: dict[object, Failure] = {}
        sorting = self.sorting()
        for each in (*_simplest_first(sorting.unexplained), *_simplest_first(sorting.doubtful)):
            if causes.is_nameless(each) and each not in self._attempted:
                chosen.setdefault(None, each)
            elif not causes.is_nameless(each) and each.finding.cause not in tried:
                chosen.setdefault(each.finding.cause, each)
        return list(chosen.values())[: _MOST_SHRINKS - len(self._attempted)]

    def _do(self, work: Failure | _Program) -> _Answer:
        try:
            if isinstance(work, Failure):
                return saving.shrink_and_save(self.session, work, self.directory) or _Idle()
            is_late = (
                work.number >= len(self.session.runtimes) and time.monotonic() > self._deadline
            )
            if is_late or self._round_is_over.exists():
                return _Idle()
            return trial.run(self._watching(work), self.session.runtimes[work.cell], work.seed)
        except (SetupError, OSError) as error:
            return _Idle(cause_of(error))

    def _watching(self, program: _Program) -> Session:
        tested = self.session.trial
        assert tested
        if tested.watch is not None or program.number % _FULLY_WATCHED == 0:
            return self.session
        return dataclasses.replace(
            self.session, trial=dataclasses.replace(tested, watch=watch.CHEAP)
        )

    def _receive(
        self, work: Sequence[Failure | _Program], index: int, answer: _Answer | None
    ) -> None:
        done = work[index]
        if isinstance(answer, Saved) and isinstance(done, Failure):
            # It came back as a copy, and the causes know a failure by its identity.
            self.saved.append(dataclasses.replace(answer, failure=done))
        elif isinstance(answer, Tried) and isinstance(done, _Program):
            self._waiting.remove(done)
            self.programs.append(Tried(answer.seed, answer.result))
            self.counts.add(answer.counts)
            self.failures += answer.failures
        elif isinstance(answer, _Idle) and not answer.trouble:
            if isinstance(done, _Program):
                return
        else:
            trouble = answer.trouble if isinstance(answer, _Idle) else "a worker process was killed"
            blank = trial.blank(done.seed, self.session.runtimes[done.cell])
            self.troubles.append(blank.but(reason=trouble))
        # What a shrink in progress finds may explain the other failures.
        self._shrinking -= isinstance(done, Failure)
        if not self._goes_on() or (not self._shrinking and self._worth_shrinking()):
            self._round_is_over.touch()


def _simplest_first(failures: Sequence[Failure]) -> list[Failure]:
    return sorted(failures, key=lambda each: (each.slot is None, len(each.features)))


def seeds(first: int) -> Iterator[int]:
    """Each program has a seed of its own, which gives that program first."""
    yield first
    later = random.Random(first)
    while True:
        yield int(later.random() * SEED_LIMIT)  # only random() is the same in every Python
