"""Whether Windows would load a profiler's DLL with all that it imports.

A run under Wine cannot settle that. Wine has its own copies of some DLLs that are no part of
Windows, and it loads a DLL whose imports are missing, which Windows refuses.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from corcheck.base.text import listed
from corcheck.model.cell import Platform
from corcheck.runtimes import windows
from corcheck.subjects.cause import Cause, Fit
from corcheck.subjects.fit.library_file import ENTRY_POINT
from corcheck.system.binaries import dll_search, pe
from corcheck.system.binaries.dll_search import Need

_NAMES_SHOWN = 10
_VISUAL_C = r"(vcruntime|vccorlib|vcomp|vcamp|concrt|msvc[pr]|mfcm?|atl)(?!60)\d{2,3}u?"
_PART = r"(_\d|_atomic_wait|_codecvt_ids|_threads)?"
_REDISTRIBUTED = re.compile(rf"{_VISUAL_C}{_PART}\.dll", re.I)
_OF_DEBUG_BUILDS = re.compile(
    rf"(ucrtbased|msvcrtd|{_VISUAL_C}(d{_PART}|{_PART}d))\.dll", re.IGNORECASE
)
_OF_MINGW = re.compile(r"lib(stdc\+\+|gcc_s_\w+|winpthread|c\+\+|unwind|ssp)(-\d+)?\.dll", re.I)
_ONLY_IN_WINE = ("zlib1.dll",)


def fit(library: Path, platform: Platform, variables: Mapping[str, str], *, wines_too: bool) -> Fit:
    """With WINES_TOO, it also seeks the functions that LIBRARY imports from Wine's own DLLs."""
    needs = list(dll_search.needs(library, windows.dll_search(platform, variables)))
    refusing = [_missing(library, need) for need in needs if not need.file]
    flaws: list[Cause] = []
    for need in needs:
        if need.file and (wines_too or not need.is_of_system):
            flaws += _unresolved(library, need)
    borrowed = [need for need in needs if need.file and need.is_of_system]
    flaws += _borrowed(library, borrowed)
    refusing += [each for each in flaws if not each.is_note]
    return Fit((*refusing, *_entry_point(library)), tuple(flaws))


def _user(subject: Path, need: Need) -> str:
    own = need.user == subject
    return subject.name if own else f"{subject.name}'s dependency {need.user.name}"


def _missing(subject: Path, need: Need) -> Cause:
    needs = f"{_user(subject, need)} needs {need.name}"
    if need.unfit:
        built = pe.platform_of(need.unfit)
        kind = f"is built for {built.arch}" if built else "is damaged, or no DLL"
        fix = f"Replace {need.unfit.name} with its build for x64."
        return Cause("load.wrong-architecture", f"{needs}, and {need.unfit} {kind}", fix)
    origin, fix = _origin(need.name)
    return Cause("load.missing-dependency", f"{needs}{origin}, which is not found", fix)


def _origin(name: str) -> tuple[str, str]:
    """What the DLL is, and how to do without it."""
    if _OF_DEBUG_BUILDS.fullmatch(name):
        return (
            ", a debug build of the Visual C++ runtime",
            "Test a release build, or link the runtime statically (/MTd). The debug DLLs come only"
            " with Visual Studio.",
        )
    if _REDISTRIBUTED.fullmatch(name):
        return (
            " of the Visual C++ runtime",
            "Link the runtime statically (/MT), ship its DLLs beside the profiler, or have your"
            " installer add the Visual C++ Redistributable.",
        )
    if _OF_MINGW.fullmatch(name):
        return " of MinGW's runtime", f"Link with -static, or ship {name} beside the profiler."
    return "", (
        f"Ship {name} beside the profiler, or name its directory in {windows.SEARCH_PATH}, which is"
        " the apps' PATH. If it is a part of Windows, then Wine lacks it: link with /DELAYLOAD."
    )


def _borrowed(subject: Path, needs: list[Need]) -> Iterator[Cause]:
    """Of the NEEDS that Wine meets, those that Windows itself does not."""
    by_origin: dict[tuple[str, str, str], list[str]] = {}
    for need in needs:
        origin, fix = _origin(need.name)
        if need.name.lower() in _ONLY_IN_WINE:
            fix = f"Ship {need.name} beside the profiler, or link it statically."
        elif not origin:
            continue
        by_origin.setdefault((_user(subject, need), origin, fix), []).append(need.name)
    for (user, origin, fix), names in by_origin.items():
        message = (
            f"{user} needs {', '.join(names)}{origin}, which Wine has built in and Windows has"
            " not: it loads here, and will not where nobody has installed that"
        )
        yield Cause("load.missing-dependency", message, fix, is_note=True)


def _unresolved(subject: Path, need: Need) -> Iterator[Cause]:
    assert need.file
    exported = pe.exports(need.file)
    if exported is None or not (names := [each for each in need.symbols if each not in exported]):
        return
    imports = f"{_user(subject, need)} imports {listed(names, _NAMES_SHOWN)}"
    if need.is_of_system:
        message = f"{imports} from {need.name}, and Wine's has no such export; a call ends the app"
        fix = (
            "If each Windows that you support has it, only these tests are affected. A Windows that"
            " lacks it refuses the DLL, so look it up with GetProcAddress."
        )
        yield Cause("load.unresolved-symbol", message, fix, is_note=True)
    else:
        message = (
            f"{imports}, which {need.file} does not export; Windows refuses such a DLL, though"
            " Wine loads it and fails only at a call"
        )
        fix = f"Ship the version of {need.name} that {need.user.name} was linked against."
        yield Cause("load.unresolved-symbol", message, fix)


def _entry_point(library: Path) -> Iterator[Cause]:
    """Unlike dlsym, GetProcAddress does not search a library's dependencies."""
    if (names := pe.exports(library)) is None or ENTRY_POINT in names:
        return
    message = f"{library.name} does not export {ENTRY_POINT}"
    if near := sorted(name for name in names if ENTRY_POINT.lower() in name.lower()):
        message += f"; it exports {near[0]}, but the name must be exact"
    fix = f'Declare it extern "C", and list it in a .def file or link with /EXPORT:{ENTRY_POINT}.'
    yield Cause("load.no-entry-point", message, fix)
