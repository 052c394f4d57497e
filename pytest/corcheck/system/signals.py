"""The signals that ask corcheck to stop, and the one that asks an app for its threads."""

import contextlib
import os
import signal
import threading
from collections.abc import Callable, Iterator

from corcheck.base.errors import Interrupted
from corcheck.system import procfs

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_SIGSTKFLT = 16  # Python has had the name only since 3.11

Mask = set[int | signal.Signals]


@contextlib.contextmanager
def on_stop_signal(action: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Runs ACTION, undisturbed by further signals, and then raises Interrupted."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    # A signal that the caller ignores, as nohup does, stays ignored.
    before = {n: h for n in STOP_SIGNALS if (h := signal.getsignal(n)) is not signal.SIG_IGN}

    def handle(number: int, frame: object) -> None:
        for other in before:
            signal.signal(other, signal.SIG_IGN)
        action()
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


def forget_handlers(mask: Mask) -> None:
    """For a forked process, which must not act as its parent would."""
    for number in STOP_SIGNALS:
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def take_defaults() -> None:
    """For a child that must run alike, whatever our caller has blocked or ignored."""
    for number in signal.valid_signals():
        if signal.getsignal(number) is signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])


def start_deaf(thread: threading.Thread) -> None:
    """The main thread waits for signals, so no other may take them."""
    with postponed():
        thread.start()


@contextlib.contextmanager
def postponed() -> Iterator[Mask]:
    """Blocks every signal meanwhile, and gives the mask that a forked child should restore.

    Python drops an exception that a handler raises during a fork, and a Ctrl-C with it.
    """
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    try:
        yield mask
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def ask_for_threads(pid: int) -> bool:
    """Asks a process's witness. False if it has none, as after an exec, or cannot be signalled."""
    if procfs.catches(pid, _SIGSTKFLT):
        with contextlib.suppress(OSError):
            os.kill(pid, _SIGSTKFLT)
            return True
    return False
