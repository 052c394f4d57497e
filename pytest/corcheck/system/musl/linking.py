"""What a library would lack on a musl machine, by the account of musl's own loader."""

import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from corcheck.model.cell import MUSL_X64
from corcheck.system import linker, musl

_SECONDS = 60
_ABSENT = re.compile(r"^Error loading shared library (.+?): .* \(needed by (.+)\)$", re.M)
_UNDEFINED = re.compile(r"^Error relocating (.+): (\S+): symbol not found$", re.M)
_FOUND = re.compile(r"^\t.+? => (.+) \(0x[0-9a-f]+\)$", re.M)
_OF_GLIBC = ("libc.so.6", "libm.so.6", "libgcc_s.so.1", musl.GLIBCS_LOADER)
# glibc has these, and so has musl from 1.2.5 or 1.2.6 on.
_IN_LATER_MUSL = {"statx", "preadv2", "pwritev2", "renameat2"}
_OF_CXX_LIBRARY = re.compile(r"__cxa_|_Z(T[A-Z]|GTt)?(N[KRO]*)?(St|10__cxxabiv1|9__gnu_cxx)")


@dataclass(frozen=True)
class Linking:
    libraries: list[Path]  # the library, and those that dlopen would load for it
    absent: list[tuple[Path, str]]  # who needs a library, and its name
    undefined: list[tuple[Path, str]]  # who needs a symbol, and its name


def trace(library: Path, search_path: str, preloaded: Sequence[str]) -> Linking:
    """In a program that has what `dotnet` has. No code runs, and our shim takes no part."""
    with tempfile.TemporaryDirectory(prefix="corcheck-") as borrowed:
        for each in musl.cxx_libraries() if musl.is_guest(MUSL_X64) else ():
            Path(borrowed, each.name).symlink_to(each)
        variables = {
            linker.SEARCH_PATH: f"{search_path}:{borrowed}",
            linker.PRELOAD: ":".join([*preloaded, *musl.CXX_LIBRARIES]),
        }
        command = [str(musl.LOADER), "--list", "--", str(library)]
        ran = subprocess.run(
            command, env=variables, capture_output=True, timeout=_SECONDS, check=False
        )
    listed, errors = os.fsdecode(ran.stdout), os.fsdecode(ran.stderr)
    at_start = {musl.LOADER.name, *musl.CXX_LIBRARIES, *(Path(each).name for each in preloaded)}
    found = (library, *map(Path, _FOUND.findall(listed)))
    own = [each for each in found if each.name not in at_start]
    absent = [(Path(user), name) for name, user in _ABSENT.findall(errors)]
    undefined = [(Path(user), name) for user, name in _UNDEFINED.findall(errors)]
    judged = {library, *own}
    return Linking(
        own,
        sorted({each for each in absent if each[0] in judged}),
        sorted({each for each in undefined if each[0] in judged}),
    )


def only_in_glibc(undefined: set[str]) -> set[str]:
    """Those of the UNDEFINED symbols that this machine's glibc has, if it has one."""
    if not (undefined and musl.is_guest(MUSL_X64)):
        return set()
    libraries = filter(None, (linker.locate(name, {}) for name in _OF_GLIBC))
    return (undefined & linker.exports(list(libraries))) - _IN_LATER_MUSL


def in_later_musl(undefined: set[str]) -> set[str]:
    return undefined & _IN_LATER_MUSL


def of_cxx_library(undefined: set[str]) -> set[str]:
    """Those that a later libstdc++ than this machine's may have."""
    return set(filter(_OF_CXX_LIBRARY.match, undefined))
