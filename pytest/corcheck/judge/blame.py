"""Whose fault it is that an app ended badly, by what its control runs showed."""

from dataclasses import dataclass

from corcheck.base.text import counted
from corcheck.model.result import Outcome, ReferenceDetails, Result


@dataclass(frozen=True)
class Controls:
    bare_failure: str | None  # how the app failed with no profiler, if it did
    direct_failed: bool = False  # it failed with the profiler but no layer
    direct_runs: int = 0
    fell_short: bool = False  # such a run did not get as far, since it waited for a detach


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
    if controls.fell_short:
        return None, (
            "The app passes with no profiler. Whether it fails without the layer is unknown: that"
            " run waited for the profiler's library to leave the process, and it stayed."
        )
    lines = [
        "It failed only under the layer: the app passes with no profiler, and passed"
        f" {counted(controls.direct_runs, 'run')} with the profiler alone."
    ]
    if contained := sorted({each.rule.id for each in result.findings if each.contained}):
        lines.append(
            f"The layer contained {', '.join(contained)}, which changes what the profiler sees;"
            " fix that first."
        )
    lines.append(
        "This may be a race in the profiler that did not repeat, or a defect of corcheck's:"
        " it does not prove the profiler wrong."
    )
    return "only-under-layer", "\n".join(lines)
