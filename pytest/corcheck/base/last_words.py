"""Cuts an app's output to what explains its end: an exception with its innermost frames."""

import re
from collections.abc import Sequence

from corcheck.base.text import clipped, counted

# How the runtime, the C++ libraries and Rust begin to say why a process dies. Another writer's
# unfinished line may come before them.
OPENINGS = (
    "Unhandled exception",
    "Stack overflow.",
    "Process terminated.",
    "Fatal error.",
    "terminate called ",
    "libc++abi: ",
    "panicked at ",
)

_OPENING = re.compile("|".join(map(re.escape, OPENINGS)))
_EXCEPTION = re.compile(r"[\w.+`]{1,300}Exception(:|\s*$)")
_HEADING = re.compile(rf"\s*(---> |Repeat(ed)? \d+ times|what\(\)|{_EXCEPTION.pattern})")
_FRAME = re.compile(r"\s+at \S")
_OUTER = "--- End of inner exception"

_LAST_LINES = 6
_MESSAGE_LINES = 4
_FRAMES, _OUTER_FRAMES = 10, 3
_OUTERMOST_LINES, _INNERMOST_LINES = 5, 10  # of a long chain of inner exceptions
_REPORT_LINES = 40
_LONGEST_LINE = 500  # a frame's source line comes last


def of(output: str) -> str:
    """Always has the last lines too. What is left out between two lines is counted."""
    lines = output.strip().split("\n")
    starts = [number for number, line in enumerate(lines) if _OPENING.search(line)]
    starts = starts or _last_exception(lines)
    shown = {number: clipped(lines[number]) for number in range(len(lines))[-_LAST_LINES:]}
    # One death may bring on others, and a child's may have come long before.
    reports = list(zip(starts, [*starts[1:], len(lines)], strict=False))
    for start, end in {*reports[:1], *reports[-1:]}:
        if (opening := _OPENING.search(lines[start])) and opening.start() > _LONGEST_LINE // 5:
            lines[start] = f"...{lines[start][opening.start() :]}"
        shown |= {n: clipped(lines[n], _LONGEST_LINE) for n in _essentials(lines, start, end)}

    parts, expected = [], min(shown)
    for number, line in sorted(shown.items()):
        if number > expected:
            parts.append(f"   ... ({counted(number - expected, 'line')})")
        parts.append(line)
        expected = number + 1
    return "\n".join(parts)


def _last_exception(lines: Sequence[str]) -> list[int]:
    """Where one begins that the app caught and printed, if frames follow it."""
    last_frame = max((n for n, line in enumerate(lines) if _FRAME.match(line)), default=0)
    return [n for n in range(last_frame) if _EXCEPTION.match(lines[n].lstrip())][-1:]


def _essentials(lines: Sequence[str], start: int, end: int) -> list[int]:
    """Each exception's type and message, and the first frames of each of their stacks."""
    kept, frames, prose = [start], _FRAMES, _MESSAGE_LINES
    for number in range(start + 1, end):
        line = lines[number]
        if _HEADING.match(line):
            frames, prose = _FRAMES, _MESSAGE_LINES
        elif not line.strip():
            continue
        elif line == lines[number - 1]:  # a recursion, or other output
            prose = 0
            continue
        elif _OUTER in line:
            frames, prose = _OUTER_FRAMES, 0
        elif _FRAME.match(line) and frames:
            frames, prose = frames - 1, 0
        elif prose:
            prose -= 1
        else:
            continue
        kept.append(number)
    # An inner exception comes after its wrapper, so the innermost is just before the first frame.
    first_frame = next((place for place, n in enumerate(kept) if _FRAME.match(lines[n])), 0)
    del kept[_OUTERMOST_LINES : max(first_frame - _INNERMOST_LINES, 0)]
    return kept[:_REPORT_LINES]
