"""Programs and libraries, whichever system's format they have."""

from pathlib import Path

from corcheck.model.cell import Platform
from corcheck.system import elf
from corcheck.system.binaries import pe


def platform_of(path: Path) -> Platform | None:
    """None for all that is not native code for a known architecture."""
    return pe.platform_of(path) if pe.has_magic(path) else elf.platform_of(path)
