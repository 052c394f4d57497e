"""Turns offsets in native libraries into functions, files and lines, as far as that is possible."""

import ctypes
import dataclasses
import functools
import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from corcheck.model.finding import Frame
from corcheck.system import elf, llvm, musl
from corcheck.system.binaries import pe, pe_code

_TIME_LIMIT = 60  # seconds for one library
_LOCATION = re.compile(r"(.+):([1-9]\d*)(?: \(discriminator \d+\))?")


_known: dict[Frame, tuple[Frame, ...]] = {}


def resolve(places: Iterable[Frame]) -> dict[Frame, tuple[Frame, ...]]:
    """Each place gives one frame, after one more for each function that was inlined there.

    A place's symbol, if it has one, is the exported symbol that covers it.
    """
    wanted = set(places)
    by_library: dict[str, list[Frame]] = {}
    for place in wanted - _known.keys():
        by_library.setdefault(place.library, []).append(place)
    for library, batch in by_library.items():
        answers = _ask_tool(library, sorted({place.offset for place in batch}))
        for place in batch:
            plain = Frame(library, place.offset, place.symbol and _demangled(place.symbol))
            _known[place] = tuple(map(_named_or_digested, answers.get(place.offset) or [plain]))
    return {place: _known[place] for place in wanted}


def _named_or_digested(frame: Frame) -> Frame:
    if frame.symbol and (frame.file or frame.symbol not in _misleading_names(frame.library)):
        return frame
    return dataclasses.replace(frame, symbol=None, build=_digest(frame.library))


@functools.cache
def _misleading_names(library: str) -> set[str]:
    """musl's hidden code follows exports that have no size: its waits would be called memset."""
    return elf.sizeless_exports(Path(library)) if musl.is_c_library(library) else set()


@functools.cache
def _digest(library: str) -> str | None:
    try:
        return hashlib.sha256(Path(library).read_bytes()).hexdigest()[:16]
    except OSError:
        return None


@functools.cache
def _tool() -> list[str]:
    if found := llvm.find("llvm-symbolizer"):
        return [found, "--output-style=GNU"]
    found = shutil.which("addr2line")
    return [found] if found else []


def _ask_tool(library: str, offsets: Sequence[int]) -> dict[int, list[Frame]]:
    if not _tool() or not os.path.isfile(library):
        return {}
    try:
        image = pe_code.read(Path(library)) if pe.has_magic(Path(library)) else None
        base = image.base if image else 0  # the tools take a DLL's addresses as it was linked
        answer = subprocess.run(
            [*_tool(), "-a", "-f", "-i", "-C", "-e", library],
            input="".join(f"{base + offset:#x}\n" for offset in offsets).encode(),
            env=os.environ | {"DEBUGINFOD_URLS": "", "LLVM_SYMBOLIZER_OPTS": ""},
            capture_output=True,
            timeout=_TIME_LIMIT,
            check=False,
        ).stdout.decode(errors="replace")
        # In a stripped library addr2line names the nearest export, however far away that ends.
        names_are_exact = "llvm-symbolizer" in _tool()[0] or (
            not image and elf.has_symbol_table(Path(library))
        )
    except (OSError, pe.Damaged, subprocess.TimeoutExpired):
        return {}

    frames: dict[int, list[Frame]] = {}
    _, *parts = re.split(r"^0x([0-9a-f]+)\n", answer, flags=re.M)
    for number, block in zip(parts[0::2], parts[1::2], strict=True):
        offset, lines = int(number, 16) - base, block.split("\n")
        for symbol, place in zip(lines[0::2], lines[1::2], strict=False):
            location = _LOCATION.fullmatch(place)
            if location and image and pe_code.is_of_system(library):
                frame = Frame(library, offset, symbol)  # Wine's lines would tell a user nothing
            elif location:
                name = None if symbol == "??" else symbol
                file = location[1].replace("\\", "/") if image else location[1]
                frame = Frame(library, offset, name, file, int(location[2]))
            elif image and image.is_only_nearest(symbol, offset):
                continue
            elif symbol not in ("", "??") and names_are_exact:
                frame = Frame(library, offset, symbol)
            else:
                continue
            frames.setdefault(offset, []).append(frame)
    return frames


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
