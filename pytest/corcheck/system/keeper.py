"""Starts a command under a keeper: a small process that outlives corcheck just long enough.

The keeper is the command's parent, and adopts every orphan below it. It reports how each of its
children ended. If corcheck dies, even of SIGKILL, the keeper kills them all.
"""

import contextlib
import gc
import os
import signal
import subprocess
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.connection import Connection, Pipe
from typing import NoReturn

from corcheck.base.errors import SetupError
from corcheck.model.ending import Reaped, Sent
from corcheck.system import children, procfs
from corcheck.system.signals import STOP_SIGNALS, postponed

_KILL_ALL = signal.SIGRTMAX - 1  # no app sends this to its parent
_REPORT = signal.SIGRTMAX - 2  # asks for all the news so far, and then for None
_DYING_SECONDS = 2.0  # a process whose main thread has ended may also live on

Spawn = Callable[[], "subprocess.Popen[bytes]"]


class Tree:
    """The command's processes."""

    def __init__(self, keeper: int, line: Connection) -> None:
        self._keeper, self._line = keeper, line
        self.pid = 0  # of the command itself
        self.reaped: list[Reaped] = []
        self.sent: list[Sent] = []
        self.first: Reaped | None = None  # the command's own end
        self.is_empty = False
        self._awaits_report = False

    def listen(self, seconds: float | None) -> None:
        """Waits that long for a process to end. SIGCHLD also says that there is news."""
        while not self.is_empty and self._line.poll(seconds):
            try:
                news, self.is_empty = self._line.recv()
            except EOFError:
                raise SetupError("the corcheck process that watched the app was killed") from None
            if isinstance(news, Exception):
                raise news
            if isinstance(news, int):
                self.pid = news
            elif news:
                self.reaped.append(news)
                self.first = self.first or (news if news.pid == self.pid else None)
            else:
                self._awaits_report = False
            seconds = 0

    def catch_up(self) -> None:
        """Learns the end of each orphan that is no longer among the members.

        A process leaves those with its main thread, but can be reaped only after its last.
        """
        limit = time.monotonic() + _DYING_SECONDS
        while not self.is_empty and time.monotonic() < limit:
            if all(map(procfs.is_running, procfs.children_of(self._keeper))):
                break
            self.listen(0.02)
        self._awaits_report = True
        with contextlib.suppress(ProcessLookupError):
            os.kill(self._keeper, _REPORT)
        while self._awaits_report and not self.is_empty:
            self.listen(None)

    def members(self) -> list[int]:
        """Parents come first, so that a script which is signalled starts nothing more."""
        return [] if self.is_empty else procfs.descendants_of(self._keeper)

    def send(self, number: int, pids: Iterable[int]) -> None:
        for pid in pids:
            self.sent.append(Sent(pid, number, time.monotonic_ns()))
            with contextlib.suppress(OSError):  # it has ended, or belongs to another user
                os.kill(pid, _as_understood(number, pid))

    def kill(self) -> list[int]:
        """Returns those that were still there, once they have all gone."""
        victims, now = self.members(), time.monotonic_ns()
        self.sent += [Sent(pid, signal.SIGKILL, now) for pid in victims]
        if not self.is_empty:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self._keeper, _KILL_ALL)
        while not self.is_empty:
            self.listen(None)
        return victims


def _as_understood(number: int, pid: int) -> int:
    """A Windows program can be asked to stop only by Ctrl-C, which Wine makes of SIGINT.

    The other requests would end it on the spot. Its console must stay until it has gone, and
    our starter would pass on a second Ctrl-C.
    """
    if number not in (*STOP_SIGNALS, signal.SIGQUIT) or not procfs.is_under_wine(pid):
        return number
    program = (procfs.command_of(pid) or "").partition(".exe")[0]
    return 0 if program.endswith(("\\conhost", "corcheck-start")) else signal.SIGINT


@contextlib.contextmanager
def keeping(spawn: Spawn) -> Iterator[Tree]:
    """SPAWN runs in the keeper, with all signals blocked.

    What is still running when the block ends lives on, unless the block raised.
    """
    ours, theirs = Pipe(duplex=False)
    parent, keeper = os.getpid(), 0
    with ours, children.adopted() as orphanage:  # in case it is the keeper that is killed
        try:
            with postponed(), theirs, warnings.catch_warnings():
                warnings.simplefilter("ignore", DeprecationWarning)  # it needs no other thread
                if (keeper := os.fork()) == 0:
                    _keep(spawn, theirs, parent)
            tree = Tree(keeper, ours)
            tree.listen(None)
            yield tree
        except BaseException:
            orphanage.kill_all()
            raise
    with contextlib.suppress(OSError):  # if SIGCHLD is ignored, it has been reaped
        os.kill(keeper, signal.SIGKILL)
        os.waitpid(keeper, 0)


def _keep(spawn: Spawn, line: Connection, parent: int) -> NoReturn:
    try:
        gc.disable()  # corcheck's objects are corcheck's to close
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        children.die_with_parent(_KILL_ALL)
        with children.adopted() as orphanage:
            try:
                if os.getppid() == parent:
                    first = spawn()
                    os.setsid()  # out of reach of a SIGKILL to corcheck's process group
                    os.closerange(0, line.fileno())
                    os.closerange(line.fileno() + 1, os.sysconf("SC_OPEN_MAX"))
                    line.send((first.pid, False))
                    _watch(line, parent)
                last = None
            except Exception as error:
                last = error
            orphanage.kill_all()
        line.send((last, True))
        os.kill(parent, signal.SIGCHLD)
    finally:
        os._exit(0)


def _watch(line: Connection, parent: int) -> None:
    """Returns when no process is left, or all are to be killed."""
    while True:
        number = signal.sigwait({signal.SIGCHLD, _KILL_ALL, _REPORT, *STOP_SIGNALS})
        if number in STOP_SIGNALS:  # as from `kill $PPID`
            os.kill(parent, number)
            continue
        ended = []
        try:
            while (waited := os.wait4(-1, os.WNOHANG))[0]:
                status, usage = os.waitstatus_to_exitcode(waited[1]), waited[2]
                used = usage.ru_maxrss << 10, usage.ru_utime + usage.ru_stime
                ended.append(Reaped(waited[0], status, time.monotonic_ns(), *used))
                if status < 0:
                    children.remove_diagnostic_ports(waited[0])
            is_empty = False
        except ChildProcessError:
            is_empty = True
        for each in ended:
            line.send((each, is_empty and each is ended[-1]))
        if is_empty or number == _KILL_ALL:
            return
        if number == _REPORT:
            line.send((None, False))
        os.kill(parent, signal.SIGCHLD)
