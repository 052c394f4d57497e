"""Where the profiler's time went."""

from dataclasses import dataclass

from corcheck.base.text import duration
from corcheck.reports import costs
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


def section(account: Account) -> Folded[CostRow] | None:
    if not (found := costs.of(account.tally)):
        return None
    dearest = found[0].total_ns or 1
    rows = (
        CostRow(
            kind=cost.kind,
            name=cutting.name(cost.name),
            calls=cost.calls,
            total=duration(cost.total_ns),
            mean=duration(cost.mean_ns),
            longest=duration(cost.longest_ns),
            stack=cost.stack,
            percent_of_dearest=round(100 * (cost.total_ns or 0) / dearest, 1),
        )
        for cost in found
    )
    return cutting.folded(rows, _ROWS_UNFOLDED)
