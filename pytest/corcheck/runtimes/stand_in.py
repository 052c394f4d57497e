"""A `dotnet` for a runtime that has none.

Profilers look at the program's name, its command line and the files beside it. So corcheck-host is
copied as `dotnet` into a directory of the cache, where links lead to the runtime's own files.
"""

import contextlib
import functools
import hashlib
import os
import re
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.model.cell import Platform
from corcheck.product import layout
from corcheck.runtimes import cache
from corcheck.system import musl

RESOLVERS = "host/fxr"
BORROWED = "compat"  # the RUNPATH of our musl programs names it


def resolver(platform: Platform) -> str:
    return platform.library_file("hostfxr")


@functools.cache
def command(root: Path, version: str, platform: Platform) -> tuple[Path, ...]:
    """The words that take the place of ROOT/dotnet."""
    if copy := with_only(["shared"], root, version, platform):
        return (copy,)
    library = _resolvers(root, version) / resolver(platform)
    return layout.for_platform(layout.HOST, platform), library, root


def with_only(parts: Iterable[str], root: Path, version: str, platform: Platform) -> Path | None:
    """A `dotnet` that sees these PARTS of ROOT. None if the cache cannot take it."""
    resolvers = str(_resolvers(root, version).relative_to(root))
    links = {name: root / name for name in (resolvers, *parts)}
    return _staged(layout.HOST, platform.program_file("dotnet"), platform, links)


def _resolvers(root: Path, version: str) -> Path:
    """An installation's newest serves all its versions."""

    def numbers(folder: Path) -> list[int]:
        return [int(each) for each in re.findall(r"[0-9]+", folder.name)]

    own = root / RESOLVERS / version
    return own if own.exists() else max((root / RESOLVERS).glob("*"), key=numbers, default=own)


def runnable(program: Path, platform: Platform) -> Path:
    """The build for PLATFORM of one of our other programs."""
    copy = musl.is_guest(platform) and _staged(program, program.name, platform, {})
    return copy or layout.for_platform(program, platform)


def borrowed(platform: Platform) -> list[Path]:
    """The libraries that its programs get from us, since this machine has no build for them."""
    return [layout.shim(platform), *musl.cxx_libraries()] if musl.is_guest(platform) else []


def _staged(product: Path, name: str, platform: Platform, links: Mapping[str, Path]) -> Path | None:
    """None if the cache cannot take it, and PRODUCT can run where it is."""
    program = layout.for_platform(product, platform).read_bytes()
    links = {**links, **{f"{BORROWED}/{each.name}": each for each in borrowed(platform)}}
    # Named for its contents, so that no corcheck replaces a program that another is running.
    digest = hashlib.sha256(program + b"".join(map(bytes, links.values()))).hexdigest()[:16]
    copy = cache.directory() / "hosts" / digest / name
    if not copy.exists():
        with contextlib.suppress(OSError):  # another run was first, or the cache is read-only
            _install(program, copy, links)
    if os.access(copy, os.X_OK):
        return copy
    if musl.is_guest(platform):
        raise SetupError(
            f"--os {platform.os} must put a program in {cache.directory()}, and cannot; set"
            f" {cache.VARIABLE} to a directory where you may write and run programs"
        )
    return None


def _install(program: bytes, copy: Path, links: Mapping[str, Path]) -> None:
    hosts = copy.parents[1]
    hosts.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=hosts) as scratch:
        made = Path(scratch, "root")
        for name, target in links.items():
            (made / name).parent.mkdir(parents=True, exist_ok=True)
            (made / name).symlink_to(target)
        cache.keep([program], made / copy.name, executable=True)
        made.rename(copy.parent)
