"""Runs a process under a time limit: a scenario in isolation, or a user's app on its terminal."""

import contextlib
import math
import os
import resource
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from corcheck import capture, children
from corcheck.errors import SetupError

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_GRACE_SECONDS = 5.0  # for a user's app to act on SIGTERM
_WATCH_SECONDS = 0.02
_SI_KERNEL = 0x80  # the si_code of a signal from the terminal


@dataclass(frozen=True)
class Exit:
    status: int | None  # negative for a signal; None if killed at the time limit
    interrupt: int | None = None  # a signal that asked us to stop meanwhile
    pid: int = 0
    at_ns: int = field(default_factory=time.monotonic_ns)  # when it ended or was stopped


class Interrupted(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        super().__init__(signal.Signals(number).name)
        self.number = number


@contextlib.contextmanager
def on_stop_signal(action: Callable[[int], None]) -> Iterator[None]:
    """Runs ACTION, undisturbed by further signals, and then raises Interrupted."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    # A signal that the caller ignores, as nohup does, stays ignored.
    before = {n: h for n in STOP_SIGNALS if (h := signal.getsignal(n)) is not signal.SIG_IGN}

    def handle(number: int, frame: object) -> None:
        for other in before:
            signal.signal(other, signal.SIG_IGN)
        action(number)
        outer = before[signal.Signals(number)]
        if callable(outer):
            outer(number, None)
        raise Interrupted(number)

    for number in before:
        signal.signal(number, handle)
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def run_isolated(
    command: Sequence[str],
    variables: Mapping[str, str],
    output: Path,
    timeout: float,
    *,
    core_dump: bool = False,
    directory: Path | None = None,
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
        on_stop_signal(lambda _: orphanage.kill_all()),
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
            status = child.wait()
            if status < 0:
                children.remove_diagnostic_ports(child.pid)
        finally:
            timer.cancel()
            orphanage.kill_all()
    if expired_at and status == -signal.SIGKILL:
        return Exit(None, pid=child.pid, at_ns=expired_at[0])
    return Exit(status, pid=child.pid)


def run_attached(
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
            return Exit(None, interrupt, pid)
        if received.si_signo == signal.SIGCHLD:
            # Adopted orphans end here too.
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == pid:
                    return Exit(os.waitstatus_to_exitcode(ended[1]), interrupt, pid)
            if not left:  # a stream of them must not put off the limit
                return Exit(None, interrupt, pid)
            continue
        interrupt = received.si_signo
        if received.si_code != _SI_KERNEL:  # the terminal has told the app already
            os.kill(pid, interrupt)
        if interrupt != signal.SIGINT:
            deadline = min(deadline, time.monotonic() + _GRACE_SECONDS)
