"""The results of one process that ran many shapes: each decided shape's, and the process's own."""

import dataclasses
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from corcheck.judge import merging, verdict
from corcheck.judge.gate.baseline import KNOWN
from corcheck.judge.shapes import division
from corcheck.judge.shapes.division import Division, Shapes
from corcheck.judge.terms import Terms
from corcheck.model.evidence import Evidence
from corcheck.model.finding import Finding
from corcheck.model.result import Outcome, Result, Runs
from corcheck.model.tally import Tally

_WRONG = "app.wrong-result"


@dataclass(frozen=True)
class Shared:
    whole: Result
    results: Mapping[str, Result]
    division: Division
    owners: Mapping[tuple[object, ...], Collection[str]]  # by the identity of a finding of WHOLE's


def is_divisible(whole: Result, evidence: Evidence) -> bool:
    """Whether the process reached the shapes, and its trace says all that they need."""
    summary, scenario = evidence.processes[0].summary, evidence.scenario
    if not (summary and scenario and scenario.report.turns and whole.subject.loaded):
        return False
    is_sound = summary.complete and not (summary.errors or summary.tally.errors_dropped)
    return is_sound and not (whole.outcome is Outcome.ERROR and not whole.subject.aborted)


def judge(
    evidence: Evidence,
    terms: Terms,
    shapes: Shapes,
    terms_of: Callable[[str], Terms],
    *,
    by_method: bool,
    may_repeat: bool,
) -> Shared:
    """TERMS are the whole corpus's. The last two arguments are those of division.divide()."""

    def counts(finding: Finding) -> bool:
        return all(each.suppression is None for each in terms.weighed([finding]))

    parts = division.divide(evidence, shapes, counts, by_method=by_method, may_repeat=may_repeat)
    results = {name: _of_shape(part, terms_of(name)) for name, part in parts.parts.items()}
    (whole,) = verdict.judge(evidence, terms)

    # Whatever the user has accepted for its shapes is accepted for the corpus.
    accepted, owners = [], []
    for finding in whole.findings:
        copies = _copies(finding, results)
        owners.append(list(copies))
        if not copies:  # an earlier release recorded such a finding for each shape
            weighed = (f for name in shapes for f in terms_of(name).weighed([_plain(finding)]))
            known = (each for each in weighed if each.excuse == KNOWN)
            excused = next(known, None) if finding.stands and terms.baseline else None
        else:
            excused = (
                None if any(f.stands for f in copies.values()) else next(iter(copies.values()))
            )
        if excused and finding.stands:
            accepted.append(
                dataclasses.replace(finding, excuse=excused.excuse, suppression=excused.suppression)
            )
    if accepted:
        (whole,) = verdict.judge(evidence, dataclasses.replace(terms, accepted=accepted))

    by_identity: dict[tuple[object, ...], list[str]] = {}
    for finding, names in zip(whole.findings, owners, strict=True):
        # No shape's name is empty, so a finding that is partly no shape's is never handed on.
        by_identity.setdefault(finding.identity, []).extend(names or [""])
    return Shared(whole, results, parts, by_identity)


def _of_shape(part: Evidence, terms: Terms) -> Result:
    """The counts and the time stay with the whole corpus, so that none is reported twice."""
    (result,) = verdict.judge(part, terms)
    return result.with_subject(tally=Tally()).but(runs=result.runs.but(seconds=0.0))


def _plain(finding: Finding) -> Finding:
    return dataclasses.replace(finding, excuse="", suppression=None)


def _copies(finding: Finding, results: Mapping[str, Result]) -> dict[str, Finding]:
    """The same finding in the shapes' results, by shape. The corpus's wrong result sums theirs."""

    def is_same(own: Finding) -> bool:
        if own.rule.id != finding.rule.id:
            return False
        is_rest = finding.of_one_method and not (finding.method or own.method)
        return is_rest or finding.rule.id == _WRONG or _plain(own) == _plain(finding)

    return {name: f for name, result in results.items() for f in result.findings if is_same(f)}


def with_later(first: Result, later: Sequence[Result]) -> Result:
    """The corpus's result, with what its further processes have shown for the first time."""
    parts, seen = [first], {each.cause for each in first.findings}
    for result in later:
        # Telling methods apart leaves less room for warnings that are known already.
        tally = dataclasses.replace(result.subject.tally, warnings_dropped=0)
        new = tuple(each for each in result.findings if each.is_ending or each.cause not in seen)
        seen |= {each.cause for each in new}
        if result.outcome is Outcome.FAILED and not any(each.fails for each in new):
            result = result.but(outcome=first.outcome, reason=first.reason, runs=Runs())
        parts.append(result.but(findings=new).with_subject(tally=tally))
    return merging.merged(first, [parts]) if later else first
