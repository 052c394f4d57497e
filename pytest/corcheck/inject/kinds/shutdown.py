"""A callback that is still running when the process exits."""

from collections.abc import Iterator, Sequence

from corcheck.inject.proposals import HELD_SECONDS, Kind, Proposal, Reach, by_opening
from corcheck.model.plan import Plan
from corcheck.product import api

_PLACES = {
    "entry": "at its entry",
    "call": "in its first API call",
    "lock": "just before it took a lock",
    "unlock": "just after it released a lock",
}


def _propose(reaches: Sequence[Reach], _seed: int) -> Iterator[Proposal]:
    for place in _PLACES:
        for callback, places in by_opening(reaches, "shutdown", place):
            yield Proposal(Plan("shutdown", {"callback": callback, "at": place}), places)


def _describe(plan: Plan) -> str:
    where = _PLACES[plan.arguments["at"]]
    return f"{plan.arguments['callback']} was held {where} while Shutdown came and went"


KINDS = [
    Kind(
        "shutdown",
        {"callback": lambda: api.load().names(is_api=False), "at": _PLACES},
        _propose,
        _describe,
        HELD_SECONDS,
    )
]
