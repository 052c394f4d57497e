"""From a dying thread's addresses to the profiler's frames, the same for each run of one bug."""

import itertools
import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from corcheck.model.finding import Frame
from corcheck.system import linker, symbols

_FRAMES_SHOWN = 8
_OVERFLOW_BYTES = 1 << 20  # of stack in use; a recursion that is meant to end takes less
_REPEATS = 3
_RUNTIME_OR_OURS = re.compile(
    r"/lib(coreclr|clrjit|clrgc\w*|hostfxr|hostpolicy|System\.[\w.]+|corcheck_(layer|inherit))\.so$"
)
# An app may bring its own copy of these.
_LANGUAGE_SUPPORT = re.compile(r"/(lib(c|m|gcc_s|stdc\+\+|c\+\+\w*|unwind|\w+san)\.so|ld-)[^/]*$")


def of(
    frames: Sequence[tuple[int, int]],
    entry: int,
    mappings: Sequence[linker.Mapped],
    subject: Path | None,
) -> tuple[Frame, ...]:
    """FRAMES has each address with its place on the stack, innermost first.

    ENTRY is the callback's address. It stands in if a tail call has taken the profiler's frame.
    """
    real = subject and os.path.realpath(subject)

    def located(address: int) -> Frame:
        found = next((each for each in mappings if each.start <= address < each.end), None)
        if not found:
            return Frame("", address)
        return Frame(str(subject) if found.file == real else found.file, address - found.base)

    def is_runtimes(frame: Frame) -> bool:
        is_other = not linker.is_shared_library(frame.library) and frame.library != str(subject)
        return is_other or bool(_RUNTIME_OR_OURS.search(frame.library))

    def is_profilers(frame: Frame) -> bool:
        """A profiler may be several libraries."""
        is_support = linker.is_of_system(frame.library) or _LANGUAGE_SUPPORT.search(frame.library)
        return frame.library == str(subject) or not (is_support or is_runtimes(frame))

    stack = [located(address) for address, _ in frames]
    first = next((at for at, frame in enumerate(stack) if is_profilers(frame)), None)
    if first is None:
        return _named(list(filter(is_profilers, [located(entry)])))
    own = list(itertools.takewhile(lambda frame: not is_runtimes(frame), stack[first:]))
    if frames[-1][1] - frames[first][1] >= _OVERFLOW_BYTES:
        own = _from_recursion(own)
    return _named(own[:_FRAMES_SHOWN])


def _from_recursion(stack: list[Frame]) -> list[Frame]:
    """The stack may run out in any function of a cycle, or in one that they call."""
    cycle = [frame for frame, times in Counter(stack).items() if times >= _REPEATS]
    names = symbols.resolve(cycle)
    first = min(cycle, key=lambda frame: (names[frame][0].symbol or "", frame.offset), default=None)
    return stack[stack.index(first) :] if first else stack


def _named(stack: Sequence[Frame]) -> tuple[Frame, ...]:
    names = symbols.resolve(stack)
    return tuple(frame for place in stack for frame in names[place])
