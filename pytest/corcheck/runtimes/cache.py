"""Where corcheck keeps what lasts from one run to the next."""

import os
from collections.abc import Iterable
from pathlib import Path

from corcheck.system import host

VARIABLE = "CORCHECK_CACHE"


def directory() -> Path:
    chosen = os.environ.get(VARIABLE)
    return Path(chosen).absolute() if chosen else host.caches() / "corcheck"


def keep(parts: Iterable[bytes], path: Path, *, executable: bool = False) -> None:
    """Writes a file of code. Whatever the umask is, only its owner may change it."""
    path.touch(0o755 if executable else 0o644)
    with path.open("wb") as file:
        file.writelines(parts)
        file.flush()
        os.fsync(file.fileno())  # or a power cut could leave the name without the contents
