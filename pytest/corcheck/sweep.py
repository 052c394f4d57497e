"""`--inject` and `--replay`: from what the subject did undisturbed, to a result for each plan."""

import argparse
import dataclasses
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from corcheck import injectors, layered, replay_key, sites, symbols
from corcheck.errors import SetupError
from corcheck.findings import Finding
from corcheck.options import Options, SubjectOptions
from corcheck.plans import Plan, Proposal, Reach
from corcheck.results import Injection, Outcome, Result

NEVER_FIRED = "the profiler did not reach the point of injection"

_PLACES_TRIED = 3
_SLOW = 3  # times the median

# Runs the app of a scenario with a plan, and judges it as if nothing were injected.
Attempt = Callable[[Plan, Result], Result]


@dataclass
class Sweep:
    """Filled in as it goes, so that an interrupt loses nothing."""

    subject: Path
    natural: Sequence[Result]
    results: list[Result] = field(default_factory=list)
    obstacle: str = ""  # why nothing could be injected

    def sound(self) -> list[Result]:
        """Where a failure would prove something: the subject loaded, and the app ended well."""
        return [
            result
            for result in self.natural
            if result.loaded
            and result.counters
            and result.outcome is not Outcome.ERROR
            and not any(map(layered.is_ending, result.findings))
        ]

    def sites(self) -> dict[sites.Site, bool]:
        """Each with whether it can fail."""
        found: dict[sites.Site, bool] = {}
        for result in self.natural:
            for site, failure in sites.in_counters(result.counters):
                found[site] = found.get(site, False) or failure is not None
        return found

    def proposals(self, seed: int) -> list[Proposal]:
        reaches = self._reaches()
        return [each for kind in injectors.kinds().values() for each in kind.propose(reaches, seed)]

    def replays(self, plan: Plan) -> list[Proposal]:
        return [Proposal(plan, [reach]) for reach in self._reaches()]

    def _reaches(self) -> list[Reach]:
        """The least work first. Times differ from run to run, so they only mark the slow."""
        sound = self.sound()
        slow = _SLOW * statistics.median([result.seconds for result in sound] or [0])

        def work(result: Result) -> tuple[bool, int, str]:
            calls = (c["calls"] for label, c in result.counters.items() if label.startswith("api "))
            return result.seconds > slow, sum(calls), result.id

        return [Reach(each.id, each.counters) for each in sorted(sound, key=work)]

    def carry_out(self, proposal: Proposal, attempt: Attempt) -> Result:
        for place in proposal.places[:_PLACES_TRIED]:
            natural = next(each for each in self.natural if each.id == place.scenario)
            result = self._judge(proposal.plan, attempt(proposal.plan, natural), natural)
            if result.outcome is not Outcome.NOT_EXERCISED:
                break
        return result

    def _judge(self, plan: Plan, result: Result, natural: Result) -> Result:
        frames = _frames(plan)
        fired = sum(c["calls"] for k, c in result.counters.items() if k.startswith("injected "))
        key = replay_key.write(plan, result.id, self.subject)
        what = injectors.kinds()[plan.kind].describe(plan)
        result.injection = Injection(plan.kind, dict(plan.arguments), what, key, frames, fired)

        # To give up cleanly is to survive, in Initialize too.
        new = [f for f in result.findings if not (is_natural(f, natural) or f.means_not_loaded)]
        result.findings, result.counters = new, {}
        # A plan that waited in vain has still changed the timing.
        if any(finding.fails for finding in new):
            result.outcome = Outcome.FAILED
        elif result.outcome is not Outcome.ERROR:
            result.outcome = Outcome.PASSED if fired else Outcome.NOT_EXERCISED
            result.reason, result.failed_runs = "" if fired else NEVER_FIRED, 0
        return result


def _frames(plan: Plan) -> list[symbols.Frame]:
    if "site" not in plan.arguments or not plan.library:
        return []
    address = symbols.Address(plan.library, int(plan.arguments["site"].rpartition("+")[2], 16))
    return symbols.resolve([address])[address]


def _cause(finding: Finding) -> tuple[object, ...]:
    """Looser than its identity, since a message may name another object or method this time."""
    return finding.rule, *((frame.library, frame.offset) for frame in finding.stack[:1])


def at_site(finding: Finding, plan: Plan) -> Finding:
    """A crash or a hang has no site. With the injection's, a baseline can tell two apart."""
    has_none = layered.is_ending(finding) and not finding.stack
    return dataclasses.replace(finding, stack=_frames(plan)) if has_none else finding


def is_natural(finding: Finding, natural: Result) -> bool:
    return _cause(finding) in {_cause(each) for each in natural.findings}


@dataclass(frozen=True)
class Request:
    seed: int
    replayed: Plan | None = None
    scenario: str | None = None  # in which that was made

    def proposals(self, sweep: Sweep) -> list[Proposal]:
        return sweep.replays(self.replayed) if self.replayed else sweep.proposals(self.seed)


def read_request(arguments: argparse.Namespace, chosen: SubjectOptions) -> Request | None:
    if not arguments.inject and arguments.replay is None:
        if arguments.seed is not None:
            raise SetupError("--seed needs --inject")
        return None
    option = "--inject" if arguments.replay is None else "--replay"
    if chosen.subject is None:
        raise SetupError(f"{option} needs a profiler: --profiler and --clsid, --config or --fault")
    if arguments.replay is None:
        return Request(arguments.seed or 0)
    cells = chosen.cells() if isinstance(chosen, Options) else []
    if len(cells) > 1:
        raise SetupError("--replay needs the one runtime, architecture and mode of its key")
    tested = chosen.subject.on(cells[0].arch) if cells else chosen.subject
    return Request(0, *replay_key.read(arguments.replay, tested.library))
