"""Reads what corcheck needs to know of an ELF file, without loading it."""

import contextlib
import mmap
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corcheck.model.cell import LINUX, MUSL, Platform

MAGIC = b"\x7fELF"

_ARCHES = {"EM_X86_64": "x64", "EM_AARCH64": "arm64"}
# By the file's class: where its header has e_shoff, and e_shnum with e_shstrndx.
_SECTION_TABLE_FIELDS = {1: ((32, 36), (48, 52)), 2: ((40, 48), (60, 64))}
_DF_1_PIE = 0x08000000
_R_X86_64_TPOFF64 = 18
_RELOCATION = struct.Struct("<8xII8x")  # its type, and its symbol
# Alpine's name for musl is libc.musl-x86_64.so.1, and musl's own is libc.so.
_C_LIBRARIES = {
    MUSL: re.compile(r"libc\.so|(libc\.|ld-)musl-.*"),
    LINUX: re.compile(r"lib[cm]\.so\.6|libpthread\.so\.0|libdl\.so\.2|ld-linux-.*"),
}


class Damaged(Exception):
    """The file is not what its headers describe."""


@dataclass(frozen=True)
class Header:
    machine: str  # such as x86_64 or riscv
    bits: int
    arch: str | None  # .NET's name for it, if corcheck runs there
    is_object: bool
    is_executable: bool


@dataclass(frozen=True)
class Elf:
    interpreter: str | None
    is_pie: bool  # an executable, though its header calls it a shared object
    needed: list[str]

    def c_library(self) -> tuple[str, str] | None:
        """The system that it is built for, and the name in NEEDED that shows it."""
        known = _C_LIBRARIES.items()
        return next(
            ((os, n) for os, names in known for n in self.needed if names.fullmatch(n)), None
        )


def header(path: Path) -> Header:
    with _opened(path, sections=False) as file:
        machine, kind = file["e_machine"], file["e_type"]
        name = machine.removeprefix("EM_").lower() if isinstance(machine, str) else f"#{machine}"
        arch = _ARCHES.get(machine) if file.elfclass == 64 else None
        return Header(name, file.elfclass, arch, kind == "ET_REL", kind not in ("ET_REL", "ET_DYN"))


def arch_of(path: Path) -> str | None:
    """None for all that is not an ELF file for a known architecture."""
    try:
        return header(path).arch if path.is_file() else None
    except (Damaged, OSError):
        return None


def platform_of(path: Path, usual_os: str = LINUX) -> Platform | None:
    """USUAL_OS is for a file that names no C library."""
    if (arch := arch_of(path)) is None:
        return None
    with contextlib.suppress(Damaged, OSError):
        if libc := read(path).c_library():
            return Platform(libc[0], arch)
    return Platform(usual_os, arch)


def read(path: Path) -> Elf:
    with _opened(path, sections=False) as file:
        size, interpreter, tags = len(file.stream), None, []
        for segment in file.iter_segments():
            if segment["p_type"] == "PT_LOAD" and segment["p_offset"] + segment["p_filesz"] > size:
                raise Damaged
            if segment["p_type"] == "PT_INTERP":
                interpreter = segment.get_interp_name()
            if segment["p_type"] == "PT_DYNAMIC":
                tags = list(segment.iter_tags())
        is_pie = any(tag["d_tag"] == "DT_FLAGS_1" and tag["d_val"] & _DF_1_PIE for tag in tags)
        needed = [tag.needed for tag in tags if tag["d_tag"] == "DT_NEEDED"]
        return Elf(interpreter, is_pie, needed)


def has_symbol_table(path: Path) -> bool:
    with contextlib.suppress(Damaged), _opened(path, sections=True) as file:
        return file.get_section_by_name(".symtab") is not None
    return False


def defined_symbols(path: Path, *, hidden_too: bool = False) -> set[str] | None:
    """None if the section headers have been stripped, which the loader does not mind."""
    with contextlib.suppress(Damaged), _opened(path, sections=True) as file:
        names = (".dynsym", ".symtab") if hidden_too else (".dynsym",)
        if tables := [t for t in map(file.get_section_by_name, names) if t is not None]:
            symbols = (symbol for table in tables for symbol in table.iter_symbols())
            return {each.name for each in symbols if each["st_shndx"] != "SHN_UNDEF"}
    return None


def dynamic_symbols(path: Path) -> tuple[set[str], set[str]]:
    """The names that it cannot do without, and those that it exports."""
    with _opened(path, sections=False) as file:
        tables = (each for each in file.iter_segments() if each["p_type"] == "PT_DYNAMIC")
        symbols = [symbol for table in tables for symbol in table.iter_symbols()]
        strong = (each for each in symbols if each["st_info"]["bind"] != "STB_WEAK")
        imports = {each.name for each in strong if each["st_shndx"] == "SHN_UNDEF"}
        return imports, {each.name for each in symbols if each["st_shndx"] != "SHN_UNDEF"}


def sizeless_exports(path: Path) -> set[str]:
    """Those whose end is unknown, as is common in assembly."""
    with contextlib.suppress(Damaged), _opened(path, sections=True) as file:
        if table := file.get_section_by_name(".dynsym"):
            return {each.name for each in table.iter_symbols() if not each["st_size"]}
    return set()


def initial_exec_storage(path: Path) -> set[str]:
    """The imported thread-local variables that x64 code reaches so, and "" for any of its own."""
    with _opened(path, sections=False) as file:
        found = set()
        for table in (each for each in file.iter_segments() if each["p_type"] == "PT_DYNAMIC"):
            start = table.get_table_offset("DT_RELA")[1] or 0
            size = sum(tag["d_val"] for tag in table.iter_tags("DT_RELASZ"))
            # pyelftools would take seconds over the relocations of a large library.
            for kind, index in _RELOCATION.iter_unpack(file.stream[start : start + size]):
                if kind == _R_X86_64_TPOFF64:
                    symbol = table.get_symbol(index)
                    found.add(symbol.name if symbol["st_shndx"] == "SHN_UNDEF" else "")
        return found


def code_at(path: Path, address: int, size: int) -> bytes:
    """Empty if the file has nothing there."""
    with contextlib.suppress(Damaged, OSError), _opened(path, sections=False) as file:
        for start in file.address_offsets(address):
            return bytes(file.stream[start : start + size])
    return b""


def mapped(path: Path) -> mmap.mmap:
    """Its bytes, for a search that is quicker than parsing it."""
    if not path.is_file():  # to open a pipe would wait for ever
        raise FileNotFoundError(path)
    with path.open("rb") as stream:
        return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)


@contextlib.contextmanager
def _opened(path: Path, *, sections: bool) -> Iterator[Any]:
    """The loader reads no sections, so without SECTIONS a broken table of them is no damage."""
    from elftools.elf.elffile import ELFFile  # it is slow to import, and few runs need it

    with path.open("rb") as stream:
        try:
            with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_COPY) as image:
                for start, end in () if sections else _SECTION_TABLE_FIELDS[image[4]]:
                    image[start:end] = bytes(end - start)
                yield ELFFile(image)
        except Exception as error:  # pyelftools meets a damaged file with errors of every kind
            raise Damaged from error
