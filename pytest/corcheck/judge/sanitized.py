"""What a sanitizer's reports add to the findings of a process, and which of those they explain."""

import dataclasses
import re
from collections.abc import Sequence

from corcheck.model.evidence import Process
from corcheck.model.finding import Finding
from corcheck.model.sanitizer import NAMES
from corcheck.model.tally import Tally, Unwatched

# What UBSan reports and the processor then refuses. Its other reports explain no crash.
_FAULTS = re.compile(r"(load of|store to|member access within) null pointer|division (by zero|of)")


def with_reports(found: Sequence[Finding], process: Process) -> list[Finding]:
    said = process.sanitized
    if said is None:
        return list(found)

    def is_explained(finding: Finding) -> bool:
        if finding.rule.id == "cost.slow-callback":  # this is not the build that ships
            return True
        is_cut_short = finding.is_ending or finding.rule.id == "load.not-loaded"
        return is_cut_short and (bool(trouble(process)) or ended_at_report(process))

    return [*(finding for finding in found if not is_explained(finding)), *said.findings]


def ended_at_report(process: Process) -> bool:
    """A sanitizer may also report a null pointer or a division by zero, and then let it happen.

    An optimiser may move the faulting instruction to another line, so functions are compared.
    """
    if not (said := process.sanitized):
        return False
    crash = process.ending.place.stack if process.ending.place else ()
    crashed_in = {(frame.library, frame.symbol) for frame in crash[:1] if frame.symbol}
    faults = (each.stack[0] for each in said.findings if _FAULTS.match(each.message))
    reported_in = {(frame.library, frame.symbol) for frame in faults}
    return said.ended_it or bool(crashed_in & reported_in)


def trouble(process: Process) -> str:
    return process.sanitized.trouble if process.sanitized else ""


def checked(process: Process) -> list[str]:
    said = process.sanitized
    return [f"san.{kind}" for kind in said.kinds] if said and not said.trouble else []


def with_notes(tally: Tally, process: Process) -> Tally:
    if not process.sanitized:
        return tally
    names = " and ".join(NAMES[kind] for kind in process.sanitized.kinds)
    why = f"corcheck's own watch stands aside for a build with {names}"
    notes = {Unwatched(family, why): 0 for family in process.sanitized.displaced}
    return dataclasses.replace(tally, unwatched={**tally.unwatched, **notes})
