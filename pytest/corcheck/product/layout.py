"""Where the checks and the build products are: in a checkout, or in the installed package."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corcheck.base.errors import SetupError
from corcheck.base.text import short_path
from corcheck.model.cell import MUSL, WINDOWS, Platform
from corcheck.system import host, musl

_PACKAGE = Path(__file__).resolve().parents[1]
INSTALLED = (_PACKAGE / "data").is_dir()  # cmake/wheel.cmake fills it
ROOT = _PACKAGE / "data" if INSTALLED else _PACKAGE.parents[1]
BUILD = ROOT if INSTALLED else ROOT / "build"
CHECKS = ROOT / "checks"
LAUNCHER = ROOT / "ci/corcheck"  # in a checkout

_NATIVE = BUILD / "native"
_COMPILERS = {  # Debian's, by target
    "arm64": "g++-aarch64-linux-gnu",
    "musl": "musl-tools",
    "windows": "g++-mingw-w64-x86-64-win32",
}


def library(stem: str) -> Path:
    return _NATIVE / "lib" / host.library_file(stem)


API_TABLE = _NATIVE / "api.json"
CATALOGUE = _NATIVE / "catalogue.json"
TRACE_TOOL = _NATIVE / "bin/corcheck-trace"
HOST = _NATIVE / "bin/corcheck-host"
CLSID_FINDER = _NATIVE / "bin/corcheck-clsids"
STAND_IN = _NATIVE / "bin/corcheck-stand-in"  # built for Windows only
RELAY = _NATIVE / "bin/corcheck-relay"  # the same
LAYER = library("corcheck_layer")
INHERIT = library("corcheck_inherit")
WITNESS = library("corcheck_witness")  # only Windows has this, and STARTER
STARTER = _NATIVE / "bin/corcheck-start"
SANITIZING = library("corcheck_sanitizing")
WATCH = library("corcheck_watch")
RUNNER = BUILD / "apps/Corcheck.Runner.dll"
EXPLORER = BUILD / "apps/Corcheck.Explorer.dll"
GENERATOR = BUILD / "apps/Corcheck.Fuzz.dll"
SERVER = BUILD / "server/Corcheck.Overload.dll"
CORPUS = BUILD / "apps/corpus/methods.tsv"
PRIVATE_DOTNET = BUILD / "tools/dotnet/lib/dotnet/dotnet"
PRIVATE_WINE = BUILD / "tools/wine"


@dataclass(frozen=True)
class Profiler:
    library: Path
    clsid: str


REFERENCE = Profiler(library("corcheck_reference"), "{8D3C5E71-4B2A-4F96-A1C7-C0C4EC000001}")
MISBEHAVING = Profiler(library("corcheck_faults"), "{8D3C5E71-4B2A-4F96-A1C7-C0C4EC000002}")


def command() -> str:
    """How to start corcheck, for a message."""
    if INSTALLED:
        return "corcheck"
    path = short_path(LAUNCHER)
    return path if "/" in path else f"./{path}"


def as_argument(check: Path) -> str:
    """How to name a check file to command(). Installed, that holds in any directory."""
    if not INSTALLED:
        return short_path(check)
    if check.is_relative_to(CHECKS) and not Path(CHECKS.name, check.parent.name).exists():
        return str(check.relative_to(ROOT))
    return str(check)


def from_argument(given: Path) -> Path:
    """checks/... names our own suite, unless the caller has such a path."""
    file = Path(str(given).partition("::")[0])
    is_ours = given.parts[:1] == (CHECKS.name,) and (ROOT / file).exists()
    return ROOT / given if is_ours and not file.exists() else given


def remedy(target: str = "") -> str:
    """How to get a product of that target of ci/build."""
    if not INSTALLED:
        tools = f"install {_COMPILERS[target]} and " if target in _COMPILERS else ""
        return f"{tools}run ci/build {target}".rstrip()
    needs = {
        "": "",
        "server": ", built where NuGet has ASP.NET Core's targeting pack",
        **{name: f", built where {tool} is installed" for name, tool in _COMPILERS.items()},
    }
    return f"install corcheck again{needs.get(target, f', on an {target} machine')}"


def built(product: Path, target: str = "") -> Path:
    if not product.is_file():
        state = "is not in this installation" if INSTALLED else "is not built"
        raise SetupError(f"{product} {state}; {remedy(target)}")
    return product


@contextlib.contextmanager
def generated(table: Path) -> Iterator[Any]:
    """A JSON file of the build's, for a block that takes it apart."""
    try:
        yield json.loads(built(table).read_bytes())
    except (ValueError, KeyError, TypeError) as error:
        raise SetupError(f"{table} is damaged; delete it and {remedy()}") from error


def for_platform(product: Path, platform: Platform) -> Path:
    """The build for PLATFORM of a native PRODUCT."""
    return built(twin(product, platform), "" if platform == host.platform() else _target(platform))


def twin(product: Path, platform: Platform) -> Path:
    """Where for_platform() looks."""
    if platform == host.platform():
        return product
    place = BUILD / _target(platform) / product.relative_to(_NATIVE)
    if place.parent.name == "bin":
        return place.with_name(platform.program_file(place.name))
    before, after = host.library_file("*").split("*")
    if place.name.startswith(before) and place.name.endswith(after):
        return place.with_name(platform.library_file(place.name[len(before) : -len(after)]))
    return place


def shim(platform: Platform) -> Path:
    """It lets glibc's C++ libraries work under musl."""
    return built(twin(_NATIVE / "compat" / musl.GLIBCS_LOADER, platform), _target(platform))


def _target(platform: Platform) -> str:
    """Of ci/build, for a platform that is not this machine's."""
    return {MUSL: "musl", WINDOWS: "windows"}.get(platform.os, platform.arch)
