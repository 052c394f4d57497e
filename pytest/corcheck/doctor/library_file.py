"""Whether a path leads to a shared library that this platform's runtime could open."""

import os
import stat
from pathlib import Path

from corcheck.model.cell import MACHINES
from corcheck.subjects.cause import Cause
from corcheck.system import elf, host

_MACH_O = (b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\xca\xfe\xba\xbf")
_LINK = "Link the profiler with -shared."
# How a file starts, what it is then, and the fix if it is not to use another build.
_STRANGERS: tuple[tuple[bytes | tuple[bytes, ...], str, str], ...] = (
    (b"MZ", "a Windows DLL or a managed assembly", ""),
    (_MACH_O, "a Mach-O file, for macOS", ""),
    (b"version https://git-lfs", "a Git LFS pointer", "Fetch the file with git lfs pull."),
    (b"!<arch>", "a static library", _LINK),
    ((b"PK\3\4", b"\x1f\x8b"), "a compressed archive", "Unpack it, and name the .so inside."),
)
_START_BYTES = 64


def not_on_search_path(written: str) -> Cause:
    here = Path.cwd() / written
    fix = f"Give the absolute path: {here}" if os.path.isfile(here) else ""
    message = f"'{written}' has no slash, so it is sought on the library path, and is not there"
    return Cause("load.missing-file", message, fix)


def examine(path: Path, written: str) -> Cause | None:
    """WRITTEN is the path as the user gave it."""
    try:
        mode = path.stat().st_mode
        if not stat.S_ISREG(mode):
            kind = "a directory" if stat.S_ISDIR(mode) else "not a regular file"
            return Cause("load.missing-file", f"{path} is {kind}")
        with path.open("rb") as stream:
            header = stream.read(_START_BYTES)
        stranger = _stranger(path, header)
    except FileNotFoundError:
        return Cause("load.missing-file", _absence(path, written))
    except OSError as error:
        fix = "Let the app's user read the file, and search every directory above it."
        message = f"{path} cannot be read: {error.strerror}"
        return Cause("load.missing-file", message, fix * isinstance(error, PermissionError))
    if stranger is None:
        return None
    return Cause("load.wrong-architecture", f"{path} is {stranger[0]}", stranger[1])


def _absence(path: Path, written: str) -> str:
    if path.is_symlink():
        return f"{path} is a link to {os.readlink(path)}, which does not exist"
    if written != written.strip().strip("\"'"):
        return f"{written!r} does not exist; the quotes or white space are part of the name"
    if written.startswith("~") or "$" in written:
        return f"{written} does not exist; the runtime expands neither ~ nor variables"
    if not os.path.isabs(written):
        return f"{path} does not exist; the relative path {written} starts at the app's directory"
    return f"{path} does not exist"


def _stranger(path: Path, header: bytes) -> tuple[str, str] | None:
    """What the file is instead, and the fix."""
    copy_again = "Copy or build it again."
    for start, kind, fix in _STRANGERS:
        if header.startswith(start):
            return kind, fix
    if not header.startswith(elf.MAGIC):
        return ("not an ELF file", "") if header else ("empty", copy_again)
    try:
        found = elf.header(path)
        if found.arch != host.arch():
            own = f"the app is 64-bit {MACHINES[host.arch()]}"
            return f"a {found.bits}-bit ELF file for {found.machine}; {own}", ""
        if found.is_object:
            return "an object file", _LINK
        if found.is_executable or elf.read(path).is_pie:
            return "an executable, not a shared library", _LINK
    except elf.Damaged:
        return "truncated or damaged", copy_again
    return None
