"""From the addresses that the witness noted to frames. One bug's are the same in each run."""

import functools
import itertools
import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from corcheck.model.ending import Lock, Place, Thread
from corcheck.model.finding import Frame
from corcheck.system import linker, symbols
from corcheck.system.binaries import pe_code
from corcheck.traces.stacks import Stack, from_own_code, past_failing

_FRAMES_SHOWN = 20  # unoptimised C++ may have a dozen of its library's before any that tells
_FEW_FRAMES = 8
_MANAGED_FRAMES_SHOWN = 24
_OVERFLOW_BYTES = 1 << 20  # of stack in use; a recursion that is meant to end takes less
_REPEATS = 3
_RUNTIME = re.compile(
    r"/(lib)?(coreclr|clrjit|clrgc\w*|hostfxr|hostpolicy|System\.[\w.]+)\.(so|dll)$"
)
_OURS = re.compile(r"/(lib)?corcheck_(layer|inherit|watch|witness)\.(so|dll)$")
_WITNESS = "/corcheck_witness.dll"
# An app may bring its own copy of these.
_LANGUAGE_SUPPORT = re.compile(
    r"/(lib(c|m|gcc_s|stdc\+\+|c\+\+\w*|unwind|\w+san)\.so|ld-)[^/]*$"
    r"|(?i:/(ucrtbase|vcruntime|msvc[pr]|concrt|lib(stdc\+\+|c\+\+|gcc_s|winpthread))[^/]*\.dll$)"
)
_LOCKING = re.compile(
    r"pthread_(mutex_lock|rwlock_(rd|wr)lock)|Rtl(EnterCriticalSection|AcquireSRWLock)"
)
_ABORTING = re.compile(
    r"/(lib(c\.so|c-|stdc\+\+|c\+\+|gcc_s|unwind|corcheck_)|ld-musl-)[^/]*$"
    r"|(?i:/(ucrtbase|vcruntime|msvc[pr]|kernel|ntdll|corcheck_)[^/]*\.dll$)"
)


@dataclass
class Noted:
    """What the witness wrote of one thread."""

    during: str
    entry: int  # the callback's address. It stands in if a tail call has taken the profiler's frame
    thread: int
    os_id: int
    frames: list[tuple[int, int]] = field(default_factory=list)  # address, and place on the stack
    managed: list[str] = field(default_factory=list)
    locks: list[tuple[str, int, list[int]]] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)

    def add(self, kind: str, fields: list[str]) -> None:
        if kind == "frame":
            self.frames.append((int(fields[0]), int(fields[1])))
        elif kind == "managed":
            self.managed.append(" ".join(fields))
        elif kind in ("holds", "awaits"):
            self.locks.append((kind, int(fields[0]), list(map(int, fields[1:]))))
        else:
            self.facts[kind] = " ".join(fields).strip()


class Stacks:
    """Of one process. MAPPINGS is the witness's copy of the kernel's list, on Linux."""

    def __init__(
        self, mappings: Path, subject: Path | None, modules: Sequence[linker.Mapped] = ()
    ) -> None:
        self._file, self._subject, self._modules = mappings, str(subject), modules
        self._real_subject = subject and os.path.realpath(subject)

    def place(self, noted: Noted) -> Place:
        """Of the thread that ended the process."""
        stack = [self._located(address) for address, _ in noted.frames]
        if self._modules:  # on Windows, the witness begins its walk with its own frames
            stack = list(itertools.dropwhile(lambda f: _WITNESS in f.library, stack))
        overflowed, outer = "overflow" in noted.facts, list[Frame]()
        first = next((at for at, frame in enumerate(stack) if self._is_profilers(frame)), None)
        # Behind a loader, a tail call leaves the loader's frames, and none of the inner library's.
        entered = self._located(noted.entry)
        if self._is_profilers(entered) and not any(f.library == entered.library for f in stack):
            is_beneath = first is not None and any(_OURS.search(f.library) for f in stack[:first])
            first = None if is_beneath else first
        if first is None:
            inner, own = stack, list(filter(self._is_profilers, [self._located(noted.entry)]))
        else:
            inner = stack[:first]
            own = list(itertools.takewhile(lambda f: not self._is_runtimes(f), stack[first:]))
            outer = list(filter(self._is_profilers, stack[first + len(own) :]))
            if (
                overflowed
                or noted.frames[-1][1] - noted.frames[first - len(stack)][1] >= _OVERFLOW_BYTES
            ):
                own = _from_recursion(own)[:_FEW_FRAMES]
        above = _foreign(_ends(_telling(inner), _FEW_FRAMES))
        named = _named(own[:_FRAMES_SHOWN])
        telling = past_failing(named)
        exception, detail = map(int, noted.facts.get("raised", "0 0").split())
        return Place(
            noted.during,
            noted.thread,
            (telling or above) + _managed(noted),
            in_profiler=bool(own),
            inner=(*above, *named[: len(named) - len(telling)]) if own else (),
            inner_is_support=not own or all(_ABORTING.search(f.library) for f in above),
            outer=_named(outer[:_FEW_FRAMES]),
            overflowed=overflowed,
            stack_bytes=int(noted.facts.get("overflow") or 0),
            last_words=noted.facts.get("said", ""),
            after_shutdown="after" in noted.facts,
            exception=exception,
            detail=detail,
        )

    def thread(self, noted: Noted, *, aborted: bool) -> Thread | None:
        """Of a hung process; None unless it is in the subject. The layer may have ABORTED on it."""
        stack = _telling([self._located(address) for address, _ in noted.frames])
        if aborted:
            stack = list(itertools.dropwhile(lambda frame: not self._is_profilers(frame), stack))
        own = [at for at, frame in enumerate(stack) if self._is_profilers(frame)]
        if not (self.has_subject(stack) or noted.during or noted.locks or noted.entry):
            return None
        shown: list[Frame] = []
        for _, group in itertools.groupby(stack[: own[-1] + 1] if own else stack, _library):
            run = list(group)
            if self._is_profilers(run[0]):
                shown += from_own_code(_named(run))[:_FRAMES_SHOWN]
            else:
                shown += _foreign(_ends(run, 2))
        above = stack[: own[0]] if own else []
        is_locking = not any(map(self._is_runtimes, above)) and any(
            _LOCKING.search(frame.symbol or "") for frame in _foreign(above[-1:])
        )
        locks = [(kind, Lock(lock, self.stored(frames))) for kind, lock, frames in noted.locks]
        return Thread(
            noted.os_id,
            noted.facts.get("name", ""),
            noted.thread,
            noted.during,
            (*shown, *_managed(noted)),
            tuple(lock for kind, lock in locks if kind == "holds"),
            next((lock for kind, lock in locks if kind == "awaits"), None),
            is_locking,
        )

    def stored(self, addresses: Sequence[int]) -> Stack:
        """One that the layer took earlier."""
        stack = [self._located(address) for address in addresses]
        while stack and not self._is_profilers(stack[-1]):
            stack.pop()
        return from_own_code(_named(stack))

    def has_subject(self, stack: Sequence[Frame]) -> bool:
        return any(frame.library == self._subject for frame in stack)

    @functools.cached_property
    def _mappings(self) -> Sequence[linker.Mapped]:
        """Of native code."""
        found = linker.read_mappings(self._file)
        return self._modules or [each for each in found if not _has_managed_code(each.file)]

    def _located(self, address: int) -> Frame:
        found = next((each for each in self._mappings if each.start <= address < each.end), None)
        if not found:
            return Frame("", address)
        library = self._subject if found.file == self._real_subject else found.file
        return Frame(library, address - found.base)

    def _is_runtimes(self, frame: Frame) -> bool:
        """Or ours, or no library's."""
        is_library = linker.is_shared_library(frame.library) or frame.library.lower().endswith(
            ".dll"
        )
        is_other = not is_library and frame.library != self._subject
        return is_other or bool(_RUNTIME.search(frame.library) or _OURS.search(frame.library))

    def _is_profilers(self, frame: Frame) -> bool:
        """A profiler may be several libraries."""
        is_of_system = linker.is_of_system(frame.library) or pe_code.is_of_system(frame.library)
        is_support = is_of_system or _LANGUAGE_SUPPORT.search(frame.library)
        return frame.library == self._subject or not (is_support or self._is_runtimes(frame))


def _library(frame: Frame) -> str:
    return frame.library


def _telling(stack: Sequence[Frame]) -> list[Frame]:
    """Without our own wrappers, unless the thread is in one; and without compiled code."""
    return [
        frame
        for at, frame in enumerate(stack)
        if (at == 0 or not _OURS.search(frame.library)) and frame.library
    ]


def _has_managed_code(file: str) -> bool:
    return file.endswith(".dll") or "/memfd:" in file


def _ends(stack: Sequence[Frame], most: int) -> list[Frame]:
    """Where the thread is, and which function it called to get there."""
    return [*stack[: most - 1], *stack[most - 1 :][-1:]]


def _from_recursion(stack: list[Frame]) -> list[Frame]:
    """The stack may run out in any function of a cycle, or in one that they call."""
    cycle = [frame for frame, times in Counter(stack).items() if times >= _REPEATS]
    names = symbols.resolve(cycle)
    first = min(cycle, key=lambda frame: (names[frame][0].symbol or "", frame.offset), default=None)
    return stack[stack.index(first) :] if first else stack


def _named(stack: Sequence[Frame]) -> Stack:
    names = symbols.resolve(stack)
    return tuple(frame for place in stack for frame in names[place])


def _foreign(stack: Sequence[Frame]) -> Stack:
    """Without the functions that were inlined there."""
    names = symbols.resolve(stack)
    return tuple(names[place][-1] for place in stack)


def _managed(noted: Noted) -> Stack:
    return tuple(Frame("", 0, name, managed=True) for name in noted.managed[:_MANAGED_FRAMES_SHOWN])
