"""Reads what corcheck needs to know of a Windows program or DLL, without loading it."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from corcheck.model.cell import WINDOWS, Platform

MAGIC = b"MZ"

_ARCHES = {0x8664: "x64", 0xAA64: "arm64", 0x14C: "x86"}  # as .NET names them


class Damaged(Exception):
    """The file is not what its headers describe."""


def has_magic(path: Path) -> bool:
    """False also for all that is not a readable, regular file."""
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                return stream.read(len(MAGIC)) == MAGIC
    return False


def platform_of(path: Path) -> Platform | None:
    """It may be one that corcheck has no cell for, such as x86."""
    if not has_magic(path):
        return None
    try:
        with opened(path) as file:
            arch = _ARCHES.get(file.FILE_HEADER.Machine)
    except (Damaged, OSError):
        return None
    return Platform(WINDOWS, arch) if arch else None


@contextlib.contextmanager
def opened(path: Path) -> Iterator[Any]:
    """A pefile.PE with only its headers read."""
    import pefile  # it is slow to import

    try:
        # Not by name: closing a mapped file costs pefile a full collection.
        yield pefile.PE(data=path.read_bytes(), fast_load=True)
    except pefile.PEFormatError as error:
        raise Damaged(error.value) from error
