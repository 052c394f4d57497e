"""Where the checks and the build products are."""

from dataclasses import dataclass
from pathlib import Path

from corcheck import arches
from corcheck.errors import SetupError

ROOT = Path(__file__).resolve().parents[2]
CHECKS = ROOT / "checks"
LAUNCHER = ROOT / "ci/corcheck"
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


def built(product: Path) -> Path:
    if not product.is_file():
        raise SetupError(f"{product} is not built; run ci/build")
    return product


def for_arch(product: Path, arch: str) -> Path:
    """The build for ARCH of a native PRODUCT."""
    if arch == arches.host():
        return built(product)
    if not (found := twin(product, arch)).is_file():
        raise SetupError(
            f"{found} is not built; install g++-aarch64-linux-gnu and run ci/build {arch}"
        )
    return found


def twin(product: Path, arch: str) -> Path:
    """Where for_arch() looks."""
    if arch == arches.host():
        return product
    return BUILD / arch / product.relative_to(BUILD / "native")
