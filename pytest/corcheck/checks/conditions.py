"""The prefix of a check file's line, such as [net8 net9], which limits it to some cells."""

import re
from dataclasses import dataclass

from corcheck.base.errors import unknown
from corcheck.model.cell import ARCHES, PLATFORMS, SYSTEMS, Platform
from corcheck.runtimes import dotnet, modes

_PREFIXED = re.compile(r"\[([^\]]*)\][ \t]*(.*)")
_MAJOR = re.compile(r"net([0-9]{1,3})")
_SINCE = re.compile(r"net([0-9]{1,3}(\.[0-9]{1,3}\.[0-9]{1,5})?)\+")


@dataclass(frozen=True)
class Where:
    version: str
    platform: Platform
    mode: str = modes.DEFAULT


@dataclass(frozen=True)
class Condition:
    """Words of one kind are alternatives. Each kind must hold, and no word with a ! may."""

    words: tuple[str, ...] = ()

    @property
    def kinds(self) -> set[str]:
        return {_kind(word) for word in self.words}

    def holds(self, where: Where) -> bool:
        wanted: dict[str, bool] = {}
        for word in self.words:
            kind, true = _kind(word), _is_true(word.removeprefix("!"), where)
            if not word.startswith("!"):
                wanted[kind] = wanted.get(kind, False) or true
            elif true:
                return False
        return all(wanted.values())

    def __str__(self) -> str:
        return f"[{' '.join(self.words)}]"


def split(line: str) -> tuple[Condition, str]:
    """A line's condition, and the rest of it. Raises ValueError with the cause if it is bad."""
    if not line.startswith("["):
        return Condition(), line
    prefixed = _PREFIXED.fullmatch(line)
    if not prefixed or not prefixed[1].split():
        raise ValueError("expected a prefix such as [net8 net9] before the directive")
    condition = Condition(tuple(prefixed[1].split()))
    named = [word.lstrip("!") for word in condition.words if _kind(word) == "mode"]
    versions = [str(major) for major in range(min(dotnet.MAJORS), 100)]
    versions += [since[1] for word in condition.words if (since := _SINCE.search(word))]
    mixes = {modes.DEFAULT, *named, "+".join(word for word in named if word in condition.words)}
    places = (Where(v, p, x) for v in versions for p in PLATFORMS for x in mixes)
    if not any(map(condition.holds, places)):
        raise ValueError(f"{condition} holds nowhere")
    return condition, prefixed[2]


def _kind(word: str) -> str:
    name = word.removeprefix("!")
    if _MAJOR.fullmatch(name) or _SINCE.fullmatch(name):
        return "runtime"
    if name in ARCHES:
        return "arch"
    if name in SYSTEMS:
        return "os"
    if name in modes.SETTINGS:
        return "mode"
    known = [*(f"net{major}" for major in dotnet.MAJORS), *ARCHES, *SYSTEMS, *modes.SETTINGS]
    raise ValueError(unknown("word in a prefix", name, known))


def _is_true(name: str, where: Where) -> bool:
    if major := _MAJOR.fullmatch(name):
        return _numbers(where.version)[0] == int(major[1])
    if since := _SINCE.fullmatch(name):
        return _numbers(where.version) >= _numbers(since[1])
    return name in (where.platform.os, where.platform.arch, *where.mode.split("+"))


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.partition("-")[0].split(".")]
