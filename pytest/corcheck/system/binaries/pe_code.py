"""Where a DLL's functions lie, by its exports and its unwind table."""

import bisect
import functools
import re
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from corcheck.system.binaries import pe

_EXPORTS, _UNWIND_TABLE = 0, 3  # among the data directories
_FUNCTION = struct.Struct("<III")  # its start, its end, and its unwind data
_LONGEST_LEAF = 64  # a function that uses no stack has no entry, and so no known end

_OF_SYSTEM = re.compile(r"/windows/(system32|winsxs)/|/x86_64-windows/", re.I)


@dataclass(frozen=True)
class Image:
    base: int  # the address that it was linked for
    exports: Mapping[str, int]
    functions: Sequence[tuple[int, int]]  # in order

    def is_only_nearest(self, symbol: str, offset: int) -> bool:
        """With no symbols, LLVM names the last export before OFFSET, however far away that ends."""
        if (start := self.exports.get(symbol)) is None:
            return False
        at = bisect.bisect_right(self.functions, offset, key=lambda each: each[0]) - 1
        if at >= 0 and offset < self.functions[at][1]:
            return self.functions[at][0] != start
        return offset - start >= _LONGEST_LEAF or (at >= 0 and self.functions[at][0] >= start)


def is_of_system(library: str) -> bool:
    """Windows' own, or Wine's in its place."""
    return bool(_OF_SYSTEM.search(library))


@functools.cache
def read(path: Path) -> Image:
    with pe.opened(path) as file:
        file.parse_data_directories([_EXPORTS])
        symbols = getattr(getattr(file, "DIRECTORY_ENTRY_EXPORT", None), "symbols", ())
        exports = {
            each.name.decode(errors="replace"): each.address for each in symbols if each.name
        }
        tables = file.OPTIONAL_HEADER.DATA_DIRECTORY[_UNWIND_TABLE : _UNWIND_TABLE + 1]
        table = b"".join(file.get_data(t.VirtualAddress, t.Size) for t in tables if t.Size)
        entries = _FUNCTION.iter_unpack(table[: len(table) - len(table) % _FUNCTION.size])
        return Image(file.OPTIONAL_HEADER.ImageBase, exports, [(a, b) for a, b, _ in entries])


def code_at(path: Path, offset: int, size: int) -> bytes:
    """Less, if its section ends sooner."""
    with pe.opened(path) as file:
        section = file.get_section_by_rva(offset)
        return bytes(section.get_data(offset, size)) if section else b""
