"""What the run did and did not put to the test, and what the subject cost."""

from collections.abc import Sequence

from corcheck import corpus, coverage, extent, rules, tally
from corcheck.account import Account
from corcheck.htmlpage import Markup, join, tag
from corcheck.page import parts
from corcheck.results import Outcome, Result, by_cell
from corcheck.text import counted, duration

_CAUSES_UNFOLDED = 8
_COSTS_UNFOLDED = 12


def not_exercised(account: Account) -> list[str]:
    entries: list[str] = []
    if lacks := extent.by_lack(account.results):
        entries.append(tag("p", "The profiler never did what these are about. They prove nothing."))
        entries += _causes(lacks)
    skipped: dict[str, list[Result]] = {}
    for result in account.results:
        if result.outcome is Outcome.SKIPPED:
            skipped.setdefault(result.reason, []).append(result)
    if skipped:
        entries += [tag("h3", "Skipped"), *_causes(list(skipped.items()))]
    if methods := [method for result in account.results for method in result.methods]:
        entries.append(tag("p", f"The IL {corpus.summary(methods)}."))
    return entries


def _causes(groups: Sequence[tuple[str, Sequence[Result]]]) -> list[str]:
    folds = []
    for cause, group in groups:
        summary = join([tag("bdi", parts.line(cause, 300)), " ", tag("b", f"({len(group)})")])
        folds.append(parts.fold(summary, parts.places((r, "") for r in group), class_="cause"))
    return parts.first_few(folds, _CAUSES_UNFOLDED, "causes")


def rules_checked(account: Account) -> list[str]:
    if not extent.was_watched(account.results):
        return []
    counters = account.counters
    checked = {rule: times for rule, times in tally.times_checked(counters).items() if times}
    where = ", each in at least one cell" * (len(by_cell(account.results)) > 1)
    summary = f"{len(checked)} of {len(rules.RULES)} rules were checked{where}."
    entries: list[str] = [tag("p", summary)]
    if unchecked := extent.unchecked(counters):
        rows = ([", ".join(names), need] for need, names in unchecked.items())
        table = parts.table("Rules not checked", ["Rules", "They need"], rows)
        entries.append(parts.fold(f"{len(rules.RULES) - len(checked)} not checked, and why", table))
    rows = ([rule, f"{times:,}"] for rule, times in checked.items())
    table = parts.table("Rules checked", ["Rule", "Times"], rows, numbers_from=1)
    return [*entries, parts.fold(f"{len(checked)} checked, and how often", table)]


def callbacks(account: Account) -> list[str]:
    if account.subject or not account.results:
        return []
    every = coverage.of(account.results)
    rows = [[r.callback, r.status, r.note or ""] for r in every if r.status != coverage.CHECKED]
    table = parts.table("Callbacks not checked", ["Callback", "Status", "Note"], rows)
    folded = parts.fold(f"{counted(len(rows), 'callback')} not checked", table)
    return [tag("p", f"{coverage.summary(every)}."), folded]


def cost(account: Account) -> list[str]:
    costs = tally.costs(account.counters)
    if not costs:
        return []
    dearest = costs[0].total_ns or 1
    first, rest = parts.split(costs, _COSTS_UNFOLDED)
    note = "Over all runs, under the layer. A callback's time includes that of its API calls."
    entries: list[str] = [tag("p", note), _costs("Cost", first, dearest)]
    if rest:
        entries.append(parts.fold(f"{len(rest)} more", _costs("Lesser costs", rest, dearest)))
    return entries


def _costs(label: str, costs: Sequence[tally.Cost], dearest: int) -> Markup:
    rows = []
    for each in costs:
        width = f"width:{100 * (each.total_ns or 0) / dearest:.1f}%"
        bar = tag("span", class_="bar", style=width)
        name = join([tag("span", each.kind, class_="faint"), " ", parts.code(each.name), bar])
        times = map(duration, (each.total_ns, each.mean_ns, each.longest_ns))
        rows.append([name, f"{each.calls:,}", *times])
    return parts.table(label, ["Where", "Calls", "Total", "Mean", "Longest"], rows, numbers_from=1)
