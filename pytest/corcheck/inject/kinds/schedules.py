"""Timings that a busy machine can produce."""

from collections.abc import Iterator, Sequence

from corcheck.inject.proposals import HELD_SECONDS, Kind, Proposal, Reach, by_opening, covering
from corcheck.model.plan import Plan
from corcheck.product import api


def _delays(reaches: Sequence[Reach], seed: int) -> Iterator[Proposal]:
    # Of an even seed and the next, exactly one stalls each call of the subject's own threads.
    for place in covering(reaches):
        for each in (2 * seed, 2 * seed + 1):
            yield Proposal(Plan("delay", {"seed": str(each)}), [place])


def _barriers(reaches: Sequence[Reach], _seed: int) -> Iterator[Proposal]:
    for callback, places in by_opening(reaches, "barrier"):
        yield Proposal(Plan("barrier", {"callback": callback}), places)


def _unloads(reaches: Sequence[Reach], _seed: int) -> Iterator[Proposal]:
    for method, places in by_opening(reaches, "unload"):
        yield Proposal(Plan("unload", {"method": method}), places)


def _callbacks() -> list[str]:
    return api.load().names(is_api=False)


KINDS = [
    Kind(
        "delay",
        {"seed": r"[0-9]{1,19}"},
        _delays,
        lambda plan: f"callbacks and API calls were delayed, by schedule {plan.arguments['seed']}",
        HELD_SECONDS,
    ),
    Kind(
        "barrier",
        {"callback": _callbacks},
        _barriers,
        lambda plan: f"two threads entered {plan.arguments['callback']} together",
        HELD_SECONDS,
    ),
    Kind(
        "unload",
        {"method": lambda: api.load().names(is_api=True)},
        _unloads,
        lambda plan: (
            f"the module unloaded as the profiler's thread called {plan.arguments['method']}"
        ),
        HELD_SECONDS,
    ),
]
