"""A call that comes a moment too soon or too late: before the runtime has started, after a request
to detach, or after a list has grown."""

from collections.abc import Iterator, Sequence

from corcheck.inject.proposals import HELD_SECONDS, Kind, Proposal, Reach, by_opening
from corcheck.model.plan import Plan
from corcheck.product import api

_THREADS = {
    "own": "the profiler's own thread",
    "main": "the app's main thread",
    "other": "another of the runtime's threads",
}


def _rows(kind: str) -> dict[str, api.Failure]:
    return {each.method: each for each in api.load().injected_by(kind)}


def _growths(reaches: Sequence[Reach], _seed: int) -> Iterator[Proposal]:
    for method, places in by_opening(reaches, "growth"):
        yield Proposal(Plan("growth", {"method": method}), places)


def _slow_starts(reaches: Sequence[Reach], _seed: int) -> Iterator[Proposal]:
    # Every app starts in the same way, so a plan that misses in one would miss in the next.
    for method, places in by_opening(reaches, "slow-start"):
        yield Proposal(Plan("slow-start", {"method": method}), places[:1])


def _detaches(reaches: Sequence[Reach], _seed: int) -> Iterator[Proposal]:
    for thread in _THREADS:
        for method, _ in by_opening(reaches, "detach", thread):
            # With the least work, the request comes soonest after the held call.
            places = [reach for reach in reaches if method in reach.openings("detach", thread)]
            yield Proposal(Plan("detach", {"method": method, "thread": thread}), places[:1])


def _describe_growth(plan: Plan) -> str:
    row = _rows("growth")[plan.arguments["method"]]
    return (
        f"{row.api} had more entries than it had just said, as it does when {row.cause};"
        f" it gave {row.result}, with `count` above `room`"
    )


def _describe_slow_start(plan: Plan) -> str:
    row = _rows("slow-start")[plan.arguments["method"]]
    return f"{row.api} gave {row.result} to the profiler's own thread, because {row.cause}"


def _describe_detach(plan: Plan) -> str:
    return (
        f"{plan.arguments['method']} gave CORPROF_E_PROFILER_DETACHING to"
        f" {_THREADS[plan.arguments['thread']]}, because the detach had just been requested"
    )


KINDS = [
    Kind("growth", {"method": lambda: _rows("growth")}, _growths, _describe_growth, HELD_SECONDS),
    Kind(
        "slow-start",
        {"method": lambda: _rows("slow-start")},
        _slow_starts,
        _describe_slow_start,
        HELD_SECONDS,
    ),
    Kind(
        "detach",
        {"method": lambda: api.load().names(is_api=True), "thread": _THREADS},
        _detaches,
        _describe_detach,
        HELD_SECONDS,
    ),
]
