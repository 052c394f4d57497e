"""Makes a task of each plan, for scenarios and for a user's command alike."""

import dataclasses
import functools
from collections.abc import Callable, Sequence

from corcheck.inject import sweep
from corcheck.inject.proposals import Proposal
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
    request = session.options.injection
    assert request
    unwanted = left_out(session, natural)
    kinds = tuple(name for name in request.kinds if name not in unwanted)
    return [
        Task(
            _blank(session, proposal.plan, proposal.places[0].natural),
            functools.partial(_carry_out, session, proposal, attempt),
        )
        for of_cell in by_cell(natural)
        for proposal in sweep.proposals(dataclasses.replace(request, kinds=kinds), of_cell)
    ]


def left_out(session: Session, natural: Sequence[Result]) -> dict[str, str]:
    assert session.options.injection and session.trial
    return sweep.left_out(session.options.injection, natural, session.trial.watch)


def _blank(session: Session, plan: Plan, natural: Result) -> Result:
    assert session.trial
    library = session.trial.subject.on(natural.cell.arch or host.arch()).library
    injection = sweep.described(plan, natural.id, library)
    return Result(natural.id, natural.cell, natural.origin, injection=injection)


def _carry_out(session: Session, proposal: Proposal, attempt: Attempt) -> Result:
    for place in proposal.places[:_PLACES_TRIED]:
        blank = _blank(session, proposal.plan, place.natural)
        result = attempt(proposal.plan, session.terms(blank, place.natural.findings))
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
