"""What a library lacks, by the dynamic loader's own account. The loader stops at the first problem
when it loads, but lists them all when it traces; and tracing runs no constructor.
"""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from corcheck import elf, process
from corcheck.doctor_cause import Cause
from corcheck.dotnet import Runtime

_ENTRY_POINT = "DllGetClassObject"
_TRACE_SECONDS = 60
_NAMES_SHOWN = 10

_ABSENT = re.compile(r"^\t(.+) => not found$", re.M)
_FOUND = re.compile(r"^\t(?:.+? => )?(/.+) \(0x[0-9a-f]+\)$", re.M)
_VERSION = re.compile(r": ([^:\n]+): version `(.+)' not found")
_UNDEFINED = re.compile(r"^undefined symbol: ([^\s,]+)", re.M)


def examine(
    library: Path, variables: Mapping[str, str], runtime: Runtime, scratch: Path
) -> Iterator[Cause]:
    """Suspicions, which a real run may overrule."""
    own = elf.read(library)
    if musl := [name for name in own.needed if name == "libc.so" or "musl" in name]:
        message = f"{library} is built for musl, as on Alpine (it needs {musl[0]}), not for glibc"
        yield Cause("load.wrong-architecture", message)
        return
    try:
        loader = elf.read(runtime.host).interpreter
    except (elf.Damaged, OSError):
        return
    if not loader:
        return

    def trace(file: Path) -> str:
        tracing = {"LD_TRACE_LOADED_OBJECTS": "1", "LD_WARN": "1", "LD_BIND_NOW": "1"}
        log = scratch / "loader.log"
        command = [str(loader), str(file)]
        process.run_isolated(
            command, {**variables, **tracing}, log, _TRACE_SECONDS, directory=Path.cwd()
        )
        return os.fsdecode(log.read_bytes())

    report = trace(library)
    # A library may lean on what the host has loaded already, such as libm and libstdc++.
    in_host = _FOUND.findall(trace(runtime.host.resolve()))
    absent = set(_ABSENT.findall(report)) - {os.path.basename(path) for path in in_host}
    for name in sorted(absent):
        yield Cause("load.missing-dependency", f"{library.name} needs {name}, which is not found")
    versions = sorted(set(_VERSION.findall(report)))
    for provider, version in versions:
        yield _too_new(library, provider, version)
    # With a dependency missing, all its symbols are too.
    if not absent and not versions and (undefined := set(_UNDEFINED.findall(report))):
        names = sorted(undefined - _exports(in_host))
        if names:
            more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
            message = f"nothing defines {', '.join(names[:_NAMES_SHOWN])}{more}"
            yield Cause("load.unresolved-symbol", f"{message}, which {library.name} uses")
    lacks_entry = own.exported is not None and _ENTRY_POINT not in own.exported
    if lacks_entry and _ENTRY_POINT not in _exports(_FOUND.findall(report)):  # as dlsym searches
        yield _no_entry_point(library, own)


def _exports(paths: list[str]) -> set[str]:
    names: set[str] = set()
    for path in paths:
        with contextlib.suppress(elf.Damaged, OSError):
            names |= elf.read(Path(path)).exported or set()
    return names


def _too_new(library: Path, provider: str, version: str) -> Cause:
    message = f"{library.name} needs version {version}, which {provider} lacks"
    if not version.startswith("GLIBC_"):
        return Cause("load.missing-dependency", message)
    message += f": this system has {os.confstr('CS_GNU_LIBC_VERSION')}"
    fix = "Build on the oldest distribution that you support."
    return Cause("load.missing-dependency", message, fix)


def _no_entry_point(library: Path, own: elf.Elf) -> Cause:
    message = f"{library.name} does not export {_ENTRY_POINT}"
    names = sorted((own.exported or set()) | own.private)
    if mangled := [name for name in names if name.startswith("_Z") and _ENTRY_POINT in name]:
        message += f"; it has a C++-mangled one, {mangled[0]}"
    elif _ENTRY_POINT in own.private:
        message += "; it defines one, but hidden"
    return Cause("load.no-entry-point", message)
