"""Loading the probe and the stopwatch, and reading their notes. profiler/repro has both."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from corcheck.model.cell import Platform
from corcheck.product import layout
from corcheck.runtimes import lookup
from corcheck.system import host

_FILE = "notes"

Span = tuple[float, float]  # a start and an end, in seconds of the monotonic clock


@dataclass
class Noted:
    """One .NET process."""

    pid: int

    # By the probe.
    started: float | None = None  # when the profiler, if any, had returned from Initialize
    has_library: bool = False
    has_main_profiler: bool = True
    peak_bytes: int | None = None  # None unless it has called exit

    # By the stopwatch.
    is_watched: bool = False
    main: float | None = None
    pauses: list[Span] = field(default_factory=list)
    compilations: list[Span] = field(default_factory=list)


def with_probe(
    variables: Mapping[str, str],
    directory: Path,
    probed: Path | None,
    losses: int,
    platform: Platform | None = None,
) -> dict[str, str]:
    """LOSSES is how many main profilers may decline, the probe among them: see probe.c."""
    for _ in range(1 + losses):
        variables = _adding("corcheck_probe", platform or host.platform(), variables, directory)
    return {**variables, **({"CORCHECK_PROBED": str(probed)} if probed else {})}


def with_stopwatch(variables: Mapping[str, str], directory: Path) -> dict[str, str]:
    return _adding("corcheck_stopwatch", host.platform(), variables, directory)


def _adding(
    stem: str, platform: Platform, variables: Mapping[str, str], directory: Path
) -> dict[str, str]:
    """After those that the subject's own settings load, on whichever runtime."""
    ours = f"{layout.for_platform(layout.library(stem), platform)}={layout.REFERENCE.clsid};"
    added = {"CORCHECK_NOTES": str(directory / _FILE)}
    has_dotnet = any(n.startswith(lookup.OF_LISTED) and n.startswith("DOTNET_") for n in variables)
    for each in lookup.earlier_and_later(host.arch())[: 1 + has_dotnet]:
        form = each.form(variables, lookup.LIST)
        is_on = each.value(variables, lookup.ENABLE_LISTED) not in ("", "0")
        theirs = each.value(variables, form).rstrip(";") if is_on else ""
        added[each.names(lookup.ENABLE_LISTED)[0]] = "1"
        added[each.names(form)[0]] = f"{theirs};{ours}" if theirs else ours
    return {**variables, **added}


def read(directory: Path) -> list[Noted]:
    """In the order of their starts."""
    file, found = directory / _FILE, dict[int, Noted]()
    for line in file.read_text().split("\n")[:-1] if file.exists() else []:
        number, kind, first, second = line.split()
        pid, when = int(number), int(first) / 1e9
        if kind == "start":
            found[pid] = Noted(pid, when, has_library=second == "1")
        elif kind == "watching":
            found.setdefault(pid, Noted(pid)).is_watched = True
        elif (process := found.get(pid)) is None:
            continue  # a fork, which has no runtime
        elif kind == "free":
            process.has_main_profiler = False
        elif kind == "exit":
            process.peak_bytes = int(second)
        elif kind == "main":
            process.main = when
        else:
            spans = process.pauses if kind == "pause" else process.compilations
            spans.append((when, int(second) / 1e9))
    return list(found.values())
