"""Reads what corcheck needs to know of a Windows program or DLL, without loading it."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from corcheck.model.cell import WINDOWS, Platform

MAGIC = b"MZ"

_ARCHES = {0x8664: "x64", 0xAA64: "arm64", 0x14C: "x86", 0x1C4: "arm"}  # as .NET names them
_EXPORTS, _IMPORTS, _CLR_HEADER = 0, 1, 14  # of the data directories
_MOST_EXPORTS = 1 << 16

_Fact = TypeVar("_Fact")


class Damaged(Exception):
    """The file is not what its headers describe."""


@dataclass(frozen=True)
class Header:
    arch: str  # the machine's number, if .NET has no name for it
    is_dll: bool
    has_managed_code: bool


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


def _remembered(read: Callable[[Path], _Fact]) -> Callable[[Path], _Fact]:
    """Until the file changes. Each app's start asks again."""
    known = functools.cache(lambda path, _: read(path))
    return lambda path: known(path, (path.stat().st_mtime_ns, path.stat().st_size))


@_remembered
def header(path: Path) -> Header:
    """A file that is cut short is Damaged."""
    with opened(path) as file:
        own, directories = file.FILE_HEADER, file.OPTIONAL_HEADER.DATA_DIRECTORY
        ends = [s.PointerToRawData + s.SizeOfRawData for s in file.sections if s.SizeOfRawData]
        if len(file.sections) < own.NumberOfSections or max(ends, default=0) > len(file.__data__):
            raise Damaged("its sections go past its end")
        return Header(
            _ARCHES.get(own.Machine, f"machine {own.Machine:#x}"),
            own.IMAGE_FILE_DLL,
            any(each.VirtualAddress for each in directories[_CLR_HEADER : _CLR_HEADER + 1]),
        )


def is_library_for(path: Path, platform: Platform) -> bool:
    try:
        found = header(path)
    except (Damaged, OSError):
        return False
    return found.is_dll and found.arch == platform.arch


@_remembered
def imports(path: Path) -> Mapping[str, Sequence[str]]:
    """The symbols that it needs at its load, by DLL. An ordinal is written as #12."""
    found: dict[str, list[str]] = {}
    with opened(path) as file:
        file.parse_data_directories([_IMPORTS])
        for entry in getattr(file, "DIRECTORY_ENTRY_IMPORT", ()):
            name = _text(file.get_string_at_rva(entry.struct.Name))  # entry.dll is censored
            found.setdefault(name, []).extend(
                f"#{each.ordinal}" if each.import_by_ordinal else _text(each.name)
                for each in entry.imports
            )
    return found


@_remembered
def exports(path: Path) -> frozenset[str] | None:
    """Names, and ordinals as imports() writes them. None if the table cannot be read whole."""
    with opened(path) as file:
        file.max_symbol_exports = file.max_repeated_symbol = _MOST_EXPORTS
        if not any(each.VirtualAddress for each in file.OPTIONAL_HEADER.DATA_DIRECTORY[:1]):
            return frozenset()
        file.parse_data_directories([_EXPORTS])
        if not (table := getattr(file, "DIRECTORY_ENTRY_EXPORT", None)):
            return None
        names = [_text(each.name) for each in table.symbols if each.name]
        if len(names) < table.struct.NumberOfNames:
            return None
        return frozenset([*names, *(f"#{each.ordinal}" for each in table.symbols)])


def _text(name: bytes) -> str:
    return name.decode(errors="replace")


@contextlib.contextmanager
def opened(path: Path) -> Iterator[Any]:
    """A pefile.PE with only its headers read."""
    import pefile  # it is slow to import

    try:
        # Not by name: closing a mapped file costs pefile a full collection.
        yield pefile.PE(data=path.read_bytes(), fast_load=True)
    except pefile.PEFormatError as error:
        raise Damaged(error.value) from error
