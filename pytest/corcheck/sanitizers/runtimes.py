"""Finds the shared libraries that hold the sanitizers' runtimes."""

import contextlib
import glob
import os
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.model.cell import MACHINES
from corcheck.model.sanitizer import ADDRESS, NAMES, THREAD, UNDEFINED
from corcheck.system import elf, host, linker

LEAK = "leak"

_STEMS = {ADDRESS: "asan", THREAD: "tsan", UNDEFINED: "ubsan", LEAK: "lsan"}
_NAME = re.compile(r"lib(?:clang_rt\.)?(asan|tsan|ubsan|lsan)(?:_standalone)?(?:-\w+)?\.so[.\d]*")
_SECONDS_TO_ASK = 20


@dataclass(frozen=True)
class Wish:
    library: Path
    arch: str
    search_path: str  # the user's, for the dynamic loader
    clang: str | None  # the major version of the clang that built it, if one did


def kind_of(library: str) -> str | None:
    """The sanitizer whose runtime has this name or path."""
    found = _NAME.fullmatch(os.path.basename(library))
    return next((kind for kind, stem in _STEMS.items() if found and found[1] == stem), None)


def choose(
    wish: Wish, kinds: Sequence[str], named: Mapping[str, Path | None], imported: set[str]
) -> tuple[Path, ...]:
    """NAMED has the runtimes that are preloaded or linked with, and where the loader finds each.

    clang names none in a shared library, so then one is sought that defines what is IMPORTED.
    """
    chosen: list[Path] = []
    for kind in kinds:  # UBSan comes last, since clang's other runtimes include it
        prefix = f"__{_STEMS[kind]}_"
        wanted = {name for name in imported if name.startswith(prefix)}
        names = [name for name in named if kind_of(name) == kind]
        if len({Path(name).name for name in names}) > 1:
            raise SetupError(f"{wish.library.name} would get both {names[0]} and {names[1]}")
        if names:
            chosen.append(_by_name(wish, kind, names[0], named[names[0]]))
        elif wanted and not any(_defines(each, wanted) for each in chosen):
            chosen.append(_by_symbols(wish, kind, wanted))
    return tuple(chosen)


def _by_name(wish: Wish, kind: str, name: str, found: Path | None) -> Path:
    candidates = iter([Path(name).absolute()]) if "/" in name else _candidates(wish, [name])
    if chosen := found or next((path for path in candidates if _fits(wish, path)), None):
        return chosen
    raise _missing(wish, kind, f"{name} is not found")


def _by_symbols(wish: Wish, kind: str, wanted: set[str]) -> Path:
    stem = _STEMS[kind] + "_standalone" * (kind == UNDEFINED)
    of_clang = [f"clang_rt.{stem}-{MACHINES[wish.arch]}", f"clang_rt.{stem}"]
    of_gcc = [_STEMS[kind]]
    # TSan's interface is the same for both compilers; the others' have differed.
    stems = of_clang + of_gcc * (kind == THREAD) if wish.clang else of_gcc + of_clang
    names = list(map(host.library_file, stems))
    for name in names:
        for path in _candidates(wish, [name]):
            if _fits(wish, path) and _defines(path, wanted):
                return path
    raise _missing(wish, kind, f"no {names[0]} that fits it is found")


def _candidates(wish: Wish, names: Sequence[str]) -> Iterator[Path]:
    """On the user's path, where the compilers say, and where distributions put them."""
    machine, version = MACHINES[wish.arch], wish.clang or ""
    cross = "" if wish.arch == host.arch() else f"{machine}-linux-gnu-"
    compilers = [f"clang-{version}", "clang"] if version else [f"{cross}gcc"]
    for name in names:
        directories = filter(None, wish.search_path.split(":"))
        yield from (Path(directory, name).absolute() for directory in directories)
        yield from filter(None, (_ask(compiler, name) for compiler in compilers))
        for pattern in linker.compilers_directories(machine, version):
            yield from map(Path, sorted(glob.glob(f"{pattern}/{glob.escape(name)}*"), reverse=True))


def _ask(compiler: str, name: str) -> Path | None:
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        question = [compiler, f"-print-file-name={name}"]
        answer = subprocess.check_output(
            question, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=_SECONDS_TO_ASK
        )
        if answer.startswith(b"/"):
            return Path(os.fsdecode(answer.strip())).resolve()
    return None


def _fits(wish: Wish, path: Path) -> bool:
    return elf.arch_of(path) == wish.arch


def _defines(runtime: Path, names: set[str]) -> bool:
    """By its bytes, since to parse its thousands of symbols is slow."""
    image = runtime.read_bytes()
    return all(name.encode() + b"\0" in image for name in names)


def _missing(wish: Wish, kind: str, problem: str) -> SetupError:
    package = f"libclang-rt-{wish.clang}-dev" if wish.clang else f"gcc's lib{_STEMS[kind]}"
    return SetupError(
        f"{wish.library.name} needs the runtime of {NAMES[kind]} for {wish.arch}, but {problem}."
        f" Install {package}, or name the file: --env {linker.PRELOAD}=PATH"
    )
