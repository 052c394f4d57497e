"""Which callbacks a run checked. Computed from what FileCheck matched, never declared."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from corcheck.model.cell import WINDOWS
from corcheck.model.result import Outcome, Result
from corcheck.product import api
from corcheck.product.api import Callback

CHECKED = "checked"
PROVOKED = "provoked, not checked"
NOT_PROVOKED = "not yet provoked"
NEVER_ISSUED = "never issued"
WINDOWS_ONLY = "issued only on Windows"


@dataclass(frozen=True)
class Row:
    callback: str
    interface: str
    status: str
    scenario: str | None  # the first, by name, that checked or else provoked it
    note: str | None


def of(results: Sequence[Result]) -> list[Row]:
    return table(api.load().callbacks, results)


def table(callbacks: Sequence[Callback], results: Sequence[Result]) -> list[Row]:
    checked_in: dict[str, str] = {}
    provoked_in: dict[str, str] = {}
    for result in sorted(results, key=lambda result: result.id):
        for event in result.reference.provoked:
            provoked_in.setdefault(event, result.id)
        for event in result.reference.checked if result.outcome is Outcome.PASSED else ():
            checked_in.setdefault(event, result.id)

    has_windows = any(result.cell.os == WINDOWS for result in results)
    rows = []
    for callback in callbacks:
        note = callback.never_issued
        if scenario := checked_in.get(callback.name):
            status = CHECKED
        elif scenario := provoked_in.get(callback.name):
            status = PROVOKED
        elif callback.windows_only and not has_windows:
            status, note = WINDOWS_ONLY, callback.windows_only
        else:
            status = NEVER_ISSUED if note else NOT_PROVOKED
        if scenario and note:
            note = f"issued, though listed as never issued ({note})"
        rows.append(Row(callback.name, callback.interface, status, scenario, note))
    return rows


def summary(rows: Sequence[Row]) -> str:
    counts = Counter(row.status for row in rows)
    line = f"{counts[CHECKED]} of {len(rows)} callbacks checked"
    for status in (PROVOKED, NOT_PROVOKED, WINDOWS_ONLY, NEVER_ISSUED):
        if counts[status]:
            line += f"; {counts[status]} {status}"
    if surprises := [row.callback for row in rows if row.scenario and row.note]:
        line += f"; issued, though listed as never issued: {', '.join(surprises)}"
    return line


def markdown(rows: Sequence[Row]) -> str:
    lines = [
        "# Callback coverage",
        "",
        "This page lists every ICorProfilerCallback method, with a scenario that checks it. A",
        "callback counts as checked if a passing scenario has a FileCheck directive that names the",
        "callback and all of its arguments, and gives at least one value that is not a wildcard.",
        "`ci/corcheck run --coverage FILE` generates this page.",
        "",
        f"{summary(rows)}.",
        "",
        "Windows' runtime issues all of Linux's callbacks too, and Wine keeps none from coming.",
        "[The page of differences](differences.md) has those that come in another order there.",
        "",
        "| Callback | Interface | Status | Scenario or reason |",
        "|---|---|---|---|",
    ]
    for row in rows:
        # Which scenarios merely provoke a callback can be a matter of timing.
        scenario = f"`{row.scenario}`" if row.status == CHECKED else None
        detail = "; ".join(part for part in (scenario, row.note) if part).replace("|", "\\|")
        lines.append(f"| {row.callback} | {row.interface} | {row.status} | {detail} |")
    return "\n".join(lines) + "\n"
