"""Facts of this machine, and of how its kind names things."""

import functools
import os
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.model.cell import ARCHES, LINUX, MACHINES, MUSL, Platform


def arch() -> str:
    for name, machine in MACHINES.items():
        if machine == os.uname().machine:
            return name
    raise SetupError(f"corcheck runs on {' and '.join(ARCHES)}, not on {os.uname().machine}")


@functools.cache
def platform() -> Platform:
    """By the C library of this process: a glibc machine may have musl too."""
    try:
        is_glibc = bool(os.confstr("CS_GNU_LIBC_VERSION"))
    except (ValueError, OSError):
        is_glibc = False
    return Platform(LINUX if is_glibc else MUSL, arch())


def name() -> str:
    return os.uname().nodename


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0))


def library_file(stem: str) -> str:
    return platform().library_file(stem)


def caches() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")).absolute()


def initial_variables() -> dict[str, str]:
    """Not os.environ, to which Python adds LC_CTYPE in the C locale."""
    return variables_in(Path("/proc/self/environ"))


def variables_in(block: Path) -> dict[str, str]:
    """From a file that holds an environment as the kernel does."""
    entries = os.fsdecode(block.read_bytes()).split("\0")
    return {name: value for name, _, value in (e.partition("=") for e in entries) if name}
