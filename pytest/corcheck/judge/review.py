"""What a vendor has accepted, though it no longer happens."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from corcheck.judge.baseline import Baseline, Record
from corcheck.model.result import EXEC, Outcome, Result
from corcheck.model.suppression import Suppression, matches


@dataclass(frozen=True)
class Review:
    stale: Sequence[Suppression] = ()
    fixed: Sequence[Record] = ()  # findings of the baseline


def of(
    results: Sequence[Result],
    suppressions: Sequence[Suppression],
    baseline: Baseline,
    suite: Collection[str],
) -> Review:
    """SUITE has the IDs of all our scenarios. Only a run in which the subject loaded counts."""
    ran = {r.id for r in results if r.subject.loaded or r.outcome is Outcome.SKIPPED}
    found = (finding for result in results for finding in result.findings)
    used = [suppressions[each.suppression] for each in found if each.suppression is not None]
    return Review(stale(suppressions, used, ran, suite), baseline.fixed(results))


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
