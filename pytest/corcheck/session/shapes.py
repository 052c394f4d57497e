"""Runs the corpus under a subject in as few processes as decide every shape.

One process runs all the shapes, and the judge divides its evidence among them. Only the shapes
that this leaves undecided, as a crash does those after it, run again, and together. A shape runs
alone only if a control run does not bear out what the shared process showed of it.
"""

import shutil
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from corcheck.checks import checkfile
from corcheck.judge import blame, merging, verdict
from corcheck.judge.shapes import sharing, stages
from corcheck.judge.terms import Terms
from corcheck.model.check import SUBJECT
from corcheck.model.evidence import Evidence, Profiling
from corcheck.model.result import Outcome, Result
from corcheck.product import corpus
from corcheck.runtimes.dotnet import Runtime
from corcheck.session import own_check, scenarios
from corcheck.session.context import Session
from corcheck.session.shape_controls import Controls, settings_for

_DRIVER = "Shapes.Driver"  # the app that keeps a journal
_MOST_RUNS_FOR_NAMES = 2
_NOT_REACHED = "the app ended before it reached any shape"


@dataclass(frozen=True)
class Corpus:
    whole: Result
    shapes: Mapping[str, Result]  # a shape that is missing must run alone


def run(session: Session, file: Path, runtime: Runtime, wanted: Sequence[str]) -> Corpus:
    """WANTED are the shapes that need a result."""
    started = time.monotonic()
    blanks = {name: scenarios.blank(checkfile.shape_path(file, name), runtime) for name in wanted}
    with scenarios.opened(session, file, runtime) as runs:
        check = runs.app.check
        # A process that has ended early was not compared with a check file's lines.
        has_lines = any(each.prefix == SUBJECT for each in check.directives)
        if session.trial is None or check.app != _DRIVER or has_lines or runs.obstacle():
            whole = scenarios.run(session, file, runtime)
            shared = blanks if stages.speaks_for_all(whole) else {}
            return Corpus(whole, stages.share(whole, shared, corpus.shapes()))
        found = _Sweep(runs, file, blanks).carry_out()
    return Corpus(scenarios.timed(found.whole, started), found.shapes)


@dataclass
class _Round:
    """One of the --repeat runs of the corpus."""

    wholes: list[Result] = field(default_factory=list)  # of each process
    results: dict[str, Result] = field(default_factory=dict)
    groups: list[list[str]] = field(default_factory=list)  # each is yet to get a process
    by_method: bool = False
    has_hung: bool = False
    runs_for_names: int = 0
    false_starts: int = 0


class _Sweep:
    def __init__(self, runs: scenarios.Runs, file: Path, blanks: Mapping[str, Result]) -> None:
        self.runs, self.session, self.file, self.blanks = runs, runs.session, file, blanks
        assert self.session.trial
        self.trial, self.controls = self.session.trial, Controls(runs)
        self.alone: set[str] = set()
        self.owners: dict[tuple[object, ...], set[str]] = {}
        self.kept: dict[str, Path] = {}  # the files of the first process in which an ID failed
        self.has_method_patterns = any(s.method != "*" for s in self.trial.subject.suppressions)

    def carry_out(self) -> Corpus:
        rounds = [self._round() for _ in range(self.runs.repeat)]
        each_whole = [sharing.with_later(each.wholes[0], each.wholes[1:]) for each in rounds]
        whole = merging.merged(self.runs.terms.blank, [[each] for each in each_whole])
        self.runs.bad_endings = sum(each.ended_badly for each in each_whole)
        results = {
            name: merging.merged(blank, [[each.results[name]] for each in rounds])
            for name, blank in self.blanks.items()
            if name not in self.alone and all(name in each.results for each in rounds)
        }

        accused = {name: result for name, result in results.items() if result.ended_badly}
        guilty = self.controls.borne_out(accused)
        proven = blame.Controls(None, direct_failed=True)
        results = {n: r for n, r in results.items() if n not in accused} | {
            name: blame.assign(accused[name], proven) for name in guilty
        }
        if whole.ended_badly:
            whole = blame.assign(whole, proven) if guilty else self.runs.blamed(whole)

        handed_on = frozenset(key for key, names in self.owners.items() if names <= results.keys())
        beside = frozenset(f.rule.id for f in whole.findings if f.identity not in handed_on)
        whole = self.runs.explained(whole.with_subject(handed_on=handed_on), corpus.modules())
        common = {"beside": beside, "unrewritten": whole.subject.unrewritten}
        results = {n: r.with_subject(**common) if r.details else r for n, r in results.items()}
        return Corpus(self._with_files(whole), {n: self._with_files(r) for n, r in results.items()})

    def _round(self) -> _Round:
        state = _Round()
        self._process(state, list(corpus.shapes(self.runs.app.runtime.major)))
        while state.groups:
            self._process(state, state.groups.pop())
        return state

    def _process(self, state: _Round, names: list[str]) -> None:
        is_first = not state.wholes
        settings = settings_for(names, self.runs.app.runtime, has_hung=state.has_hung)
        settings += [("CORCHECK_FINDINGS_BY_METHOD", "1")] * state.by_method
        settings += [("CORCHECK_MORE_BODIES", "1")] * bool(state.runs_for_names)
        evidence = self.runs.launch(Profiling.LAYERED, settings=() if is_first else settings)
        (whole,) = verdict.judge(evidence, self.runs.terms)
        results: Mapping[str, Result] = {}
        if is_first and stages.speaks_for_all(whole):
            results = stages.share(whole, self.blanks, corpus.shapes())
        elif sharing.is_divisible(whole, evidence):
            whole, results = self._divided(state, names, evidence)
        elif evidence.scenario and not evidence.scenario.report.turns:
            results = self._after_false_start(state, names, whole)
        if is_first:
            (whole,) = own_check.after_app(self.trial, [whole], evidence.directory)
        state.wholes.append(whole)
        state.results |= results
        self._keep(evidence.directory, whole, results.values())

    def _divided(
        self, state: _Round, names: Sequence[str], evidence: Evidence
    ) -> tuple[Result, Mapping[str, Result]]:
        shared = sharing.judge(
            evidence,
            self.runs.terms,
            {name: corpus.shapes()[name] for name in names},
            self._terms_of,
            by_method=state.by_method or self.has_method_patterns,
            may_repeat=state.runs_for_names < _MOST_RUNS_FOR_NAMES or self.has_method_patterns,
        )
        for identity, owners in shared.owners.items():
            self.owners.setdefault(identity, set()).update(owners)
        left = shared.division
        state.by_method |= left.by_method
        state.has_hung |= evidence.ended.timed_out
        state.runs_for_names += bool(left.unnamed)

        stopped = {name: shared.results[name] for name in left.stopped}
        doubted = self.controls.doubted(stopped)
        self.alone |= doubted
        unfinished, others = self._wanted(left.unfinished), [*left.unnamed, *left.unreached]
        if stopped and not doubted:
            groups = [unfinished + self._wanted(others)]
        else:  # any of the unfinished may have ended the process, from another thread
            half = len(unfinished) // 2
            groups = [unfinished[:half], unfinished[half:], self._wanted(others)]
            self.alone.update(*(group for group in groups[:2] if len(group) == 1))
        if state.has_hung:  # only light shapes can wait for the time limit side by side
            heavy = corpus.heavy()
            groups = [
                [n for n in each if (n in heavy) is kind]
                for each in groups
                for kind in (True, False)
            ]
        state.groups += filter(None, map(self._wanted, groups))
        return shared.whole, shared.results

    def _after_false_start(
        self, state: _Round, names: Sequence[str], whole: Result
    ) -> dict[str, Result]:
        """No shape is to blame, and each would fare the same, unless it was a race."""
        state.false_starts += 1
        if whole.has_ending and state.false_starts == 1:
            state.groups += filter(None, [self._wanted(names)])
            return {}
        whole = whole.but(reason=_NOT_REACHED) if whole.has_ending else whole
        if whole.outcome is Outcome.PASSED:
            return {}
        blanks = {name: self.blanks[name] for name in self._wanted(names)}
        return stages.share(whole, blanks, corpus.shapes())

    def _wanted(self, names: Sequence[str]) -> list[str]:
        return [name for name in names if name in self.blanks and name not in self.alone]

    def _terms_of(self, name: str) -> Terms:
        path = checkfile.shape_path(self.file, name)
        return self.session.terms(scenarios.blank(path, self.runs.app.runtime))

    def _keep(self, directory: Path, whole: Result, results: Collection[Result]) -> None:
        failed = [each.id for each in results if each.needs_attention and each.findings]
        failed += [whole.id] * self.session.demanding(whole).needs_attention
        new = [each for each in failed if each not in self.kept]
        if new or (self.session.options.keep and not self.kept):
            number = len(set(self.kept.values())) + 1
            kept = self.runs.keep(directory, f".{number}" * (number > 1))
            self.kept |= dict.fromkeys(new, kept) | {"": self.kept.get("", kept)}
        shutil.rmtree(directory)

    def _with_files(self, result: Result) -> Result:
        is_whole = result.id == self.runs.terms.blank.id
        return result.but(kept=self.kept.get(result.id, self.kept.get("") if is_whole else None))
