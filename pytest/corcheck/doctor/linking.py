"""What a library lacks, by the dynamic loader's own account."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from corcheck.base.text import listed
from corcheck.model.cell import MUSL
from corcheck.model.sanitizer import NAMES
from corcheck.runtimes.dotnet import Runtime
from corcheck.sanitizers import build
from corcheck.subjects import fit
from corcheck.subjects.cause import Cause
from corcheck.subjects.fit.library_file import ENTRY_POINT
from corcheck.system import elf, linker

_NAMES_SHOWN = 10


def examine(
    library: Path, variables: Mapping[str, str], runtime: Runtime, scratch: Path
) -> Iterator[Cause]:
    """Suspicions, which a real run may overrule."""
    found = fit.of(library, runtime.platform, variables)
    yield from found.if_refused
    if runtime.platform.os == MUSL:
        yield from _entry_point(library, list(found.libraries))
    if runtime.platform.opens_misfits or found.if_refused:
        return
    if built := build.of(library, runtime.platform, variables):
        for each in built.runtimes:
            variables = {**variables, **linker.preloading(each, variables, scratch)}
    if (linking := linker.trace(library, runtime.program, variables, scratch)) is None:
        return
    for name in linking.absent:
        yield Cause("load.missing-dependency", f"{library.name} needs {name}, which is not found")
    for provider, version in linking.versions:
        yield _too_new(library, provider, version)
    if linking.undefined:
        names = listed(linking.undefined, _NAMES_SHOWN)
        yield Cause("load.unresolved-symbol", f"nothing defines {names}, which {library.name} uses")
    yield from _entry_point(library, linking.libraries)


def _entry_point(library: Path, others: list[Path]) -> Iterator[Cause]:
    exported = elf.defined_symbols(library)
    lacks_entry = exported is not None and ENTRY_POINT not in exported
    if lacks_entry and ENTRY_POINT not in linker.exports(others):  # as dlsym searches
        yield _no_entry_point(library)


def of_sanitizers(library: Path, variables: Mapping[str, str], runtime: Runtime) -> list[Cause]:
    """What corcheck has added to the variables, without which a sanitizer's build cannot load."""
    built = build.of(library, runtime.platform, variables)
    if not (built and built.runtimes):
        return []
    names = " and ".join(NAMES[kind] for kind in built.kinds)
    message = f"{library.name} is built with {names}, so corcheck preloads the runtime for that"
    paths = ":".join(map(str, built.runtimes))
    fix = f"For an app that you start yourself, set {linker.PRELOAD}={paths}"
    return [Cause("load.missing-dependency", message, fix, is_note=True)]


def _too_new(library: Path, provider: str, version: str) -> Cause:
    message = f"{library.name} needs version {version}, which {provider} lacks"
    if (libc := linker.libc_behind(version)) is None:
        return Cause("load.missing-dependency", message)
    fix = "Build on the oldest distribution that you support."
    return Cause("load.missing-dependency", f"{message}: this system has {libc}", fix)


def _no_entry_point(library: Path) -> Cause:
    message = f"{library.name} does not export {ENTRY_POINT}"
    names = sorted(elf.defined_symbols(library, hidden_too=True) or ())
    if mangled := [name for name in names if name.startswith("_Z") and ENTRY_POINT in name]:
        message += f"; it has a C++-mangled one, {mangled[0]}"
    elif ENTRY_POINT in names:
        message += "; it defines one, but hidden"
    return Cause("load.no-entry-point", message)
