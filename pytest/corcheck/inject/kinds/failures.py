"""The sweep: each call site fails in each way that its method can, once and persistently."""

import os
from collections.abc import Iterator, Sequence

from corcheck.base.errors import SetupError, unknown
from corcheck.inject.proposals import Kind, Proposal, Reach
from corcheck.model.plan import Plan
from corcheck.model.tally import Site
from corcheck.product import api

_ONCE, _ALWAYS = "1", "all"


def _propose(reaches: Sequence[Reach], _seed: int) -> Iterator[Proposal]:
    places: dict[tuple[Site, str], list[Reach]] = {}
    for reach in reaches:
        for site, result in reach.tally.sites:
            if result:
                places.setdefault((site, result), []).append(reach)
    for (site, result), reached in sorted(places.items(), key=lambda item: item[0]):
        where = f"{os.path.basename(site.library)}+{site.offset:#x}"
        for call in (_ONCE, _ALWAYS):
            arguments = {"api": site.api, "result": result, "site": where, "call": call}
            yield Proposal(Plan("failure", arguments, site.library), reached)


def _ways(method: str) -> dict[str, api.Failure]:
    return {each.result: each for each in api.load().failures if each.api == method}


def _validate(plan: Plan) -> None:
    method, result = plan.arguments["api"], plan.arguments["result"]
    if not _ways(method):
        known = {each.api for each in api.load().failures}
        raise SetupError(unknown("method that can fail", method, known))
    if result not in _ways(method):
        raise SetupError(unknown(f"result of {method}", result, _ways(method)))


def _describe(plan: Plan) -> str:
    failure, call = _ways(plan.arguments["api"])[plan.arguments["result"]], plan.arguments["call"]
    persistently = "for a while" if failure.passing else "every time"
    when = {_ONCE: "once", _ALWAYS: persistently}.get(call, f"at call {call}")
    gave = f"{failure.api} gave {failure.result} {when}, as it does when {failure.cause}"
    return f"{gave}; {failure.effect}"


KINDS = [
    Kind(
        "failure",
        {"api": r".+", "result": r".+", "site": r".+\+0x[0-9a-f]+", "call": r"all|[1-9][0-9]{0,8}"},
        _propose,
        _describe,
        validate=_validate,
    )
]
