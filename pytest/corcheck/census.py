"""The .NET processes that a user's command started, known by the files that each one leaves."""

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from corcheck.text import clipped

_LINKER_LOG = "linker"
_MAX_COMMAND_BYTES = 4096


@dataclass(frozen=True)
class Member:
    pid: int
    file: Path
    command: str | None  # None if the process was gone before it was noticed


class Census:
    """Watches DIRECTORY for files named PREFIX and a process ID."""

    def __init__(self, directory: Path, prefix: str) -> None:
        self._directory = directory
        self._name = re.compile(re.escape(prefix) + r"(\d+)(-\d+)?")
        self._members: dict[str, Member] = {}

    def look(self) -> None:
        """Call it often: a command line can be read only while its process lives."""
        for name in sorted(set(os.listdir(self._directory)) - self._members.keys()):
            if match := self._name.fullmatch(name):
                pid = int(match[1])
                self._members[name] = Member(pid, self._directory / name, _command(pid))

    def members(self) -> list[Member]:
        self.look()
        return list(self._members.values())


def without_layer(directory: Path) -> tuple[Census, dict[str, str]]:
    """With no layer there is no trace, so the dynamic loader's own log is the proof of a load."""
    variables = {"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": str(directory / _LINKER_LOG)}
    return Census(directory, f"{_LINKER_LOG}."), variables


def read_linker_log(log: Path, library: Path) -> tuple[bool, bool]:
    """Whether the process opened LIBRARY, and whether it kept it: a refused one is unloaded."""
    name = os.fsencode(library)
    opened = kept = False
    with log.open("rb") as lines:
        for line in lines:
            if name in line and b"dynamically loaded by" in line:
                opened = True
            elif name in line and b"calling init:" in line:
                opened = kept = True
            elif name in line and b"destroying link map" in line:
                kept = False
    return opened, kept


def is_running(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[0] != b"Z"
    except (OSError, IndexError):
        return False


def _command(pid: int) -> str | None:
    try:
        with open(f"/proc/{pid}/cmdline", "rb") as stream:
            words = os.fsdecode(stream.read(_MAX_COMMAND_BYTES)).rstrip("\0")
    except OSError:
        return None
    return clipped(shlex.join(words.split("\0")), _MAX_COMMAND_BYTES) if words else None
