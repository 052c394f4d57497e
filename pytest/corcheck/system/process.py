"""Runs a process under a time limit: a scenario in isolation, or a user's app on its terminal."""

import contextlib
import dataclasses
import math
import os
import resource
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO, NoReturn

from corcheck.base.errors import SetupError
from corcheck.model.evidence import Exit
from corcheck.system import capture, children
from corcheck.system.signals import STOP_SIGNALS, on_stop_signal

_GRACE_SECONDS = 5.0  # for a user's app to act on SIGTERM
_WATCH_SECONDS = 0.02
_SI_KERNEL = 0x80  # the si_code of a signal from the terminal
_LOADER_FAILURE = 127
_CRASHES = (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGILL, signal.SIGFPE)


def run_isolated(
    command: Sequence[str],
    variables: Mapping[str, str],
    output: Path,
    timeout: float,
    directory: Path | None = None,
    *,
    core_dump: bool = False,
) -> Exit:
    """Runs in DIRECTORY or else OUTPUT's, and leaves the end of both streams in OUTPUT.

    Nothing outlives the call.
    """
    expired_at: list[int] = []

    def prepare_child() -> None:
        if not core_dump:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        children.die_with_parent()

    def expire() -> None:
        expired_at.append(time.monotonic_ns())
        os.kill(child.pid, signal.SIGKILL)

    timer = threading.Timer(timeout, expire)
    with (
        children.adopted() as orphanage,
        on_stop_signal(orphanage.kill_all),
        capture.tail(output) as stream,
    ):
        try:
            child = subprocess.Popen(
                command,
                env=variables,
                cwd=directory or output.parent,
                stdin=subprocess.DEVNULL,
                stdout=stream,
                stderr=stream,
                start_new_session=True,
                preexec_fn=prepare_child,
            )
            timer.start()
            # Until it is reaped, its ID names it and its group, and nothing else.
            os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
            timer.cancel()
            timer.join()
            with contextlib.suppress(OSError):  # one signal outruns a chain of forks
                os.killpg(child.pid, signal.SIGKILL)
            _, waited, usage = os.wait4(child.pid, 0)
            status = child.returncode = os.waitstatus_to_exitcode(waited)
            if status < 0:
                children.remove_diagnostic_ports(child.pid)
        finally:
            timer.cancel()
            orphanage.kill_all()
    if expired_at and status == -signal.SIGKILL:
        return Exit(None, child.pid, expired_at[0])
    return dataclasses.replace(_exit(status, child.pid), peak_bytes=usage.ru_maxrss << 10)


def run_on_terminal(
    command: Sequence[str],
    variables: Mapping[str, str],
    timeout: float | None,
    watch: Callable[[], None] | None = None,
) -> Exit:
    """Runs as a shell would: same descriptors, same process group, and its daemons live on.

    Ctrl-C is the app's to act on. The other stop signals are passed on, then enforced.
    WATCH is called many times a second meanwhile.
    """
    stops = {n for n in (*STOP_SIGNALS, signal.SIGQUIT) if signal.getsignal(n) != signal.SIG_IGN}
    awaited = stops | {signal.SIGCHLD}
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
    try:
        with children.adopted() as orphanage:
            try:
                child = subprocess.Popen(
                    command,
                    env=variables,
                    close_fds=False,
                    preexec_fn=lambda: signal.pthread_sigmask(signal.SIG_SETMASK, mask),
                )
            except OSError as error:
                raise SetupError(f"cannot run {command[0]}: {error.strerror}") from error
            result = _attend(child.pid, awaited, timeout, watch)
            if result.status is None or result.interrupt not in (None, signal.SIGINT):
                orphanage.kill_all()
            return result
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _attend(
    pid: int, awaited: set[signal.Signals], timeout: float | None, watch: Callable[[], None] | None
) -> Exit:
    deadline = math.inf if timeout is None else time.monotonic() + timeout
    interrupt = None
    while True:
        left = max(0.0, deadline - time.monotonic())
        if watch:
            watch()
        received = signal.sigtimedwait(awaited, min(left, _WATCH_SECONDS if watch else 3600))
        if received is None:
            if left:
                continue
            return _exit(None, pid, interrupt)
        if received.si_signo == signal.SIGCHLD:
            # Adopted orphans end here too.
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == pid:
                    return _exit(os.waitstatus_to_exitcode(ended[1]), pid, interrupt)
            if not left:  # a stream of them must not put off the limit
                return _exit(None, pid, interrupt)
            continue
        interrupt = received.si_signo
        if received.si_code != _SI_KERNEL:  # the terminal has told the app already
            os.kill(pid, interrupt)
        if interrupt != signal.SIGINT:
            deadline = min(deadline, time.monotonic() + _GRACE_SECONDS)


def _exit(status: int | None, pid: int, interrupt: int | None = None) -> Exit:
    # A shell, or `dotnet run`, passes on a child's signal as 128 and its number.
    child_crash = next((-number for number in _CRASHES if status == 128 + number), None)
    return Exit(
        status,
        pid,
        time.monotonic_ns(),
        interrupt,
        aborted=status == -signal.SIGABRT,
        loader_failed=status == _LOADER_FAILURE,
        child_crash=child_crash,
    )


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
            server.communicate(timeout=_GRACE_SECONDS)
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
