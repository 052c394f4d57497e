"""What the benchmarks share."""

import statistics
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NoReturn

from corcheck.launch import launcher
from corcheck.launch.request import Assembly, Launch, Scenario
from corcheck.model import watch
from corcheck.model.check import Check
from corcheck.model.evidence import Evidence, Profiling
from corcheck.product import layout
from corcheck.runtimes import dotnet
from corcheck.subjects import naming
from corcheck.subjects.trial import Trial

PATIENCE = 3600  # seconds
ROOT = Path(__file__).resolve().parents[2]


def app(name: str, mask: int = 0) -> Scenario:
    return Scenario(Check(Path(name), app=name, mask=mask), dotnet.find())


def compiling(product: Path, *more: str) -> Assembly:
    """A small job for the SDK's C# compiler, so that loading and compiling are most of it."""
    runtime = dotnet.find()
    home = Path(runtime.command(Path())[0]).resolve().parent
    compiler = max(home.glob("sdk/*/Roslyn/bincore/csc.dll"))
    references = sorted(max(home.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*")).glob("*.dll"))
    sources = [
        *(ROOT / "apps" / "Runner").rglob("*.cs"),
        *(ROOT / "build" / "dotnet" / "obj" / "Corcheck.Runner").rglob("*.GlobalUsings.g.cs"),
    ]
    options = ["-nologo", "-unsafe", "-nullable:enable", "-optimize", f"-out:{product}", *more]
    options += [f"-r:{reference}" for reference in references]
    return Assembly(compiler, [*options, *map(str, sources)], runtime)


def launch(
    what: Scenario | Assembly,
    profiling: Profiling,
    settings: Mapping[str, str],
    library: str = "reference",
) -> Launch:
    """LIBRARY is one of ours. As under `exec`, the layer logs no events and watches little."""
    path = layout.for_platform(layout.library(f"corcheck_{library}"), what.runtime.platform)
    subject = naming.of_library(path, layout.REFERENCE.clsid)
    trial = None if profiling is Profiling.REFERENCE else Trial(subject, watch=watch.CHEAP)
    return Launch(what, profiling, trial, [("CORCHECK_LAYER_LOG", ""), *settings.items()], PATIENCE)


def run(asked: Launch, directory: Path) -> Evidence:
    """Fails unless the app succeeds and, under the layer, its profiler started."""
    evidence = launcher.run(asked, directory)
    started = evidence.processes and all(each.loaded for each in evidence.processes)
    if evidence.ended.status != 0 or (asked.profiling is Profiling.LAYERED and not started):
        sys.exit(f"corcheck: the benchmark's app or its profiler failed:\n{evidence.output}")
    return evidence


def peak_mib(evidence: Evidence) -> float:
    return evidence.ended.peak_bytes / (1 << 20)


def medians(rounds: int, *measures: Callable[[], float]) -> list[float]:
    """Alternating, so that other load on the machine falls on all alike."""
    taken = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*taken, strict=True)]


def judge(what: str, figures: str, ratio: float, target: float) -> bool:
    verdict = "met" if ratio <= target else "MISSED"
    print(f"{what}: {figures}; ratio {ratio:.2f} (target: at most {target}, {verdict})", flush=True)
    return ratio <= target


def run_chosen(*benchmarks: Callable[[], bool]) -> NoReturn:
    """Those that the command line names, or else all."""
    chosen = [each for each in benchmarks if each.__name__ in sys.argv[1:]]
    met = [benchmark() for benchmark in chosen or benchmarks]
    sys.exit(not all(met))
