"""The results of `fuzz`: of each generated program, and of each failure that was saved."""

import dataclasses
from collections.abc import Collection, Iterable, Sequence

from corcheck.judge import merging
from corcheck.model.finding import Finding
from corcheck.model.result import Outcome, Result

_NOT_CALLED = "no method was called after the profiler's new body had been compiled"
_MAY_BE_THE_JITS = "it fails only in optimised code, which may be the fault of the JIT"
_REPORTED_ELSEWHERE = "the cause is reported once, with the first failure that has it"


def of_program(
    blank: Result,
    processes: Sequence[Result],
    of_methods: Sequence[Finding],
    the_runtimes: Collection[Finding],
    *,
    agreed: int,
    why_idle: str | None,
) -> Result:
    """OF_METHODS has a finding for each method that failed. THE_RUNTIMES has those that the
    control runs have dropped or made warnings. AGREED methods ran their new bodies rightly."""
    whole = merging.merged(blank, [processes])
    first_rules = {each.rule for each in whole.subject.rewrites}
    whole = whole.with_subject(rewrites=frozenset())
    own = [
        each
        for each in whole.findings
        if not (_is_among(each, the_runtimes) or _only_follows(each, first_rules))
    ]
    found = (*own, *_by_cause(each for each in of_methods if not _is_among(each, own)))
    if any(each.fails for each in found) and whole.outcome is not Outcome.ERROR:
        return whole.but(outcome=Outcome.FAILED, findings=found)
    if whole.outcome is Outcome.ERROR or not whole.subject.loaded:
        return whole.but(findings=found)
    if not agreed:
        return whole.but(
            outcome=Outcome.NOT_EXERCISED, reason=why_idle or _NOT_CALLED, findings=found
        )
    return whole.but(outcome=Outcome.PASSED, reason="", findings=found).with_subject(exercised=True)


def of_saved(replayed: Result, found: Finding) -> Result:
    """FOUND is what the search saw, and REPLAYED is what `run` makes of the saved scenario."""
    reason = replayed.reason.partition("The app's last output:")[0].strip()
    if not any(each.rule.id == found.rule.id for each in replayed.findings):
        reason = "The saved scenario did not fail in this way when it was tried: look for a race."
    if found.harmless:
        return replayed.but(outcome=Outcome.SKIPPED, findings=(found,), reason=_MAY_BE_THE_JITS)
    return replayed.but(outcome=Outcome.FAILED, findings=(found,), reason=reason)


def once_each(programs: Sequence[Result], saved: Collection[tuple[object, ...]]) -> list[Result]:
    """Leaves each finding with the first program that had it, unless its cause is among SAVED."""
    seen, results = set(saved), []
    for result in programs:
        own = tuple(each for each in _by_cause(result.findings) if each.cause not in seen)
        seen |= {each.cause for each in own}
        if result.outcome is Outcome.FAILED and not any(each.fails for each in own):
            result = result.but(reason=_REPORTED_ELSEWHERE)
        results.append(result.but(findings=own))
    return results


def _only_follows(finding: Finding, first_rules: set[str]) -> bool:
    """A body's later defects are most often its first one again."""
    is_of_a_body = finding.contained and finding.history.startswith("IL ")
    return is_of_a_body and bool(first_rules - {""}) and finding.rule.id not in first_rules


def _is_among(finding: Finding, others: Iterable[Finding]) -> bool:
    return any(finding.cause == each.cause for each in others)


def _by_cause(findings: Iterable[Finding]) -> list[Finding]:
    firsts: dict[tuple[object, ...], Finding] = {}
    for each in findings:
        first = firsts.get(each.cause)
        firsts[each.cause] = (
            dataclasses.replace(first, count=first.count + each.count) if first else each
        )
    return list(firsts.values())
