"""The dynamic loader: where it looks, what it finds lacking, and what it did in a process."""

import contextlib
import os
import platform
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.system import elf, host, process, qemu

LOG_PREFIX = "linker."  # and a process ID
PRELOAD, SEARCH_PATH = "LD_PRELOAD", "LD_LIBRARY_PATH"
PRELOADERS = "LD_PRELOAD and /etc/ld.so.preload"

_TRACE_SECONDS = 60
_LOADERS = {"x64": "/lib64/ld-linux-x86-64.so.2", "arm64": "/lib/ld-linux-aarch64.so.1"}
_SYSTEM_DIRECTORIES = (
    "/usr/local/lib",
    f"/usr/lib/{platform.machine()}-linux-gnu",
    "/usr/lib64",
    "/usr/lib",
)
_LOOKUP_ERROR = re.compile(r"symbol lookup error: (.*?(?:undefined symbol: ([^\s,]+).*)?)$", re.M)
_ABSENT = re.compile(r"^\t(.+) => not found$", re.M)
_FOUND = re.compile(r"^\t(?:.+? => )?(/.+) \(0x[0-9a-f]+\)$", re.M)
_VERSION = re.compile(r": ([^:\n]+): version `(.+)' not found")
_UNDEFINED = re.compile(r"^undefined symbol: ([^\s,]+)", re.M)
_MAPPING = re.compile(r"^(\w+)-(\w+) \S+ (\w+) \S+ \d+ +(/.*?)(?: \(deleted\))?$", re.M)


@dataclass(frozen=True)
class Mapped:
    """A part of a file, in a process's memory."""

    start: int
    end: int
    file: str
    base: int  # the address of the file's first byte


@dataclass(frozen=True)
class LookupFailure:
    complaint: str
    symbol: str | None


@dataclass(frozen=True)
class Linking:
    """What a library would lack in a program."""

    absent: list[str]  # libraries
    versions: list[tuple[str, str]]  # a library, and the version of its symbols that it lacks
    undefined: list[str]
    libraries: list[Path]  # those that it would get


def locate(written: str, variables: Mapping[str, str]) -> Path | None:
    """Where dlopen looks: a name with no slash is searched for, but not in this directory."""
    if "/" in written:
        return Path.cwd() / written
    listed = variables.get("LD_LIBRARY_PATH")
    directories = [*(listed.split(":") if listed else ()), *_SYSTEM_DIRECTORIES]
    candidates = (Path.cwd() / directory / written for directory in directories)
    return next((path for path in candidates if os.path.isfile(path)), None)


def preloading(library: Path, variables: Mapping[str, str], scratch: Path) -> dict[str, str]:
    """The variable that adds LIBRARY."""
    paths = (variables.get("LD_PRELOAD"), preloadable(library, scratch))
    return {"LD_PRELOAD": ":".join(filter(None, paths))}


def preloaded(variables: Mapping[str, str]) -> list[str]:
    return [name for name in re.split(r"[:\s]", variables.get(PRELOAD, "")) if name]


def preloadable(library: Path, scratch: Path) -> str:
    """A name for LD_PRELOAD, which is split at spaces and colons and cannot quote them."""
    link = scratch / library.name
    if not link.is_symlink():
        link.symlink_to(library)
    for path in (str(library), str(link)):
        if not re.search(r"[\s:]", path):
            return path
    raise SetupError(f"LD_PRELOAD cannot name {link}; set TMPDIR to a path with no space or colon")


def dependencies(library: Path, arch: str, search_path: str) -> dict[str, Path | None]:
    """All that LIBRARY needs, by name, and where the loader finds each. None of their code runs."""
    tracing = {"LD_TRACE_LOADED_OBJECTS": "1", "LD_LIBRARY_PATH": search_path}
    if arch == host.arch():
        loader = [_LOADERS[arch]]
    else:
        loader, tracing = qemu.loader(arch), qemu.for_guest(tracing)
    report = ""
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        if library.is_file():
            command = [*loader, str(library)]
            ran = subprocess.run(
                command, env=tracing, capture_output=True, timeout=_TRACE_SECONDS, check=False
            )
            report = os.fsdecode(ran.stdout)
    found: dict[str, Path | None] = dict.fromkeys(_ABSENT.findall(report))
    for path in map(Path, _FOUND.findall(report)):
        # QEMU shows its guest a root directory of its own.
        found[path.name] = path if arch == host.arch() else qemu.on_host(path)
    return found


def logging_to(directory: Path) -> dict[str, str]:
    """The variables with which each process writes a log for read_log()."""
    return {"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": str(directory / LOG_PREFIX.rstrip("."))}


def read_log(log: Path, library: Path) -> tuple[bool, bool]:
    """Whether the process opened LIBRARY, and whether it kept it: a refused one is unloaded."""
    name = os.fsencode(library)
    opened = kept = False
    with log.open("rb") as lines:
        for line in lines:
            if name in line and b"dynamically loaded by" in line:
                opened = True
            elif name in line and b"calling init:" in line:
                opened = kept = True
            elif name in line and b"destroying link map" in line:
                kept = False
    return opened, kept


def may_be_pinned(log: Path, library: Path) -> bool:
    """Whether LIBRARY might have stayed in the process though the runtime closed it."""
    name, text = os.fsencode(library), log.read_bytes()
    lines = [line for line in text.split(b"\n") if name in line]
    is_marked = any(re.search(rb"NODELETE|direct_opencount=(?!1$)", line) for line in lines)
    was_there = not any(b"generating link map" in line for line in lines) or any(
        re.search(rb"file=%b \[\d+\];  needed by" % re.escape(name), line) for line in lines
    )
    with elf.mapped(library) as image:  # the loader also waits, silently, for thread_local objects
        return is_marked or was_there or image.find(b"__cxa_thread_atexit") >= 0


def read_mappings(copy: Path) -> list[Mapped]:
    """From a copy of the kernel's list for a process. Empty if there is no such file."""
    text = os.fsdecode(copy.read_bytes()) if copy.exists() else ""
    found, bases = [], dict[str, int]()
    for start, end, offset, file in _MAPPING.findall(text):
        if int(offset, 16) == 0:
            bases[file] = int(start, 16)
        found.append(Mapped(int(start, 16), int(end, 16), file, bases.get(file, 0)))
    return found


def is_of_system(library: str) -> bool:
    return library.startswith(("/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/"))


def is_standard(library: str) -> bool:
    """Whether it is the C or the C++ library, which do only what their callers ask."""
    return bool(re.match(r"lib(c|m|gcc_s|stdc\+\+|c\+\+(abi)?)\.so", os.path.basename(library)))


def compilers_directories(machine: str, clang: str) -> list[str]:
    """Patterns for where distributions put the libraries that come with gcc, and that clang."""
    return [
        f"/usr/lib/llvm-{clang or '*'}/lib/clang/*/lib/*",
        f"/usr/lib*/clang/{clang}*/lib/*",
        f"/usr/lib/{machine}-linux-gnu",
        f"/usr/{machine}-linux-gnu/lib",
        "/usr/lib64",
    ]


def is_shared_library(file: str) -> bool:
    return bool(re.search(r"\.so(\.\d+)*$", file))


def lookup_failure(output: str) -> LookupFailure | None:
    """From the last words of a process that called a function which nothing defines."""
    found = _LOOKUP_ERROR.search(output)
    return LookupFailure(found[1], found[2]) if found else None


def libc_behind(version: str) -> str | None:
    """This system's C library, if VERSION is one of that library's."""
    return os.confstr("CS_GNU_LIBC_VERSION") if version.startswith("GLIBC_") else None


def trace(
    library: Path, program: Path, variables: Mapping[str, str], scratch: Path
) -> Linking | None:
    """A load stops at the first problem. A trace lists them all, and runs no constructor.

    None if PROGRAM names no loader to ask.
    """
    try:
        loader = elf.read(program).interpreter
    except (elf.Damaged, OSError):
        return None
    if not loader:
        return None

    def report_on(file: Path) -> str:
        tracing = {"LD_TRACE_LOADED_OBJECTS": "1", "LD_WARN": "1", "LD_BIND_NOW": "1"}
        log, command = scratch / "loader.log", [str(loader), str(file)]
        process.run_isolated(command, {**variables, **tracing}, log, _TRACE_SECONDS, Path.cwd())
        return os.fsdecode(log.read_bytes())

    report = report_on(library)
    # A library may lean on what the program has loaded already, such as libm and libstdc++.
    loaded = [Path(path) for path in _FOUND.findall(report_on(program.resolve()))]
    absent = set(_ABSENT.findall(report)) - {path.name for path in loaded}
    versions = set(_VERSION.findall(report))
    # With a dependency missing, all its symbols are too.
    undefined = set() if absent or versions else set(_UNDEFINED.findall(report))
    undefined -= exports(loaded) if undefined else set()
    libraries = [Path(path) for path in _FOUND.findall(report)]
    return Linking(sorted(absent), sorted(versions), sorted(undefined), libraries)


def exports(libraries: list[Path]) -> set[str]:
    names: set[str] = set()
    for path in libraries:
        with contextlib.suppress(elf.Damaged, OSError):
            names |= elf.defined_symbols(path) or set()
    return names
