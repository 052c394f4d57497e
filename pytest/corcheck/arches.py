"""The architectures that .NET runs on here, by their .NET names."""

import platform
from pathlib import Path

from corcheck import elf
from corcheck.errors import SetupError

MACHINES = {"x64": "x86_64", "arm64": "aarch64"}
KNOWN = tuple(MACHINES)

_ELF_MACHINES = {62: "x64", 183: "arm64"}


def host() -> str:
    for arch, machine in MACHINES.items():
        if machine == platform.machine():
            return arch
    raise SetupError(f"corcheck runs on {' and '.join(KNOWN)}, not on {platform.machine()}")


def of_file(path: Path) -> str | None:
    """None for all that is not an ELF file for a known architecture."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as stream:
            header = stream.read(20)
    except OSError:
        return None
    is_elf = header.startswith(elf.MAGIC)
    return _ELF_MACHINES.get(int.from_bytes(header[18:20], "little")) if is_elf else None
