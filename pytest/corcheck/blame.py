"""Control runs: whose fault it is that an app failed under the layer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from corcheck.findings import Finding
from corcheck.text import counted
from corcheck.trial import Mode

SETUP, SUBJECT, ONLY_UNDER_LAYER = "setup", "subject", "only-under-layer"

# Runs the app once more. Returns how it failed, or None if it did not.
Control = Callable[[Mode], str | None]


@dataclass(frozen=True)
class Blame:
    culprit: str
    explanation: str


UNDECIDED = Blame(
    "",
    "The app passes with no profiler. Without the layer it did not get as far: there, only the"
    " library's leaving the process shows a detach, and it stayed.",
)


def assign(control: Control, found: Sequence[Finding], bare_runs: int, direct_runs: int) -> Blame:
    """Each kind of control run is repeated until it fails, up to the given number of times."""
    if failure := _first_failure(control, Mode.BARE, bare_runs):
        cause = "It fails with no profiler too: the app or the set-up is at fault."
        return Blame(SETUP, f"{cause}\n{failure}")
    if _first_failure(control, Mode.DIRECT, direct_runs):
        return Blame(
            SUBJECT,
            "The app passes with no profiler, and fails without the layer too:"
            " the profiler is at fault.",
        )

    lines = [
        "It failed only under the layer: the app passes with no profiler, and passed"
        f" {counted(direct_runs, 'run')} with the profiler alone."
    ]
    if contained := sorted({finding.rule for finding in found if finding.contained}):
        lines.append(
            f"The layer contained {', '.join(contained)}, which changes what the profiler sees;"
            " fix that first."
        )
    lines.append(
        "This may be a race in the profiler that did not repeat, or a defect of corcheck's:"
        " it does not prove the profiler wrong."
    )
    return Blame(ONLY_UNDER_LAYER, "\n".join(lines))


def _first_failure(control: Control, mode: Mode, runs: int) -> str | None:
    return next((failure for _ in range(runs) if (failure := control(mode))), None)
