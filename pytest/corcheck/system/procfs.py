"""What the system can tell of a process that we did not start ourselves."""

import os
import shlex
from pathlib import Path

from corcheck.base.text import clipped

_MAX_COMMAND_BYTES = 4096


def is_running(pid: int) -> bool:
    return _status(pid)[:1] not in ([], [b"Z"])


def children_of(parent: int) -> set[int]:
    everyone = map(int, filter(str.isdigit, os.listdir("/proc")))
    return {pid for pid in everyone if _status(pid)[1:2] == [b"%d" % parent]}


def command_of(pid: int) -> str | None:
    try:
        with open(f"/proc/{pid}/cmdline", "rb") as stream:
            words = os.fsdecode(stream.read(_MAX_COMMAND_BYTES)).rstrip("\0")
    except OSError:
        return None
    return clipped(shlex.join(words.split("\0")), _MAX_COMMAND_BYTES) if words else None


def has_mapped(pid: int, file: Path) -> bool:
    return os.fsencode(os.path.realpath(file)) in Path(f"/proc/{pid}/maps").read_bytes()


def _status(pid: int) -> list[bytes]:
    """From "PID (NAME) STATE PARENT ...", what follows NAME, which may hold anything."""
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return []
