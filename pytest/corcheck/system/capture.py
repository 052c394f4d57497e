"""Keeps the end of a process's output. A profiler may write gigabytes, or never close its pipe."""

import contextlib
import os
import select
import threading
from collections.abc import Iterator
from pathlib import Path

KEPT_BYTES = 256 << 10
_CHUNK = 1 << 20  # no less than a pipe can hold


@contextlib.contextmanager
def tail(file: Path) -> Iterator[int]:
    """Gives a descriptor to write to. On leaving, the last of what was written is in FILE."""
    source, sink = os.pipe()
    woken, wake = os.pipe()
    kept, total = bytearray(), 0

    def drain() -> None:
        nonlocal total
        poll = select.poll()
        poll.register(source, select.POLLIN)
        poll.register(woken, select.POLLIN)
        ready: dict[int, int] = {}
        while woken not in ready:
            ready = dict(poll.poll())
            if source in ready:
                chunk = os.read(source, _CHUNK)
                total += len(chunk)
                kept.extend(chunk)
                del kept[:-KEPT_BYTES]

    reader = threading.Thread(target=drain, daemon=True)
    reader.start()
    try:
        yield sink
    finally:
        os.write(wake, b"\0")
        reader.join()
        for descriptor in (source, sink, woken, wake):
            os.close(descriptor)
    dropped = total - len(kept)
    notice = f"[corcheck dropped the first {dropped} bytes]\n" if dropped else ""
    file.write_bytes(notice.encode() + kept)
