"""What the answer of the config's [check] command means for the app that it followed."""

from collections.abc import Sequence
from dataclasses import dataclass

from corcheck.base.statuses import describe_exit
from corcheck.base.text import indented
from corcheck.model.evidence import NOT_STARTED
from corcheck.model.result import Outcome, Result


@dataclass(frozen=True)
class Answer:
    command: str
    status: int | None  # None if it ran out of time
    timeout: float
    output: str


def is_due(results: Sequence[Result]) -> bool:
    """After a crash, or with no profiler in the app, missing output would be no news.

    A crash that the user has accepted in one process does not speak for the others.
    """
    if any(r.outcome is Outcome.ERROR or r.subject.aborted or r.ended_badly for r in results):
        return False
    return any(result.subject.loaded and not result.has_ending for result in results)


def heeded(results: Sequence[Result], answer: Answer) -> list[Result]:
    """The first process that had the subject stands for the whole app."""
    if answer.status == 0:
        return list(results)
    if answer.status is None:
        ending = f"was still running after {answer.timeout:g} s (check.timeout)"
    else:
        ending = f"ended with {describe_exit(answer.status)}"
    lines = [f"The config's check command, {answer.command}, {ending}."]
    lines += ["Its last output:", indented(answer.output)] if answer.output else []

    has_answered = answer.status is not None and answer.status not in NOT_STARTED
    first = next(result for result in results if result.subject.loaded)
    blamed = first.but(
        outcome=Outcome.FAILED if has_answered else Outcome.ERROR,
        reason="\n".join([*lines, first.reason]).strip(),
        runs=first.runs.but(failed=int(has_answered)),
    )
    return [blamed if result is first else result for result in results]
