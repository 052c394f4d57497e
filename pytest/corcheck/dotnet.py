"""Finds the .NET runtime that scenarios run on."""

import functools
import os
import platform
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from corcheck import layout
from corcheck.errors import SetupError, unknown

SUPPORTED_RUNTIME = 10
SUPPORTED_ARCH = "x64"
KNOWN_RUNTIMES = ("8", "9", "10")
ARCH_OF_MACHINE = {"x86_64": "x64", "aarch64": "arm64"}
KNOWN_ARCHES = tuple(ARCH_OF_MACHINE.values())

LISTED_RUNTIME = re.compile(r"^Microsoft\.NETCore\.App ((\d+)\.(\d+)\.(\d+)(\S*)) \[(.+)\]$", re.M)


@dataclass(frozen=True)
class Runtime:
    host: Path
    major: int
    version: str
    arch: str

    @property
    def framework(self) -> Path:
        return self.host.resolve().parent / "shared/Microsoft.NETCore.App" / self.version

    def command(self, assembly: Path, *arguments: str) -> list[str]:
        return [str(self.host), "exec", "--fx-version", self.version, str(assembly), *arguments]


def select(runtimes: str, arches: str) -> Runtime:
    """The runtime for --runtime and --arch. A request that cannot run is refused, not skipped."""
    for major in runtimes.split(","):
        if major not in KNOWN_RUNTIMES:
            raise SetupError(f"unknown runtime '{major}'; this version runs on {SUPPORTED_RUNTIME}")
        if int(major) != SUPPORTED_RUNTIME:
            raise SetupError(f"--runtime {major}: this version runs only .NET {SUPPORTED_RUNTIME}")
    for arch in arches.split(","):
        if arch not in KNOWN_ARCHES:
            raise SetupError(unknown("architecture", arch, KNOWN_ARCHES))
        if arch != SUPPORTED_ARCH:
            raise SetupError(f"--arch {arch}: this version runs only on {SUPPORTED_ARCH}")
    if host_arch() != SUPPORTED_ARCH:
        raise SetupError(f"this version runs only on {SUPPORTED_ARCH}, not {platform.machine()}")
    return find(SUPPORTED_RUNTIME)


def host_arch() -> str | None:
    return ARCH_OF_MACHINE.get(platform.machine())


@functools.cache
def find(major: int) -> Runtime:
    """The newest MAJOR.x of the first installation that has one."""
    for host in _hosts():
        listed = [row for row in LISTED_RUNTIME.findall(_list(host)) if int(row[1]) == major]
        if listed:
            # A release is newer than its own previews.
            newest = max(listed, key=lambda row: (int(row[2]), int(row[3]), not row[4], row[4]))
            # The host beside the runtime: the one on PATH may be a version manager's script.
            return Runtime(Path(newest[5]).parents[1] / "dotnet", major, newest[0], SUPPORTED_ARCH)
    raise SetupError(
        f"no .NET {major} runtime is on PATH or in DOTNET_ROOT; install dotnet-runtime-{major}.0"
    )


def _hosts() -> list[str]:
    root = os.environ.get("DOTNET_ROOT")
    hosts = [shutil.which("dotnet"), root and f"{root}/dotnet", str(layout.PRIVATE_DOTNET)]
    return [host for host in hosts if host]


def _list(host: str) -> str:
    try:
        listing = subprocess.run(
            [host, "--list-runtimes"], stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
    except OSError:
        return ""
    return os.fsdecode(listing.stdout)
