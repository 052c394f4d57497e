"""Where Windows finds a DLL, and the DLLs that this one imports. Their names ignore case."""

import functools
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from corcheck.model.cell import Platform
from corcheck.system.binaries import pe

# These are loaded before any profiler, so nothing is searched for them.
_IN_PROCESS = ("coreclr.dll", "hostfxr.dll", "hostpolicy.dll")
# An API set stands for one of the system's DLLs. The last number of its name does not count.
_API_SET = re.compile(r"((?:api|ext)-.*)-\d+(?:\.dll)?", re.IGNORECASE)
_API_SETS = "apisetschema.dll"
# Some of Windows' KnownDLLs, and ntdll. A copy beside the profiler is ignored.
_KNOWN = re.compile(r"(ntdll|kernel32|kernelbase|advapi32|user32|ole32|ucrtbase|msvcrt)\.dll", re.I)


@dataclass(frozen=True)
class Search:
    platform: Platform
    system: Path  # system32
    path: tuple[Path, ...]  # the directories of PATH


@dataclass(frozen=True)
class Need:
    """What one DLL imports from another."""

    user: Path
    name: str
    symbols: Sequence[str]
    file: Path | None  # None if it is not found
    is_of_system: bool = False
    unfit: Path | None = None  # a file of that name that cannot be loaded


def in_any_case(path: Path) -> Path:
    """As the file is spelled on the disk. PATH itself if there is none."""
    if os.path.lexists(path) or path.parent == path:
        return path
    folder = in_any_case(path.parent)
    try:
        return folder / next(n for n in os.listdir(folder) if n.lower() == path.name.lower())
    except (OSError, ValueError, StopIteration):
        return path


def named(name: str, folders: Sequence[Path]) -> Iterator[Path]:
    """The files that a bare NAME may mean, in order."""
    whole = name if "." in name else f"{name}.dll"
    return filter(os.path.isfile, (in_any_case(folder / whole) for folder in folders))


def needs(library: Path, search: Search) -> Iterator[Need]:
    """Of LIBRARY, and of its dependencies that are not the system's. Delay-loads are left out."""
    users = [library]
    for user in users:
        for name, symbols in pe.imports(user).items():
            if name.lower() in _IN_PROCESS:
                continue
            yield (need := _need(library, user, name, symbols, search))
            if need.file and not need.is_of_system and need.file not in users:
                users.append(need.file)


def _need(library: Path, user: Path, name: str, symbols: Sequence[str], search: Search) -> Need:
    schema = search.system / _API_SETS
    if (api := _API_SET.fullmatch(name)) and api[1].lower().encode("utf-16-le") in _bytes(schema):
        return Need(user, name, (), schema, is_of_system=True)
    # Each search starts at the profiler's folder, even for a dependency that lies elsewhere.
    own = [] if _KNOWN.fullmatch(name) else [library.parent]
    found = list(named(name, [*own, search.system, *search.path]))
    for file in found:
        if file.parent == search.system:
            return Need(user, name, symbols, file, is_of_system=True)
        if pe.is_library_for(file, search.platform):
            return Need(user, name, symbols, file)
    return Need(user, name, symbols, None, unfit=found[0] if found else None)


@functools.cache
def _bytes(file: Path) -> bytes:
    return file.read_bytes()
