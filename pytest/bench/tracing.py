"""Call tracing's targets for speed and memory. ci/bench runs this."""

import functools
import resource
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import measure
from measure import judge, medians, run_chosen

from corcheck.launch import files, start
from corcheck.model.evidence import Profiling
from corcheck.product import events, layout
from corcheck.traces import tool

CALLS_IN_A_ROUND = 21_891
ROUNDS = 500
TARGET_EVENTS_A_SECOND = 10e6


def call_nanoseconds(
    hooks: str, threads: int = 1, rounds: int = ROUNDS, keep: Path | None = None, wall: bool = False
) -> float:
    """HOOKS is none, record, timed, or a kind that the library of empty hooks knows.

    The time is the thread's processor time, the kernel's work for it included, unless WALL.
    """
    with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
        settings = {"TRACING_THREADS": str(threads), "TRACING_ROUNDS": str(rounds)}
        recording = hooks in ("record", "timed")
        if recording:
            settings |= {"CORCHECK_EVERY_CALL": "1", "CORCHECK_INCLUDE": "Tracing.*"}
            settings["CORCHECK_TIME"] = "1" if hooks == "timed" else ""
        else:
            settings["CORCHECK_HOOKS"] = hooks
        app = measure.app("Tracing.ManyCalls", events.mask(["calls", "exceptions"]))
        how = Profiling.BARE if hooks == "none" else Profiling.DIRECT
        launch = measure.launch(app, how, settings, "reference" if recording else "empty_hooks")
        evidence = measure.run(launch, Path(scratch, "run"))
        output, trace = evidence.output, evidence.directory / files.TRACE
        if recording:
            if int(tool.render("counts", trace).split()[0]) != threads * rounds * CALLS_IN_A_ROUND:
                sys.exit("corcheck: the benchmark's trace lacks calls")
            if keep:
                trace.replace(keep)
    return float(output.split()[0 if wall else 1])


def hooks() -> bool:
    kinds = ("none", "count", "3WithInfo", "record", "timed")
    measures = (functools.partial(call_nanoseconds, kind) for kind in kinds)
    none, floor, with_info, record, timed = medians(7, *measures)
    print(f"a call with no hooks: {none:.1f} ns")
    comparisons = (
        ("recording, against hooks that only count", record, floor, 1.5),
        ("recording, against empty WithInfo hooks", record, with_info, 0.5),
        ("recording with time, against empty WithInfo hooks", timed, with_info, 1.2),
    )
    met = [
        judge(what, f"{ours:.1f} ns a call against {other:.1f} ns", ours / other, target)
        for what, ours, other, target in comparisons
    ]
    return all(met)


def threads() -> bool:
    """By the clock, so that waiting for the other thread counts."""
    runs = [(kind, count) for kind in ("record", "none") for count in (1, 2)]
    measures = (functools.partial(call_nanoseconds, *run, wall=True) for run in runs)
    one, two, bare_one, bare_two = medians(7, *measures)
    print(f"two threads with no hooks, which shows other load: ratio {bare_two / bare_one:.2f}")
    figures = f"{two:.1f} ns a call on the slower against {one:.1f} ns alone"
    return judge("recording on two threads", figures, two / one, 1 / 0.8)


def compiler() -> bool:
    """The whole process, with hooks in every method. One thread, or counting would share a word."""
    sizes = []

    def processor_seconds(library: str, settings: Mapping[str, str]) -> float:
        with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
            app = measure.compiling(Path(scratch, "out.dll"), "-parallel-")
            chosen = {"CORCHECK_MASK": hex(events.mask(["calls", "exceptions"])), **settings}
            begun = start.of(measure.launch(app, Profiling.DIRECT, chosen, library), Path(scratch))
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            subprocess.run(begun.words, env=begun.variables, stdout=subprocess.DEVNULL, check=True)
            seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
            if library == "reference":
                counted = tool.render("counts", trace := Path(scratch, files.TRACE)).splitlines()
                sizes.append((sum(int(line.split()[0]) for line in counted), trace.stat().st_size))
        return seconds

    floor, record = medians(
        5,
        lambda: processor_seconds("empty_hooks", {"CORCHECK_HOOKS": "count"}),
        lambda: processor_seconds("reference", {}),
    )
    calls, size = sizes[-1]
    figures = (
        f"{record:.2f} s against {floor:.2f} s with hooks that only count,"
        f" for {calls / 1e6:.0f} million calls of {size / calls:.2f} bytes each"
    )
    return judge("recording the C# compiler", figures, record / floor, 1.5)


def timed_run(command: Sequence[str | Path], env: Mapping[str, str]) -> tuple[float, float]:
    """Seconds and peak MiB, by GNU time: a child of ours would start with this process's peak."""
    command = ["/usr/bin/time", "-f", "%e %M", *command]
    ran = subprocess.run(
        command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True
    )
    seconds, kib = ran.stderr.split()
    return float(seconds), int(kib) / 1024


def short_threads() -> bool:
    def peak_mib(count: int) -> float:
        with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
            app = measure.app("Tracing.ShortThreads", events.mask(["calls"]))
            settings = {"CORCHECK_INCLUDE": "Tracing.*", "TRACING_THREADS": str(count)}
            begun = start.of(measure.launch(app, Profiling.DIRECT, settings), Path(scratch))
            return timed_run(begun.words, begun.variables)[1]

    few, many = peak_mib(1_000), peak_mib(10_000)
    figures = f"{many:.1f} MiB for 10,000 against {few:.1f} MiB for 1,000"
    return judge("the memory of an app with short-lived threads", figures, many / few, 1.05)


def show(view: str, trace: Path) -> tuple[float, float]:
    return timed_run([layout.TRACE_TOOL, view, trace], {})


def reading() -> bool:
    with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
        small, large = Path(scratch, "small"), Path(scratch, "large")
        call_nanoseconds("timed", rounds=ROUNDS // 10, keep=small)
        call_nanoseconds("timed", keep=large)
        (seconds,) = medians(5, lambda: show("counts", large)[0])
        rate = 2 * ROUNDS * CALLS_IN_A_ROUND / seconds
        figures = f"{rate / 1e6:.0f} million events a second against the 10 million asked"
        met = judge("show --format counts", figures, TARGET_EVENTS_A_SECOND / rate, 1)
        for view in ("counts", "tree", "speedscope", "chrome", "canonical"):
            little, much = (show(view, trace)[1] for trace in (small, large))
            figures = f"{much:.1f} MiB for ten times the trace against {little:.1f} MiB"
            met &= judge(f"the memory of show --format {view}", figures, much / little, 1.2)
    return met


if __name__ == "__main__":
    run_chosen(hooks, threads, compiler, short_threads, reading)
