"""Ends a whole process tree, including the processes that left its group or session.

While this process is a subreaper, Linux hands it every orphan below it. Killing its own children
until it has none therefore reaches all of them, and never signals a process ID that was reused.
"""

import contextlib
import ctypes
import os
import signal
from collections.abc import Iterator
from pathlib import Path

from corcheck.system import procfs

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_PR_GET_CHILD_SUBREAPER = 37
_prctl = ctypes.CDLL(None).prctl


class Orphanage:
    """The processes started from now on, and their descendants."""

    def __init__(self) -> None:
        self._spared = _own_children()
        self._session = os.getsid(0)  # a group in any other is the app's alone

    def kill_all(self) -> None:
        while victims := _own_children() - self._spared:
            for pid in victims:
                with contextlib.suppress(OSError):  # one signal outruns a chain of forks
                    if (group := os.getpgid(pid)) and os.getsid(pid) != self._session:
                        os.killpg(group, signal.SIGKILL)
                try:
                    os.kill(pid, signal.SIGKILL)
                    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
                    # Before it is reaped: if we are killed now, its next parent removes them.
                    remove_diagnostic_ports(pid)
                    os.waitpid(pid, 0)
                except OSError:  # it now belongs to another user, or has been reaped
                    self._spared.add(pid)


@contextlib.contextmanager
def adopted() -> Iterator[Orphanage]:
    before = ctypes.c_int()
    _prctl(_PR_GET_CHILD_SUBREAPER, ctypes.byref(before))
    _prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))
    try:
        yield Orphanage()
    finally:
        _prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(before.value))


def remove_diagnostic_ports(pid: int) -> None:
    """A killed runtime leaves them. A private TMPDIR would hide a profiler's own sockets."""
    directory = Path(os.environ.get("TMPDIR") or "/tmp")
    with contextlib.suppress(OSError):
        for name in os.listdir(directory):
            if name.startswith((f"dotnet-diagnostic-{pid}-", f"clr-debug-pipe-{pid}-")):
                (directory / name).unlink()


def die_with_parent(number: int = signal.SIGKILL) -> None:
    """For a child, before exec: covers a parent that is killed with no chance to clean up."""
    _prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(number))


def _own_children() -> set[int]:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return set()  # the usual case, and much cheaper than reading /proc
    return procfs.children_of(os.getpid())
