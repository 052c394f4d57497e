"""Gives the stacks of findings their functions, files and lines."""

import dataclasses
import re
from collections.abc import Sequence

from corcheck.model import watch
from corcheck.model.finding import Finding, Frame, Related
from corcheck.system import symbols

Stack = tuple[Frame, ...]

_TEMPLATE_ARGUMENTS = re.compile(r"<[^<>]*>")
# The last word before the parameters, since a template's name comes after its result's type.
_STANDARD_NAME = re.compile(
    r"[^(]*?(?<![\w:])((std::|__gnu_cxx::|__gthread_)[^ (]*|operator (new|delete)[^(]*)(\(|$)"
)
_SYSTEM_HEADER = re.compile(r"/include/(\S+-linux-gnu/)?(c\+\+|bits)/")


def named(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    stacks = [finding.stack for finding in findings]
    stacks += [each.stack for finding in findings for each in finding.related]
    frames = symbols.resolve(place for stack in stacks for place in stack)

    def of(stack: Stack, finding: Finding) -> Stack:
        whole = tuple(frame for place in stack for frame in frames[place])
        return from_own_code(whole) if finding.rule.family in watch.FAMILIES else whole

    return tuple(
        dataclasses.replace(
            each,
            stack=of(each.stack, each),
            related=tuple(Related(other.title, of(other.stack, each)) for other in each.related),
        )
        for each in findings
    )


def from_own_code(stack: Stack) -> Stack:
    """Without the C++ library's innermost frames, which many different bugs have in common."""
    first = next((at for at, frame in enumerate(stack) if not _is_standard(frame)), 0)
    return stack[first:]


def _is_standard(frame: Frame) -> bool:
    name, found = frame.symbol or "", 1
    while found:
        name, found = _TEMPLATE_ARGUMENTS.subn("", name)
    return bool(_STANDARD_NAME.match(name) or _SYSTEM_HEADER.search(frame.file or ""))
