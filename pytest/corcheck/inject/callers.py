"""The chain of callers that led to a call site, and how to choose among too many chains."""

import os
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TypeVar

Call = TypeVar("Call")

NONE = "-"
_OFFSETS = r"[0-9a-f]{1,12}(\.[0-9a-f]{1,12})*"
# Innermost first: 1a.2b/libother.so+3c. Offsets are in the site's library until another is named.
PATTERN = rf"{NONE}|([^/]+\+)?{_OFFSETS}(/[^/]+\+{_OFFSETS})*"


def frames(site: str, callers: str) -> Iterator[tuple[str, int]]:
    """Each with its library's file name, from the SITE outwards."""
    for part in (site, *(callers.split("/") if callers != NONE else ())):
        name, _, offsets = part.rpartition("+")
        for offset in offsets.split("."):
            yield name or site.rpartition("+")[0], int(offset, 16)


def site_name(library: str, offset: int) -> str:
    return f"{os.path.basename(library)}+{offset:#x}"


def most_diverse(calls: Sequence[Call], stack: Callable[[Call], Sequence[Hashable]]) -> list[Call]:
    """One from each site; then the sites take turns, with the stacks that differ soonest first.

    A call's STACK begins with its site.
    """
    stacks = [tuple(stack(call)) for call in calls]
    seen: set[tuple[Hashable, ...]] = set()
    depths = []
    for each in stacks:
        starts = [each[: n + 1] for n in range(len(each))]
        depths.append(sum(start in seen for start in starts))
        seen.update(starts)
    turns: Counter[Hashable] = Counter()
    order = {}
    for index in sorted(range(len(calls)), key=depths.__getitem__):
        turns[stacks[index][0]] += 1
        order[index] = turns[stacks[index][0]], depths[index], index
    return [calls[index] for index in sorted(order, key=order.__getitem__)]
