"""A `dotnet` for a runtime that has none.

Profilers look at the program's name, its command line and the files beside it. So corcheck-host is
copied as `dotnet` into a directory of the cache, where links lead to the runtime's own files.
"""

import contextlib
import functools
import hashlib
import os
import tempfile
from pathlib import Path

from corcheck.product import layout
from corcheck.runtimes import cache
from corcheck.system import host

RESOLVERS = "host/fxr"
RESOLVER = host.library_file("hostfxr")


@functools.cache
def command(root: Path, version: str, arch: str) -> tuple[Path, ...]:
    """The words that take the place of ROOT/dotnet."""
    own = layout.for_arch(layout.HOST, arch)
    program = own.read_bytes()
    # Named for its contents, so that no corcheck replaces a program that another is running.
    name = hashlib.sha256(program + bytes(root / version)).hexdigest()[:16]
    copy = cache.directory() / "hosts" / name / "dotnet"
    if not copy.exists():
        with contextlib.suppress(OSError):  # another run was first, or the cache is read-only
            _install(program, copy, root, version)
    if os.access(copy, os.X_OK):
        return (copy,)
    return own, root / RESOLVERS / version / RESOLVER, root


def _install(program: bytes, copy: Path, root: Path, version: str) -> None:
    hosts = copy.parents[1]
    hosts.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=hosts) as scratch:
        made = Path(scratch, "root")
        (made / RESOLVERS).mkdir(parents=True)
        (made / RESOLVERS / version).symlink_to(root / RESOLVERS / version)
        (made / "shared").symlink_to(root / "shared")
        cache.keep([program], made / copy.name, executable=True)
        made.rename(copy.parent)
