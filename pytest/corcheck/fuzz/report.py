"""What `fuzz` adds to the reports: the causes of its failures, and what it covered."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

from corcheck.base.text import counted, listed, short_path
from corcheck.fuzz import campaign, causes
from corcheck.fuzz.campaign import Campaign
from corcheck.fuzz.causes import Cause, Sorting
from corcheck.fuzz.trial import Counts
from corcheck.judge import generated
from corcheck.model.result import Result

Json = dict[str, object]

_MISSING_SHOWN = 6


@dataclass(frozen=True)
class Group:
    """Of features."""

    total: int
    missing: Sequence[str]


def results(done: Campaign, sorting: Sorting) -> list[Result]:
    """The programs', and then one for each cause."""
    explained = {each.finding.cause for cause in sorting.causes for each in cause.failures}
    programs = generated.once_each([each.result for each in done.programs], explained)
    return [*programs, *done.troubles, *map(_with_extent, sorting.causes)]


def _with_extent(cause: Cause) -> Result:
    result = cause.saved.result
    (found,) = result.findings
    lines = [found.message]
    if cause.feature and cause.is_clear:
        having = sum(cause.feature in each.features for each in cause.failures)
        share = f"{having:,} of {having + cause.agreed:,} such methods failed"
        lines.append(f"the failures point to: {_plainly(cause.feature)} ({share})")
    if others := sorted({each.finding.rule.id for each in cause.failures} - {found.rule.id}):
        lines.append(f"in some such methods it shows as {listed(others)}")
    counted_once = dataclasses.replace(found, message="\n".join(lines), count=len(cause.failures))
    return result.but(findings=(counted_once,))


def _plainly(feature: str) -> str:
    group, _, name = feature.partition(": ")
    return f"the opcode {name}" if group == "opcodes" else name


def groups(counts: Counts) -> dict[str, Group]:
    named: dict[str, list[tuple[str, int]]] = {}
    for feature, count in counts.covered.items():
        group, _, name = feature.partition(": ")
        named.setdefault(group, []).append((name, count))
    return {
        group: Group(len(features), sorted(name for name, count in features if not count))
        for group, features in named.items()
        if group != causes.HINTS
    }


def lines(done: Campaign, sorting: Sorting, seconds: float) -> dict[str, str]:
    counts, said = done.counts, {}
    rewritten = counts.tested
    said["methods"] = (
        f"{counts.generated:,} generated, {rewritten:,} rewritten and tested"
        f" ({rewritten / seconds:,.0f} a second), {counts.failed:,} failed"
    )
    untouched = counts.generated - counts.agreed - counts.failed - counts.dropped - counts.unreached
    untested = {
        "not rewritten": untouched,
        "not reached before a crash, or in half of --timeout": counts.unreached,
        "dropped, since they meet a bug in the JIT": counts.dropped,
    }
    if any(untested.values()):
        said["not tested"] = "; ".join(f"{n:,} {why}" for why, n in untested.items() if n)
    if rewritten:
        found = groups(counts)
        shares = [f"{g.total - len(g.missing)}/{g.total} {name}" for name, g in found.items()]
        ways = f"{100 * counts.ways_taken // max(counts.ways, 1)}% of the branches' ways"
        said["covered"] = ", ".join([*shares, ways])
        if missing := [name for group in found.values() for name in group.missing]:
            said["not covered"] = listed(missing, _MISSING_SHOWN)
    if unshrunk := sum(map(causes.is_nameless, sorting.unexplained)):
        said["not shrunk"] = f"{counted(unshrunk, 'failure')}, which may have further causes"
    if len(done.failures) >= campaign.MOST_FAILURES:
        said["stopped early"] = "too many methods fail for more programs to tell anything new"
    if sorting.causes:
        said["saved"] = ", ".join(short_path(cause.saved.path) for cause in sorting.causes)
    return said


def facts(done: Campaign, sorting: Sorting, seed: int, seconds: float) -> Json:
    counts = done.counts
    rewritten = counts.tested
    return {
        "seed": seed,
        "programs": len(done.programs),
        "seconds": round(seconds, 3),
        "generated": counts.generated,
        "rewritten": rewritten,
        "failed": counts.failed,
        "dropped": counts.dropped,
        "unreached": counts.unreached,
        "methods_per_second": round(rewritten / seconds, 1),
        "ways": counts.ways,
        "ways_taken": counts.ways_taken,
        "coverage": {name: dataclasses.asdict(group) for name, group in groups(counts).items()},
        "failures": [
            {
                "scenario": cause.saved.result.id,
                "path": str(cause.saved.path),
                "seed": cause.saved.failure.seed,
                "rule": cause.saved.failure.finding.rule.id,
                "methods": cause.saved.methods,
                "instructions": cause.saved.instructions,
                "count": len(cause.failures),
                "feature": _plainly(cause.feature) if cause.feature and cause.is_clear else None,
            }
            for cause in sorting.causes
        ],
    }
