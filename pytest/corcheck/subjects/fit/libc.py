"""Whether a profiler's library suits the runtime's C library, glibc or musl.

A run cannot settle that. musl takes glibc's names for its own, and binds functions lazily, so an
unsuitable library may load, and crash at some later call.
"""

import dataclasses
import functools
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from corcheck.base.text import listed
from corcheck.model.cell import LINUX, MUSL, Platform
from corcheck.product import layout
from corcheck.runtimes import cache
from corcheck.subjects.cause import Cause, Fit
from corcheck.system import elf, linker, musl
from corcheck.system.musl import linking

_NAMES_SHOWN = 10
_EACH_BUILD = "To test a build for each system, write ${rid} or ${os} in the library's path."
_LATER_CXX_LIBRARY = (
    "Link libstdc++ statically, or name a directory that has your Alpine's libstdc++.so.6 and"
    f" libgcc_s.so.1 in {linker.SEARCH_PATH}."
)


def fit(library: Path, platform: Platform, variables: Mapping[str, str]) -> Fit:
    """What corcheck adds to the VARIABLES does not count."""
    ours = (layout.WATCH.name, layout.INHERIT.name)
    preloaded = tuple(each for each in linker.preloaded(variables) if Path(each).name not in ours)
    folders = variables.get(linker.SEARCH_PATH, "").split(":")
    own = (each for each in folders if not Path(each).is_relative_to(cache.directory()))
    return _fit(library, platform, ":".join(own), preloaded)


@functools.cache
def _fit(library: Path, platform: Platform, search_path: str, preloaded: tuple[str, ...]) -> Fit:
    if platform.os not in (LINUX, MUSL) or elf.arch_of(library) != platform.arch:
        return Fit()  # that is the news
    try:
        if platform.os == MUSL:
            return _on_musl(library, linking.trace(library, search_path, preloaded))
        return _on_glibc(library)
    except (elf.Damaged, OSError):
        return Fit()


def _on_glibc(library: Path) -> Fit:
    if not (name := _built_for(MUSL, library)):
        return Fit()
    message = f"{library} is built for musl, as on Alpine (it needs {name}), not for glibc"
    fix = f"Add --os {MUSL}, or use the profiler's build for glibc. {_EACH_BUILD}"
    return Fit((Cause("load.wrong-architecture", message, fix),))


def _on_musl(library: Path, found: linking.Linking) -> Fit:
    of_glibc = {each: name for each in found.libraries if (name := _built_for(LINUX, each))}
    builds = [_glibc_build(library, each, name, found) for each, name in of_glibc.items()]
    absent = [(user, name) for user, name in found.absent if name != musl.GLIBCS_LOADER]
    missing = [_missing(library, user, name) for user, name in absent]
    symbols = list(_symbols(library, found, list(of_glibc), has_all_libraries=not absent))
    storage = list(_thread_storage(library, found.libraries))
    lazy = [
        dataclasses.replace(
            each,
            message=f"{each.message}; binding is lazy, so its first use would crash the app",
            is_note=each.rule == "load.unresolved-symbol",
        )
        for each in symbols
    ]
    refusing = [*builds, *missing, *symbols, *storage]
    errors = tuple(dataclasses.replace(each, is_note=False) for each in refusing)
    return Fit(errors, (*builds, *lazy), tuple(found.libraries))


def _built_for(system: str, library: Path) -> str | None:
    """The needed library that shows it."""
    libc = elf.read(library).c_library()
    return libc[1] if libc and libc[0] == system else None


def _named(subject: Path, library: Path) -> str:
    return library.name if library == subject else f"{subject.name}'s dependency {library}"


def _glibc_build(subject: Path, library: Path, name: str, found: linking.Linking) -> Cause:
    """Some vendors ship one build for both systems, so that alone is only a warning."""
    message = f"{_named(subject, library)} is built for glibc (it needs {name}), not for musl"
    if (library, musl.GLIBCS_LOADER) in found.absent:
        lack = f"it cannot load on a musl machine, which has no {musl.GLIBCS_LOADER}"
        return Cause("load.glibc-build", f"{message}; {lack}")
    message += ", which stands in for glibc only in part"
    return Cause("load.glibc-build", message, is_note=True)


def _missing(subject: Path, user: Path, name: str) -> Cause:
    message = f"{_named(subject, user)} needs {name}, which musl's loader does not find"
    fix = (
        f"Put a musl build of {name} beside the profiler, with a run path of $ORIGIN, or name its"
        f" directory in {linker.SEARCH_PATH}. musl does not search glibc's directories."
    )
    return Cause("load.missing-dependency", message, fix)


def _symbols(
    subject: Path, found: linking.Linking, of_glibc: Sequence[Path], *, has_all_libraries: bool
) -> Iterator[Cause]:
    known = linking.only_in_glibc({name for _, name in found.undefined})
    for user in found.libraries:
        names = {name for each, name in found.undefined if each == user}
        later, uses = linking.in_later_musl(names), f"{_named(subject, user)} uses"
        # A musl machine has no glibc to ask.
        is_evident = user in of_glibc and has_all_libraries and not known
        if only := names - later if is_evident else names & known:
            yield Cause("load.glibc-symbol", f"{uses} {_listed(only)}, which musl lacks")
        if later:
            message = f"{uses} {_listed(later)}, which came after this machine's version of musl"
            fix = "Build on the oldest Alpine that you support, or test on a machine that has it."
            yield Cause("load.unresolved-symbol", message, fix)
        # With a dependency missing, all its symbols are too.
        unknown = names - later - only if has_all_libraries else set()
        if of_cxx := linking.of_cxx_library(unknown):
            message = f"{uses} {_listed(of_cxx)}, which this machine's libstdc++ lacks"
            yield Cause("load.unresolved-symbol", message, _LATER_CXX_LIBRARY)
        if others := unknown - of_cxx:
            yield Cause(
                "load.unresolved-symbol", f"{uses} {_listed(others)}, which nothing defines"
            )


def _thread_storage(subject: Path, libraries: Sequence[Path]) -> Iterator[Cause]:
    """That of a library which the program has from its start may be reached in any way."""
    for each in libraries:
        names = elf.initial_exec_storage(each)
        if "" in names or (names and names & linker.exports(list(libraries))):
            message = f"{_named(subject, each)} uses initial-exec thread-local storage"
            yield Cause("load.initial-exec-tls", f"{message}, so musl's dlopen fails or crashes")


def _listed(names: set[str]) -> str:
    return listed(sorted(names), _NAMES_SHOWN)
