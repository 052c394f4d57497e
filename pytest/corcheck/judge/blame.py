"""Whose fault it is that an app ended badly, by what its control runs showed."""

from collections.abc import Callable
from dataclasses import dataclass

from corcheck.base.text import counted
from corcheck.judge import endings, hangs
from corcheck.model.result import Outcome, ReferenceDetails, Result

DIRECT_RUNS = 3  # at least: a race may not come again at once
LAYERED_RUNS = 4  # at least, if all fail; with fewer, luck alone could be the difference
_MOST_CHANCE = 0.03


@dataclass(frozen=True)
class Controls:
    bare_failure: str | None  # how the app failed with no profiler, if it did
    direct_failed: bool = False  # it failed with the profiler but no layer
    direct_runs: int = 0
    fell_short: bool = False  # such a run did not get as far, since it waited for a detach
    layered_runs: int = 0  # with those made by under_layer(); 0 for the result's own
    layered_failures: int = 0


def under_layer(runs: int, failures: int, fails_again: Callable[[], bool]) -> tuple[int, int]:
    """Makes more runs under the layer, while they could still show that it always fails there."""
    while failures == runs < LAYERED_RUNS:
        runs, failures = runs + 1, failures + fails_again()
    return runs, failures


def proof(result: Result) -> str:
    """What shows the profiler to be at fault with no control run, if anything does."""
    if any(map(hangs.is_profilers_deadlock, result.findings)):
        return "The threads' stacks show an endless wait for the profiler's own lock"
    if any(map(endings.was_hidden_by_handler, result.findings)):
        return "The crash was in the profiler's code, whatever status its handler chose"
    return ""


def undecided(result: Result, why: str) -> Result:
    return _blamed(result.but(reason=f"{why}\n{result.reason}".rstrip()), "undecided")


def assign(result: Result, controls: Controls) -> Result:
    if controls.bare_failure is not None:
        cause = "It fails with no profiler too: the app or the set-up is at fault."
        # Its ending then says nothing of the profiler.
        others = tuple(finding for finding in result.findings if not finding.is_ending)
        reason = f"{cause}\n{controls.bare_failure}"
        return _blamed(result.but(outcome=Outcome.ERROR, reason=reason, findings=others), "setup")
    culprit, explanation = _culprit(result, controls)
    return _blamed(result.but(reason=f"{explanation}\n{result.reason}".rstrip()), culprit)


def _blamed(result: Result, culprit: str | None) -> Result:
    is_reference = isinstance(result.details, ReferenceDetails)
    return result if is_reference else result.with_subject(blame=culprit)


def _culprit(result: Result, controls: Controls) -> tuple[str | None, str]:
    if isinstance(result.details, ReferenceDetails):
        return None, "With no profiler the app passes: the profiler is at fault."
    if controls.direct_failed:
        return "subject", (
            "The app passes with no profiler, and fails without the layer too:"
            " the profiler is at fault."
        )
    if shown := proof(result):
        return "subject", f"{shown}: the profiler is at fault."
    if controls.fell_short:
        return None, (
            "The app passes with no profiler. Whether it fails without the layer is unknown: that"
            " run waited for the profiler's library to leave the process, and it stayed."
        )
    runs = controls.layered_runs or result.runs.count
    failures = controls.layered_failures or max(result.runs.failed, 1)
    record = (
        f"It failed in {failures} of {counted(runs, 'run')} under the layer, and in none of"
        f" {controls.direct_runs} with the profiler alone. The app passes with no profiler."
    )
    if _chance(failures, runs, controls.direct_runs) > _MOST_CHANCE:
        return "undecided", (
            f"Who is to blame is undecided. {record}\nA race in the profiler would look like this:"
            " more runs, as with run --repeat 20, can tell."
        )
    lines = [f"It failed only under the layer. {record}"]
    if contained := sorted({each.rule.id for each in result.findings if each.contained}):
        lines.append(
            f"The layer contained {', '.join(contained)}, which changes what the profiler sees;"
            " fix that first."
        )
    lines.append(
        "This may be a bug of the profiler's that the layer's timing brings out, or a defect of"
        " corcheck's: it does not prove the profiler wrong."
    )
    return "only-under-layer", "\n".join(lines)


def _chance(failures: int, layered_runs: int, direct_runs: int) -> float:
    """That every failure would fall among the layered runs, if the layer made no difference."""
    chance = 1.0
    for before in range(failures):
        chance *= (layered_runs - before) / (layered_runs + direct_runs - before)
    return chance
