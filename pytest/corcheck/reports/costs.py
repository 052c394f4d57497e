"""Where the subject's time went."""

from dataclasses import dataclass

from corcheck.model.tally import Tally


@dataclass(frozen=True)
class Cost:
    kind: str  # "callback", "api", "hook", or "mask" for what the runtime does because of a flag
    name: str
    calls: int
    total_ns: int | None  # None for direct hooks, which are counted but not timed
    mean_ns: int | None
    longest_ns: int | None
    stack_bytes: int | None  # the most that a callback used, if that was measured

    @property
    def stack(self) -> str:
        return f"{-(-self.stack_bytes // 1024):,} KB" if self.stack_bytes else "-"


def of(tally: Tally) -> list[Cost]:
    """The dearest first."""
    rows = []
    for activity, usage in tally.activities.items():
        if activity.kind != "load":
            times = (usage.ns, usage.ns // usage.calls, usage.longest_ns)
            total, mean, longest = times if usage.ns else (None, None, None)
            rows.append(
                Cost(
                    activity.kind,
                    activity.name,
                    usage.calls,
                    total,
                    mean,
                    longest,
                    usage.stack_bytes or None,
                )
            )
    return sorted(rows, key=lambda row: (-(row.total_ns or 0), row.name))
