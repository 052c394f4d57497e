"""The Wine of this process: it starts when first asked for, and ends when the process does.

A janitor looks after it. That is a forked process which adopts Wine's daemons, and waits for a
pipe from corcheck to close. So even after a SIGKILL, Wine is ended and its prefix is removed.
"""

import atexit
import contextlib
import dataclasses
import gc
import os
import select
import shlex
import signal
import subprocess
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from corcheck.base.errors import SetupError
from corcheck.system import children, procfs
from corcheck.system.signals import postponed, take_defaults
from corcheck.system.wine import prefix as prefixes
from corcheck.system.wine.program import Wine

STARTED_AS = "CORCHECK_STARTED_AS"  # tells the witness what Linux calls its process

_START_SECONDS = 300.0
# Wine's server stays while it has a program. This one says that it runs, and then waits for input.
_HOLDER = ("cmd.exe", "/d", "/q", "/k", "echo", "ready")


@dataclass(frozen=True)
class Server:
    wine: Wine
    prefix: Path
    daemon: tuple[int, ...] = ()  # wineserver's process ID, once that has started

    def command(self, variables: Mapping[str, str] | None = None) -> tuple[str, ...]:
        """The words to put before a program, which gets the VARIABLES."""
        return self.wine.command(self.prefix, variables)

    def scripts(self, commands: Mapping[str, Sequence[str]]) -> Path:
        """A new directory for PATH, where each name starts its command."""
        directory = Path(tempfile.mkdtemp(prefix="bin-", dir=self.prefix))
        for name, words in commands.items():
            script = directory / name
            text = f'#!/bin/sh\nexport {STARTED_AS}=$$\nexec {shlex.join(words)} "$@"\n'
            script.write_bytes(os.fsencode(text))
            script.chmod(0o700)
            if not os.access(script, os.X_OK) or os.pathsep in str(script):
                raise SetupError(
                    f"cannot put a `{name}` on PATH from {self.prefix.parent}; set TMPDIR to a"
                    " directory with no colon in its name, where you may run programs"
                )
        return directory

    def processes(self) -> list[int]:
        """Its Windows processes, by the IDs that Linux has for them."""
        mark = b"\0WINEPREFIX=%s\0" % os.fsencode(self.prefix)
        found = []
        for pid in procfs.everyone():
            with contextlib.suppress(OSError):
                is_ours = mark in b"\0" + Path(f"/proc/{pid}/environ").read_bytes()
                if is_ours and procfs.is_under_wine(pid):
                    found.append(pid)
        return found


_running: list[Server] = []
_lifelines: list[int] = []


def current() -> Server | None:
    return _running[0] if _running else None


def join(running: Server) -> None:
    """Shares the Wine of another process, which outlasts this one."""
    _running[:] = [running]


def require_running() -> None:
    """If it was ever started. Were its server to die, every app would fail through no fault."""
    if (running := current()) and not all(map(procfs.is_running, running.daemon)):
        raise prefixes.complaint(running.wine, running.prefix, "ended while corcheck needed it")


def holder_of(file: Path) -> int | None:
    """Linux's ID for the Windows process that has FILE open. A process knows only Wine's."""
    running = current()
    return (
        next((p for p in running.processes() if procfs.has_open(p, file)), None)
        if running
        else None
    )


def start(wine: Wine, template: Path) -> Server:
    """Call it before workers are forked: their children are killed with no chance to clean up."""
    lifeline, said = os.pipe(), os.pipe()
    with postponed(), warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # it needs no other thread
        server = Server(wine, Path(tempfile.mkdtemp(prefix="corcheck-wine-")).resolve())
        _lifelines.append(lifeline[1])
        if (janitor := os.fork()) == 0:
            _look_after(server, template, lifeline[0], said[1])
        atexit.register(_stop, server, janitor, lifeline[1])
    os.close(lifeline[0])
    os.close(said[1])
    # It stays open, since the holder goes on to write its prompt.
    if not (select.select([said[0]], [], [], _START_SECONDS)[0] and os.read(said[0], 1)):
        raise prefixes.complaint(wine, server.prefix, "did not start")
    daemon = (pid for pid in procfs.children_of(janitor) if _is_daemon(pid))
    join(dataclasses.replace(server, daemon=tuple(daemon)))
    return _running[0]


def _is_daemon(pid: int) -> bool:
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/comm").read_bytes().startswith(
            b"wineserver"
        ) and procfs.is_running(pid)
    return False


def _stop(server: Server, janitor: int, lifeline: int) -> None:
    if lifeline in _lifelines:
        os.close(lifeline)
        with contextlib.suppress(ChildProcessError):  # if SIGCHLD is ignored, it has been reaped
            os.waitpid(janitor, 0)
        if server.prefix.exists():  # the janitor was killed
            _kill_programs(server)
            prefixes.remove(server.prefix)


def _kill_programs(server: Server) -> None:
    for pid in server.processes():
        with contextlib.suppress(OSError):
            os.kill(pid, signal.SIGKILL)


def _drop_lifelines() -> None:
    while _lifelines:
        os.close(_lifelines.pop())


os.register_at_fork(after_in_child=_drop_lifelines)


def _look_after(server: Server, template: Path, lifeline: int, said: int) -> NoReturn:
    """All signals stay blocked."""
    try:
        gc.disable()  # corcheck's objects are corcheck's to close
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.setsid()  # out of reach of a SIGKILL to corcheck's process group
        os.chdir("/")
        for descriptor in {*map(int, os.listdir("/proc/self/fd"))} - {lifeline, said}:
            with contextlib.suppress(OSError):
                os.close(descriptor)
        with children.adopted() as orphanage:
            holder = _start_holder(server, template, said)
            os.close(said)
            os.read(lifeline, 1)
            _kill_programs(server)  # a command's daemon is not below us, and would wait for ever
            orphanage.kill_all()
            del holder
    finally:
        prefixes.remove(server.prefix)
        os._exit(0)


def _start_holder(server: Server, template: Path, said: int) -> "subprocess.Popen[bytes] | None":
    with (server.prefix / prefixes.LOG).open("ab", buffering=0) as log:
        try:
            prefixes.fill(server.prefix, template)
            return subprocess.Popen(
                [*server.command(), *_HOLDER],
                stdin=subprocess.PIPE,
                stdout=said,
                stderr=log,
                preexec_fn=take_defaults,
            )
        except OSError as error:
            log.write(os.fsencode(f"{error}\n"))
            return None
