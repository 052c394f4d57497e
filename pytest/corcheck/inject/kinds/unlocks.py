"""A pause after the release of a lock, in which another thread may free what it protected."""

import os
from collections.abc import Iterator, Mapping, Sequence

from corcheck.inject.proposals import HELD_SECONDS, Kind, Proposal, Reach
from corcheck.model.plan import Plan

_MOST_SCENARIOS = 3  # for each site

Rivals = Mapping[str, int]  # how often each site took turns with this one, on another thread


def _propose(reaches: Sequence[Reach], _seed: int) -> Iterator[Proposal]:
    sites: dict[str, dict[int, dict[str, int]]] = {}
    for index, reach in enumerate(reaches):
        for opening, count in reach.tally.openings.items():
            if opening.kind == "unlock":
                sites.setdefault(opening.method, {}).setdefault(index, {})[opening.detail] = count
    for site, by_scenario in sorted(sites.items()):
        library = site.rpartition("+")[0]
        plan = Plan("unlock", {"site": os.path.basename(site)}, library)
        for index in _with_every_rival(by_scenario):
            yield Proposal(plan, [reaches[index]])


def _with_every_rival(by_scenario: Mapping[int, Rivals]) -> Iterator[int]:
    """Any of the rivals may be the one that frees, so the scenarios must have them all."""
    left = {rival for rivals in by_scenario.values() for rival in rivals}

    def worth(index: int) -> tuple[int, int]:
        counts = [count for rival, count in by_scenario[index].items() if rival in left]
        return len(counts), min(counts, default=0)

    for _ in range(_MOST_SCENARIOS):
        if left:
            best = max(by_scenario, key=worth)
            left -= by_scenario[best].keys()
            yield best


KINDS = [
    Kind(
        "unlock",
        {"site": r".+\+0x[0-9a-f]+"},
        _propose,
        lambda _: "threads paused just after they released the lock that this site takes",
        HELD_SECONDS,
        works_with=lambda watched: "lock" in watched and "mem" in watched,
    )
]
