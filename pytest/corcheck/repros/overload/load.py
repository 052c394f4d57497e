"""Sends requests at a fixed rate, whether or not the earlier ones have been answered."""

import collections
import contextlib
import select
import socket
import time
from dataclasses import dataclass

from corcheck.repros.overload.server import HOST, Server

_CONNECTIONS = 32
_DRAIN_SECONDS = 20.0
_REQUEST = b"GET /order HTTP/1.1\r\nHost: localhost\r\n\r\n"


@dataclass(frozen=True)
class Burst:
    start: float
    end: float  # when the last answer came
    requests: list[tuple[float, float]]  # when each was due, and when it was answered


def drive(server: Server, rate: int, seconds: float) -> Burst:
    try:
        with contextlib.ExitStack() as stack:
            address = HOST, server.port
            idle = [
                stack.enter_context(socket.create_connection(address, _DRAIN_SECONDS))
                for _ in range(_CONNECTIONS)
            ]
            burst = _send(idle, rate, max(1, round(rate * seconds)))
    except OSError:
        raise server.failure("under load") from None
    return burst


def _send(idle: list[socket.socket], rate: int, count: int) -> Burst:
    start = time.monotonic()
    due = collections.deque(start + number / rate for number in range(count))
    deadline = due[-1] + _DRAIN_SECONDS
    busy: dict[socket.socket, tuple[float, bytes]] = {}
    done = []
    while due or busy:
        now = time.monotonic()
        if now > deadline:
            raise TimeoutError
        while due and idle and due[0] <= now:
            connection = idle.pop()
            connection.sendall(_REQUEST)
            busy[connection] = due.popleft(), b""
        wait = (due[0] if due and idle else deadline) - time.monotonic()
        # select, since the other calls wait in whole milliseconds.
        for connection in select.select(list(busy), [], [], max(0.0, wait))[0]:
            was_due, answer = busy.pop(connection)
            if not (more := connection.recv(4096)):
                raise ConnectionResetError
            answer += more
            if not answer.partition(b"\r\n\r\n")[2].endswith(b"\n"):
                busy[connection] = was_due, answer
            elif not answer.startswith(b"HTTP/1.1 200 "):
                raise ConnectionError
            else:
                done.append((was_due, time.monotonic()))
                idle.append(connection)
    return Burst(start, time.monotonic(), done)
