"""The layer's targets for speed and memory, each a ratio within one run. ci/bench runs this."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

import measure
from measure import judge, medians, run_chosen

from corcheck.launch.request import Assembly, Scenario
from corcheck.model.evidence import Evidence, Profiling
from corcheck.product import events
from corcheck.runtimes import environment


def run(
    app: Scenario | Assembly,
    how: Profiling,
    settings: Mapping[str, str],
    library: str = "reference",
) -> Evidence:
    with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
        return measure.run(measure.launch(app, how, settings, library), Path(scratch, "run"))


def compiler() -> bool:
    # As a user would run it, with none of the suite's runtime settings, and with no trace.
    settings = dict.fromkeys([*environment.DETERMINISTIC, "CORCHECK_TRACE"], "")
    settings["CORCHECK_MASK"] = hex(events.mask(["loader", "jit"]))
    with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
        app = measure.compiling(Path(scratch, "out.dll"))
        alone, layered = medians(
            11,
            lambda: run(app, Profiling.REFERENCE, settings).seconds,
            lambda: run(app, Profiling.LAYERED, settings).seconds,
        )
    figures = f"{alone:.2f} s with the reference alone, {layered:.2f} s under the layer"
    return judge("C# compiler, loader and JIT events", figures, layered / alone, 1.15)


def hooks() -> bool:
    def nanoseconds(kind: str, layered: bool) -> float:
        how = Profiling.LAYERED if layered else Profiling.DIRECT
        settings = {"CORCHECK_HOOKS": kind, "CORCHECK_TRACE": ""}
        return float(run(measure.app("Bench.Calls"), how, settings, "empty_hooks").output)

    with_info, checked, bare = medians(
        7,
        lambda: nanoseconds("3WithInfo", layered=False),
        lambda: nanoseconds("3", layered=True),
        lambda: nanoseconds("3", layered=False),
    )
    figures = (
        f"{with_info:.1f} ns WithInfo, {checked:.1f} ns checked direct, {bare:.1f} ns unchecked"
    )
    return judge("empty hooks, for each call", figures, checked / with_info, 1)


def memory() -> bool:
    app = measure.app("Bench.Churn", events.mask(["loader", "jit", "threads", "allocations"]))

    def peak(rounds: int, layered: bool) -> float:
        how = Profiling.LAYERED if layered else Profiling.DIRECT
        return measure.peak_mib(run(app, how, {"BENCH_ROUNDS": str(rounds), "CORCHECK_TRACE": ""}))

    few, many = (peak(rounds, layered=True) - peak(rounds, layered=False) for rounds in (500, 5000))
    figures = f"{few:.1f} MiB for a million events, {many:.1f} MiB for ten million"
    return judge("memory that the layer adds", figures, many / few, 1.5)


if __name__ == "__main__":
    run_chosen(compiler, hooks, memory)
