"""Runs arm64 programs on an x64 machine, under QEMU's user mode."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.system import host

SLOWDOWN = 10  # the factor for time limits

VARIABLES = {
    "CORCHECK_SLOWDOWN": str(SLOWDOWN),
    # QEMU misses a write to code through a second mapping, and then runs the old code.
    "DOTNET_EnableWriteXorExecute": "0",
}

_SYSROOTS = ("/usr/aarch64-linux-gnu", "/")  # Debian's cross packages; multiarch
_LOADER = "lib/ld-linux-aarch64.so.1"
_CXX_LIBRARIES = ("lib/libstdc++.so.6", "usr/lib/aarch64-linux-gnu/libstdc++.so.6")


def prefix(arch: str) -> tuple[str, ...]:
    """The words to put before a program for ARCH."""
    if arch == host.arch():
        return ()
    if arch != "arm64":
        raise SetupError(f"--arch {arch} needs an {arch} machine; only arm64 can be emulated")
    emulator = shutil.which("qemu-aarch64") or shutil.which("qemu-aarch64-static")
    if emulator is None:
        raise SetupError("--arch arm64 needs qemu-aarch64, which is not on PATH; install qemu-user")
    return os.path.abspath(emulator), "-L", _sysroot()


def loader(arch: str) -> list[str]:
    """The words that run the dynamic loader for ARCH, which is emulated."""
    return [*prefix(arch), f"{_sysroot()}/{_LOADER}"]


def on_host(path: Path) -> Path:
    """The file that the emulated program gets when it opens the absolute PATH."""
    moved = Path(_sysroot(), path.relative_to("/"))
    return moved if moved.exists() else path


def for_guest(variables: Mapping[str, str]) -> dict[str, str]:
    """Sets VARIABLES for the emulated program, and not for QEMU. A comma cannot be passed."""
    settings = [f"{name}={value}" for name, value in variables.items() if "," not in value]
    return {"QEMU_SET_ENV": ",".join(settings)} if settings else {}


def _sysroot() -> str:
    chosen = os.environ.get("QEMU_LD_PREFIX")
    for root in [Path(chosen).absolute()] if chosen else map(Path, _SYSROOTS):
        if (root / _LOADER).exists() and any((root / name).exists() for name in _CXX_LIBRARIES):
            return str(root)
    where = f"QEMU_LD_PREFIX, {chosen}," if chosen else _SYSROOTS[0]
    raise SetupError(
        f"--arch arm64 needs an arm64 libc and libstdc++, and {where} lacks them;"
        " install libstdc++6-arm64-cross, or set QEMU_LD_PREFIX to an arm64 root directory"
    )
