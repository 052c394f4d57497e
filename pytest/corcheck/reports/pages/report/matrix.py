"""Every result's outcome: scenarios by runtime, platform and mode, or else exec's processes."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from corcheck.model.result import Outcome, Result
from corcheck.reports.pages.report import cutting, parts
from corcheck.reports.pages.report.cutting import Folded
from corcheck.reports.pages.report.failures import FailureIndex
from corcheck.reports.pages.report.findings import FindingIndex
from corcheck.reports.pages.report.parts import Badge, Cell, Link

_FAILURES_UNFOLDED = 12
_PROCESSES_UNFOLDED = 30


@dataclass(frozen=True)
class Mark:
    badge: Badge
    failure_anchor: str  # empty unless the result needs attention


@dataclass(frozen=True)
class Row:
    scenario: str
    findings: tuple[Link, ...]
    marks: tuple[Mark | None, ...]  # None where another shard has it, or an interrupt came first


@dataclass(frozen=True)
class CellTotal:
    name: str
    counts: tuple[Badge, ...]


@dataclass(frozen=True)
class Area:
    name: str
    counts: tuple[Badge, ...]
    rows: tuple[Row, ...]


@dataclass(frozen=True)
class Scenarios:
    cells: tuple[Cell, ...]
    totals: tuple[CellTotal, ...]
    key: tuple[Badge, ...]
    failing: Folded[Row]
    areas: tuple[Area, ...]  # with the rows that are not failing


@dataclass(frozen=True)
class Process:
    name: str
    cell: str
    command: str
    note: str
    mark: Mark


def scenarios(
    results: Sequence[Result], failed: FailureIndex, found: FindingIndex
) -> Scenarios | None:
    if not results:
        return None
    cells = parts.cells_of(results)
    failing: list[Row] = []
    rows_in: dict[str, list[Row]] = {}
    results_in: dict[str, list[Result]] = {}
    for name, own in _by_scenario(results).items():
        links = found.links(finding for result in own.values() for finding in result.findings)
        marks = tuple(_mark(own[cell], failed) if cell in own else None for cell in cells)
        row = Row(cutting.line(name), links, marks)
        if any(result.needs_attention for result in own.values()):
            failing.append(row)
        else:
            area = name.partition("/")[0]
            rows_in.setdefault(area, []).append(row)
            results_in.setdefault(area, []).extend(own.values())
    return Scenarios(
        cells=cells,
        totals=tuple(
            CellTotal(cell.name, _counts(r for r in results if r.cell.label == cell.label))
            for cell in cells
        ),
        key=tuple(map(parts.badge, Outcome)),
        failing=cutting.folded(failing, _FAILURES_UNFOLDED),
        areas=tuple(
            Area(cutting.line(area), _counts(results_in[area]), tuple(rows))
            for area, rows in rows_in.items()
        ),
    )


def processes(results: Sequence[Result], failed: FailureIndex) -> Folded[Process] | None:
    rows = [
        Process(
            name=parts.name_of(result),
            cell=parts.cell_of(result).name,
            command=cutting.name((result.process and result.process.command) or ""),
            note=cutting.line(result.reason) if result.outcome is Outcome.PASSED else "",
            mark=_mark(result, failed),
        )
        for result in sorted(results, key=lambda result: not result.needs_attention)
    ]
    return cutting.folded(rows, _PROCESSES_UNFOLDED) if rows else None


def _by_scenario(results: Sequence[Result]) -> Mapping[str, Mapping[Cell, Result]]:
    rows: dict[str, dict[Cell, Result]] = {}
    # A project's own test may run several apps under one name, and a pass must hide no failure.
    for result in sorted(results, key=lambda result: (result.id, result.needs_attention)):
        rows.setdefault(result.id, {})[parts.cell_of(result)] = result
    return rows


def _mark(result: Result, failed: FailureIndex) -> Mark:
    return Mark(parts.badge_of(result), failed.anchor(result))


def _counts(results: Iterable[Result]) -> tuple[Badge, ...]:
    counts = Counter(parts.badge(result.outcome) for result in results)
    badges = map(parts.badge, Outcome)
    return tuple(Badge(b.state, f"{counts[b]} {b.words}") for b in badges if counts[b])
