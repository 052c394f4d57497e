"""Timings that a busy machine can produce."""

from collections.abc import Iterator, Sequence

from corcheck.inject.proposals import Kind, Proposal, Reach, covering
from corcheck.model.plan import Plan
from corcheck.product import api

_HELD_SECONDS = 3.0  # CC_HOLD_ALLOWANCE_SECONDS, in the layer


def _by_opening(reaches: Sequence[Reach], *opening: str) -> Iterator[tuple[str, list[Reach]]]:
    """Each method that has such openings, with the scenarios that have the most first."""
    for name in sorted({name for reach in reaches for name in reach.openings(*opening)}):
        counts = [(reach.openings(*opening).get(name, 0), reach) for reach in reaches]
        yield name, [reach for count, reach in sorted(counts, key=lambda c: -c[0]) if count]


def _delays(reaches: Sequence[Reach], seed: int) -> Iterator[Proposal]:
    # Of an even seed and the next, exactly one stalls each call of the subject's own threads.
    for place in covering(reaches):
        for each in (2 * seed, 2 * seed + 1):
            yield Proposal(Plan("delay", {"seed": str(each)}), [place])


def _barriers(reaches: Sequence[Reach], _seed: int) -> Iterator[Proposal]:
    for callback, places in _by_opening(reaches, "barrier"):
        yield Proposal(Plan("barrier", {"callback": callback}), places)


def _shutdowns(reaches: Sequence[Reach], _seed: int) -> Iterator[Proposal]:
    calling = dict(_by_opening(reaches, "shutdown", "call"))
    for callback, places in (dict(_by_opening(reaches, "shutdown", "entry")) | calling).items():
        for point in ("entry", "call") if callback in calling else ("entry",):
            yield Proposal(Plan("shutdown", {"callback": callback, "at": point}), places)


def _unloads(reaches: Sequence[Reach], _seed: int) -> Iterator[Proposal]:
    for method, places in _by_opening(reaches, "unload"):
        yield Proposal(Plan("unload", {"method": method}), places)


def _describe_shutdown(plan: Plan) -> str:
    where = "at its entry" if plan.arguments["at"] == "entry" else "in its first API call"
    return f"{plan.arguments['callback']} was held {where} while Shutdown came and went"


def _callbacks() -> list[str]:
    return api.load().names(is_api=False)


KINDS = [
    Kind(
        "delay",
        {"seed": r"[0-9]{1,19}"},
        _delays,
        lambda plan: f"callbacks and API calls were delayed, by schedule {plan.arguments['seed']}",
        _HELD_SECONDS,
    ),
    Kind(
        "barrier",
        {"callback": _callbacks},
        _barriers,
        lambda plan: f"two threads entered {plan.arguments['callback']} together",
        _HELD_SECONDS,
    ),
    Kind(
        "shutdown",
        {"callback": _callbacks, "at": ("entry", "call")},
        _shutdowns,
        _describe_shutdown,
        _HELD_SECONDS,
    ),
    Kind(
        "unload",
        {"method": lambda: api.load().names(is_api=True)},
        _unloads,
        lambda plan: (
            f"the module unloaded as the profiler's thread called {plan.arguments['method']}"
        ),
        _HELD_SECONDS,
    ),
]
