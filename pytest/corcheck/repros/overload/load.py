"""Loads a web server on loopback: at a fixed rate, or as fast as it answers."""

import collections
import contextlib
import re
import select
import socket
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from corcheck.base.text import clipped

_CONNECTIONS = 32
_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)")
_CHUNK = re.compile(rb"([0-9A-Fa-f]+)[^\r]*\r\n")


class Target(Protocol):
    host: str
    port: int
    path: str
    patience: float  # seconds for an answer

    def failure(self, when: str, seen: str = "") -> Exception:
        """SEEN is what the server did, if that is known."""


class BadAnswer(OSError):
    """Its text says what the server did."""


@dataclass(frozen=True)
class Burst:
    start: float
    end: float  # when the last answer came
    requests: list[tuple[float, float]]  # when each was due, and when it was answered


@dataclass(frozen=True)
class Flood:
    start: float
    end: float
    answered: int
    own_seconds: float  # of processor time, which this process took to make the load


class _Connection:
    def __init__(self, target: Target) -> None:
        host = f"[{target.host}]" if ":" in target.host else target.host
        self._request = f"GET {target.path} HTTP/1.1\r\nHost: {host}:{target.port}\r\n\r\n".encode()
        self._target, self._unread, self.awaited = target, bytearray(), 0
        self._connect()

    def _connect(self) -> None:
        address = self._target.host, self._target.port
        self._socket = socket.create_connection(address, self._target.patience)

    def close(self) -> None:
        self._socket.close()

    def fileno(self) -> int:
        return self._socket.fileno()

    def send(self, count: int = 1) -> None:
        self._socket.sendall(self._request * count)
        self.awaited = count

    def receive(self) -> bool:
        """Whether all its requests have now been answered."""
        more = self._socket.recv(1 << 16)
        self._unread += more
        while (head_end := self._unread.find(b"\r\n\r\n")) >= 0:
            head = self._unread[:head_end].lower()
            if not head.startswith((b"http/1.1 2", b"http/1.0 2")):
                line = self._unread.partition(b"\r\n")[0].decode(errors="replace")
                raise BadAnswer(f"answered '{clipped(line, 60)}'")
            if (end := _end_of_body(head, self._unread, head_end + 4, is_last=not more)) is None:
                break
            del self._unread[:end]
            self.awaited -= 1
            if not more or b"\r\nconnection: close" in head or head.startswith(b"http/1.0"):
                self.close()
                self._connect()
        if self.awaited and not more:
            raise ConnectionResetError
        return not self.awaited


def _end_of_body(head: bytearray, data: bytearray, at: int, *, is_last: bool) -> int | None:
    """None until all of it has come."""
    if length := _LENGTH.search(head):
        return at + int(length[1]) if at + int(length[1]) <= len(data) else None
    if head[9:12] == b"204":
        return at
    if b"\r\ntransfer-encoding: chunked" not in head:
        return len(data) if is_last else None
    while chunk := _CHUNK.match(data, at):
        if not (size := int(chunk[1], 16)):
            blank_line = data.find(b"\r\n\r\n", chunk.end() - 2)  # after any trailers
            return blank_line + 4 if blank_line >= 0 else None
        at = chunk.end() + size + 2
    return None


def ask_once(target: Target) -> None:
    """Raises OSError unless the answer is a success."""
    with contextlib.closing(_Connection(target)) as connection:
        connection.send()
        while not connection.receive():
            pass


@dataclass(frozen=True)
class Client:
    """It keeps its connections, since new ones would give the server's JIT new work."""

    _connections: Sequence[_Connection]
    _patience: float

    def drive(self, rate: float, seconds: float) -> Burst:
        """Each request is due at its time, whether or not the earlier ones have been answered."""
        start = heard = time.monotonic()
        due = collections.deque(start + n / rate for n in range(max(1, round(rate * seconds))))
        idle, busy = collections.deque(self._connections), dict[_Connection, float]()
        done = []
        while due or busy:
            now = time.monotonic()
            if now > heard + self._patience and busy:
                raise TimeoutError
            while due and idle and due[0] <= now:
                connection = idle.popleft()
                connection.send()
                busy[connection] = due.popleft()
            wait = (due[0] if due and idle else heard + self._patience) - time.monotonic()
            # select, since the other calls wait in whole milliseconds.
            for connection in select.select(list(busy), [], [], max(0.0, wait))[0]:
                if connection.receive():
                    heard = time.monotonic()
                    done.append((busy.pop(connection), heard))
                    idle.append(connection)
        return Burst(start, time.monotonic(), done)

    def flood(self, seconds: float, depth: int) -> Flood:
        """Each connection sends DEPTH requests at once, and again as soon as all are answered."""
        start, own, answered = time.monotonic(), time.thread_time(), 0
        for connection in (busy := list(self._connections)):
            connection.send(depth)
        while busy:
            if not (ready := select.select(busy, [], [], self._patience)[0]):
                raise TimeoutError
            for connection in filter(_Connection.receive, ready):
                answered += depth
                if time.monotonic() < start + seconds:
                    connection.send(depth)
                else:
                    busy.remove(connection)
        return Flood(start, time.monotonic(), answered, time.thread_time() - own)


@contextlib.contextmanager
def connected(target: Target) -> Iterator[Client]:
    """An OSError in the block becomes the target's failure."""
    try:
        with contextlib.ExitStack() as stack:
            opened = (contextlib.closing(_Connection(target)) for _ in range(_CONNECTIONS))
            yield Client([stack.enter_context(each) for each in opened], target.patience)
    except BadAnswer as error:
        raise target.failure("under load", str(error)) from None
    except OSError:
        raise target.failure("under load") from None


def drive(target: Target, rate: float, seconds: float) -> Burst:
    with connected(target) as client:
        return client.drive(rate, seconds)
