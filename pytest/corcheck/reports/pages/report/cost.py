"""Where the profiler's time went."""

from collections.abc import Sequence
from dataclasses import dataclass

from corcheck.base.text import duration
from corcheck.reports import costs, library_costs
from corcheck.reports.account import Account
from corcheck.reports.pages.report import cutting
from corcheck.reports.pages.report.cutting import Folded

_ROWS_UNFOLDED = 12


@dataclass(frozen=True)
class CostRow:
    kind: str
    name: str
    calls: int
    total: str
    mean: str
    longest: str
    stack: str
    percent_of_dearest: float
    libraries: tuple["CostRow", ...]  # behind a loader


@dataclass(frozen=True)
class CostSection:
    rows: Folded[CostRow]
    caveat: str


def section(account: Account) -> CostSection | None:
    if not (found := costs.of(account.tally)):
        return None
    dearest = found[0].total_ns or 1
    rows = (_row(cost, library_costs.of(cost, account.tally), dearest) for cost in found)
    caveat = cutting.line(library_costs.caveat(account.tally))
    return CostSection(cutting.folded(rows, _ROWS_UNFOLDED), caveat)


def _row(cost: costs.Cost, shares: Sequence[costs.Cost], dearest: int) -> CostRow:
    return CostRow(
        kind=cost.kind,
        name=cutting.name(cost.name),
        calls=cost.calls,
        total=duration(cost.total_ns),
        mean=duration(cost.mean_ns),
        longest=duration(cost.longest_ns),
        stack=cost.stack,
        percent_of_dearest=round(100 * (cost.total_ns or 0) / dearest, 1),
        libraries=tuple(_row(share, (), dearest) for share in shares),
    )
