"""The layer's targets for speed and memory, each a ratio within one run. ci/bench runs this."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from measure import ROOT, judge, medians, run_chosen

from corcheck import api, dotnet, environment, events, layout

LIBRARIES = ROOT / "build" / "native" / "lib"
RUNTIME = dotnet.find()


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mib: float
    output: str


def mask_of(*groups: str) -> str:
    flags = api.load().flags
    return hex(sum({flags[flag] for group in groups for flag in events.GROUPS[group]}))


def run(command: Sequence[str], subject: str, settings: Mapping[str, str], layered: bool) -> Run:
    """Fails unless the app succeeds and, under the layer, the subject started."""
    library, layer = (str(LIBRARIES / f"libcorcheck_{name}.so") for name in (subject, "layer"))
    with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
        variables = environment.for_scenario(os.environ)
        variables = environment.overridden(variables, settings.items()) | {
            "CORECLR_ENABLE_PROFILING": "1",
            "CORECLR_PROFILER": layout.REFERENCE.clsid,
            "CORECLR_PROFILER_PATH": layer if layered else library,
            "CORCHECK_SUBJECT": library,
            "CORCHECK_LAYER": layer,
            "CORCHECK_LAYER_TRACE": f"{scratch}/layer",
            "CORCHECK_RESULT": f"{scratch}/result",
        }
        started = time.monotonic()
        with subprocess.Popen(command, env=variables, cwd=scratch, stdout=subprocess.PIPE) as app:
            output = app.stdout.read().decode() if app.stdout else ""
            _, status, usage = os.wait4(app.pid, 0)
            app.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.monotonic() - started
        summary = [str(LIBRARIES.parent / "bin" / "corcheck-trace"), "summary", f"{scratch}/layer"]
        if status != 0 or (layered and b'"ready": true' not in subprocess.check_output(summary)):
            sys.exit(f"corcheck: the benchmark's app or its profiler failed:\n{output}")
    return Run(seconds, usage.ru_maxrss / 1024, output)


def compile_the_runner() -> list[str]:
    """A small job for the SDK's C# compiler, so that loading and compiling are most of it."""
    home = Path(RUNTIME.command(Path())[0]).resolve().parent
    compiler = max(home.glob("sdk/*/Roslyn/bincore/csc.dll"))
    references = sorted(max(home.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*")).glob("*.dll"))
    sources = [
        *(ROOT / "apps" / "Runner").glob("*.cs"),
        *(ROOT / "build" / "dotnet" / "obj" / "Corcheck.Runner").rglob("*.GlobalUsings.g.cs"),
    ]
    options = ["-nologo", "-unsafe", "-nullable:enable", "-optimize", "-out:out.dll"]
    return [
        str(home / "dotnet"),
        str(compiler),
        *options,
        *(f"-r:{reference}" for reference in references),
        *map(str, sources),
    ]


def compiler() -> bool:
    # As a user would run it, with none of the suite's runtime settings.
    settings = dict.fromkeys(environment.DETERMINISTIC, "")
    settings["CORCHECK_MASK"] = mask_of("loader", "jit")
    command = compile_the_runner()
    alone, layered = medians(
        11,
        lambda: run(command, "reference", settings, layered=False).seconds,
        lambda: run(command, "reference", settings, layered=True).seconds,
    )
    figures = f"{alone:.2f} s with the reference alone, {layered:.2f} s under the layer"
    return judge("C# compiler, loader and JIT events", figures, layered / alone, 1.15)


def hooks() -> bool:
    command = RUNTIME.command(layout.built(layout.RUNNER), "Bench.Calls")

    def nanoseconds(kind: str, layered: bool) -> float:
        return float(run(command, "empty_hooks", {"CORCHECK_HOOKS": kind}, layered).output)

    with_info, checked, bare = medians(
        7,
        lambda: nanoseconds("3WithInfo", layered=False),
        lambda: nanoseconds("3", layered=True),
        lambda: nanoseconds("3", layered=False),
    )
    figures = (
        f"{with_info:.1f} ns WithInfo, {checked:.1f} ns checked direct, {bare:.1f} ns unchecked"
    )
    return judge("empty hooks, for each call", figures, checked / with_info, 1.25)


def memory() -> bool:
    command = RUNTIME.command(layout.built(layout.RUNNER), "Bench.Churn")
    mask = mask_of("loader", "jit", "threads", "allocations")

    def peak(rounds: int, layered: bool) -> float:
        settings = {"CORCHECK_MASK": mask, "BENCH_ROUNDS": str(rounds)}
        return run(command, "reference", settings, layered).peak_mib

    few, many = (peak(rounds, layered=True) - peak(rounds, layered=False) for rounds in (500, 5000))
    figures = f"{few:.1f} MiB for a million events, {many:.1f} MiB for ten million"
    return judge("memory that the layer adds", figures, many / few, 1.5)


if __name__ == "__main__":
    run_chosen(compiler, hooks, memory)
