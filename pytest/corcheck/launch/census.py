"""The .NET processes that a user's command started, known by the files that each one leaves."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from corcheck.system import procfs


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
                self._members[name] = Member(pid, self._directory / name, procfs.command_of(pid))

    def members(self) -> list[Member]:
        self.look()
        return list(self._members.values())
