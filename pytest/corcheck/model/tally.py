"""The layer's counters: what the subject did, how long it took, and which rules were checked."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeVar

_Key = TypeVar("_Key")

# "mask" is work that the runtime does because of a flag, and "load" a step such as dlopen.
Kind = Literal["callback", "api", "hook", "mask", "load"]


@dataclass(frozen=True)
class Activity:
    kind: Kind
    name: str  # INTERFACE::METHOD for an API call

    @property
    def method(self) -> str:
        return self.name.rpartition("::")[2]


@dataclass(frozen=True)
class Usage:
    calls: int = 0
    ns: int = 0  # 0 for direct hooks, which are counted but not timed
    longest_ns: int = 0
    stack_bytes: int = 0  # the most that a callback used; 0 if that was not measured

    def __add__(self, other: "Usage") -> "Usage":
        longest = max(self.longest_ns, other.longest_ns)
        deepest = max(self.stack_bytes, other.stack_bytes)
        return Usage(self.calls + other.calls, self.ns + other.ns, longest, deepest)


@dataclass(frozen=True)
class Share:
    """The part that one of a loader's inner libraries has in a callback or a hook."""

    library: str
    name: str  # the activity's
    is_direct: bool = False  # the runtime called the library itself, and the loader took no part


@dataclass(frozen=True, order=True)
class Site:
    """A place in a library that calls the API."""

    library: str
    offset: int
    api: str


@dataclass(frozen=True)
class Opening:
    """Something that the subject did, and that a kind of injection could turn against it."""

    kind: str
    detail: str
    method: str


@dataclass(frozen=True, order=True)
class Unwatched:
    """Something that a family of rules could not see."""

    family: str
    what: str


@dataclass(frozen=True)
class Tally:
    activities: Mapping[Activity, Usage] = field(default_factory=dict)
    checks: Mapping[str, int] = field(default_factory=dict)  # by the rule's ID
    errors_dropped: int = 0  # findings for which the layer had no room
    warnings_dropped: int = 0
    injections: int = 0  # how often a plan struck

    # From a survey. A site comes with each failure that it could have met, or else with None.
    sites: frozenset[tuple[Site, str | None]] = frozenset()
    openings: Mapping[Opening, int] = field(default_factory=dict)
    calls_from_dropped_sites: int = 0
    calls_from_no_library: int = 0

    unwatched: Mapping[Unwatched, int] = field(default_factory=dict)  # how many, or 0

    # For a subject of several libraries, each by its name.
    loader: str = ""
    shares: Mapping[Share, Usage] = field(default_factory=dict)
    undivided: frozenset[str] = frozenset()  # their time is in that of whichever calls them

    @property
    def findings_dropped(self) -> int:
        return self.errors_dropped + self.warnings_dropped

    def calls(self, kind: Kind) -> dict[str, int]:
        """By name."""
        return {a.name: usage.calls for a, usage in self.activities.items() if a.kind == kind}


def combined(tallies: Iterable[Tally]) -> Tally:
    parts = list(tallies)
    return Tally(
        _added(part.activities for part in parts),
        summed(part.checks for part in parts),
        sum(part.errors_dropped for part in parts),
        sum(part.warnings_dropped for part in parts),
        sum(part.injections for part in parts),
        frozenset(site for part in parts for site in part.sites),
        summed(part.openings for part in parts),
        sum(part.calls_from_dropped_sites for part in parts),
        sum(part.calls_from_no_library for part in parts),
        summed(part.unwatched for part in parts),
        loader=max((part.loader for part in parts), default=""),
        shares=_added(part.shares for part in parts),
        undivided=frozenset(name for part in parts for name in part.undivided),
    )


def _added(parts: Iterable[Mapping[_Key, Usage]]) -> dict[_Key, Usage]:
    total: dict[_Key, Usage] = {}
    for part in parts:
        for key, usage in part.items():
            total[key] = total.get(key, Usage()) + usage
    return total


def summed(parts: Iterable[Mapping[_Key, int]]) -> dict[_Key, int]:
    total: Counter[_Key] = Counter()
    for part in parts:
        total.update(part)
    return dict(total)
