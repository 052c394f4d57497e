"""Gives the stacks of findings their functions, files and lines."""

import dataclasses
import re
from collections.abc import Sequence

from corcheck.model import names, watch
from corcheck.model.finding import Finding, Frame, Related
from corcheck.system import symbols, tail_calls

Stack = tuple[Frame, ...]

# The functions with which a C or C++ runtime throws or gives up. A DLL often has its own copy.
_FAILING = re.compile(
    r"_Unwind_\w+|__cxa_(re)?throw|_CxxThrowException|__?_?stack_chk_fail|__report_\w+failure"
    r"|__security_check_cookie|abort|raise|_wassert|_invoke_watson|_invalid_parameter\w*"
    r"|(std::|__cxxabiv1::__|__std_)?terminate(\(.*)?|__gnu_cxx::__verbose_terminate_handler.*"
)


def named(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    findings = [_at_its_jump(each) if each.clues.tail_slot else each for each in findings]
    stacks = [finding.stack for finding in findings]
    stacks += [(finding.anchor,) for finding in findings if finding.anchor]
    stacks += [each.stack for finding in findings for each in finding.related]
    frames = symbols.resolve(place for stack in stacks for place in stack)

    def of(stack: Stack, finding: Finding) -> Stack:
        whole = past_failing(tuple(frame for place in stack for frame in frames[place]))
        return from_own_code(whole) if finding.rule.family in watch.FAMILIES else whole

    return tuple(
        dataclasses.replace(
            each,
            stack=of(each.stack, each),
            anchor=each.anchor and of((each.anchor,), each)[0],
            related=tuple(Related(other.title, of(other.stack, each)) for other in each.related),
        )
        for each in findings
    )


def _at_its_jump(finding: Finding) -> Finding:
    entry = finding.stack[0] if finding.stack else None
    if not (jump := entry and tail_calls.place_of(entry, finding.clues.tail_slot)):
        return finding
    clues = dataclasses.replace(finding.clues, tail_slot=0)
    return dataclasses.replace(finding, stack=(jump,), anchor=finding.anchor or entry, clues=clues)


def past_failing(stack: Stack) -> Stack:
    """Without the innermost frames of a DLL's static runtime, as it throws or aborts."""
    last = max((at for at, frame in enumerate(stack[:-1]) if _is_failing(frame)), default=-1)
    return stack[last + 1 :]


def _is_failing(frame: Frame) -> bool:
    return frame.library.lower().endswith(".dll") and bool(_FAILING.fullmatch(frame.symbol or ""))


def from_own_code(stack: Stack) -> Stack:
    """Without the C++ library's innermost frames, which many different bugs have in common."""
    is_standard = [names.is_of_cxx_library(each.symbol or "", each.file or "") for each in stack]
    return stack[0 if all(is_standard) else is_standard.index(False) :]
