"""The order of the plans: a sweep that is cut short at any point has tried the likeliest."""

from collections import Counter
from collections.abc import Hashable, Sequence

from corcheck.inject.proposals import Proposal
from corcheck.model.plan import Plan

# How many turns a kind gets, for each turn of a kind that is not listed: one for each known bug
# that it provokes. docs/injection.md says where those come from.
_TURNS = {"failure": 8, "shutdown": 5, "barrier": 3, "unload": 3}
_TURNS |= dict.fromkeys(("junk", "malloc", "older-info", "s-false"), 2)


def likeliest_first(proposals: Sequence[Proposal]) -> list[Proposal]:
    """Every kind has a turn before any has a second, and every point before any is repeated."""
    ranked = []
    taken: Counter[tuple[str, bool]] = Counter()
    for is_repeat, proposal in _spread(proposals):
        kind = proposal.plan.kind
        turns = _TURNS.get(kind, 1)
        ranked.append(((is_repeat, taken[kind, is_repeat] / turns, -turns, kind), proposal))
        taken[kind, is_repeat] += 1
    return [proposal for _, proposal in sorted(ranked, key=lambda each: each[0])]


def _spread(proposals: Sequence[Proposal]) -> list[tuple[bool, Proposal]]:
    """Other methods first, then other sites, then other callers. Each says if it is a repeat."""
    seen: Counter[Hashable] = Counter()
    ranked = []
    for proposal in proposals:
        point = _point(proposal.plan)
        repeats = seen[point] + (proposal.plan.arguments.get("call") == "all")
        ranked.append(((repeats, seen[point[:3], repeats], seen[point[:2], repeats]), proposal))
        seen.update([point, (point[:3], repeats), (point[:2], repeats)])
    return [(rank[0] > 0, proposal) for rank, proposal in sorted(ranked, key=lambda each: each[0])]


def _point(plan: Plan) -> tuple[Hashable, ...]:
    """What it disturbs: the kind, the method, the place in the profiler, and all else."""

    def named(*names: str) -> tuple[str | None, ...]:
        return tuple(map(plan.arguments.get, names))

    return (
        plan.kind,
        named("api", "method", "callback", "function", "runtime"),
        named("site", "at", "thread"),
        named("callers", "result"),
    )
