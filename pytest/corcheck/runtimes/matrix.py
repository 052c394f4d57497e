"""From --runtime, --arch and --mode to the cells that were asked for. Nothing here fetches."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from corcheck.base.errors import SetupError, unknown
from corcheck.model.cell import ARCHES, MACHINES
from corcheck.runtimes import dotnet, modes
from corcheck.runtimes.dotnet import Runtime
from corcheck.system import host

_MAJOR = re.compile(r"[1-9][0-9]?")


@dataclass(frozen=True)
class Choice:
    """A cell as it was asked for, before its runtime is found."""

    wanted: str  # a major version, or a whole one
    arch: str
    mode: str
    given: Runtime | None = None  # by its path

    @property
    def label(self) -> str:
        mode = f"-{self.mode}" * (self.mode != modes.DEFAULT)
        return f"net{self.wanted}-{self.arch}{mode}"

    @property
    def arguments(self) -> tuple[str, ...]:
        """The options that select it alone."""
        choices = (
            ("--runtime", str(self.given.framework if self.given else self.wanted)),
            ("--arch", self.arch),
            ("--mode", self.mode),
        )
        usual = (str(dotnet.DEFAULT_MAJOR), host.arch(), modes.DEFAULT)
        return tuple(word for pair in choices if pair[1] not in usual for word in pair)


def choices(runtimes: str, architectures: str | None, mode_names: str) -> list[Choice]:
    """With no ARCHITECTURES: this machine's, and for a runtime that is given by path, its own."""
    chosen = _items("--arch", architectures) if architectures is not None else []
    for arch in chosen:
        if arch not in ARCHES:
            raise SetupError(_unknown_arch(arch))
    chosen_modes = [modes.normalized(mode) for mode in _items("--mode", mode_names)]

    by_label: dict[str, Choice] = {}
    for item in _items("--runtime", runtimes):
        given = _at_path(item, chosen) if "/" in item else None
        wanted = given.version if given else _version(item)
        for arch in [given.arch] if given else chosen or [host.arch()]:
            for cell in (Choice(wanted, arch, mode, given) for mode in chosen_modes):
                if by_label.setdefault(cell.label, cell) != cell:
                    raise SetupError(f"--runtime names .NET {wanted} twice; run them one by one")
    for arch in set(chosen) - {cell.arch for cell in by_label.values()}:
        raise SetupError(f"--arch {arch}: --runtime has no runtime for it; add a version or a path")
    return list(by_label.values())


def _items(option: str, text: str) -> list[str]:
    items = [item.strip() for item in text.split(",")]
    if "" in items:
        raise SetupError(f"{option}: expected names with commas between them, not '{text}'")
    return items


def _unknown_arch(name: str) -> str:
    usual = {"amd64": "x64", **{machine: arch for arch, machine in MACHINES.items()}}
    if name in usual:
        return f"unknown architecture '{name}'; .NET calls it {usual[name]}"
    return unknown("architecture", name, ARCHES)


def _version(item: str) -> str:
    whole = dotnet.VERSION.fullmatch(item)
    major = whole[1] if whole else item.removesuffix(".0")
    if _MAJOR.fullmatch(major) and int(major) >= min(dotnet.MAJORS):
        return item.lower() if whole else major
    raise SetupError(
        f"unknown runtime '{item[:60]}'; choose from {dotnet.LISTED_MAJORS}, a later version, a"
        " whole version such as 8.0.22, or a path with a slash in it"
    )


def _at_path(item: str, chosen_arches: Iterable[str]) -> Runtime:
    """ITEM is an installation, its `dotnet`, or the directory of one of its versions."""
    path = Path(os.path.realpath(os.path.expanduser(item)))
    if not path.exists():
        raise SetupError(f"--runtime {item}: no such file or directory")
    if path.parent.match(dotnet.FRAMEWORKS):
        found = dotnet.in_root(path.parents[2], path.name)
    else:
        found = dotnet.in_root(path.parent if path.name == "dotnet" and path.is_file() else path)
    if found is None:
        raise SetupError(
            f"--runtime {item}: no Linux runtime is there; name the directory that holds"
            f" {dotnet.FRAMEWORKS}, or one version in that"
        )
    if found.major < min(dotnet.MAJORS):
        raise SetupError(f"--runtime {item} is .NET {found.version}; the apps need 8 or newer")
    if chosen_arches and found.arch not in chosen_arches:
        raise SetupError(f"--runtime {item} is for {found.arch}; add that to --arch")
    return found
