"""Makes one result of several: of an app's processes, and of its repeated runs."""

import dataclasses
from collections.abc import Iterable, Sequence

from corcheck.model import tally
from corcheck.model.finding import Finding
from corcheck.model.result import Outcome, ReferenceDetails, Result, Runs, SubjectDetails

_WORST_FIRST = (Outcome.ERROR, Outcome.FAILED, Outcome.PASSED, Outcome.NOT_EXERCISED)


def rank(result: Result) -> tuple[int, bool, bool]:
    """Lowest for the part that best explains the whole."""
    return _WORST_FIRST.index(result.outcome), not result.ended_badly, not result.findings


def merged(blank: Result, runs: Sequence[Sequence[Result]]) -> Result:
    """RUNS has, for each run of the app, what the judge gave. The worst part decides."""
    parts = [result for run in runs for result in run]
    worst = min(parts, key=rank)
    failed = sum(any(result.outcome is Outcome.FAILED for result in run) for run in runs)
    seconds = round(sum(result.runs.seconds for result in parts), 3)
    return blank.but(
        outcome=worst.outcome,
        reason=worst.reason,
        findings=_across([f for result in run for f in result.findings] for run in runs),
        runs=Runs(len(runs), failed, seconds, worst.runs.app_exit),
        details=_details(worst, parts),
    )


def _details(worst: Result, parts: Sequence[Result]) -> ReferenceDetails | SubjectDetails:
    if isinstance(worst.details, ReferenceDetails):
        each = [result.reference for result in parts]
        return dataclasses.replace(
            worst.details,
            provoked=frozenset(event for part in each for event in part.provoked),
            invariants=tally.summed(part.invariants for part in each),
            logs=tuple(dict.fromkeys(log for part in each for log in part.logs)),
        )
    return dataclasses.replace(
        worst.subject,
        loaded=any(result.subject.loaded for result in parts),
        exercised=any(result.subject.exercised for result in parts),
        rewrites=frozenset(each for result in parts for each in result.subject.rewrites),
        mask=next(filter(None, (result.subject.mask for result in parts)), None),
        tally=tally.combined(result.subject.tally for result in parts),
    )


def _across(runs: Iterable[Iterable[Finding]]) -> tuple[Finding, ...]:
    """Each finding once, with its total count and the number of runs that had it."""
    found: dict[tuple[object, ...], Finding] = {}
    for run in runs:
        seen = set()
        for finding in run:
            key = (*finding.identity, finding.method)
            if first := found.get(key):
                count, having = first.count + finding.count, first.runs + (key not in seen)
                finding = dataclasses.replace(first, count=count, runs=having)
            found[key] = finding
            seen.add(key)
    return tuple(found.values())
