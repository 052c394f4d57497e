"""From the paths in a library's debug information to the files of the user's repository."""

import contextlib
import filecmp
import functools
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path, PurePath
from urllib.parse import quote

from corcheck.model.finding import Frame
from corcheck.reports.sarif.messages import Json
from corcheck.system import linker

BASE = "%SRCROOT%"

_GIT_SECONDS = 60


@dataclass(frozen=True, order=True)
class Spot:
    file: PurePath  # from the root
    line: int = 1

    @property
    def physical(self) -> Json:
        artifact = {"uri": quote(os.fsencode(self.file)), "uriBaseId": BASE}
        return {"artifactLocation": artifact, "region": {"startLine": self.line}}


class Sources:
    def __init__(self, config: Path | None, library: Path | None) -> None:
        self._config, self._library = config, library
        starts = [Path(os.path.realpath(each)) for each in (".", config, library) if each]
        homes = (home for start in starts for home in (start, *start.parents))
        self.root = next((home for home in homes if os.path.exists(home / ".git")), starts[0])
        self._found: dict[str, PurePath | None] = {}
        self._lines: dict[PurePath, list[bytes]] = {}

    def of_frame(self, frame: Frame) -> Spot | None:
        """None unless it is in the user's own sources."""
        if not (frame.file and frame.line):
            return None
        if linker.is_of_system(frame.library) and frame.library != str(self._library):
            return None
        if frame.file not in self._found:
            self._found[frame.file] = self._own(frame.file)
        file = self._found[frame.file]
        return Spot(file, frame.line) if file else None

    def stand_in(self, library: str | None, check: Path | None) -> Spot:
        """For what has no source line. GitHub refuses a file with a result that is nowhere."""
        if config := self._config and self._listed(self._config):
            named = (
                n for n, line in enumerate(self._read(config), 1) if line.startswith(b"library")
            )
            return Spot(config, next(named, 1))
        binary = library or self._library
        if binary:
            return Spot(self._under_root(binary) or PurePath(PurePath(binary).name))
        return Spot((check and self._under_root(check)) or PurePath(check.name if check else "."))

    def of_check(self, check: Path | None) -> Spot | None:
        file = check and self._listed(check)
        return Spot(file) if file else None

    def text_at(self, spot: Spot) -> bytes:
        """Without its white space."""
        return b"".join(b"".join(self._read(spot.file)[spot.line - 1 : spot.line]).split())

    def _read(self, file: PurePath) -> list[bytes]:
        if file not in self._lines:
            self._lines[file] = []
            with contextlib.suppress(OSError):
                self._lines[file] = (self.root / file).read_bytes().split(b"\n")
        return self._lines[file]

    def _own(self, recorded: str) -> PurePath | None:
        """The library may have been built in another directory, or with its paths made relative."""
        if file := self._listed(self.root / recorded):
            return file
        parts = tuple(p for p in PurePath(os.path.normpath(recorded)).parts if p not in ("/", ".."))
        if not parts:
            return None
        if self._by_name is None:
            ends = (self._listed(self.root.joinpath(*parts[at:])) for at in range(len(parts)))
            alike = [each for each in ends if each]
        else:
            alike = [
                each
                for each in self._by_name.get(parts[-1], ())
                if parts[-len(each.parts) :] == each.parts
                or (each.parts[-len(parts) :] == parts and not os.path.isabs(recorded))
            ]
        if os.path.isabs(recorded) and os.path.isfile(recorded):
            alike = [each for each in alike if self._is_copy(each, recorded)]
        shared = [min(len(each.parts), len(parts)) for each in alike]
        best = [each for each, length in zip(alike, shared, strict=True) if length == max(shared)]
        return best[0] if len(best) == 1 else None

    def _is_copy(self, file: PurePath, other: str) -> bool:
        try:
            return filecmp.cmp(self.root / file, other, shallow=False)
        except OSError:
            return False

    def _under_root(self, path: Path | str) -> PurePath | None:
        real = Path(os.path.realpath(path))
        return PurePath(real.relative_to(self.root)) if self.root in real.parents else None

    def _listed(self, path: Path) -> PurePath | None:
        file = self._under_root(path)
        if file is None or not os.path.isfile(path):
            return None
        return file if self._by_name is None or file in self._by_name.get(file.name, ()) else None

    @functools.cached_property
    def _by_name(self) -> dict[str, list[PurePath]] | None:
        """The files that git does not ignore. None outside a repository: then any file counts."""
        command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        try:
            listing = subprocess.run(
                command, cwd=self.root, capture_output=True, check=True, timeout=_GIT_SECONDS
            ).stdout
        except (OSError, subprocess.SubprocessError):
            return None
        files: dict[str, list[PurePath]] = {}
        for name in dict.fromkeys(filter(None, os.fsdecode(listing).split("\0"))):
            files.setdefault(name.rpartition("/")[2], []).append(PurePath(name))
        return files
