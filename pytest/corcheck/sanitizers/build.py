"""Which sanitizers a library was built with, and which runtimes they need."""

import functools
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.model.cell import LINUX, MUSL, Platform
from corcheck.model.sanitizer import ADDRESS, NAMES, THREAD, UNDEFINED
from corcheck.sanitizers import runtimes
from corcheck.system import elf, host, linker

_MARKS = {ADDRESS: "__asan_init", THREAD: "__tsan_init", UNDEFINED: "__ubsan_handle_"}
_UNSUPPORTED = {
    "__msan_init": "MemorySanitizer needs every library of the process to be built with it",
    "__hwasan_init": "HWAddressSanitizer is not supported",
}
_PREFIXES = ("__asan_", "__tsan_", "__ubsan_", "__sanitizer_", "__msan_", "__hwasan_")
_DYNAMIC_NAMES_END = 1 << 24  # linkers put them at the file's start
_CLANG = re.compile(rb"clang version (\d+)")


@dataclass(frozen=True)
class Build:
    kinds: tuple[str, ...]
    runtimes: tuple[Path, ...]  # to preload, in this order; none if UBSan's is linked in
    libraries: frozenset[Path]  # the subject, and what it needs that is not the system's


def of(library: Path, platform: Platform, variables: Mapping[str, str]) -> Build | None:
    """None unless LIBRARY, or one that it needs, has a sanitizer; or the user preloads one."""
    given = tuple(filter(runtimes.kind_of, linker.preloaded(variables)))
    if not platform.preloads:  # its runtime could not come first
        return None
    if platform.os == MUSL:
        if given or any(_symbols(library) if mentions_sanitizer(library) else ()):
            raise SetupError(
                f"a sanitizer's build cannot be tested on {MUSL}; test {library.name} without the"
                f" sanitizer there, and its glibc build with the sanitizer on --os {LINUX}"
            )
        return None
    return _of(library, platform.arch, variables.get(linker.SEARCH_PATH, ""), given)


def mentions_sanitizer(library: Path) -> bool:
    """Quick, and true of a sanitizer's runtime too."""
    try:
        with elf.mapped(library) as image:
            marks = (mark.encode() for mark in (*_MARKS.values(), *_UNSUPPORTED))
            return any(image.find(mark, 0, _DYNAMIC_NAMES_END) >= 0 for mark in marks)
    except (OSError, ValueError):
        return False


@functools.cache
def _of(library: Path, arch: str, search_path: str, given: tuple[str, ...]) -> Build | None:
    needed = linker.dependencies(library, arch, search_path)
    linked = {name: path for name, path in needed.items() if runtimes.kind_of(name)}
    others = [library, *(path for name, path in needed.items() if path and name not in linked)]

    others = [path for path in others if not linker.is_standard(path.name)]
    symbols = {path: _symbols(path) for path in others if mentions_sanitizer(path)}
    imported = {name for imports, _ in symbols.values() for name in imports}
    defined = {name for _, exports in symbols.values() for name in exports}
    named = [*given, *linked]
    kinds = tuple(
        kind
        for kind, mark in _MARKS.items()
        if any(name.startswith(mark) for name in imported | defined)
        or kind in map(runtimes.kind_of, named)
    )
    _refuse_what_cannot_run(library, kinds, imported, named)
    if THREAD in kinds and arch != host.arch():
        raise SetupError(f"TSan cannot run under QEMU; test {library.name} on an {arch} machine")
    if not kinds:
        return None

    wish = runtimes.Wish(library, arch, search_path, _clang_version(symbols))
    chosen = runtimes.choose(wish, kinds, {**dict.fromkeys(given), **linked}, imported - defined)
    own = (path for path in others if path in symbols or not linker.is_of_system(str(path)))
    return Build(kinds, chosen, frozenset(path.resolve() for path in own))


def _symbols(library: Path) -> tuple[set[str], set[str]]:
    """The sanitizers' names that it imports, and those that it exports."""
    try:
        imports, exports = elf.dynamic_symbols(library)
    except (elf.Damaged, OSError):  # the runtime gets to refuse it, with a finding
        return set(), set()
    return (
        {name for name in imports if name.startswith(_PREFIXES)},
        {name for name in exports if name.startswith(_PREFIXES)},
    )


def _refuse_what_cannot_run(
    library: Path, kinds: tuple[str, ...], imported: set[str], named: list[str]
) -> None:
    problems = [problem for mark, problem in _UNSUPPORTED.items() if mark in imported]
    if any(name.endswith(("_minimal", "_minimal_abort")) for name in imported):
        problems.append("UBSan's minimal runtime does not say where a problem is")
    if ADDRESS in kinds and THREAD in kinds:
        problems.append(f"{NAMES[ADDRESS]} and {NAMES[THREAD]} cannot share a process")
    if runtimes.LEAK in map(runtimes.kind_of, named):
        problems.append("LeakSanitizer reports the .NET runtime's own blocks")
    if problems:
        raise SetupError(
            f"{library.name} cannot be tested as it is built: {problems[0]}. Build it, and the"
            " libraries that it needs, with -fsanitize=address,undefined or -fsanitize=thread"
        )


def _clang_version(libraries: Iterable[Path]) -> str | None:
    for library in libraries:
        with elf.mapped(library) as image:
            if found := _CLANG.search(image):
                return found[1].decode()
    return None
