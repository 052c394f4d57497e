"""Runs a process under a time limit: a scenario in isolation, or a user's app on its terminal."""

import contextlib
import math
import os
import resource
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO, NoReturn

from corcheck.base.errors import SetupError
from corcheck.model.ending import Stop
from corcheck.model.evidence import Exit
from corcheck.system import capture, children, keeper, procfs
from corcheck.system.keeper import Tree
from corcheck.system.signals import STOP_SIGNALS, on_stop_signal, take_defaults

_USUAL_STOP = Stop()
_SERVER_GRACE_SECONDS = 5.0
_WATCH_SECONDS = 0.02
_VIGIL_SECONDS = 0.25
_LONGEST_WAIT = 3600.0
_SI_KERNEL = 0x80  # the si_code of a signal from the terminal
CRASHES = (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGILL, signal.SIGFPE)

LOADER_FAILURE = 127

# Is asked, again and again after the command's own end, whether to wait for what it has left.
Linger = Callable[[Tree], bool]
# Is given the processes that have had their time, just before they are killed.
LastLook = Callable[[Sequence[int]], None]
# Is asked, a few times a second, whether they have had it already. It is given a way to list them.
IsOver = Callable[[Callable[[], Sequence[int]]], bool]


def run_isolated(
    command: Sequence[str],
    variables: Mapping[str, str],
    output: Path,
    timeout: float | None,
    directory: Path | None = None,
    *,
    core_dump: bool = False,
    stop: Stop = _USUAL_STOP,
    linger: Linger | None = None,
    last_look: LastLook | None = None,
    is_over: IsOver | None = None,
) -> Exit:
    """Runs in DIRECTORY or else OUTPUT's, and leaves the end of both streams in OUTPUT.

    Nothing outlives the call.
    """

    def prepare_child() -> None:
        if not core_dump:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        children.die_with_parent()
        take_defaults()

    def spawn() -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            command,
            env=variables,
            cwd=directory or output.parent,
            stdin=subprocess.DEVNULL,
            stdout=stream,
            stderr=stream,
            start_new_session=True,
            preexec_fn=prepare_child,
        )

    with on_stop_signal(), capture.tail(output) as stream, keeper.keeping(spawn) as tree:
        attendant = _Attendant(tree, timeout, stop, linger, last_look)
        while (seconds := attendant.patience()) is not None:
            tree.listen(min(seconds, _VIGIL_SECONDS) if is_over else seconds)
            if is_over and not tree.first and is_over(tree.members):
                attendant.end_now()
        tree.kill()
        return attendant.exit()


def run_on_terminal(
    command: Sequence[str],
    variables: Mapping[str, str],
    timeout: float | None,
    watch: Callable[[], None] | None = None,
    *,
    stdin: int | None = None,
    stop: Stop = _USUAL_STOP,
    linger: Linger | None = None,
    last_look: LastLook | None = None,
) -> Exit:
    """Runs as a shell would: same descriptors, same process group, and its daemons live on.

    Ctrl-C is the app's to act on. The other stop signals are passed on, then enforced.
    WATCH is called many times a second meanwhile.
    """
    stops = {n for n in (*STOP_SIGNALS, signal.SIGQUIT) if signal.getsignal(n) != signal.SIG_IGN}
    awaited = stops | {signal.SIGCHLD}
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, awaited)

    def prepare_child() -> None:
        children.die_with_parent()
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def spawn() -> "subprocess.Popen[bytes]":
        try:
            return subprocess.Popen(
                command, env=variables, stdin=stdin, close_fds=False, preexec_fn=prepare_child
            )
        except OSError as error:
            raise SetupError(f"cannot run {command[0]}: {error.strerror}") from error

    try:
        with keeper.keeping(spawn) as tree:
            attendant = _Attendant(tree, timeout, stop, linger, last_look)
            while (seconds := attendant.patience()) is not None:
                if watch:
                    watch()
                    seconds = min(seconds, _WATCH_SECONDS)
                received = signal.sigtimedwait(awaited, seconds)
                if received and received.si_signo != signal.SIGCHLD:
                    attendant.interrupted(received)
                tree.listen(0)
            # A signal to the whole group may have ended the app before we looked.
            while received := signal.sigtimedwait(stops, 0):
                attendant.interrupted(received)
            return attendant.exit()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


class _Attendant:
    """Keeps a command's time, and stops it: first a signal to all its processes, then SIGKILL."""

    def __init__(
        self,
        tree: Tree,
        timeout: float | None,
        stop: Stop,
        linger: Linger | None,
        last_look: LastLook | None,
    ) -> None:
        self._tree, self._stop, self._linger = tree, stop, linger
        self._last_look = last_look
        now = time.monotonic()
        self._limit = now + (math.inf if timeout is None else timeout)
        self._stop_at = now + (stop.after or math.inf)
        self._grace_ends = math.inf
        self._interrupt: int | None = None
        self._stopped_with: int | None = None
        self._by_terminal = self._has_told_all = False
        self._overdue: list[int] = []
        self._killed_at_ns, self._first_ended = 0, 0.0

    def interrupted(self, received: signal.struct_siginfo) -> None:
        self._interrupt, self._by_terminal = received.si_signo, received.si_code == _SI_KERNEL
        self._ask_to_stop(received.si_signo, [] if self._by_terminal else self._tree.members())

    def end_now(self) -> None:
        self._limit = 0.0

    def patience(self) -> float | None:
        """Does what is due. Gives the seconds until it should be called again, or None if done."""
        tree, now = self._tree, time.monotonic()
        if tree.is_empty:
            return None
        if not tree.first and not self._stopped_with and now >= self._stop_at:
            self._ask_to_stop(signal.SIGTERM, tree.members())
        if tree.first and self._grace_ends == math.inf:
            if self._awaits_ctrl_c(now) or (self._linger and self._linger(tree)):
                return _WATCH_SECONDS
            tree.catch_up()
            return None
        if tree.first and not self._has_told_all:
            self._has_told_all = True
            tree.send(signal.SIGTERM, filter(self._has_not_heard, tree.members()))

        end = self._grace_ends if tree.first else min(self._limit, self._grace_ends)
        if now >= end:
            self._killed_at_ns = time.monotonic_ns()
            if self._last_look:
                self._last_look(tree.members())
            self._overdue = tree.kill()
            return None
        return min(
            end - now, _LONGEST_WAIT, math.inf if self._stopped_with else self._stop_at - now
        )

    def exit(self) -> Exit:
        tree, first = self._tree, self._tree.first
        status = first.status if first else None
        return Exit(
            status,
            tree.pid,
            first.at_ns if first else self._killed_at_ns,
            self._interrupt,
            first.peak_bytes if first else 0,
            aborted=status == -signal.SIGABRT,
            loader_failed=status == LOADER_FAILURE,
            # A shell, or `dotnet run`, passes on a child's signal as 128 and its number.
            child_crash=next((-number for number in CRASHES if status == 128 + number), None),
            stopped_with=self._stopped_with,
            reaped=tuple(tree.reaped),
            sent=tuple(tree.sent),
            overdue=tuple(self._overdue),
        )

    def _ask_to_stop(self, number: int, pids: Sequence[int]) -> None:
        self._tree.send(number, pids)
        self._stopped_with = self._stopped_with or number
        # Ctrl-C may mean something else to the app, as it does to a debugger.
        if number != signal.SIGINT:
            self._grace_ends = min(self._grace_ends, time.monotonic() + self._stop.grace)

    def _awaits_ctrl_c(self, now: float) -> bool:
        """A wrapper may end before the app that is acting on it. Ctrl-C is never enforced."""
        self._first_ended = self._first_ended or now
        if not self._interrupt or now - self._first_ended >= self._stop.grace:
            return False
        return not all(map(self._has_not_heard, self._tree.members()))

    def _has_not_heard(self, pid: int) -> bool:
        """A script's background job ignores Ctrl-C, and a terminal signals only one group."""
        missed = self._by_terminal and procfs.group_of(pid) != os.getpgrp()
        return missed or procfs.ignores(pid, self._interrupt or signal.SIGTERM)


@contextlib.contextmanager
def serving(
    command: Sequence[str], variables: Mapping[str, str], directory: Path, output: BinaryIO
) -> Iterator["subprocess.Popen[bytes]"]:
    """A server that ends when its input does, or else is killed. It cannot outlive us."""
    server = subprocess.Popen(
        command,
        env=variables,
        cwd=directory,
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=output,
        start_new_session=True,
        preexec_fn=children.die_with_parent,
    )
    try:
        yield server
    finally:
        with contextlib.suppress(subprocess.TimeoutExpired):
            server.communicate(timeout=_SERVER_GRACE_SECONDS)
        if server.poll() is None:
            server.kill()
            server.wait()
        children.remove_diagnostic_ports(server.pid)


def through_shell(command: Sequence[str]) -> list[str]:
    """So that a script needs no #! line, and a missing program is reported as a shell does."""
    return ["/bin/sh", "-c", 'exec "$@"', "sh", *command]


def become(program: Path, arguments: Sequence[str]) -> NoReturn:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and `| head` needs it
    os.execv(program, [program.name, *arguments])
