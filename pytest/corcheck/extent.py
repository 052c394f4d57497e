"""What a subject's run did and did not put to the test, and what the subject cost."""

import textwrap
from collections.abc import Sequence

from corcheck import corpus, rules, tally
from corcheck.results import Outcome, Result, Review
from corcheck.text import clipped, listed, one_line

_COSTS_SHOWN = 8
_LACKS_SHOWN = 25


def sections(results: Sequence[Result], review: Review) -> list[str]:
    counters = tally.combined(result.counters for result in results)
    parts = [_not_exercised(results), _corpus(results), _review(review)]
    if any(result.mask is not None for result in results):  # it loaded, under the layer
        parts[1:1] = [_rules(counters), _costs(counters)]
    return ["\n".join(lines) for lines in parts if lines]


def _corpus(results: Sequence[Result]) -> list[str]:
    methods = [method for result in results for method in result.methods]
    return [f"{corpus.summary(methods)}; --json lists each"] if methods else []


def _not_exercised(results: Sequence[Result]) -> list[str]:
    groups: dict[str, list[Result]] = {}
    for result in results:
        if result.outcome is Outcome.NOT_EXERCISED and not result.needs_attention:
            groups.setdefault(_lack(result.reason), []).append(result)
    lines = []
    for lack, group in sorted(groups.items(), key=lambda item: -len(item[1]))[:_LACKS_SHOWN]:
        reasons = {result.reason for result in group}
        cause = reasons.pop().partition("\n")[0] if len(reasons) == 1 else lack
        names = listed([result.label for result in group], 3)
        lines.append(one_line(f"  {names}: {clipped(cause or 'the profiler did not load', 160)}"))
    if len(groups) > _LACKS_SHOWN:
        lines.append("  and others; --json says what each lacked")
    return [f"not exercised: {sum(map(len, groups.values()))}", *lines] if groups else []


def _lack(reason: str) -> str:
    """Without the arguments, which differ for each scenario that needs the same event."""
    if not reason.startswith("lacks "):
        return reason.partition("\n")[0]
    first = reason.removeprefix("lacks ").partition("; ")[0]
    return "lacks " + " or ".join(dict.fromkeys(p.partition(" ")[0] for p in first.split(" or ")))


def _rules(counters: tally.Counters) -> list[str]:
    times = tally.times_checked(counters)
    checked = [f"{rule}\0({number:,})" for rule, number in times.items() if number]
    lines = [f"rules checked, and how often: {len(checked)} of {len(times)}"]
    lines += [line.replace("\0", " ") for line in _wrapped(", ".join(checked), "  ")]
    by_need: dict[str, list[str]] = {}
    for rule in rules.RULES.values():
        if not times[rule.id]:
            by_need.setdefault(rule.needs, []).append(rule.id)
    if by_need:
        lines.append(f"rules not checked: {len(times) - len(checked)}")
    for need, names in by_need.items():
        lines += _wrapped(f"{', '.join(names)}: needs {need}", "    ")
    return lines


def _wrapped(text: str, hanging: str) -> list[str]:
    return textwrap.wrap(
        text, 100, initial_indent="  ", subsequent_indent=hanging, break_on_hyphens=False
    )


def _costs(counters: tally.Counters) -> list[str]:
    costs = tally.costs(counters)
    if not costs:
        return []
    table = [("", "calls", "total", "mean", "longest")]
    for cost in costs[:_COSTS_SHOWN]:
        times = (_duration(ns) for ns in (cost.total_ns, cost.mean_ns, cost.longest_ns))
        total, mean, longest = times
        table.append(
            (one_line(f"{cost.kind} {cost.name}"), f"{cost.calls:,}", total, mean, longest)
        )
    width = max(len(row[0]) for row in table)
    rows = [f"  {name:{width}}" + "".join(f"{c:>12}" for c in cells) for name, *cells in table]
    heading = f"cost, the top {len(rows) - 1} of {len(costs)} (a callback includes its API calls):"
    return [heading, *rows]


def _duration(ns: int | None) -> str:
    if ns is None:
        return "-"
    for unit, size in (("s", 1e9), ("ms", 1e6), ("us", 1e3)):
        if ns >= size:
            return f"{ns / size:.1f} {unit}"
    return f"{ns} ns"


def _review(review: Review) -> list[str]:
    lines = [f"stale suppression, which matched nothing: {s.describe()}" for s in review.stale]
    gone: dict[str, list[str]] = {}
    for finding in review.fixed:
        gone.setdefault(finding["rule"], []).append(finding["scenario"])
    for rule, scenarios in gone.items():
        lines.append(f"in the baseline, but not seen: {rule} in {listed(sorted(set(scenarios)))}")
    return [one_line(clipped(line, 1000)) for line in lines]
