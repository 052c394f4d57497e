"""A diagnostics port under Wine: a named pipe, which a program in there serves for us.

profiler/host/relay_windows.c is the other side.
"""

import contextlib
import enum
import queue
import struct
import subprocess
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from typing import IO

from corcheck.base.errors import SetupError
from corcheck.system import ports, signals

_HEAD = struct.Struct("<III")  # the verb, the pipe's handle, a size


class _Verb(enum.IntEnum):
    LISTENING = 0
    CONNECTED = 1
    WRITE = 2
    READ = 3
    CLOSE = 4


class _Orders:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._turn = stream, threading.Lock()

    def give(self, verb: _Verb, pipe: int, size: int = 0, data: bytes = b"") -> None:
        with self._turn, contextlib.suppress(OSError, ValueError):  # the relay has been ended
            self._stream.write(_HEAD.pack(verb, pipe, size) + data)
            self._stream.flush()

    def end(self) -> None:
        with self._turn, contextlib.suppress(OSError):
            self._stream.close()


class _Pipe:
    def __init__(self, orders: _Orders, handle: int) -> None:
        self._orders, self._handle = orders, handle
        self.answers = queue.SimpleQueue[bytes]()

    def send(self, data: bytes) -> None:
        self._orders.give(_Verb.WRITE, self._handle, len(data), data)

    def receive(self, size: int) -> bytes:
        self._orders.give(_Verb.READ, self._handle, size)
        return self.answers.get()

    def attend(self, serve: Callable[[ports.Connection], None]) -> None:
        serve(self)
        self._orders.give(_Verb.CLOSE, self._handle)


@contextlib.contextmanager
def listening(command: Sequence[str], serve: Callable[[ports.Connection], None]) -> Iterator[str]:
    """As ports.listening. COMMAND starts the relay."""
    name = f"corcheck-port-{uuid.uuid4().hex}"
    with subprocess.Popen(
        [*command, name],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # a Ctrl-C is the app's
    ) as relay:
        assert relay.stdin
        assert relay.stdout
        if relay.stdout.read(_HEAD.size) != _HEAD.pack(_Verb.LISTENING, 0, 0):
            raise SetupError("cannot attach: no named pipe could be made under Wine")
        orders = _Orders(relay.stdin)
        thread = threading.Thread(target=_dispatch, args=[relay.stdout, orders, serve], daemon=True)
        signals.start_deaf(thread)
        try:
            yield name
        finally:
            orders.end()
            thread.join()


def _dispatch(
    answers: IO[bytes], orders: _Orders, serve: Callable[[ports.Connection], None]
) -> None:
    pipes: dict[int, _Pipe] = {}
    while len(head := answers.read(_HEAD.size)) == _HEAD.size:
        verb, handle, size = _HEAD.unpack(head)
        if verb == _Verb.CONNECTED:
            pipes[handle] = _Pipe(orders, handle)
            threading.Thread(target=pipes[handle].attend, args=[serve], daemon=True).start()
        else:
            pipes[handle].answers.put(answers.read(size))
    for each in pipes.values():
        each.answers.put(b"")
