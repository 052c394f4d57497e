"""Control runs for shapes that failed in a shared process.

A run of the profiler without the layer, and without the shapes that passed, answers two questions
at once: whether the profiler is at fault, and whether the shape fails by itself.
"""

import shutil
from collections.abc import Mapping, Sequence

from corcheck.judge import blame, endings
from corcheck.judge.shapes import division
from corcheck.model.evidence import Evidence, Profiling
from corcheck.model.finding import Finding
from corcheck.model.result import Result
from corcheck.product import corpus
from corcheck.runtimes.dotnet import Runtime
from corcheck.session.scenarios import Runs

_STALL_SECONDS = 0.05


def settings_for(
    names: Sequence[str], runtime: Runtime, *, has_hung: bool = False
) -> list[tuple[str, str]]:
    """For a process with just these shapes. Once one HAS_HUNG, others may hang side by side.

    A heavy shape must not be among them: short of processor time, it would seem to hang too.
    """
    overlaps = has_hung and corpus.heavy().isdisjoint(names)
    stall = [("CORCHECK_SHAPE_STALL", str(_STALL_SECONDS * runtime.slowdown))]
    return [("CORCHECK_SHAPES", ",".join(names)), *stall * overlaps]


class Controls:
    def __init__(self, runs: Runs) -> None:
        self._runs = runs
        self._causes: set[tuple[object, ...]] = set()  # of the crashes and hangs that came again
        self._came_again: dict[str, bool] = {}  # by shape

    def doubted(self, stopped: Mapping[str, Result]) -> set[str]:
        """Of the shapes in whose turn a process ended, those that may not be the cause."""
        return {name for name, result in stopped.items() if not self._is_cause(name, result)}

    def borne_out(self, accused: Mapping[str, Result]) -> list[str]:
        """Of the shapes that ended badly, those that the control runs blame on the profiler."""
        wrong = [name for name in accused if name not in self._came_again]
        guilty = [name for name in accused if self._came_again.get(name)]
        if wrong:
            # Backwards, so that damage which an earlier shape did is not done first again.
            scenario = self._run(Profiling.DIRECT, wrong[::-1]).scenario
            guilty += [n for n in wrong if scenario and division.failures_of(n, scenario.report)]
        return guilty if guilty and not _flaws(self._run(Profiling.BARE, guilty)) else []

    def _is_cause(self, name: str, result: Result) -> bool:
        ending = next((f for f in reversed(result.findings) if f.is_ending), None)
        if ending is None:  # it was stopped at a finding, if that is its own
            return bool(result.findings)
        if not ending.stands:
            return True
        if name not in self._came_again:
            cause = _cause(ending, name)
            came_again = bool(blame.proof(result)) or cause in self._causes
            if not came_again:
                flaws = _flaws(self._run(Profiling.DIRECT, [name]))
                came_again = any(each.rule.id == ending.rule.id for each in flaws)
            self._causes |= {cause} if came_again and cause else set()
            self._came_again[name] = came_again
        return self._came_again[name]

    def _run(self, profiling: Profiling, names: Sequence[str]) -> Evidence:
        evidence = self._runs.launch(
            profiling, settings=settings_for(names, self._runs.app.runtime)
        )
        shutil.rmtree(evidence.directory)
        return evidence


def _flaws(evidence: Evidence) -> list[Finding]:
    assert evidence.scenario
    return endings.of_scenario(evidence, evidence.scenario)


def _cause(ending: Finding, shape: str) -> tuple[object, ...]:
    """What it has in common with the endings that one control run can speak for.

    It is empty if the shape may only be slow, or suffer from damage that another shape did.
    """
    if ending.rule.id == "app.hang":
        return () if shape in corpus.heavy() else (ending.rule.id,)
    names = [frame.symbol or "" for frame in ending.stack if frame.managed]
    is_in_shape = corpus.shapes()[shape][0].module in map(division.module_in, names)
    is_in_callback = bool(ending.during or ending.thread) or "; in progress: " in ending.message
    return ending.identity if is_in_shape or is_in_callback else ()
