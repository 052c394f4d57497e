"""Whether a path leads to a shared library that this platform's runtime could open."""

import os
import platform
import stat
from collections.abc import Mapping
from pathlib import Path

from corcheck import elf
from corcheck.doctor_cause import Cause

_MACHINES = {
    3: "i386",
    8: "mips",
    20: "ppc",
    21: "ppc64",
    22: "s390",
    40: "arm",
    62: "x86_64",
    183: "aarch64",
    243: "riscv",
    258: "loongarch",
}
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
_ET_REL, _ET_DYN = 1, 3
_HEADER_BYTES = 64
_SYSTEM_DIRECTORIES = (f"/usr/lib/{platform.machine()}-linux-gnu", "/usr/lib64", "/usr/lib")


def locate(written: str, variables: Mapping[str, str]) -> Path | None:
    """Where dlopen looks: a name with no slash is searched for, but not in this directory."""
    if "/" in written:
        return Path.cwd() / written
    listed = variables.get("LD_LIBRARY_PATH")
    directories = [*(listed.split(":") if listed else ()), "/usr/local/lib", *_SYSTEM_DIRECTORIES]
    candidates = (Path.cwd() / directory / written for directory in directories)
    return next((path for path in candidates if os.path.isfile(path)), None)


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
            header = stream.read(_HEADER_BYTES)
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
    if len(header) < _HEADER_BYTES:
        return "truncated", copy_again
    number = int.from_bytes(header[18:20], "big" if header[5] == 2 else "little")
    machine, bits = _MACHINES.get(number, f"machine {number}"), 64 if header[4] == 2 else 32
    if (machine, bits) != (platform.machine(), 64):
        return f"a {bits}-bit ELF file for {machine}; the app is 64-bit {platform.machine()}", ""
    if header[16] == _ET_REL:
        return "an object file", _LINK
    try:
        if header[16] != _ET_DYN or elf.read(path).is_pie:
            return "an executable, not a shared library", _LINK
    except elf.Damaged:
        return "truncated or damaged", copy_again
    return None
