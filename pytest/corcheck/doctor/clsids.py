"""Finds the CLSIDs for which a library makes a profiler, by offering it the GUIDs in it."""

import contextlib
import os
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.base.statuses import describe_ending
from corcheck.base.text import clipped, listed, short_path
from corcheck.model.cell import Platform
from corcheck.product import layout
from corcheck.runtimes import stand_in, windows
from corcheck.sanitizers import build
from corcheck.subjects import fit
from corcheck.system import files, host, linker, process

ANY = "{C0C4EC00-7A31-4D5E-9B62-5F0D83A1E947}"  # no profiler's own

_SIZE, _ALIGNMENT = 16, 4
_FIRST_FIELD = len("{XXXXXXXX")
_SMALL_BYTES = 1 << 21
_ENCODINGS = ("ascii", "utf-16-le", "utf-32-le")
_SHAPE = "hhhhhhhh-hhhh-hhhh-hhhh-hhhhhhhhhhhh"
# The version and variant that every generated GUID has, at bytes 7 and 8.
_GENERATED = re.compile(rb"[\x10-\x7f][\x80-\xbf]")
# On x64 an optimiser compares a GUID with two 64-bit operands of movabs, and stores it nowhere.
_IMMEDIATE = re.compile(rb"[\x48\x49][\xb8-\xbf](.{8})", re.DOTALL)
_NEARBY_BYTES = 96
_ADVICE = (
    "give the value of CORECLR_PROFILER with --clsid; if a launcher makes one for each start, name"
    " it with --launcher"
)


@dataclass(frozen=True)
class Search:
    library: Path
    variables: Mapping[str, str]
    scratch: Path
    timeout: float
    platform: Platform = field(default_factory=host.platform)

    def find(self) -> str:
        """ANY for a library that takes every CLSID. It is an error to find none, or several."""
        name, image = short_path(self.library), self.scratch / "image"
        image.unlink(missing_ok=True)
        if self._accepted([_as_bytes(ANY)], image):
            return ANY
        data, given = image.read_bytes(), os.fsencode(" ".join(self.variables.values()))
        likely = [*_written(data), *_written(given), *_stored(data), *_in_code(data)]
        found = self._accepted(dict.fromkeys(likely))
        if not found:  # a GUID that someone has made up can look like anything
            found = self._offer(image, _step(data))
        if not found:
            raise SetupError(f"{name} makes a profiler for none of the GUIDs in it; {_ADVICE}")
        if len(found) > 1 and not self._compares_only_start(found):
            choices = listed([each.strip("{}") for each in found], 8)
            raise SetupError(f"{name} takes several CLSIDs; choose one with --clsid: {choices}")
        return found[0]

    def is_unloadable(self, identity: str) -> bool:
        """After a failed Initialize the runtime unloads only a profiler of version 3 or later."""
        return self._has_trait(identity, "callback3")

    def is_notification_only(self, identity: str) -> bool:
        return self._has_trait(identity, "notification-only")

    def _has_trait(self, identity: str, trait: str) -> bool:
        with contextlib.suppress(SetupError):
            self._accepted([_as_bytes(identity)])
            return trait in files.tail(self.scratch / "answers", 1 << 16).split()
        return False

    def _compares_only_start(self, found: Sequence[str]) -> bool:
        """Then it has taken its first field with whatever bytes follow that in the library."""
        start, *others = {each[:_FIRST_FIELD] for each in found}
        return not others and bool(self._accepted([_as_bytes(start + ANY[_FIRST_FIELD:])]))

    def _accepted(self, guids: Iterable[bytes], *image: Path) -> list[str]:
        (file := self.scratch / "candidates").write_bytes(b"".join(guids))
        return self._offer(file, _SIZE, *image)

    def _offer(self, candidates: Path, step: int, *image: Path) -> list[str]:
        """profiler/host/clsids.c is the other side."""
        library, variables, scratch = self.library, dict(self.variables), self.scratch
        (answers := scratch / "answers").unlink(missing_ok=True)
        built = build.of(library, self.platform, variables)
        for runtime in built.runtimes if built else ():
            variables |= linker.preloading(runtime, variables, scratch)
        finder = stand_in.runnable(layout.CLSID_FINDER, self.platform)
        command = windows.command(
            self.platform, finder, library, candidates, f"{step}", answers, *image
        )
        variables = windows.variables(self.platform, variables, {})
        ended = process.run_isolated(command, variables, scratch / "finder.log", self.timeout)

        facts = [line.partition(" ")[::2] for line in files.tail(answers, 1 << 16).split("\n")]
        said, name = dict(facts), short_path(library)
        if "unusable" in said:
            for cause in fit.of(library, self.platform, variables).if_refused:
                raise SetupError(f"{cause.message}. {cause.fix}")
            raise SetupError(f"cannot use {name}: {clipped(said['unusable'], 400)}")
        if "finished" not in said:
            ending = describe_ending(ended.status)
            raise SetupError(f"the search for a CLSID in {name} {ending}; {_ADVICE}")
        guids = (bytes.fromhex(text) for kind, text in facts if kind == "profiler")
        return list(dict.fromkeys(f"{{{uuid.UUID(bytes_le=each)}}}".upper() for each in guids))


def _step(data: bytes) -> int:
    """Between the places in which a GUID is sought. Only an array of bytes may be unaligned."""
    return 1 if len(data) < _SMALL_BYTES else _ALIGNMENT


def _as_bytes(text: str) -> bytes:
    return uuid.UUID(text).bytes_le


def _written(data: bytes) -> Iterator[bytes]:
    for encoding in _ENCODINGS:
        padding = re.escape("-".encode(encoding)[1:])
        parts = (b"[0-9A-Fa-f]" if each == "h" else b"-" for each in _SHAPE)
        for match in re.finditer(b"".join(part + padding for part in parts), data):
            yield _as_bytes(match[0].decode(encoding))


def _stored(data: bytes) -> Iterator[bytes]:
    for match in _GENERATED.finditer(data, 7):
        start = match.start() - 7
        guid = data[start : start + _SIZE]
        if start % _step(data) == 0 and len(guid) == _SIZE and len(set(guid)) > _SIZE // 2:
            yield guid


def _in_code(data: bytes) -> Iterator[bytes]:
    nearby: list[re.Match[bytes]] = []
    for match in _IMMEDIATE.finditer(data):
        nearby = [each for each in nearby if match.start() - each.start() < _NEARBY_BYTES]
        for other in nearby:
            yield from (other[1] + match[1], match[1] + other[1])
        nearby.append(match)
