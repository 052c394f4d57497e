"""The stand-in for a launcher that is a Windows program. profiler/host has its side."""

import functools
import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.system import procfs
from corcheck.system.launchers.holding import Holder
from corcheck.system.wine import server

_PROGRAM = "app.exe"


@dataclass(frozen=True)
class WindowsHolder(Holder):
    @property
    def program(self) -> Path:
        return self.directory / _PROGRAM

    def is_waiting(self) -> bool:
        pid = _stand_in(self.directory) if (self.directory / "ready").exists() else None
        return pid is not None and procfs.is_running(pid)

    def release(self) -> bool:
        was_waiting = self.is_waiting()
        (self.directory / "release").touch()
        return was_waiting

    def install_copy(self, stand_in: Path) -> None:
        shutil.copyfile(stand_in, self.program)

    def usual_variables(self, start: Sequence[str], given: Mapping[str, str]) -> dict[str, str]:
        """Those that START gives the stand-in with no launcher: Windows adds many by itself."""
        (self.directory / "release").touch()
        ran = subprocess.run(
            start, env=given, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
        if (usual := self.variables()) is None:
            said = os.fsdecode(ran.stderr).strip() or "nothing"
            raise SetupError(f"Wine cannot run {self.program}; it says {said}")
        for name in ("release", "ready", "variables"):
            (self.directory / name).unlink()
        return usual


def holder_in(directory: Path) -> Holder:
    return WindowsHolder(directory) if (directory / _PROGRAM).exists() else Holder(directory)


@functools.cache
def _stand_in(directory: Path) -> int | None:
    return server.holder_of(directory / "variables")
