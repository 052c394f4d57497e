"""Reads what `doctor` needs from a 64-bit little-endian ELF file, without loading it."""

import mmap
import os
import struct
from dataclasses import dataclass
from pathlib import Path

MAGIC = b"\x7fELF"

_PT_LOAD, _PT_DYNAMIC, _PT_INTERP = 1, 2, 3
_SHT_SYMTAB, _SHT_DYNSYM = 2, 11
_DT_NEEDED, _DT_STRTAB, _DT_FLAGS_1 = 1, 5, 0x6FFFFFFB
_DF_1_PIE = 0x08000000


class Damaged(Exception):
    """The file ends before what its headers describe."""


@dataclass(frozen=True)
class Elf:
    interpreter: str | None
    is_pie: bool  # an executable, though its header calls it a shared object
    needed: list[str]
    exported: set[str] | None  # None if the section headers have been stripped
    private: set[str]  # defined, but not exported


def read(path: Path) -> Elf:
    with path.open("rb") as stream:
        try:
            with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
                return _parse(data)
        except (struct.error, ValueError, IndexError, OverflowError):
            raise Damaged from None


def _parse(data: mmap.mmap) -> Elf:
    table, _, _, _, size, count = struct.unpack_from("<QQIHHH", data, 32)
    # Each is a type, an offset, an address and a length in the file.
    segments = [struct.unpack_from("<I4xQQ8xQ", data, table + i * size) for i in range(count)]
    if any(kind == _PT_LOAD and at + length > len(data) for kind, at, _, length in segments):
        raise Damaged
    interpreter = next((_string(data, at) for kind, at, *_ in segments if kind == _PT_INTERP), None)
    entries = [
        entry
        for kind, at, _, length in segments
        if kind == _PT_DYNAMIC
        for entry in struct.iter_unpack("<qQ", data[at : at + length])
    ]
    values = {entry[0]: entry[1] for entry in entries}
    needed = [
        _string(data, at + values[_DT_STRTAB] - address + name)
        for kind, at, address, length in segments
        if kind == _PT_LOAD and address <= values.get(_DT_STRTAB, -1) < address + length
        for tag, name in entries
        if tag == _DT_NEEDED
    ]
    is_pie = bool(values.get(_DT_FLAGS_1, 0) & _DF_1_PIE)
    exported = _defined(data, _SHT_DYNSYM)
    private = (_defined(data, _SHT_SYMTAB) or set()) - (exported or set())
    return Elf(interpreter, is_pie, needed, exported, private)


def _defined(data: mmap.mmap, wanted: int) -> set[str] | None:
    table, size, count = struct.unpack_from("<Q10xHH", data, 40)
    if table + size * count > len(data):
        return None  # the loader does not read sections, so this is no damage
    sections = [struct.unpack_from("<4xI16xQQI", data, table + i * size) for i in range(count)]
    for kind, at, length, link in sections:
        if kind == wanted:
            symbols = struct.iter_unpack("<I2xH16x", data[at : at + length])
            return {_string(data, sections[link][1] + name) for name, home in symbols if home}
    return None


def _string(data: mmap.mmap, at: int) -> str:
    return os.fsdecode(data[at : data.find(b"\0", at)])
