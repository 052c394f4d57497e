"""A runtime that keeps to the contract, and to no more than that."""

from collections.abc import Iterator, Sequence

from corcheck.inject.proposals import Kind, Proposal, Reach, covering
from corcheck.model.plan import Plan
from corcheck.product import api

_NEWEST_INFO = {"8": 14, "7": 13, "6": 12, "3.1": 11, "2.1": 9}
_MAY_BE_EMPTY = (
    "EnumJITedFunctions",
    "EnumJITedFunctions2",
    "EnumNgenModuleMethodsInliningThisMethod",
)
# A signature says how many of these there are, so to find none would be a lie.
_NEVER_EMPTY = ("EnumGenericParams",)


def _versions_used(reach: Reach) -> set[int]:
    return {int(each.detail) for each in reach.tally.openings if each.kind == "older-info"}


def _older_runtimes(reaches: Sequence[Reach], _seed: int) -> Iterator[Proposal]:
    """Only those that take away another interface that the subject wants."""
    refused: set[int] = set()
    for runtime, newest in _NEWEST_INFO.items():
        wanted = {n for reach in reaches for n in _versions_used(reach) if n > newest}
        if wanted - refused:
            places = [reach for reach in reaches if wanted & _versions_used(reach)]
            plan = Plan("older-info", {"runtime": runtime})
            yield from (Proposal(plan, [place]) for place in covering(places))
        refused |= wanted


def _enumerations() -> list[str]:
    rows = (each for each in api.load().injected_by("failure") if each.api.startswith("IMetaData"))
    found = {each.method for each in rows if each.method.startswith("Enum")} - set(_NEVER_EMPTY)
    return sorted([*found, *_MAY_BE_EMPTY])


def _empty_enumerations(reaches: Sequence[Reach], _seed: int) -> Iterator[Proposal]:
    for method in _enumerations():
        if places := [reach for reach in reaches if method in reach.openings("s-false")]:
            yield Proposal(Plan("s-false", {"method": method}), places)


def _expiring_buffers(reaches: Sequence[Reach], _seed: int) -> Iterator[Proposal]:
    places = covering([reach for reach in reaches if reach.openings("buffers")])
    return (Proposal(Plan("buffers", {}), [place]) for place in places)


def _junk(reaches: Sequence[Reach], _seed: int) -> Iterator[Proposal]:
    hooked = [reach for reach in reaches if reach.tally.calls("hook")]
    return (Proposal(Plan("junk", {}), [place]) for place in covering(hooked))


KINDS = [
    Kind(
        "older-info",
        {"runtime": _NEWEST_INFO},
        _older_runtimes,
        lambda plan: f"the runtime had only the interfaces of .NET {plan.arguments['runtime']}",
    ),
    Kind(
        "s-false",
        {"method": _enumerations},
        _empty_enumerations,
        lambda plan: f"{plan.arguments['method']} found nothing, and said so with S_FALSE",
        ruled_out=lambda _: "the profiler could know that none of those enumerations is empty",
    ),
    Kind(
        "buffers",
        {},
        _expiring_buffers,
        lambda _: "what a callback's pointers point to was unreadable once it had returned",
    ),
    Kind("junk", {}, _junk, lambda _: "scratch registers held junk in direct hooks"),
]
