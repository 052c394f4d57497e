"""The environment variables of a profiled process."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from corcheck.model.cell import Platform
from corcheck.product import layout
from corcheck.runtimes import lookup
from corcheck.system import host

# What a canonical log needs in order to repeat. The runtime reads numbers as hexadecimal.
DETERMINISTIC = {
    "DOTNET_TieredCompilation": "0",  # no compilation on a timer, in the background
    "DOTNET_gcServer": "0",
    "DOTNET_gcConcurrent": "0",
    "DOTNET_GCgen0size": "0x10000000",  # otherwise the size of the CPU's cache decides when to GC
}

# The profiler's settings that hold method patterns, one to a line.
PATTERN_LISTS = tuple(
    f"CORCHECK_{name}"
    for name in ("INCLUDE", "EXCLUDE", "REWRITE", "WRAP", "NO_INLINE", "NO_PRECOMPILED")
)

_RUNTIME_PREFIXES = ("CORECLR_", "COR_", "CORCHECK_", "COMPlus_", "DOTNET_")
_DIVERTING_PREFIXES = ("CORCHECK_", *lookup.OF_MAIN, *lookup.OF_LISTED)

# Settings under which no runtime starts a main profiler.
PROFILING_OFF = ((lookup.ENABLE, "0"), (lookup.dotnet_name(lookup.ENABLE), ""))


def activation(library: Path, clsid: str) -> dict[str, str]:
    """With the names that every runtime reads."""
    return {lookup.ENABLE: "1", lookup.CLSID: clsid, lookup.PATH: str(library)}


def of_our_profiler(
    profiler: layout.Profiler, trace: Path, mask: int, platform: Platform | None = None
) -> dict[str, str]:
    library = layout.for_platform(profiler.library, platform or host.platform())
    return activation(library, profiler.clsid) | recording(trace, mask)


def recording(trace: Path, mask: int) -> dict[str, str]:
    """What the reference and the misbehaving profiler read, with or without the layer."""
    return {"CORCHECK_TRACE": str(trace), "CORCHECK_MASK": f"{mask:#x}"}


def for_scenario(inherited: Mapping[str, str]) -> dict[str, str]:
    """Nothing that the caller has set for .NET may change a verdict."""
    kept = {
        name: value
        for name, value in inherited.items()
        if not name.startswith(_RUNTIME_PREFIXES) or name.startswith("DOTNET_ROOT")
    }
    return kept | DETERMINISTIC


def for_users_app(inherited: Mapping[str, str]) -> dict[str, str]:
    """The user's own settings, less those that would stop or divert the profiler's load."""
    kept = {
        name: value for name, value in inherited.items() if not name.startswith(_DIVERTING_PREFIXES)
    }
    # DOTNET_ wins over COMPlus_, so the older spellings can stay.
    kept["DOTNET_EnableDiagnostics_Profiler"] = "1"
    if _is_turned_off(inherited, "EnableDiagnostics"):
        kept["DOTNET_EnableDiagnostics"] = "1"
        kept["DOTNET_EnableDiagnostics_IPC"] = "0"
        kept["DOTNET_EnableDiagnostics_Debugger"] = "0"
    return kept


def overridden(base: Mapping[str, str], settings: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Applies SETTINGS in order. An empty value unsets."""
    result = dict(base)
    for name, value in settings:
        if value:
            result[name] = value
        else:
            result.pop(name, None)
    return result


def parse_setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or name.split() != [name]:
        raise ValueError(f"expected NAME=VALUE, not '{text}'")
    return name, value


def _is_turned_off(variables: Mapping[str, str], setting: str) -> bool:
    value = variables.get(f"DOTNET_{setting}") or variables.get(f"COMPlus_{setting}") or ""
    try:
        return int(value, 16) == 0
    except ValueError:
        return False
