"""Keeps the end of a process's output. A profiler may write gigabytes, or never close its pipe."""

import contextlib
import os
import select
import threading
from collections.abc import Iterator
from pathlib import Path

from corcheck.base import last_words

KEPT_BYTES = 256 << 10
_RESCUED_BYTES = 64 << 10  # of a report of a death that later output would push out
_CHUNK = 1 << 20  # no less than a pipe can hold
_OPENINGS = [each.encode() for each in last_words.OPENINGS]


class Tail:
    """The last bytes of a stream, and of those before them the first and last report of a death."""

    def __init__(self) -> None:
        self._kept, self._dropped = bytearray(), 0
        self._rescued: list[tuple[int, bytes]] = []  # each with its offset in the stream

    def add(self, chunk: bytes) -> None:
        self._kept += chunk
        if (excess := len(self._kept) - KEPT_BYTES) > 0:
            self._rescue(excess)
            del self._kept[:excess]
            self._dropped += excess

    def _rescue(self, excess: int) -> None:
        """Whatever begins in the EXCESS has the kept bytes behind it, so it is there in full."""
        while True:
            offset, report = self._rescued[-1] if self._rescued else (0, b"")
            start = max(offset + len(report) - self._dropped, 0)
            places = (self._find(each, start, excess) for each in _OPENINGS)
            if (place := min((each for each in places if each >= 0), default=None)) is None:
                return
            report = bytes(self._kept[place : place + _RESCUED_BYTES])
            self._rescued[1:] = [(self._dropped + place, report)]

    def _find(self, opening: bytes, start: int, end: int) -> int:
        """One byte is found many times faster than a phrase, and a flood often lacks it."""
        start = self._kept.find(opening[0], start, end)
        return start if start < 0 else self._kept.find(opening, start, end + len(opening) - 1)

    def contents(self) -> bytes:
        parts, end = [], 0
        for offset, data in (*self._rescued, (self._dropped, bytes(self._kept))):
            if offset > end:
                which = f"{offset - end}" if end else f"the first {offset}"
                parts += [b"\n" * bool(end), f"[corcheck dropped {which} bytes]\n".encode()]
            parts.append(data[max(end - offset, 0) :])
            end = offset + len(data)
        return b"".join(parts)


@contextlib.contextmanager
def tail(file: Path) -> Iterator[int]:
    """Gives a descriptor to write to. On leaving, the Tail of what was written is in FILE."""
    source, sink = os.pipe()
    woken, wake = os.pipe()
    kept = Tail()

    def drain() -> None:
        poll = select.poll()
        poll.register(source, select.POLLIN)
        poll.register(woken, select.POLLIN)
        ready: dict[int, int] = {}
        while woken not in ready:
            ready = dict(poll.poll())
            if source in ready:
                kept.add(os.read(source, _CHUNK))

    reader = threading.Thread(target=drain, daemon=True)
    reader.start()
    try:
        yield sink
    finally:
        os.write(wake, b"\0")
        reader.join()
        for descriptor in (source, sink, woken, wake):
            os.close(descriptor)
    file.write_bytes(kept.contents())
