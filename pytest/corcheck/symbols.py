"""Turns offsets in native libraries into functions, files and lines, as far as that is possible."""

import ctypes
import functools
import glob
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_TIME_LIMIT = 60  # seconds for one library
_LOCATION = re.compile(r"(.+):([1-9]\d*)(?: \(discriminator \d+\))?")


@dataclass(frozen=True)
class Address:
    library: str
    offset: int
    exported: str | None = None  # the dynamic symbol that covers it


@dataclass(frozen=True)
class Frame:
    library: str
    offset: int
    symbol: str | None = None
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        source = f"{self.file}:{self.line}" if self.file else None
        binary = f"({os.path.basename(self.library)}+{self.offset:#x})"
        return " ".join(part for part in (self.symbol, source, binary) if part)


_known: dict[Address, list[Frame]] = {}


def resolve(addresses: Iterable[Address]) -> dict[Address, list[Frame]]:
    """Each address gives one frame, after one more for each function that was inlined there."""
    wanted = set(addresses)
    by_library: dict[str, list[Address]] = {}
    for address in wanted - _known.keys():
        by_library.setdefault(address.library, []).append(address)
    for library, batch in by_library.items():
        answers = _ask_tool(library, [address.offset for address in batch])
        for address in batch:
            symbol = _demangled(address.exported) if address.exported else None
            _known[address] = answers.get(address.offset) or [
                Frame(library, address.offset, symbol)
            ]
    return {address: _known[address] for address in wanted}


@functools.cache
def _tool() -> list[str]:
    for candidate in ("llvm-symbolizer", *glob.glob("/usr/lib/llvm-*/bin/llvm-symbolizer")):
        if found := shutil.which(candidate):
            return [found, "--output-style=GNU"]
    found = shutil.which("addr2line")
    return [found] if found else []


def _ask_tool(library: str, offsets: Sequence[int]) -> dict[int, list[Frame]]:
    if not _tool() or not os.path.isfile(library):
        return {}
    try:
        answer = subprocess.run(
            [*_tool(), "-a", "-f", "-i", "-C", "-e", library],
            input="".join(f"{offset:#x}\n" for offset in offsets).encode(),
            env=os.environ | {"DEBUGINFOD_URLS": "", "LLVM_SYMBOLIZER_OPTS": ""},
            capture_output=True,
            timeout=_TIME_LIMIT,
            check=False,
        ).stdout.decode(errors="replace")
        # In a stripped library addr2line names the nearest export, however far away that ends.
        names_are_exact = "llvm-symbolizer" in _tool()[0] or _has_symbol_table(library)
    except (OSError, subprocess.TimeoutExpired):
        return {}

    frames: dict[int, list[Frame]] = {}
    _, *parts = re.split(r"^0x([0-9a-f]+)\n", answer, flags=re.M)
    for number, block in zip(parts[0::2], parts[1::2], strict=True):
        offset, lines = int(number, 16), block.split("\n")
        for symbol, place in zip(lines[0::2], lines[1::2], strict=False):
            if location := _LOCATION.fullmatch(place):
                name = None if symbol == "??" else symbol
                frame = Frame(library, offset, name, location[1], int(location[2]))
            elif symbol not in ("", "??") and names_are_exact:
                frame = Frame(library, offset, symbol)
            else:
                continue
            frames.setdefault(offset, []).append(frame)
    return frames


def _has_symbol_table(library: str) -> bool:
    """Linkers put the names of the sections at the end of the file."""
    with open(library, "rb") as stream:
        stream.seek(max(0, stream.seek(0, os.SEEK_END) - (1 << 16)))
        return b"\0.symtab\0" in stream.read()


def _demangled(symbol: str) -> str:
    """By the C++ library that the runtime itself needs, so that no tool has to be installed."""
    if not symbol.startswith("_Z"):
        return symbol
    try:
        demangle = ctypes.CDLL("libstdc++.so.6")["__cxa_demangle"]
    except OSError:
        return symbol
    demangle.restype = ctypes.c_void_p
    if not (text := demangle(symbol.encode(errors="replace"), None, None, None)):
        return symbol
    name = ctypes.string_at(text).decode(errors="replace")
    ctypes.CDLL(None).free(ctypes.c_void_p(text))
    return name
