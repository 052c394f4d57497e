"""The heap map's targets for speed and memory, each a ratio within one run. ci/bench runs this."""

import fcntl
import functools
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import measure
from measure import judge, medians, run_chosen

from corcheck.model.evidence import Evidence, Profiling
from corcheck.product import events, layout
from corcheck.traces import tool

EMPTY, RECORDING = "empty_walk", "reference"
OBJECTS = 10_000_000
SHAPES = ("alike", "mixed", "fragmented")


def collect(library: str, shape: str, objects: int, trace: Path) -> Evidence:
    settings = {
        "CORCHECK_TRACE": "" if library == EMPTY else str(trace),
        "CORCHECK_HEAP_MAP": "1",
        "DOTNET_GCgen0size": "0x40000000",  # so that the app's two collections are all
        "BENCH_SHAPE": shape,
        "BENCH_OBJECTS": str(objects),
    }
    app = measure.app("Bench.HeapWalk", events.mask(["heap"]))
    trace.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
        launch = measure.launch(app, Profiling.DIRECT, settings, library)
        return measure.run(launch, Path(scratch, "run"))


def summarise(trace: Path, objects: int) -> float:
    """Gives the seconds that it took."""
    started = time.monotonic()
    shown = tool.render("heap", trace, "json")
    seconds = time.monotonic() - started
    if json.loads(shown)["total"]["objects"] < objects:
        sys.exit("corcheck: the heap map lacks some of the benchmark's objects")
    return seconds


def walk() -> bool:
    met = True
    with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
        trace = Path(scratch, "trace")

        def pause(library: str, shape: str) -> float:
            return float(collect(library, shape, OBJECTS, trace).output)

        for shape in SHAPES:
            empty, recorded, summed = medians(
                3,
                functools.partial(pause, EMPTY, shape),
                functools.partial(pause, RECORDING, shape),
                lambda: summarise(trace, OBJECTS),
            )
            figures = (
                f"{recorded:.2f} s paused and {summed:.2f} s to summarise, {empty:.2f} s empty"
            )
            met &= judge(f"10 million {shape} objects", figures, (recorded + summed) / empty, 3)
    return met


def peak_of_summary(trace: Path) -> float:
    """In MiB. rusage counts Python's own peak, so this asks while a full pipe holds the tool."""
    reading, writing = os.pipe()
    fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 4096)
    command = [str(layout.TRACE_TOOL), "heap", str(trace), "json"]
    with subprocess.Popen(command, stdout=writing) as shown, open(reading, "rb", 0) as output:
        os.close(writing)
        output.read(1)
        status = Path(f"/proc/{shown.pid}/status").read_text()
        output.readall()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def memory() -> bool:
    def peaks(objects: int) -> tuple[float, float]:
        with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
            trace = Path(scratch, "trace")
            empty = measure.peak_mib(collect(EMPTY, "mixed", objects, trace))
            added = measure.peak_mib(collect(RECORDING, "mixed", objects, trace)) - empty
            summarise(trace, objects)
            return added, peak_of_summary(trace)

    few, many = peaks(OBJECTS // 10), peaks(OBJECTS)
    figures = (
        f"{few[0]:.1f} + {few[1]:.1f} MiB for a million objects, "
        f"{many[0]:.1f} + {many[1]:.1f} MiB for ten million"
    )
    return judge("memory to record and to summarise", figures, sum(many) / sum(few), 1.5)


if __name__ == "__main__":
    run_chosen(walk, memory)
