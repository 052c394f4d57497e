"""What the system can tell of a process that we did not start ourselves."""

import os
import re
import shlex
import time
from pathlib import Path

from corcheck.base.text import clipped

_MAX_COMMAND_BYTES = 4096


def is_running(pid: int) -> bool:
    return _status(pid)[:1] not in ([], [b"Z"])


def children_of(parent: int) -> set[int]:
    return {pid for pid in _everyone() if _status(pid)[1:2] == [b"%d" % parent]}


def descendants_of(ancestor: int) -> list[int]:
    """Each comes after its parent. Those that have ended are left out."""
    by_parent: dict[int, list[int]] = {}
    for pid in _everyone():
        if status := _status(pid):
            by_parent.setdefault(int(status[1]), []).append(pid)
    found = [ancestor]
    for pid in found:
        found += by_parent.pop(pid, [])
    return list(filter(is_running, found[1:]))


def ignores(pid: int, number: int) -> bool:
    return any(int(mask) >> (number - 1) & 1 for mask in _status(pid)[30:31])


def catches(pid: int, number: int) -> bool:
    return any(int(mask) >> (number - 1) & 1 for mask in _status(pid)[31:32])


def group_of(pid: int) -> int | None:
    return next(map(int, _status(pid)[2:3]), None)


def command_of(pid: int) -> str | None:
    try:
        with open(f"/proc/{pid}/cmdline", "rb") as stream:
            words = os.fsdecode(stream.read(_MAX_COMMAND_BYTES)).rstrip("\0")
    except OSError:
        return None
    return clipped(shlex.join(words.split("\0")), _MAX_COMMAND_BYTES) if words else None


def has_mapped(pid: int, file: Path) -> bool:
    return os.fsencode(os.path.realpath(file)) in Path(f"/proc/{pid}/maps").read_bytes()


def cpu_seconds(pid: int) -> float:
    """Of all its threads, and of the children that it has waited for. 0 if it has gone."""
    of_children = sum(map(int, _status(pid)[13:15])) / os.sysconf("SC_CLK_TCK")
    try:
        return time.clock_gettime(~pid << 3 | 2) + of_children  # as clock_getcpuclockid has it
    except OSError:
        return 0.0


def peak_bytes(pid: int) -> int:
    """The most memory that it has had resident. 0 if it has gone."""
    try:
        found = re.search(rb"^VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_bytes(), re.M)
    except OSError:
        return 0
    return int(found[1]) << 10 if found else 0


def _everyone() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdigit()]


def _status(pid: int) -> list[bytes]:
    """From "PID (NAME) STATE PARENT ...", what follows NAME, which may hold anything."""
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return []
