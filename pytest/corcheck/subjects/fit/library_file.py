"""Whether a path leads to a shared library that this platform's runtime could open."""

import os
import re
import stat
from collections.abc import Mapping
from pathlib import Path

from corcheck.model.cell import MACHINES, WINDOWS, Platform
from corcheck.runtimes import windows
from corcheck.runtimes.lookup import PATH
from corcheck.subjects.cause import Cause
from corcheck.system import elf, linker
from corcheck.system.binaries import dll_search, pe
from corcheck.system.wine import paths

ENTRY_POINT = "DllGetClassObject"

_MACH_O = (b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\xca\xfe\xba\xbf")
_LINK = "Link the profiler with -shared."
_COPY_AGAIN = "Copy or build it again."
_PUBLISH = "Publish it with NativeAOT, or name the native library that loads this assembly."
# How a file starts, what it is then, and the fix if it is not to use another build.
_STRANGERS: tuple[tuple[bytes | tuple[bytes, ...], str, str], ...] = (
    (b"Microsoft C/C++ MSF", "a PDB, which has only symbols", "Name the DLL beside it."),
    (_MACH_O, "a Mach-O file, for macOS", ""),
    (b"version https://git-lfs", "a Git LFS pointer", "Fetch the file with git lfs pull."),
    (b"!<arch>", "a static library", _LINK),
    ((b"PK\3\4", b"\x1f\x8b"), "a compressed archive", "Unpack it, and name the library inside."),
)
_START_BYTES = 64


def locate(written: str, platform: Platform, variables: Mapping[str, str]) -> Path | None:
    """Where the runtime would look. None for a bare name that it would not find."""
    if platform.os != WINDOWS:
        return linker.locate(written, variables)
    own = paths.on_host(written).replace("\\", "/")
    if "/" in own:
        return dll_search.in_any_case(Path.cwd() / own)
    search = windows.dll_search(platform, variables)
    return next(dll_search.named(own, [search.system, Path.cwd(), *search.path]), None)


def is_absolute(written: str) -> bool:
    return os.path.isabs(paths.on_host(written))


def not_on_search_path(written: str) -> Cause:
    here = Path.cwd() / written
    fix = f"Give the absolute path: {here}" if os.path.isfile(here) else ""
    message = f"'{written}' has no slash, so it is sought on the library path, and is not there"
    return Cause("load.missing-file", message, fix)


def examine(path: Path, written: str, platform: Platform) -> Cause | None:
    """WRITTEN is the path as the user gave it."""
    try:
        mode = path.stat().st_mode
        if not stat.S_ISREG(mode):
            kind = "a directory" if stat.S_ISDIR(mode) else "not a regular file"
            return Cause("load.missing-file", f"{path} is {kind}")
        with path.open("rb") as stream:
            header = stream.read(_START_BYTES)
        stranger = _stranger(path, header, platform)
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
    if re.match(r"[A-Ya-y]:[\\/]", written):
        return f"{written} does not exist in corcheck's own Wine, where this machine's files are Z:"
    if written.startswith("~") or "$" in written or re.search(r"%[\w()]+%", written):
        return f"{written} does not exist; the runtime expands neither ~ nor variables"
    if not is_absolute(written):
        return f"{path} does not exist; the relative path {written} starts at the app's directory"
    return f"{path} does not exist"


def _stranger(path: Path, header: bytes, platform: Platform) -> tuple[str, str] | None:
    """What the file is instead, and the fix."""
    for start, kind, fix in _STRANGERS:
        if header.startswith(start):
            return kind, fix
    if not header:
        return "empty", _COPY_AGAIN
    if platform.os == WINDOWS:
        return _stranger_to_windows(path, header, platform)
    if header.startswith(pe.MAGIC):
        if _is_assembly(path):
            return "a managed assembly, not a native library", _PUBLISH
        return "a Windows DLL, not an ELF file", f"Add --os {WINDOWS}, or use the build for Linux."
    if not header.startswith(elf.MAGIC):
        return "not an ELF file", ""
    try:
        found = elf.header(path)
        if found.arch != platform.arch:
            own = f"the app is 64-bit {MACHINES[platform.arch]}"
            return f"a {found.bits}-bit ELF file for {found.machine}; {own}", ""
        if found.is_object:
            return "an object file", _LINK
        if found.is_executable or elf.read(path).is_pie:
            return "an executable, not a shared library", _LINK
    except elf.Damaged:
        return "truncated or damaged", _COPY_AGAIN
    return None


def _stranger_to_windows(path: Path, header: bytes, platform: Platform) -> tuple[str, str] | None:
    if header.startswith(elf.MAGIC):
        return (
            "an ELF file, for Linux, not a DLL",
            f"Use the build for Windows, or drop --os {WINDOWS}.",
        )
    if not header.startswith(pe.MAGIC):
        return "not a DLL", ""
    try:
        found = pe.header(path)
    except pe.Damaged:
        return "truncated or damaged", _COPY_AGAIN
    if _is_assembly(path):
        return "a managed assembly, not a native DLL", _PUBLISH
    if found.arch != platform.arch:
        bits, own = ("32-bit ", "_32") if found.arch == "x86" else ("", f"_{found.arch.upper()}")
        fix = f"Name the {platform.arch} build."
        if found.arch in ("x86", "arm64"):
            fix += (
                f" To serve both kinds of app, set {PATH}_64 to that, and {PATH}{own} to this one."
            )
        return f"a {bits}DLL for {found.arch}; the app is 64-bit {platform.arch}", fix
    return (
        None
        if found.is_dll
        else ("a program, not a DLL", "Link the profiler with /DLL or -shared.")
    )


def _is_assembly(path: Path) -> bool:
    """One from C++/CLI may have native exports too."""
    try:
        return pe.header(path).has_managed_code and ENTRY_POINT not in (pe.exports(path) or ())
    except pe.Damaged:
        return False
