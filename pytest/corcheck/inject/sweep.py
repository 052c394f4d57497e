"""`--inject` and `--replay`: from what the subject did undisturbed, to the plans to try."""

import dataclasses
import os
import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from corcheck.base.errors import SetupError, unknown
from corcheck.inject import callers, kinds, replay_key
from corcheck.inject.proposals import Proposal, Reach
from corcheck.model.finding import Frame
from corcheck.model.plan import Plan
from corcheck.model.result import Injection, Outcome, Result, by_cell
from corcheck.model.watch import Families
from corcheck.system import symbols

# Why a plan was skipped.
NO_TIME = "the time budget was spent before its turn"
CUT_OFF = "it was still running when the time budget was spent"
# Why a kind was left out, after what chose.
NOT_CHOSEN = "chose other kinds"

_SLOW = 3  # times the median
_OPTION, _VARIABLE = "--inject-kinds", "CORCHECK_INJECT_KINDS"


@dataclass(frozen=True)
class Request:
    seed: int = 0
    replayed: Plan | None = None
    scenario: str | None = None  # in which that was made
    kinds: tuple[str, ...] = field(default_factory=lambda: tuple(kinds.by_name()))
    chooser: str = _OPTION  # what named those
    budget: float | None = None  # in seconds, for all the plans


def request(seed: int, listed: str | None, budget: float | None) -> Request:
    """LISTED is the value of --inject-kinds. A kind after `no-` is left out."""
    chooser, known = _VARIABLE if listed is None else _OPTION, kinds.by_name()
    text = os.environ.get(_VARIABLE, "") if listed is None else listed
    names = [each for each in text.split(",") if each]
    for each in (name.removeprefix("no-") for name in names):
        if each not in known:
            raise SetupError(f"{chooser}: {unknown('kind of injection', each, known)}")
    wanted = [name for name in names if name in known] or known
    chosen = tuple(each for each in known if each in wanted and f"no-{each}" not in names)
    if not chosen or (listed is not None and not names):
        raise SetupError(f"{chooser} leaves no kind of injection; there are {', '.join(known)}")
    return Request(seed, kinds=chosen, chooser=chooser, budget=budget)


@dataclass(frozen=True)
class Sweep:
    natural: Sequence[Result]  # with nothing injected
    results: Sequence[Result] = ()  # one for each plan; skipped if there was no time for it
    obstacle: str = ""  # why nothing could be injected
    left_out: Mapping[str, str] = field(default_factory=dict)  # kinds, each with its cause
    is_replay: bool = False
    is_interrupted: bool = False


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
            causes[name] = f"{request.chooser} {NOT_CHOSEN}"
        elif watch is not None and not kind.works_with(watch):
            causes[name] = cause
    return {} if request.replayed else causes


def unfinished_kinds(swept: Sweep) -> set[str]:
    """Those that may have a failure which this sweep had no chance to find."""
    if swept.is_replay or swept.is_interrupted or not swept.results:
        return set(kinds.by_name())
    cells = [[Reach(each) for each in sound(cell)] for cell in by_cell(swept.natural)]
    capped = (name for name, kind in kinds.by_name().items() if any(map(kind.is_capped, cells)))
    unjudged = (r for r in swept.results if r.outcome in (Outcome.SKIPPED, Outcome.ERROR))
    return {*swept.left_out, *capped, *(r.injection.kind for r in unjudged if r.injection)}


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
    places = _places(plan)
    resolved = symbols.resolve(places)
    site = tuple(frame for place in places for frame in resolved[place])
    return Injection(plan.kind, dict(plan.arguments), description, key, site)


def look_up_sites(plans: Iterable[Plan]) -> None:
    """Before described(), which would otherwise start the symboliser for each plan."""
    symbols.resolve(place for plan in plans for place in _places(plan))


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


def _places(plan: Plan) -> list[Frame]:
    """Its site, and then the callers of that."""
    if "site" not in plan.arguments or not plan.library:
        return []
    site, chain = plan.arguments["site"], plan.arguments.get("callers", callers.NONE)
    paths = {os.path.basename(path): path for path in plan.other_libraries}
    paths[site.rpartition("+")[0]] = plan.library
    return [Frame(paths.get(name, name), offset) for name, offset in callers.frames(site, chain)]
