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


def _ways(method: str, kind: str = "failure") -> dict[str, api.Failure]:
    return {each.result: each for each in api.load().injected_by(kind) if each.api == method}


def _validate(plan: Plan) -> None:
    method, result = plan.arguments["api"], plan.arguments["result"]
    if result in _ways(method):
        return
    if dropped := _ways(method, "request").get(result):
        raise SetupError(
            f"{method} is no longer made to give {result}: {dropped.cause};"
            " run --inject again for new keys"
        )
    if not _ways(method):
        known = {each.api for each in api.load().injected_by("failure")}
        raise SetupError(unknown("method that can fail", method, known))
    raise SetupError(unknown(f"result of {method}", result, _ways(method)))


def _on_request(plan: Plan) -> api.Failure | None:
    """A test's plan is for any site."""
    rows = _ways(plan.arguments["api"], "request") if plan.arguments["site"] == "*" else {}
    return rows.get(plan.arguments["result"])


def _row(plan: Plan) -> api.Failure:
    return _on_request(plan) or _ways(plan.arguments["api"])[plan.arguments["result"]]


def _ruled_out(plan: Plan) -> str:
    failure = _row(plan)
    return f"at none of those calls could {failure.method} have given {failure.result}"


def _describe(plan: Plan) -> str:
    failure, call = _row(plan), plan.arguments["call"]
    persistently = "for a while" if failure.passing else "every time"
    when = {_ONCE: "once", _ALWAYS: persistently}.get(call, f"at call {call}")
    why = "as the test asked" if _on_request(plan) else f"as it does when {failure.cause}"
    gave = f"{failure.api} gave {failure.result} {when}, {why}"
    return f"{gave}; {failure.effect}" if failure.effect else gave


KINDS = [
    Kind(
        "failure",
        {"api": r".+", "result": r".+", "site": r".+\+0x[0-9a-f]+", "call": r"all|[1-9][0-9]{0,8}"},
        _propose,
        _describe,
        validate=_validate,
        ruled_out=_ruled_out,
    )
]
