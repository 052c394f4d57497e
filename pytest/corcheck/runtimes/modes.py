"""The runtime's settings that can hide or show a bug, as an axis of the matrix."""

from collections.abc import Iterable

from corcheck.base.errors import SetupError, unknown
from corcheck.model.cell import Platform
from corcheck.system import host

DEFAULT = "default"
_COLLECTOR = "DOTNET_GCName"  # SETTINGS has only the stem of its library
SETTINGS: dict[str, dict[str, str]] = {
    DEFAULT: {},
    "server-gc": {
        "DOTNET_gcServer": "1",
        "DOTNET_GCHeapCount": "2",  # the same on any machine
        "DOTNET_GCDynamicAdaptationMode": "0",  # from .NET 9 on, it would start with one
    },
    # In a segment of the usual size, the suite's large gen0 would turn each gen0 GC into a gen1.
    "segments": {_COLLECTOR: "clrgc", "DOTNET_GCSegmentSize": "0x40000000"},
    "no-tiering": {"DOTNET_TieredCompilation": "0"},
    "no-r2r": {"DOTNET_ReadyToRun": "0"},
}


def normalized(mode: str) -> str:
    """MODE is one name, or several joined with +."""
    names = mode.split("+")
    for name in names:
        if name not in SETTINGS:
            raise SetupError(unknown("mode", name, SETTINGS))
        if variable := overridden(mode, settings(name).items()):
            raise SetupError(f"--mode {mode}: its parts disagree about {variable}")
    return "+".join(name for name in SETTINGS if name in names and name != DEFAULT) or DEFAULT


def settings(mode: str, platform: Platform | None = None) -> dict[str, str]:
    found = {k: v for name in mode.split("+") for k, v in SETTINGS.get(name, {}).items()}
    if _COLLECTOR in found:
        found[_COLLECTOR] = (platform or host.platform()).library_file(found[_COLLECTOR])
    return found


def overridden(
    mode: str, others: Iterable[tuple[str, str]], platform: Platform | None = None
) -> str | None:
    """A variable of MODE to which OTHERS give another value."""
    wanted = settings(mode, platform)
    return next((name for name, value in others if wanted.get(name, value) != value), None)


def repeats(mode: str) -> bool:
    """Whether a canonical log does. Server GC's threads share out their callbacks by chance."""
    return "server-gc" not in mode.split("+")
