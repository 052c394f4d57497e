"""A stack as people read it, on the terminal and on the page."""

import itertools
from collections.abc import Sequence

from corcheck.model.finding import Frame


def lines(stack: Sequence[Frame]) -> list[str]:
    """A run of frames in the standard library takes one line, unless there are no others."""
    has_own = not all(frame.is_standard or frame.managed for frame in stack)
    frames = [
        *stack[:1],
        *(outer for inner, outer in itertools.pairwise(stack) if not _is_echo(inner, outer)),
    ]
    shown = []
    for is_standard, group in itertools.groupby(enumerate(frames), lambda f: f[1].is_standard):
        run = list(group)
        if is_standard and has_own:
            last, called = run[-1]
            numbers = f"#{run[0][0]} to " * (len(run) > 1) + f"#{last}"
            shown.append(f"{numbers} {called.name}, in the standard library")
        else:
            shown += [f"#{number} {frame}" for number, frame in run]
    return shown


def _is_echo(inner: Frame, outer: Frame) -> bool:
    """GCC splits a function in two, and says that it is inlined at its own first line."""
    is_inlined = not outer.managed and (inner.library, inner.offset) == (
        outer.library,
        outer.offset,
    )
    is_above = inner.file == outer.file and (outer.line or 0) <= (inner.line or 0)
    return is_inlined and is_above and inner.name == outer.name.partition(".part.")[0]
