"""musl's dynamic loader, which is its C library too."""

import os
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.model.cell import MUSL, Platform
from corcheck.system import host, linker

CXX_LIBRARIES = ("libstdc++.so.6", "libgcc_s.so.1")
GLIBCS_LOADER = "ld-linux-x86-64.so.2"  # glibc's builds of those need it, so our shim has its name
LOADER = Path("/lib/ld-musl-x86_64.so.1")

_TOKEN = "$PLATFORM"
_GLIBCS_VALUES = ("x86_64", "haswell", "xeon_phi")  # all that it has for the token on x64


def is_guest(platform: Platform) -> bool:
    """Whether it is musl on a glibc machine."""
    return platform.os == MUSL and host.platform().os != MUSL


def is_c_library(path: str) -> bool:
    return os.path.realpath(path) == os.path.realpath(LOADER)


def cxx_libraries() -> list[Path]:
    """This machine's, which a guest borrows."""
    found = []
    for name in CXX_LIBRARIES:
        if (path := linker.locate(name, {})) is None:
            raise SetupError(f"--os {MUSL} needs {name}, which is missing; install libstdc++6")
        found.append(path)
    return found


def require_loader() -> None:
    if not LOADER.exists():
        raise SetupError(f"--os {MUSL} needs {LOADER}, which is missing; install musl")


def for_both_loaders(of_musl: Path, of_glibc: Path, scratch: Path) -> Path:
    """One name for LD_PRELOAD, under which each loader finds its own build of a library.

    glibc expands a token in the name, and musl takes it literally.
    """
    for folder, library in {_TOKEN: of_musl, **dict.fromkeys(_GLIBCS_VALUES, of_glibc)}.items():
        link = scratch / "preload" / folder / library.name
        link.parent.mkdir(parents=True, exist_ok=True)
        if not link.is_symlink():
            link.symlink_to(library)
    return scratch / "preload" / _TOKEN / of_musl.name
