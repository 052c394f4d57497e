"""What a vendor has accepted, and this run did not show."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from corcheck.judge.gate.baseline import Baseline
from corcheck.judge.gate.key import Record
from corcheck.model.result import EXEC, Outcome, Result
from corcheck.model.suppression import Suppression, matches


@dataclass(frozen=True)
class Review:
    stale: Sequence[Suppression] = ()
    fixed: Sequence[Record] = ()  # findings of the baseline
    # What of the baseline this run says nothing about. A report that replaces it keeps these.
    carried_findings: Sequence[Record] = ()
    carried_scenarios: Sequence[Record] = ()


def of(
    results: Sequence[Result],
    suppressions: Sequence[Suppression],
    baseline: Baseline,
    suite: Collection[str],
    *,
    unswept: Collection[str] | None,
) -> Review:
    """SUITE has the IDs of all our scenarios.

    UNSWEPT has the kinds of injection of which plans were left out; None without a sweep.
    Only a run in which the subject loaded counts.
    """
    ran = {r.id for r in results if r.subject.loaded or r.outcome is Outcome.SKIPPED}
    found = (finding for result in results for finding in result.findings)
    used = [suppressions[each.suppression] for each in found if each.suppression is not None]
    # A shape that shared a process may have had the findings that are reported for the corpus.
    used += [
        each
        for each in suppressions
        for result in results
        if any(each.covers(rule, result.id, each.method) for rule in result.subject.beside)
    ]
    fixed = baseline.fixed(results, swept=unswept is not None)
    fixed = [record for record in fixed if not _may_be_left_out(record, unswept or ())]
    carried = baseline.unsettled(results, fixed), baseline.unconfirmed(results)
    return Review(stale(suppressions, used, ran, suite), fixed, *carried)


def _may_be_left_out(record: Record, unswept: Collection[str]) -> bool:
    kind = str(record.get("replay_key") or "").partition(",")[0]
    return bool(record.get("injected") and unswept) and (kind in unswept or not kind)


def stale(
    suppressions: Iterable[Suppression],
    used: Collection[Suppression],
    scenarios_run: Iterable[str],
    suite: Collection[str],
) -> list[Suppression]:
    """Those that matched nothing, although every scenario that they could match has run."""
    ran = set(scenarios_run)

    def had_its_chance(suppression: Suppression) -> bool:
        if suppression.scenario == EXEC:
            return EXEC in ran
        concerned = {name for name in ran.union(suite) if matches(suppression.scenario, name)}
        # Only the whole suite shows that a pattern names no scenario at all.
        return ran.issuperset(concerned or suite)

    return [s for s in suppressions if s not in used and had_its_chance(s)]
