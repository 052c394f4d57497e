"""`--inject` and `--replay`: from what the subject did undisturbed, to the plans to try."""

import dataclasses
import os
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from corcheck.base.errors import SetupError, unknown
from corcheck.inject import kinds, replay_key
from corcheck.inject.proposals import Proposal, Reach
from corcheck.model.finding import Frame
from corcheck.model.plan import Plan
from corcheck.model.result import Injection, Outcome, Result
from corcheck.model.watch import Families
from corcheck.system import symbols

_SLOW = 3  # times the median
_ONLY = "CORCHECK_INJECT_KINDS"


def _wanted_kinds() -> tuple[str, ...]:
    known = kinds.by_name()
    wanted = [each for each in os.environ.get(_ONLY, "").split(",") if each]
    for each in wanted:
        if each not in known:
            raise SetupError(f"{_ONLY}: {unknown('kind of injection', each, known)}")
    return tuple(each for each in known if each in wanted or not wanted)


@dataclass(frozen=True)
class Request:
    seed: int = 0
    replayed: Plan | None = None
    scenario: str | None = None  # in which that was made
    kinds: tuple[str, ...] = field(default_factory=_wanted_kinds)


@dataclass(frozen=True)
class Sweep:
    natural: Sequence[Result]  # with nothing injected
    results: Sequence[Result] = ()  # one for each plan
    obstacle: str = ""  # why nothing could be injected
    left_out: Mapping[str, str] = field(default_factory=dict)  # kinds, each with its cause


def sound(natural: Sequence[Result]) -> list[Result]:
    """Where a failure would prove something: the subject loaded, and the app ended well."""
    return [
        result
        for result in natural
        if result.subject.loaded
        and result.subject.tally.checks  # a shape that shared the corpus's process has none
        and not result.subject.aborted
        and result.outcome is not Outcome.ERROR
        and not any(finding.is_ending for finding in result.findings)
    ]


def left_out(request: Request, natural: Sequence[Result], watch: Families | None) -> dict[str, str]:
    """The kinds that get no plans, each with its cause. WATCH is the user's choice, if any."""
    cause = "--watch leaves out what that needs"
    if any(rule.startswith("san.") for each in natural for rule in each.subject.tally.checks):
        watch, cause = (), "the profiler is a sanitizer build"
    causes = {}
    for name, kind in kinds.by_name().items():
        if name not in request.kinds:
            causes[name] = f"{_ONLY} names only other kinds"
        elif watch is not None and not kind.works_with(watch):
            causes[name] = cause
    return {} if request.replayed else causes


def proposals(request: Request, natural: Sequence[Result]) -> list[Proposal]:
    """NATURAL is of one cell."""
    reaches = _least_work_first(sound(natural))
    if request.replayed:
        made = [Proposal(request.replayed, [reach]) for reach in reaches]
    else:
        wanted = (kinds.by_name()[name] for name in request.kinds)
        made = [each for kind in wanted for each in kind.propose(reaches, request.seed)]
    return [Proposal(_with_its_time(each.plan), each.places) for each in made]


def described(plan: Plan, scenario: str, library: Path) -> Injection:
    description = kinds.by_name()[plan.kind].describe(plan)
    key = replay_key.write(plan, scenario, library)
    return Injection(plan.kind, dict(plan.arguments), description, key, _site(plan))


def why_missed(plan: Plan, result: Result) -> str:
    """For a plan that never struck."""
    if not Reach(result).openings("ruled-out"):
        return result.reason
    return f"the profiler made the call, but {kinds.by_name()[plan.kind].ruled_out(plan)}"


def _with_its_time(plan: Plan) -> Plan:
    return dataclasses.replace(plan, held_seconds=kinds.by_name()[plan.kind].held_seconds)


def _least_work_first(results: Sequence[Result]) -> list[Reach]:
    """Times differ from run to run, so they only mark the slow."""
    slow = _SLOW * statistics.median([result.runs.seconds for result in results] or [0])

    def work(result: Result) -> tuple[bool, int, str]:
        calls = sum(result.subject.tally.calls("api").values())
        return result.runs.seconds > slow, calls, result.id

    return [Reach(result) for result in sorted(results, key=work)]


def _site(plan: Plan) -> tuple[Frame, ...]:
    if "site" not in plan.arguments or not plan.library:
        return ()
    callers = plan.arguments.get("callers", "").strip("-").split(".")
    offsets = [plan.arguments["site"].rpartition("+")[2], *filter(None, callers)]
    places = [Frame(plan.library, int(each, 16)) for each in offsets]
    resolved = symbols.resolve(places)
    return tuple(frame for place in places for frame in resolved[place])
