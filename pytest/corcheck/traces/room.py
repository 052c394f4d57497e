"""Whether a trace can be written. A profiler with no room for one has no way to say so."""

import os
import tempfile
from pathlib import Path

from corcheck.base.errors import SetupError

_LEAST_BYTES = 64 << 10  # a header, and the first chunks


def lacking(directory: Path) -> str:
    """The system's words for why no trace can start in DIRECTORY; empty if one can."""
    try:
        with tempfile.TemporaryFile(dir=directory) as file:
            os.posix_fallocate(file.fileno(), 0, _LEAST_BYTES)
    except OSError as error:
        return error.strerror or str(error)
    return ""


def require(directory: Path) -> None:
    """For the directory of a run, which is a temporary one."""
    if cause := lacking(directory):
        raise SetupError(
            f"cannot write a trace in {tempfile.gettempdir()}: {cause};"
            " make room, or set TMPDIR to another directory"
        )
