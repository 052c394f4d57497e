"""Standard output and error that cannot fail in the middle of the work, and so cost its reports."""

import errno
import io
import os
import select
import signal
import sys
from typing import Any

READER_GONE = 128 + signal.SIGPIPE  # the exit status of a program whose pipe was closed

_STDIN, _STDOUT, _STDERR = range(3)


class Outlet(io.RawIOBase):
    """Remembers the first error, and drops all that is written after it."""

    def __init__(self, descriptor: int, title: str) -> None:
        self._descriptor, self.title = descriptor, title
        self.error: OSError | None = None

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def isatty(self) -> bool:
        return os.isatty(self._descriptor)

    def write(self, data: Any) -> int:
        while not self.error:
            try:
                return os.write(self._descriptor, data)
            except BlockingIOError:  # an app that shares the descriptor has left it so
                select.select([], [self._descriptor], [])
            except OSError as error:
                self.error = error
        return len(data)

    @property
    def complaint(self) -> str:
        assert self.error
        cause = "it is closed" if self.error.errno == errno.EBADF else self.error.strerror
        return f"cannot write to {self.title}: {cause}"


def guard() -> list[Outlet]:
    """Replaces sys.stdout and sys.stderr."""
    # A closed one's number must not go to a report's file. To an app it is still closed.
    while (placeholder := os.open(os.devnull, os.O_RDONLY)) in (_STDIN, _STDOUT, _STDERR):
        pass
    os.close(placeholder)

    def text(outlet: Outlet, encoding: str) -> io.TextIOWrapper:
        by_line = outlet.fileno() == _STDERR or outlet.isatty()
        buffered = io.BufferedWriter(outlet)
        return io.TextIOWrapper(buffered, encoding, "backslashreplace", line_buffering=by_line)

    encoding = next((each.encoding for each in (sys.stdout, sys.stderr) if each), "utf-8")
    outlets = [Outlet(_STDOUT, "standard output"), Outlet(_STDERR, "standard error")]
    sys.stdout, sys.stderr = (text(outlet, encoding) for outlet in outlets)
    return outlets
