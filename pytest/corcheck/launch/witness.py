"""How each .NET process ended, from the notes of the witness and from what we saw."""

import contextlib
import os
import re
import shlex
import signal
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from corcheck.base import statuses
from corcheck.launch import files
from corcheck.launch.crash_stack import Noted, Stacks
from corcheck.model.cell import Platform
from corcheck.model.ending import Ending, Place, Reaped, Sent
from corcheck.model.evidence import Exit
from corcheck.product import layout
from corcheck.runtimes import dotnet, windows
from corcheck.system import linker, process
from corcheck.system.wine import paths, server

THE_COMMAND = 0  # what a process is started as, if corcheck starts it with no script between

_REQUESTS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT)
_FINAL = (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT, signal.SIGKILL)  # SIGHUP may mean reload
_ANY_PROCESS = 0  # its file has the signals that were sent to groups
_NAME = re.compile(re.escape(files.WITNESS) + r"([1-9]\d*)")
_SDK_FILE = re.compile(r"/sdk/\d+\.\d+\.\d+[^/]*/")
_BUILD_SERVER = re.compile(r"/VBCSCompiler[^/ ]* | [/-]nodemode:\d|/rzc\.dll server ", re.I)


@dataclass
class _Event:
    """A call of exit, or a signal that the process raised itself or that its handler saw."""

    status: int  # with which it would end the process
    at_ns: int
    kind: str
    noted: Noted


@dataclass
class Life:
    """One runtime, from its start. A process ID may have several, one after another."""

    pid: int
    began_ns: int = 0
    group: int = 0
    words: Sequence[str] = ()
    names_a_file: Sequence[bool] = ()  # for each word
    runtime: Path | None = None  # the file that has its code
    variables: dict[str, str] = field(default_factory=dict)  # those that decide a profiler's load
    signals: list[_Event] = field(default_factory=list)
    handled: list[_Event] = field(default_factory=list)  # crashes that went to a handler
    threads: list[Noted] = field(default_factory=list)
    has_called_roll: bool = False
    sent: list[Sent] = field(default_factory=list)
    exit: _Event | None = None
    latest: Noted | None = None  # the details that follow are its
    injected: Sequence[int] = ()
    reaped: Reaped | None = None

    # On Windows.
    started_as: int | None = None  # Linux's ID for it, unless a Windows program started it
    modules: list[linker.Mapped] = field(default_factory=list)
    module: str = ""  # the one whose place comes next
    swallowed: list[_Event] = field(default_factory=list)  # crashes that the loader hid
    detaching: Noted | None = None  # the thread, while it is in a DllMain at exit

    @property
    def is_of_windows(self) -> bool:
        return self.group == 0 and bool(self.began_ns)  # it has no process groups

    def crashed_with(self, library: Path) -> bool:
        """On Windows: whether it crashed while LIBRARY was loaded."""
        has_crashed = self.swallowed or any(each.kind == "fault" for each in self.signals)
        return bool(has_crashed) and os.path.realpath(library) in {m.file for m in self.modules}

    @property
    def command(self) -> str | None:
        return shlex.join(self.words) or None

    @property
    def major(self) -> int | None:
        """Of its runtime. This searches the runtime's file."""
        return dotnet.major_of(self.runtime) if self.runtime else None

    @property
    def is_sdk(self) -> bool:
        """`dotnet` runs the SDK unless its first word is an app that exists."""
        if not self.words or os.path.basename(self.words[0]) != "dotnet":
            return bool(self.words and _SDK_FILE.search(self.words[0]))
        at = 2 if self.words[1:2] == ["exec"] else 1
        while at < len(self.words) and self.words[at].startswith("--"):  # the host's options
            at += 2
        app = self.words[at] if at < len(self.words) and self.names_a_file[at] else ""
        return not app.lower().endswith((".dll", ".exe")) or bool(_SDK_FILE.search(app))

    @property
    def is_build_server(self) -> bool:
        return bool(_BUILD_SERVER.search(" ".join([*self.words, ""])))

    @property
    def must_end(self) -> bool:
        """An app may ignore the other signals, as a script's background job does SIGINT."""
        return bool(self.exit) or any(each.number == signal.SIGTERM for each in self.sent)

    @property
    def is_ending(self) -> bool:
        """Whether it has begun to end, or was told to."""
        return bool(self.exit or self.signals) or any(each.number in _FINAL for each in self.sent)


def variables(directory: Path) -> dict[str, str]:
    """What the witness needs in order to write its notes there."""
    (directory / f"{files.WITNESS}{_ANY_PROCESS}").touch()
    return {"CORCHECK_WITNESS": str(directory / files.WITNESS)}


def for_windows(directory: Path, platform: Platform) -> dict[str, str]:
    """With those by which it gets into a process there."""
    library = layout.for_platform(layout.WITNESS, platform)
    return variables(directory) | {
        "CORCHECK_WITNESS": f"{windows.path(platform, directory)}\\{files.WITNESS}",
        "CORCHECK_WITNESS_LIBRARY": windows.path(platform, library),
        server.STARTED_AS: str(THE_COMMAND),
    }


def status_of_command(directory: Path, names: Collection[int]) -> int | None:
    """Of a Windows process that was started as one of NAMES, though it had no runtime."""
    notes = (directory / f"{files.WITNESS}{_ANY_PROCESS}").read_text()
    ends = re.findall(r"^ended \d+ (\d+) (-?\d+)\n", notes, re.M)
    return next((int(status) for name, status in ends if int(name) in names), None)


def lives(directory: Path) -> list[Life]:
    """In the order of their starts."""
    pids = [int(match[1]) for match in map(_NAME.fullmatch, os.listdir(directory)) if match]
    found = [life for pid in pids for life in _read(directory, pid)[1:]]
    to_groups = _read(directory, _ANY_PROCESS)[0].sent if found else []
    for life in found:
        life.sent += [s for s in to_groups if s.pid == -life.group and s.at_ns > life.began_ns]
    return sorted(found, key=lambda life: life.began_ns)


def _read(directory: Path, pid: int) -> list[Life]:
    """The first is for the notes that come before any start."""
    found = [Life(pid)]
    for line in (directory / f"{files.WITNESS}{pid}").read_text(errors="replace").split("\n")[:-1]:
        with contextlib.suppress(ValueError, IndexError):  # a full disk has cut it short
            kind, at_ns, *rest = line.split(" ")
            if kind == "start":
                words = [_text(word[1:]) for word in rest[1:]]
                words = list(map(paths.on_host, words)) if rest[0] == "0" else words
                exist = [word[0] == "+" for word in rest[1:]]
                found.append(Life(pid, int(at_ns), int(rest[0]), words, exist))
            elif not found[-1].reaped:  # after that, the ID is another process's
                _add(found[-1], kind, int(at_ns), rest)
    return found


def _text(hexadecimal: str) -> str:
    return os.fsdecode(bytes.fromhex(hexadecimal))


def _add(life: Life, kind: str, at_ns: int, rest: list[str]) -> None:
    if kind in ("fault", "signal", "exit", "handled", "caught", "swallowed", "thread"):
        number, entry, thread, os_id = map(int, rest[:4])
        life.latest = Noted(" ".join(rest[4:]), entry, thread, os_id)
        event = _Event(number if kind == "exit" else -number, at_ns, kind, life.latest)
        if kind == "exit":
            life.exit = life.exit or event
        elif kind == "thread":
            life.threads.append(life.latest)
        elif kind == "swallowed":
            life.swallowed.append(event)
        else:
            (life.signals if kind in ("fault", "signal") else life.handled).append(event)
    elif kind == "sent":
        life.sent.append(Sent(int(rest[2]), int(rest[0]), at_ns))
    elif kind == "reaped":
        life.reaped = Reaped(life.pid, int(rest[0]), at_ns)
    elif kind == "runtime":
        life.runtime = Path(paths.on_host(_text(rest[0])))
    elif kind == "variable":
        name, _, value = _text(rest[0]).partition("=")
        life.variables.setdefault(name, paths.on_host(value) if life.is_of_windows else value)
    elif kind == "host":
        life.started_as = int(rest[0])
    elif kind == "module":
        life.module = os.path.realpath(paths.on_host(_text(rest[0])))
    elif kind == "at":
        base, size = map(int, rest)
        life.modules.insert(0, linker.Mapped(base, base + size, life.module, base))
    elif kind == "detaching":
        entry, os_id = map(int, rest)
        life.detaching = Noted("DllMain at exit", 0, 0, os_id, [(entry, 0)]) if entry else None
    elif kind == "again":
        life.latest = next((each for each in life.threads if each.os_id == int(rest[0])), None)
    elif kind == "called":
        life.has_called_roll = True
    elif kind == "injected":
        life.injected = list(map(int, rest[1:]))
    elif life.latest:
        life.latest.add(kind, rest)


def ending(life: Life, ended: Exit, directory: Path, subject: Path | None) -> Ending:
    """Of a process that has gone. SUBJECT is the library whose frames matter most."""
    stacks = Stacks(directory / f"{files.WITNESS}{life.pid}.maps", subject, life.modules)
    aborted = {each.noted.os_id for each in life.signals if statuses.is_abort(each.status)}
    described = (stacks.thread(each, aborted=each.os_id in aborted) for each in life.threads)
    threads = tuple(filter(None, described))
    if life.detaching and not life.reaped:
        threads = tuple(filter(None, [stacks.thread(life.detaching, aborted=False)]))
    found = _ending(life, ended, stacks)
    is_bad = threads or found.place
    return replace(found, threads=threads, injected=stacks.stored(life.injected) if is_bad else ())


def _crash_behind(life: Life, status: int, last: _Event | None) -> _Event | None:
    """The crash whose handler went on to end the process with STATUS. LAST is the note of that.

    The witness has seen that a `caught` one was still in its handler. A `handled` one was noted
    beforehand, and its handler may have recovered.
    """
    crashes = [each for each in life.handled if each.noted.frames]
    if last:
        crashes = [each for each in crashes if each.noted.os_id == last.noted.os_id]
    caught = [each for each in crashes if each.kind == "caught" and (last or status < 0)]
    handled = [each for each in crashes if status in (each.status, -signal.SIGABRT)]
    return next(iter(caught or handled[::-1]), None)


def _swallowed(life: Life, stacks: Stacks) -> Place | None:
    """The first of the subject's crashes in a DllMain. The app's own DLLs are not our concern."""
    for each in life.swallowed:
        if (place := stacks.place(each.noted)).during or stacks.has_subject(place.stack):
            return replace(place, caught=-each.status, swallowed=True)
    return None


def _ending(life: Life, ended: Exit, stacks: Stacks) -> Ending:
    def place_of(status: int, last: _Event | None) -> Place | None:
        if crash := _crash_behind(life, status, last):
            caught = -crash.status if crash.kind == "caught" and crash.status != status else 0
            return replace(stacks.place(crash.noted), caught=caught)
        if last and -status in _REQUESTS:
            return stacks.place(replace(last.noted, entry=0))
        return stacks.place(last.noted) if last else None

    if fault := next((each for each in life.signals if each.kind == "fault"), None):
        aborted = statuses.is_abort(fault.status)
        return Ending(fault.status, fault.at_ns, stacks.place(fault.noted), aborted=aborted)

    ours = [each for each in ended.reaped if each.pid == life.pid and each.at_ns > life.began_ns]
    sent = [*life.sent, *(each for each in ended.sent if each.pid == life.pid)]
    status = _status(life, life.reaped or next(iter(ours), None), sent)
    noted = next((each for each in life.signals if each.status == status), None)
    place = place_of(status, noted) if status and status < 0 else None
    asked = [each for each in sent if -each.number == status or each.number in _FINAL]
    last = max(asked, key=lambda each: each.at_ns, default=None)
    at_ns = next((each.at_ns for each in (last, life.exit, noted, life.reaped, *ours) if each), 0)

    if status is None or status >= 0:
        place = place_of(0, life.exit) if life.exit else None
        if place and not (place.during or place.caught or stacks.has_subject(place.stack)):
            place = None  # the app's own doing
        place = _swallowed(life, stacks) or place
        stopped_by = last.number if last else ended.interrupt
        loader_failed = status == process.LOADER_FAILURE and not life.is_of_windows
        return Ending(
            status,
            at_ns,
            place,
            stopped_by,
            loader_failed=loader_failed,
            called_exit=bool(life.exit),
            was_watched=bool(life.began_ns),
        )
    if -status == ended.interrupt or any(-each.number == status for each in sent):
        overdue = life.pid in ended.overdue and status == -signal.SIGKILL
        fatal = (each.noted for each in life.handled if overdue and "fatal" in each.noted.facts)
        return Ending(status, at_ns, next(map(stacks.place, fatal), None), -status, overdue=overdue)
    # The runtime sends such a signal to itself again once it has handled it.
    if -status in _REQUESTS and not (place and place.in_profiler):
        return Ending(status, at_ns, from_outside=True)
    return Ending(status, at_ns, place, aborted=status == -signal.SIGABRT)


def _status(life: Life, reaped: Reaped | None, sent: Sequence[Sent]) -> int | None:
    """A parent's word is the best. Not every parent waits, or has the witness."""
    began = life.exit.at_ns if life.exit else 0
    raised = [each for each in life.signals if each.at_ns > began]
    # It may be killed while it writes its crash dump.
    was_aborting = any(each.status == -signal.SIGABRT for each in raised)
    if reaped and not (was_aborting and reaped.status == -signal.SIGKILL):
        return reaped.status
    if raised:
        return raised[-1].status
    if any(each.number == signal.SIGKILL for each in sent):
        return -signal.SIGKILL
    return life.exit.status if life.exit else None
