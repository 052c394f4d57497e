"""Reading what users and apps have written, and taking turns at a file."""

import contextlib
import fcntl
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from corcheck.base import last_words
from corcheck.base.errors import SetupError
from corcheck.base.text import short_path

_BYTES_SEARCHED = 1 << 20


def read_text(path: Path, limit: int) -> str:
    """UTF-8, UTF-16 or UTF-32, with line feeds alone in the result. LIMIT is in bytes."""
    name = short_path(path)
    try:
        with path.open("rb") as stream:
            data = stream.read(limit + 1)
    except OSError as error:
        raise SetupError(f"cannot read {name}: {error.strerror}") from None
    if len(data) > limit:
        raise SetupError(f"{name} is over {limit >> 20} MiB; is it the right file?")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line, encoding = error.object.count(b"\n", 0, error.start) + 1, error.encoding.upper()
        raise SetupError(f"{name}:{line}: not {encoding} text; save it as UTF-8") from None
    if "\0" in text:
        raise SetupError(f"{name} is not text; save it as UTF-8")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def tail(path: Path, size: int) -> str:
    """With Windows' line ends as line feeds. Empty if there is no such file."""
    if not path.exists():
        return ""
    with path.open("rb") as stream:
        stream.seek(max(0, stream.seek(0, os.SEEK_END) - size))
        return stream.read().decode(errors="replace").replace("\r\n", "\n")


def last_lines(path: Path) -> str:
    """As much of a program's output as a message can quote, with the exception that ended it."""
    return last_words.of(tail(path, _BYTES_SEARCHED))


@contextlib.contextmanager
def locked(path: Path) -> Iterator[BinaryIO]:
    """Open at its start, and made if need be. Any other process that asks for it waits."""
    with path.open("a+b") as stream:
        fcntl.flock(stream, fcntl.LOCK_EX)
        stream.seek(0)
        yield stream
