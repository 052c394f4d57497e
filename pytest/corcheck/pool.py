"""Calls a function on many items in forked processes, which an interrupt ends with their apps."""

import multiprocessing
import os
from collections.abc import Callable, Sequence
from concurrent import futures
from typing import Any, TypeVar

from corcheck import children, process

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_job: Callable[[int], Any]  # inherited by the fork, so that it need not be pickled


def each(
    work: Callable[[Item], Answer],
    items: Sequence[Item],
    jobs: int,
    receive: Callable[[Answer], None],
) -> None:
    """RECEIVE gets the answers as they come."""
    global _job
    _job = lambda index: work(items[index])  # noqa: E731
    context = multiprocessing.get_context("fork")
    with children.adopted() as orphanage:
        executor = futures.ProcessPoolExecutor(jobs, context, _start_worker)
        try:
            waiting = [executor.submit(_do, index) for index in range(len(items))]
            with process.on_stop_signal(lambda _: orphanage.kill_all()):
                for done in futures.as_completed(waiting):
                    receive(done.result())
            executor.shutdown()
        finally:
            orphanage.kill_all()
            executor.shutdown()


def _start_worker() -> None:
    os.setsid()  # Ctrl-C is the parent's to act on
    children.die_with_parent()


def _do(index: int) -> Any:
    return _job(index)
