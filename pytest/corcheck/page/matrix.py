"""Scenarios by runtime, architecture and mode: the failures first, and the rest folded by area."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from corcheck.account import Account
from corcheck.htmlpage import Markup, join, tag
from corcheck.page import failures, parts
from corcheck.page.parts import Cell
from corcheck.results import Outcome, Result
from corcheck.text import counted

_FAILURES_UNFOLDED = 12
_PROCESSES_UNFOLDED = 30

Row = Mapping[Cell, Result]


def section(account: Account, failed: failures.Catalogue) -> tuple[str, list[str]]:
    if account.command == "exec":
        return "Processes", _processes(account.results, failed)
    return "Scenarios", _scenarios(account.results, failed) if account.results else []


def _scenarios(results: Sequence[Result], failed: failures.Catalogue) -> list[str]:
    cells = parts.cells_of(results)
    rows: dict[str, dict[Cell, Result]] = {}
    # A project's own test may run several apps under one name, and a pass must hide no failure.
    for result in sorted(results, key=lambda result: (result.id, result.needs_attention)):
        rows.setdefault(result.id, {})[Cell.of(result)] = result
    failing: list[Row] = []
    areas: dict[str, list[Row]] = {}
    for name, row in rows.items():
        if any(result.needs_attention for result in row.values()):
            failing.append(row)
        else:
            areas.setdefault(name.partition("/")[0], []).append(row)

    key = tag("p", *(parts.badge(outcome.value) for outcome in Outcome), class_="key")
    entries: list[str] = [_totals(results, cells), key]
    if failing:
        first, rest = parts.split(failing, _FAILURES_UNFOLDED)
        entries.append(tag("h3", f"To look into: {counted(len(failing), 'scenario')}"))
        entries.append(_grid("Scenarios to look into", first, cells, failed))
        if rest:
            more = f"{len(rest)} more to look into"
            entries.append(parts.fold(more, _grid(more, rest, cells, failed)))
    if areas:
        entries.append(tag("h3", "The rest, by area" if failing else "By area"))
    for area, own in areas.items():
        counts = _counts(result for row in own for result in row.values())
        summary = join([tag("b", parts.line(area)), counts])
        entries.append(parts.fold(summary, _grid(area, own, cells, failed), class_="area"))
    return entries


def _totals(results: Sequence[Result], cells: Sequence[Cell]) -> Markup:
    rows = ([cell.name, _counts(r for r in results if r.cell == cell.label)] for cell in cells)
    return parts.table("Outcomes on each runtime", ["Runtime", "Outcomes"], rows)


def _counts(results: Iterable[Result]) -> Markup:
    counts = Counter(result.outcome for result in results)
    badges = (
        join([" ", parts.badge(each.value, f"{counts[each]} {each.value.replace('-', ' ')}")])
        for each in Outcome
        if counts[each]
    )
    return tag("span", *badges, class_="counts")


def _grid(
    label: str, rows: Sequence[Row], cells: Sequence[Cell], failed: failures.Catalogue
) -> Markup:
    heads = [join(tag("span", f"{word} ") for word in cell.words) for cell in cells]
    head = tag("tr", *(tag("th", each, scope="col") for each in ("Scenario", *heads)))
    body = []
    for row in rows:
        name = parts.line(next(iter(row.values())).id)
        links = failed.found.links(f for result in row.values() for f in result.findings)
        title = tag("th", name, tag("small", *links) if links else "", scope="row")
        body.append(tag("tr", title, *(_cell(row.get(cell), failed) for cell in cells)))
    grid = tag("table", tag("thead", head), tag("tbody", *body), class_="grid")
    return parts.scrolling(parts.line(label), grid)


def _cell(result: Result | None, failed: failures.Catalogue) -> Markup:
    if result is None:  # another shard has it, or an interrupt came first
        return tag("td", tag("span", "not run", class_="word faint"))
    kind = "attention" if result.needs_attention else None
    return tag("td", _outcome(result, failed), class_=kind)


def _outcome(result: Result, failed: failures.Catalogue) -> Markup:
    badge = parts.outcome(result)
    return tag("a", badge, href=f"#{failed.anchor(result)}") if result.needs_attention else badge


def _processes(results: Sequence[Result], failed: failures.Catalogue) -> list[str]:
    rows = []
    for result in sorted(results, key=lambda result: not result.needs_attention):
        note = result.reason if result.outcome is Outcome.PASSED else ""
        about = f"{result.label}, {Cell.of(result).name}"
        command = tag("div", parts.code(result.command or ""))
        process = join([about, command, tag("div", parts.line(note), class_="faint")])
        rows.append([process, _outcome(result, failed)])
    heads = ["Process", "Outcome"]
    first, rest = parts.split(rows, _PROCESSES_UNFOLDED)
    entries: list[str] = [parts.table("Processes", heads, first)] if first else []
    if rest:
        entries.append(parts.fold(f"{len(rest)} more", parts.table("More processes", heads, rest)))
    return entries
