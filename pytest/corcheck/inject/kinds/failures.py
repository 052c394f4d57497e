"""The sweep: each call site fails in each way that its method can, once and persistently.

One stub may make all of a profiler's calls, so a site counts once for each chain of callers.
"""

import functools
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from corcheck.base.errors import SetupError, unknown
from corcheck.inject import callers
from corcheck.inject.proposals import Kind, Proposal, Reach
from corcheck.model.plan import Plan
from corcheck.model.tally import Site
from corcheck.product import api

# Chains multiply with each shared helper, but the calls in them only add up. Any of those calls may
# be the one that mishandles a failure, so the chains that have a new call come first.
_MOST_WITH_NEW_CALLS = 150  # beyond the first chain of each site
_MOST_OTHERS = 12
_MOST_PERSISTENT = 6  # of one site's chains; the rest fail persistently only all together

_ONCE, _ALWAYS = "1", "all"


@dataclass(frozen=True, order=True)
class _Call:
    site: Site
    result: str
    callers: str

    @functools.cached_property
    def frames(self) -> list[tuple[str, int]]:
        site = callers.site_name(self.site.library, self.site.offset)
        return list(callers.frames(site, self.callers))


@dataclass(frozen=True)
class Survey:
    """The calls that can fail, and which of them get plans."""

    places: Mapping[_Call, Sequence[Reach]]
    with_new_calls: Sequence[_Call]
    others: Sequence[_Call]  # they combine the calls of those in another way
    unfollowed: frozenset[Site]  # they have callers that the layer could not tell apart

    @property
    def chains(self) -> set[tuple[Site, str]]:
        return {(call.site, call.callers) for call in self.places}

    @property
    def chains_left_out(self) -> set[tuple[Site, str]]:
        unchosen = self.places.keys() - {*self.with_new_calls, *self.others}
        return {(call.site, call.callers) for call in unchosen}


def survey(reaches: Sequence[Reach]) -> Survey:
    places: dict[_Call, list[Reach]] = {}
    unfollowed = set()
    for reach in reaches:
        for opening in (each for each in reach.tally.openings if each.kind == "failure"):
            method, result, offset, extent, chain = opening.detail.split(" ", 4)
            site = Site(opening.method, int(offset, 16), method)
            if extent == "cut":
                unfollowed.add(site)
            if chain:
                places.setdefault(_Call(site, result, chain), []).append(reach)
    novel, others = _by_novelty(sorted(places))
    most = len({(call.site, call.result) for call in places}) + _MOST_WITH_NEW_CALLS
    return Survey(places, novel[:most], others[:_MOST_OTHERS], frozenset(unfollowed))


def _by_novelty(calls: Sequence[_Call]) -> tuple[list[_Call], list[_Call]]:
    novel: list[_Call] = []
    others: list[_Call] = []
    seen: dict[tuple[Site, str], set[tuple[str, int]]] = {}
    for call in callers.most_diverse(calls, lambda c: [(c.site, c.result), *c.frames[1:]]):
        known = seen.setdefault((call.site, call.result), set())
        (others if known.issuperset(call.frames) else novel).append(call)
        known.update(call.frames)
    return novel, others


def _is_capped(reaches: Sequence[Reach]) -> bool:
    found = survey(reaches)
    has_lost_sites = any(reach.tally.calls_from_dropped_sites for reach in reaches)
    return bool(found.chains_left_out or found.unfollowed or has_lost_sites)


def _propose(reaches: Sequence[Reach], _seed: int) -> Iterator[Proposal]:
    found = survey(reaches)
    named = (each.method for r in reaches for each in r.tally.openings if each.kind == "library")
    paths = {os.path.basename(path): path for path in named}
    by_site: dict[tuple[Site, str], list[_Call]] = {}
    for call in found.with_new_calls:
        by_site.setdefault((call.site, call.result), []).append(call)
    shared = [call for each in by_site.values() if each[1:] for call in each[:_MOST_PERSISTENT]]
    for when, calls in ((_ONCE, [*found.with_new_calls, *found.others]), (_ALWAYS, shared)):
        for call in calls:
            libraries = sorted({paths[name] for name, _ in call.frames if name in paths})
            plan = _plan(call.site, call.result, when, {"callers": call.callers}, libraries)
            yield Proposal(plan, found.places[call])

    # A cause that lasts also meets the callers that only an error path has.
    places: dict[tuple[Site, str], list[Reach]] = {}
    for reach in reaches:
        for site, result in reach.tally.sites:
            if result:
                places.setdefault((site, result), []).append(reach)
    for (site, result), reached in sorted(places.items(), key=lambda item: item[0]):
        for when in (_ALWAYS,) if (site, result) in by_site else (_ONCE, _ALWAYS):
            yield Proposal(_plan(site, result, when, {}, ()), reached)


def _plan(site: Site, result: str, when: str, more: dict[str, str], others: Sequence[str]) -> Plan:
    where = callers.site_name(site.library, site.offset)
    arguments = {"api": site.api, "result": result, "site": where, **more, "call": when}
    others = [path for path in others if path != site.library]
    return Plan("failure", arguments, site.library, other_libraries=tuple(others))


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
        optional={"callers": callers.PATTERN},
        is_capped=_is_capped,
    )
]
