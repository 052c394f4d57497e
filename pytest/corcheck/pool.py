"""Calls a function on many items, each in a forked process that an interrupt ends with its app."""

import os
import pickle
import selectors
import sys
import traceback
from collections.abc import Callable, Sequence
from typing import Any, NoReturn, TypeVar

from corcheck import children
from corcheck.errors import SetupError, describe_os_error

Item = TypeVar("Item")
Answer = TypeVar("Answer")


def each(
    work: Callable[[Item], Answer],
    items: Sequence[Item],
    jobs: int,
    receive: Callable[[Answer], None],
) -> None:
    """RECEIVE gets the answers as they come."""
    waiting = list(reversed(items))
    with children.adopted() as orphanage, selectors.DefaultSelector() as running:
        try:
            while waiting or running.get_map():
                while waiting and len(running.get_map()) < jobs:
                    reading, writing = os.pipe()
                    item = waiting.pop()
                    if (pid := os.fork()) == 0:
                        _serve(work, item, writing)
                    os.close(writing)
                    running.register(reading, selectors.EVENT_READ, pid)
                for key, _ in running.select():
                    running.unregister(key.fd)
                    receive(_answer(key.fd, key.data))
        finally:
            orphanage.kill_all()


def _serve(work: Callable[[Item], Answer], item: Item, pipe: int) -> NoReturn:
    try:
        os.setsid()  # Ctrl-C is the parent's to act on
        children.die_with_parent()
        try:
            answer: object = work(item)
        except (SetupError, OSError) as error:
            answer = SetupError(describe_os_error(error)) if isinstance(error, OSError) else error
        with open(pipe, "wb") as stream:
            pickle.dump(answer, stream)
    except Exception:
        traceback.print_exc(file=sys.stderr)
    finally:
        os._exit(0)


def _answer(pipe: int, pid: int) -> Any:
    with open(pipe, "rb") as stream:
        data = stream.read()
    os.waitpid(pid, 0)
    answer = pickle.loads(data) if data else SetupError("a worker ended with no result")
    if isinstance(answer, SetupError):
        raise answer
    return answer
