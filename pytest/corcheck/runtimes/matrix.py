"""From --runtime, --os, --arch and --mode to the cells asked for. Nothing here fetches."""

import os
import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

from corcheck.base.errors import SetupError, unknown
from corcheck.model.cell import ARCHES, LINUX, MACHINES, MUSL, PLATFORMS, SYSTEMS, WINDOWS, Platform
from corcheck.runtimes import dotnet, modes
from corcheck.runtimes.dotnet import Runtime
from corcheck.system import host

_MAJOR = re.compile(r"[1-9][0-9]?")
_USUAL_NAMES = {"musl": MUSL, "alpine": MUSL, "glibc": LINUX}
_WINDOWS_NAMES = ("win", "win-x64", "win32", "win64", "wine")


@dataclass(frozen=True)
class Choice:
    """A cell as it was asked for, before its runtime is found."""

    wanted: str  # a major version, or a whole one
    platform: Platform
    mode: str
    given: Runtime | None = None  # by its path

    @property
    def major(self) -> int:
        return int(self.wanted.partition(".")[0])

    @property
    def label(self) -> str:
        mode = f"-{self.mode}" * (self.mode != modes.DEFAULT)
        return f"net{self.wanted}-{self.platform}{mode}"

    @property
    def arguments(self) -> tuple[str, ...]:
        """The options that select it alone."""
        choices = (
            ("--runtime", str(self.given.framework if self.given else self.wanted)),
            ("--os", self.platform.os),
            ("--arch", self.platform.arch),
            ("--mode", self.mode),
        )
        usual = (str(dotnet.DEFAULT_MAJOR), host.platform().os, host.arch(), modes.DEFAULT)
        return tuple(word for pair in choices if pair[1] not in usual for word in pair)


def choices(
    runtimes: str, architectures: str | None, mode_names: str, system_names: str | None = None
) -> list[Choice]:
    """An axis that is None is this machine's, and for a runtime that is given by path, its own."""
    arches = _items("--arch", architectures) if architectures is not None else []
    systems = _items("--os", system_names) if system_names is not None else []
    for arch in (each for each in arches if each not in ARCHES):
        raise SetupError(_unknown_arch(arch))
    for system in (each for each in systems if each not in SYSTEMS):
        raise SetupError(_unknown_system(system))
    chosen_modes = [modes.normalized(mode) for mode in _items("--mode", mode_names)]

    by_label: dict[str, Choice] = {}
    for item in _items("--runtime", runtimes):
        given = _at_path(item, systems, arches) if "/" in item else None
        wanted = given.version if given else _version(item)
        for platform in [given.platform] if given else _platforms(systems, arches):
            for cell in (Choice(wanted, platform, mode, given) for mode in chosen_modes):
                if by_label.setdefault(cell.label, cell) != cell:
                    raise SetupError(f"--runtime names .NET {wanted} twice; run them one by one")
    covered = {word for cell in by_label.values() for word in astuple(cell.platform)}
    for option, names in (("--arch", arches), ("--os", systems)):
        for name in (each for each in names if each not in covered):
            advice = "add a version or a path"
            raise SetupError(f"{option} {name}: --runtime has no runtime for it; {advice}")
    return list(by_label.values())


def _platforms(systems: Sequence[str], arches: Sequence[str]) -> list[Platform]:
    """The pairs that exist. Each name must be in one of them."""
    own = host.platform()
    pairs = [Platform(s, a) for s in systems or [own.os] for a in arches or [own.arch]]
    existing = [each for each in pairs if each in PLATFORMS]
    covered = {word for each in existing for word in astuple(each)}
    for pair in (each for each in pairs if not covered.issuperset(astuple(each))):
        raise SetupError(
            f"there is no cell for --os {pair.os} --arch {pair.arch}; {_limit(pair.os)}"
        )
    return existing


def _limit(system: str) -> str:
    arches = " and ".join(each.arch for each in PLATFORMS if each.os == system)
    return f"corcheck runs {system} on {arches} only"


def _items(option: str, text: str) -> list[str]:
    items = [item.strip() for item in text.split(",")]
    if "" in items:
        raise SetupError(f"{option}: expected names with commas between them, not '{text}'")
    return items


def _unknown_system(name: str) -> str:
    if name in _WINDOWS_NAMES:
        return f"unknown operating system '{name}'; corcheck calls it {WINDOWS}"
    if name in _USUAL_NAMES:
        return f"unknown operating system '{name}'; .NET calls it {_USUAL_NAMES[name]}"
    return unknown("operating system", name, SYSTEMS)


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


def _at_path(item: str, systems: Sequence[str], arches: Sequence[str]) -> Runtime:
    """ITEM is an installation, its `dotnet`, or the directory of one of its versions."""
    path = Path(os.path.realpath(os.path.expanduser(item)))
    if not path.exists():
        raise SetupError(f"--runtime {item}: no such file or directory")
    if path.parent.match(dotnet.FRAMEWORKS):
        found = dotnet.in_root(path.parents[2], path.name)
    else:
        found = dotnet.in_root(path.parent if path.stem == "dotnet" and path.is_file() else path)
    if found is None:
        raise SetupError(
            f"--runtime {item}: no runtime is there; name the directory that holds"
            f" {dotnet.FRAMEWORKS}, or one version in that"
        )
    if found.major < min(dotnet.MAJORS):
        raise SetupError(f"--runtime {item} is .NET {found.version}; the apps need 8 or newer")
    if arches and found.arch not in arches:
        raise SetupError(f"--runtime {item} is for {found.arch}; add that to --arch")
    if systems and found.platform.os not in systems:
        raise SetupError(f"--runtime {item} is for {found.platform.os}; add that to --os")
    if found.platform not in PLATFORMS:
        raise SetupError(
            f"--runtime {item} is for {found.platform.rid}; {_limit(found.platform.os)}"
        )
    return found
