"""Where the checks and the build products are: in a checkout, or in the installed package."""

from dataclasses import dataclass
from pathlib import Path

from corcheck import arches
from corcheck.errors import SetupError
from corcheck.text import short_path

_PACKAGE = Path(__file__).resolve().parent
INSTALLED = (_PACKAGE / "data/checks").is_dir()
ROOT = _PACKAGE / "data" if INSTALLED else _PACKAGE.parents[1]  # cmake/wheel.cmake fills the first
CHECKS = ROOT / "checks"
LAUNCHER = ROOT / "ci/corcheck"  # in a checkout
RULES = ROOT / "profiler/layer/rules"
BUILD = ROOT / "build"

API_TABLE = BUILD / "native/api.json"
TRACE_TOOL = BUILD / "native/bin/corcheck-trace"
HOST = BUILD / "native/bin/corcheck-host"
LAYER = BUILD / "native/lib/libcorcheck_layer.so"
INHERIT = BUILD / "native/lib/libcorcheck_inherit.so"
RUNNER = BUILD / "apps/Corcheck.Runner.dll"
SERVER = BUILD / "server/Corcheck.Overload.dll"
CORPUS = BUILD / "apps/corpus/methods.tsv"
PRIVATE_DOTNET = BUILD / "tools/dotnet/lib/dotnet/dotnet"


@dataclass(frozen=True)
class Profiler:
    library: Path
    clsid: str


REFERENCE = Profiler(
    BUILD / "native/lib/libcorcheck_reference.so", "{8D3C5E71-4B2A-4F96-A1C7-C0C4EC000001}"
)
MISBEHAVING = Profiler(
    BUILD / "native/lib/libcorcheck_faults.so", "{8D3C5E71-4B2A-4F96-A1C7-C0C4EC000002}"
)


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
    """Installed, checks/... names the packaged suite, unless the caller has such a path."""
    file = Path(str(given).partition("::")[0])
    is_ours = INSTALLED and given.parts[:1] == (CHECKS.name,) and (ROOT / file).exists()
    return ROOT / given if is_ours and not file.exists() else given


def remedy(target: str = "") -> str:
    """How to get a product of that target of ci/build."""
    if not INSTALLED:
        tools = "install g++-aarch64-linux-gnu and " * (target == "arm64")
        return f"{tools}run ci/build {target}".rstrip()
    needs = {
        "": "",
        "server": ", built where NuGet has ASP.NET Core's targeting pack",
        "arm64": ", built where g++-aarch64-linux-gnu is installed",
    }
    return f"install corcheck again{needs.get(target, f', on an {target} machine')}"


def built(product: Path, target: str = "") -> Path:
    if not product.is_file():
        state = "is not in this installation" if INSTALLED else "is not built"
        raise SetupError(f"{product} {state}; {remedy(target)}")
    return product


def for_arch(product: Path, arch: str) -> Path:
    """The build for ARCH of a native PRODUCT."""
    return built(twin(product, arch), "" if arch == arches.host() else arch)


def twin(product: Path, arch: str) -> Path:
    """Where for_arch() looks."""
    if arch == arches.host():
        return product
    return BUILD / arch / product.relative_to(BUILD / "native")
