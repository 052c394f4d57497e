"""A .NET runtime that apps can run on, and the search for the installed ones."""

import functools
import os
import re
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.model.cell import PLATFORMS, Cell, Platform
from corcheck.product import layout
from corcheck.runtimes import lookup, modes, stand_in, windows
from corcheck.runtimes.lookup import Lookup
from corcheck.system import binaries, elf, host, musl, qemu, wine

# The versions that corcheck is tested on. A later one can be named too, and is tried.
MAJORS = (8, 9, 10, 11)
LISTED_MAJORS = ", ".join(map(str, MAJORS))
DEFAULT_MAJOR = 10
FRAMEWORKS = "shared/Microsoft.NETCore.App"
WEB_FRAMEWORKS = "shared/Microsoft.AspNetCore.App"
VERSION = re.compile(r"([0-9]{1,3})\.([0-9]{1,3})\.([0-9]{1,5})(-[0-9A-Za-z.-]{1,60})?")

_INVARIANT = {
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    "DOTNET_SYSTEM_GLOBALIZATION_PREDEFINED_CULTURES_ONLY": "0",
}
_STAMP = re.compile(rb"@\(#\)Version (\d{1,3})\.")
_LISTED_RUNTIME = re.compile(r"^Microsoft\.NETCore\.App \S+ \[(.+)\]$", re.M)


@dataclass(frozen=True)
class Runtime:
    """An installed runtime, as one cell of the matrix uses it."""

    host: Path  # `dotnet` in the installation's root; a runtime pack has no such file
    version: str
    platform: Platform
    mode: str = modes.DEFAULT
    label: str = ""  # such as net8-arm64-server-gc
    arguments: tuple[str, ...] = ()  # the options that select it alone
    among_others: bool = False

    @property
    def major(self) -> int:
        return int(self.version.partition(".")[0])

    @property
    def arch(self) -> str:
        return self.platform.arch

    @property
    def cell(self) -> Cell:
        known = self.platform, self.major, self.version, self.mode
        return Cell(*known, self.label, self.arguments, self.among_others)

    @property
    def lookup(self) -> Lookup:
        return lookup.of(self.major, self.arch)

    @property
    def framework(self) -> Path:
        return self.host.parent / FRAMEWORKS / self.version

    @property
    def emulated(self) -> bool:
        return self.arch != host.arch()

    @property
    def under_wine(self) -> bool:
        return wine.is_needed(self.platform)

    @property
    def slowdown(self) -> int:
        return qemu.SLOWDOWN if self.emulated else 1

    @property
    def variables(self) -> dict[str, str]:
        """What an app needs in order to run in this cell."""
        return modes.settings(self.mode, self.platform) | (qemu.VARIABLES if self.emulated else {})

    @property
    def globalization(self) -> dict[str, str]:
        """For a user's app, which aborts with no ICU. The machine's is for its own platform.

        On Windows, the runtime makes do with the system's own tables.
        """
        return {} if self.platform == host.platform() or self.under_wine else dict(_INVARIANT)

    def __str__(self) -> str:
        mode = f" with {self.mode}" * (self.mode != modes.DEFAULT)
        under = " under QEMU" * self.emulated + " under Wine" * self.under_wine
        return f".NET {self.version} {self.platform}{under}{mode}"

    def command(self, assembly: Path, *arguments: Path | str) -> list[str]:
        """ARGUMENTS that are Paths are given as the app would write them."""
        start: list[Path | str] = [*self._launcher(), "exec", "--fx-version", self.version]
        words = windows.command(self.platform, *start, assembly, *arguments)
        return [*qemu.prefix(self.arch), *words]

    @property
    def program(self) -> Path:
        """The one that starts its apps."""
        return self._launcher()[0]

    def _launcher(self) -> tuple[Path, ...]:
        # An installation's own program would not find the C++ libraries, or load the witness.
        if self.host.exists() and self.platform.preloads and not musl.is_guest(self.platform):
            return (self.host,)
        return stand_in.command(self.host.parent, self.version, self.platform)


def newest(versions: Iterable[str], wanted: str = "") -> str | None:
    """WANTED is a major version, a whole one, or empty for any."""

    def order(version: re.Match[str]) -> tuple[int, int, int, bool, list[str]]:
        # A release is newer than its own previews, and preview.10 is newer than preview.9.
        major, minor, patch, preview = version.groups("")
        parts = [part.zfill(20) if part.isdigit() else part for part in preview.split(".")]
        return int(major), int(minor), int(patch), not preview, parts

    parsed = filter(None, map(VERSION.fullmatch, versions))
    matching = [version for version in parsed if wanted in ("", version[0], version[1])]
    return max(matching, key=order)[0] if matching else None


def untested(majors: Iterable[int]) -> list[str]:
    """The line to show if any of MAJORS is later than those that we know."""
    later = ", ".join(str(major) for major in sorted(set(majors)) if major > max(MAJORS))
    caveat = "a failure there may be a change in the runtime"
    return [f"not tested on .NET {later}, only up to {max(MAJORS)}; {caveat}"] if later else []


def in_root(root: Path, wanted: str = "") -> Runtime | None:
    """The newest such runtime of the installation at ROOT."""
    names = {each.library_file("coreclr") for each in PLATFORMS}
    libraries = (each for name in names for each in (root / FRAMEWORKS).glob(f"*/{name}"))
    found = {each.parent.name: built for each in libraries if (built := binaries.platform_of(each))}
    version = newest(found, wanted)
    return at(root, version, found[version]) if version else None


def at(root: Path, version: str, platform: Platform) -> Runtime:
    return Runtime(root / platform.program_file("dotnet"), version, platform)


def major_of(binary: Path) -> int | None:
    """Of the runtime in that library, or in that single-file app."""
    try:
        with elf.mapped(binary) as image:
            stamp = _STAMP.search(image)
            return int(stamp[1]) if stamp else None
    except (OSError, ValueError):  # the command may have deleted it
        return None


def installed(wanted: str, platform: Platform) -> Runtime | None:
    """From the first installation that has one."""
    if wine.is_needed(platform):
        return None  # no `dotnet` that runs here lists such a one
    found = (in_root(root, wanted) for program in hosts() for root in _roots(program))
    return next((each for each in found if each and each.platform == platform), None)


def find(major: int = DEFAULT_MAJOR) -> Runtime:
    if runtime := installed(str(major), host.platform()):
        return runtime
    raise SetupError(
        f"no .NET {major} runtime is on PATH or in DOTNET_ROOT; install dotnet-runtime-{major}.0"
    )


def hosts() -> list[str]:
    root = os.environ.get("DOTNET_ROOT")
    found = [shutil.which("dotnet"), root and f"{root}/dotnet", str(layout.PRIVATE_DOTNET)]
    return [program for program in found if program]


@functools.cache
def _roots(program: str) -> list[Path]:
    """PROGRAM is asked, because it may be a version manager's script."""
    listed = _LISTED_RUNTIME.findall(ask(program, "--list-runtimes"))
    return [Path(frameworks).parents[1] for frameworks in dict.fromkeys(listed)]


def ask(program: str, *arguments: str) -> str:
    """What the `dotnet` at PROGRAM prints; nothing if it cannot run."""
    ran = run(program, *arguments)
    return os.fsdecode(ran.stdout) if ran and ran.returncode == 0 else ""


def run(program: str, *arguments: str) -> subprocess.CompletedProcess[bytes] | None:
    quiet = {
        **dict.fromkeys(lookup.spellings(lookup.ENABLE, lookup.ENABLE_LISTED), "0"),
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
        "DOTNET_NOLOGO": "1",
        "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
        "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
    }
    try:
        return subprocess.run(
            [program, *arguments],
            env=os.environ | quiet,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    except OSError:
        return None
