"""Makes a task of each plan, for scenarios and for a user's command alike."""

import dataclasses
import functools
import time
from collections.abc import Callable, Sequence

from corcheck.inject import ranking, sweep
from corcheck.inject.proposals import Proposal
from corcheck.inject.sweep import Sweep
from corcheck.judge.terms import Terms
from corcheck.model.plan import Plan
from corcheck.model.result import Outcome, Result, by_cell
from corcheck.model.tally import Tally
from corcheck.session.context import Session
from corcheck.session.executor import Task
from corcheck.system import host

_PLACES_TRIED = 3

Attempt = Callable[[Plan, Terms], Result]  # runs the app with the plan, and has it judged


def tasks(session: Session, natural: Sequence[Result], attempt: Attempt) -> list[Task]:
    """The likeliest to find a bug come first."""
    request = session.options.injection
    assert request
    unwanted = _left_out(session, natural)
    kinds = tuple(name for name in request.kinds if name not in unwanted)
    request = dataclasses.replace(request, kinds=kinds)
    proposals = [each for cell in by_cell(natural) for each in sweep.proposals(request, cell)]
    sweep.look_up_sites(each.plan for each in proposals)
    return [
        Task(
            _blank(session, proposal.plan, proposal.places[0].natural),
            functools.partial(_carry_out, session, proposal, attempt),
        )
        for proposal in ranking.likeliest_first(proposals)
    ]


def deadline(session: Session) -> float | None:
    """On the monotonic clock, for plans that start now."""
    assert session.options.injection
    budget = session.options.injection.budget
    return budget and time.monotonic() + budget


def swept(
    session: Session, natural: Sequence[Result], results: Sequence[Result], *, interrupted: bool
) -> Sweep:
    unwanted, is_replay = _left_out(session, natural), session.options.replays
    return Sweep(natural, results, "", unwanted, is_replay, interrupted)


def _left_out(session: Session, natural: Sequence[Result]) -> dict[str, str]:
    assert session.options.injection and session.trial
    return sweep.left_out(session.options.injection, natural, session.trial.watch)


def _blank(session: Session, plan: Plan, natural: Result) -> Result:
    assert session.trial
    library = session.trial.subject.on(natural.cell.platform or host.platform()).library
    injection = sweep.described(plan, natural.id, library)
    return Result(natural.id, natural.cell, natural.origin, injection=injection)


def _carry_out(session: Session, proposal: Proposal, attempt: Attempt) -> Result:
    for place in proposal.places[:_PLACES_TRIED]:
        blank = _blank(session, proposal.plan, place.natural)
        runs = place.natural.runs
        plan = dataclasses.replace(proposal.plan, natural_seconds=runs.seconds / (runs.count or 1))
        result = attempt(plan, session.terms(blank, place.natural.findings))
        if result.outcome is not Outcome.NOT_EXERCISED:
            break
        result = result.but(reason=sweep.why_missed(proposal.plan, result))
    assert blank.injection
    injection = dataclasses.replace(blank.injection, fired=result.subject.tally.injections)
    if result.outcome is Outcome.FAILED and not injection.fired:
        # The subject may have a race of its own, which must not be laid to a result it never got.
        said = f"the run failed before its `{injection.kind}` plan had struck"
        injection = dataclasses.replace(injection, description=said)
    # What a hostile runtime made the subject do is no part of its cost, or of what was checked.
    return result.but(injection=injection).with_subject(tally=Tally())
