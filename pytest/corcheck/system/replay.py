"""Gives each of several runs the same standard input."""

import contextlib
import ctypes
import os
import select
import stat
import tempfile
import threading
from collections.abc import Iterator
from typing import IO

from corcheck.base.errors import SetupError
from corcheck.system import signals

_STDIN = 0
_CHUNK = 1 << 16
_IN_ACCESS = 1
_libc = ctypes.CDLL(None)


class Input:
    """A file is rewound, and a pipe is recorded. What is typed at a terminal is gone once read."""

    def __init__(self, recording: IO[bytes]) -> None:
        self._recording = recording
        self._start: int | None = None
        self.is_used_up = False

    @contextlib.contextmanager
    def for_run(self) -> Iterator[int | None]:
        """Gives a descriptor for the run to read, or None if it is to have our own."""
        kind = os.fstat(_STDIN).st_mode
        if os.isatty(_STDIN):
            with self._noticing_reads():
                yield None
        elif stat.S_ISFIFO(kind) or stat.S_ISSOCK(kind):
            with self._relayed() as source:
                yield source
        else:
            with contextlib.suppress(OSError):  # a device may have no position
                if self._start is None:
                    self._start = os.lseek(_STDIN, 0, os.SEEK_CUR)
                os.lseek(_STDIN, self._start, os.SEEK_SET)
            yield None

    @contextlib.contextmanager
    def _noticing_reads(self) -> Iterator[None]:
        watcher = _libc.inotify_init1(os.O_CLOEXEC)
        is_watched = _libc.inotify_add_watch(watcher, b"/proc/self/fd/0", _IN_ACCESS) >= 0
        try:
            yield
            self.is_used_up |= not is_watched or bool(select.select([watcher], [], [], 0)[0])
        finally:
            if watcher >= 0:
                os.close(watcher)

    @contextlib.contextmanager
    def _relayed(self) -> Iterator[int]:
        """What was recorded, and then whatever more comes: the writer may never close its end."""
        source, sink = os.pipe()
        woken, wake = os.pipe()
        failures: list[OSError] = []

        def relay() -> None:
            try:
                self._copy(sink, woken)
            except OSError as error:
                failures.append(error)
            os.close(sink)

        os.set_blocking(sink, False)
        signals.start_deaf(thread := threading.Thread(target=relay, daemon=True))
        try:
            yield source
        finally:
            os.write(wake, b"\0")
            thread.join()
            for descriptor in (source, woken, wake):
                os.close(descriptor)
        if failures:
            raise SetupError(f"cannot keep standard input for --control: {failures[0].strerror}")

    def _copy(self, sink: int, woken: int) -> None:
        position = 0
        while True:
            chunk = os.pread(self._recording.fileno(), _CHUNK, position)
            readers, writers = ([woken], [sink]) if chunk else ([woken, _STDIN], [])
            if woken in select.select(readers, writers, [])[0]:
                return
            if chunk:
                position += os.write(sink, chunk)
            elif chunk := os.read(_STDIN, _CHUNK):
                while chunk:
                    chunk = chunk[self._recording.write(chunk) :]
            else:
                return


@contextlib.contextmanager
def standard_input() -> Iterator[Input]:
    with tempfile.TemporaryFile(buffering=0) as recording:
        yield Input(recording)
