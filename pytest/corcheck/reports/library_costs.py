"""How the cost of each callback divides between a loader and its inner libraries."""

import dataclasses

from corcheck.base.text import listed
from corcheck.model.tally import Tally, Usage
from corcheck.reports import costs
from corcheck.reports.costs import Cost


def of(cost: Cost, tally: Tally) -> list[Cost]:
    """Each has a library as its name. The dearest comes first, and the loader last."""
    by_library: dict[str, Usage] = {}
    direct_calls = 0
    for share, usage in tally.shares.items():
        if share.name == cost.name:
            by_library[share.library] = by_library.get(share.library, Usage()) + usage
            direct_calls += usage.calls * share.is_direct
    rows = [_row(cost.kind, name, usage) for name, usage in by_library.items() if usage.calls]
    rows.sort(key=lambda row: (-(row.total_ns or 0), row.name))
    if (tally.loader or rows) and cost.kind in ("callback", "hook") and cost.calls > direct_calls:
        rest = max((cost.total_ns or 0) - sum(row.total_ns or 0 for row in rows), 0)
        rows.append(
            _row(cost.kind, tally.loader or "the loader", Usage(cost.calls - direct_calls, rest))
        )
    return rows


def _row(kind: str, library: str, usage: Usage) -> Cost:
    times = usage.ns, usage.ns // usage.calls, usage.longest_ns, usage.stack_bytes
    total, mean, longest, stack = (each or None for each in times)
    return Cost(kind, library, usage.calls, total, mean, longest, stack)


def caveat(tally: Tally) -> str:
    names = listed(sorted(tally.undivided))
    said = f"corcheck cannot tell the time of {names} from that of the calling library"
    return said if names else ""


def as_json(tally: Tally) -> dict[str, object]:
    """A subject of one library has none of the keys about libraries."""
    rows = []
    for cost in costs.of(tally):
        shares = [
            {"library": each.name}
            | {k: v for k, v in dataclasses.asdict(each).items() if k not in ("kind", "name")}
            for each in of(cost, tally)
        ]
        rows.append(dataclasses.asdict(cost) | ({"libraries": shares} if shares else {}))
    undivided = {"cost_undivided": sorted(tally.undivided)} if tally.undivided else {}
    return {"cost": rows, **undivided}
