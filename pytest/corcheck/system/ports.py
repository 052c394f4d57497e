"""A diagnostics port: the local socket to which a runtime connects when it is told to."""

import contextlib
import os
import socket
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Protocol

from corcheck.system import signals

_LONGEST_ADDRESS = 100


class Connection(Protocol):
    def send(self, data: bytes) -> None: ...

    def receive(self, size: int) -> bytes:
        """Fewer bytes only if the process has ended."""


class _Socket:
    def __init__(self, peer: socket.socket) -> None:
        self._peer = peer

    def send(self, data: bytes) -> None:
        self._peer.sendall(data)

    def receive(self, size: int) -> bytes:
        return self._peer.recv(size, socket.MSG_WAITALL)


@contextlib.contextmanager
def listening(directory: Path, serve: Callable[[Connection], None]) -> Iterator[str]:
    """Gives the port's address. SERVE gets each connection in a thread of its own."""

    def attend(peer: socket.socket) -> None:
        with peer, contextlib.suppress(OSError):  # a process may end at any point
            serve(_Socket(peer))

    def accept() -> None:
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=attend, args=[listener.accept()[0]], daemon=True).start()

    with contextlib.ExitStack() as stack:
        address = str(directory / "port")
        # The runtime splits its list of ports at commas and semicolons.
        if len(os.fsencode(address)) > _LONGEST_ADDRESS or set(address) & set(",;"):
            handle = os.open(directory, os.O_PATH)
            stack.callback(os.close, handle)
            address = f"/proc/{os.getpid()}/fd/{handle}/port"
        listener = stack.enter_context(socket.socket(socket.AF_UNIX))
        listener.bind(address)
        listener.listen()
        thread = threading.Thread(target=accept, daemon=True)
        signals.start_deaf(thread)
        stack.callback(thread.join)
        stack.callback(listener.shutdown, socket.SHUT_RDWR)
        yield address
