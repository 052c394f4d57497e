"""What a set of results means: the exit status."""

from collections.abc import Sequence

from corcheck.base.errors import Status
from corcheck.model.result import Outcome, Result, by_cell

MAYBE_DEADLOCKED = "a process was stopped in a callback that may never have returned; stop it later"


def of(results: Sequence[Result], injections: Sequence[Result] | None = None) -> Status:
    """INJECTIONS is None unless some were asked for; then one at least must have struck."""
    everything = [*results, *(injections or [])]
    outcomes = {result.outcome for result in everything}
    if Outcome.ERROR in outcomes:
        return Status.ERROR
    if Outcome.FAILED in outcomes:
        return Status.FAILED
    if not results or idle_cells(everything) or any(result.not_loaded for result in everything):
        return Status.NOTHING_TESTED
    if any(result.subject.maybe_deadlocked for result in results):
        return Status.NOTHING_TESTED
    return Status.PASSED if injections is None or tested(injections) else Status.NOTHING_TESTED


def tested(results: Sequence[Result]) -> list[Result]:
    return [result for result in results if result.outcome in (Outcome.PASSED, Outcome.FAILED)]


def idle_cells(results: Sequence[Result]) -> list[str]:
    """Those in which nothing passed or failed. The others' passes say nothing of them."""
    return [str(group[0].cell.label) for group in by_cell(results) if not tested(group)]
