"""Runs a process under a time limit: a scenario in isolation, or a user's app on its terminal."""

import contextlib
import os
import resource
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from corcheck import children
from corcheck.errors import SetupError

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_GRACE_SECONDS = 5.0  # for a user's app to act on SIGTERM
_SI_KERNEL = 0x80  # the si_code of a signal from the terminal


@dataclass(frozen=True)
class Exit:
    status: int | None  # negative for a signal; None if killed at the time limit
    interrupt: int | None = None  # a signal that asked us to stop meanwhile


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
    command: Sequence[str], variables: Mapping[str, str], output: Path, timeout: float
) -> Exit:
    """Runs in OUTPUT's directory and writes both streams to it. Nothing outlives the call."""
    expired = threading.Event()

    def prepare_child() -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        children.die_with_parent()

    def expire() -> None:
        expired.set()
        child.kill()

    timer = threading.Timer(timeout, expire)
    with (
        children.adopted() as orphanage,
        on_stop_signal(lambda _: orphanage.kill_all()),
        output.open("wb") as stream,
    ):
        try:
            child = subprocess.Popen(
                command,
                env=variables,
                cwd=output.parent,
                stdin=subprocess.DEVNULL,
                stdout=stream,
                stderr=stream,
                start_new_session=True,
                preexec_fn=prepare_child,
            )
            timer.start()
            status = child.wait()
        finally:
            timer.cancel()
            orphanage.kill_all()
    return Exit(None if expired.is_set() and status == -signal.SIGKILL else status)


def run_attached(
    command: Sequence[str], variables: Mapping[str, str], timeout: float | None
) -> Exit:
    """Runs as a shell would: same descriptors, same process group, and its daemons live on.

    Ctrl-C is the app's to act on. The other stop signals are passed on, then enforced.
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
            result = _attend(child.pid, awaited, timeout)
            if result.status is None or result.interrupt not in (None, signal.SIGINT):
                orphanage.kill_all()
            return result
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _attend(pid: int, awaited: set[signal.Signals], timeout: float | None) -> Exit:
    deadline = None if timeout is None else time.monotonic() + timeout
    interrupt = None
    while True:
        if deadline is None:
            received: signal.struct_siginfo | None = signal.sigwaitinfo(awaited)
        else:
            received = signal.sigtimedwait(awaited, max(0.0, deadline - time.monotonic()))
        if received is None:
            return Exit(None, interrupt)
        if received.si_signo == signal.SIGCHLD:
            # Adopted orphans end here too.
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == pid:
                    return Exit(os.waitstatus_to_exitcode(ended[1]), interrupt)
            continue
        interrupt = received.si_signo
        if received.si_code != _SI_KERNEL:  # the terminal has told the app already
            os.kill(pid, interrupt)
        if interrupt != signal.SIGINT:
            grace = time.monotonic() + _GRACE_SECONDS
            deadline = grace if deadline is None else min(deadline, grace)
