"""The .NET processes that a user's command started, known by the files that each one leaves."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from corcheck.model.cell import Platform
from corcheck.system import procfs, wine
from corcheck.system.wine import server


@dataclass(frozen=True)
class Member:
    pid: int  # as the app knows it. Under Wine that is not this machine's: never signal it
    file: Path
    command: str | None  # None if the process was gone before it was noticed
    host_pid: int | None  # under Wine, None too in that case

    @property
    def is_running(self) -> bool:
        return self.host_pid is not None and procfs.is_running(self.host_pid)


class Census:
    """Watches DIRECTORY for files named PREFIX and a process ID."""

    def __init__(self, directory: Path, prefix: str, platform: Platform) -> None:
        self._directory, self._platform = directory, platform
        self._name = re.compile(re.escape(prefix) + r"(\d+)(-\d+)?")
        self._members: dict[str, Member] = {}

    def look(self) -> None:
        """Call it often: a command line can be read only while its process lives."""
        for name in sorted(set(os.listdir(self._directory)) - self._members.keys()):
            if match := self._name.fullmatch(name):
                pid, file = int(match[1]), self._directory / name
                host_pid = server.holder_of(file) if wine.is_needed(self._platform) else pid
                command = procfs.command_of(host_pid) if host_pid else None
                self._members[name] = Member(pid, file, command, host_pid)

    def members(self) -> list[Member]:
        self.look()
        return list(self._members.values())
