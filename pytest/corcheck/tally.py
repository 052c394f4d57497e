"""The layer's counters: how often each rule was checked, and where the subject's time went."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from corcheck import rules

# By "callback NAME", "api NAME", "hook NAME", "mask WORK" or "rule ID": calls, ns and longest_ns.
Counters = dict[str, dict[str, int]]

_LIFE_CALLBACKS = (
    "LoadAsNotificationOnly",
    "Initialize",
    "InitializeForAttach",
    "ProfilerAttachComplete",
    "Shutdown",
)
# What a profiler that does nothing may still call while it starts.
_STARTUP_CALLS = (
    "QueryInterface",
    "AddRef",
    "Release",
    "GetEventMask",
    "SetEventMask",
    "GetRuntimeInformation",
    "GetEnvironmentVariable",
    "GetClrInstanceId",
    "InitializeCurrentThread",
    "SetEnterLeaveFunctionHooks",
    "SetFunctionIDMapper",
)


@dataclass(frozen=True)
class Cost:
    kind: str  # "callback", "api", "hook", or "mask" for what the runtime does because of a flag
    name: str
    calls: int
    total_ns: int | None  # None for direct hooks, which are counted but not timed
    mean_ns: int | None
    longest_ns: int | None


def combined(parts: Iterable[Mapping[str, Mapping[str, int]]]) -> Counters:
    total: Counters = {}
    for part in parts:
        for name, counter in part.items():
            entry = total.setdefault(name, {"calls": 0, "ns": 0, "longest_ns": 0})
            entry["calls"] += counter["calls"]
            entry["ns"] += counter.get("ns", 0)
            entry["longest_ns"] = max(entry["longest_ns"], counter.get("longest_ns", 0))
    return total


def with_checks(counters: Counters, checked: Iterable[str]) -> Counters:
    """Counts one check of each rule that the harness, and not the layer, has looked into."""
    own = {f"rule {rule}": {"calls": 1} for rule in checked}
    return combined([own | counters])


def load_rules() -> list[str]:
    """Those that a successful load has passed."""
    return [r.id for r in rules.RULES.values() if r.family == "load"]


def times_checked(counters: Counters) -> dict[str, int]:
    return {rule: counters.get(f"rule {rule}", {}).get("calls", 0) for rule in rules.RULES}


def errors_dropped(counters: Counters) -> int:
    return counters.get("dropped errors", {}).get("calls", 0)


def findings_dropped(counters: Counters) -> int:
    return errors_dropped(counters) + counters.get("dropped warnings", {}).get("calls", 0)


def costs(counters: Counters) -> list[Cost]:
    """The dearest first."""
    rows = []
    for key, counter in counters.items():
        kind, _, name = key.partition(" ")
        calls, ns, longest = counter["calls"], counter["ns"], counter["longest_ns"]
        if kind in ("callback", "api", "hook", "mask") and calls:
            times = (ns, ns // calls, longest) if ns else (None, None, None)
            rows.append(Cost(kind, name, calls, *times))
    return sorted(rows, key=lambda row: (-(row.total_ns or 0), row.name))


def did_any_work(counters: Counters) -> bool:
    return any(
        row.name not in _LIFE_CALLBACKS
        and not (row.kind == "api" and row.name.rpartition("::")[2].startswith(_STARTUP_CALLS))
        for row in costs(counters)
    )
