"""Calls functions in worker processes. An interrupt ends the workers, and all that they started.

concurrent.futures would lose every waiting job when one worker is killed, and lets a running job
finish first; here a killed worker costs only the job that it had.
"""

import contextlib
import math
import multiprocessing
import os
import time
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import TypeVar

from corcheck.system import children, signals

Answer = TypeVar("Answer")

_TICK_SECONDS = 1.0


def call_each(
    jobs: Sequence[Callable[[], Answer]],
    at_once: int,
    receive: Callable[[int, Answer | None], None],
    tick: Callable[[], None],
    deadline: float = math.inf,
) -> None:
    """Starts JOBS in order. RECEIVE gets each one's index and answer, or None if its worker died.

    TICK is called at least once a second. The work stops at DEADLINE, on the monotonic clock.
    """
    waiting = list(reversed(range(len(jobs))))
    busy: dict[Connection, int] = {}
    started: list[BaseProcess] = []

    def start_worker() -> Connection:
        ours, theirs = multiprocessing.Pipe()
        # Forked, so that it has the jobs and all that was read for them.
        with signals.postponed() as mask:
            given = (jobs, theirs, os.getpid(), mask)
            worker = multiprocessing.get_context("fork").Process(target=_serve, args=given)
            worker.start()
            started.append(worker)
        theirs.close()
        return ours

    def assign(line: Connection) -> None:
        busy[line] = waiting.pop()
        with contextlib.suppress(OSError):  # if the worker is dead, the next read says so
            line.send(busy[line])

    with children.adopted() as orphanage, signals.on_stop_signal():
        try:
            while (waiting or busy) and (left := deadline - time.monotonic()) > 0:
                while waiting and len(busy) < at_once:
                    assign(start_worker())
                ready = wait(list(busy), min(_TICK_SECONDS, left))
                for line in [each for each in busy if each in ready]:
                    index, answer = busy.pop(line), None
                    with contextlib.suppress(EOFError, OSError):
                        answer = line.recv()
                    if answer is not None and waiting:
                        assign(line)
                    receive(index, answer)
                tick()
        finally:
            for worker in started:
                worker.kill()
                worker.join()
            orphanage.kill_all()


def _serve(
    jobs: Sequence[Callable[[], Answer]], line: Connection, parent: int, mask: signals.Mask
) -> None:
    os.setsid()  # Ctrl-C is the parent's to act on
    signals.forget_handlers(mask)
    children.die_with_parent()
    if os.getppid() != parent:  # it died before we had asked to follow
        return
    with contextlib.suppress(EOFError):
        while True:
            line.send(jobs[line.recv()]())
