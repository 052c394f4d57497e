"""Facts of this machine, and of how its kind names things."""

import os
import platform
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.model.cell import ARCHES, MACHINES


def arch() -> str:
    for name, machine in MACHINES.items():
        if machine == platform.machine():
            return name
    raise SetupError(f"corcheck runs on {' and '.join(ARCHES)}, not on {platform.machine()}")


def name() -> str:
    return platform.node()


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0))


def runtime_id(architecture: str) -> str:
    """As the names of .NET's packages have it."""
    return f"linux-{architecture}"


def library_file(stem: str) -> str:
    return f"lib{stem}.so"


def caches() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")).absolute()


def initial_variables() -> dict[str, str]:
    """Not os.environ, to which Python adds LC_CTYPE in the C locale."""
    return variables_in(Path("/proc/self/environ"))


def variables_in(block: Path) -> dict[str, str]:
    """From a file that holds an environment as the kernel does."""
    entries = os.fsdecode(block.read_bytes()).split("\0")
    return {name: value for name, _, value in (e.partition("=") for e in entries) if name}
