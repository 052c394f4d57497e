"""The heap map's targets for speed and memory, each a ratio within one run. ci/bench runs this."""

import fcntl
import functools
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from measure import judge, medians, run_chosen

from corcheck import dotnet, environment, events, layout

RUNTIME = dotnet.find()
EMPTY = layout.Profiler(
    layout.REFERENCE.library.with_name("libcorcheck_empty_walk.so"), layout.REFERENCE.clsid
)
OBJECTS = 10_000_000
SHAPES = ("alike", "mixed", "fragmented")


@dataclass(frozen=True)
class Run:
    output: bytes
    seconds: float
    peak_mib: float


def run(command: list[str], variables: dict[str, str]) -> Run:
    started = time.monotonic()
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE) as child:
        output = child.stdout.read() if child.stdout else b""
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if status != 0:
        sys.exit(f"corcheck: the benchmark's {command[0]} failed:\n{output.decode()}")
    return Run(output, time.monotonic() - started, usage.ru_maxrss / 1024)


def collect(profiler: layout.Profiler, shape: str, objects: int, trace: Path) -> Run:
    trace.unlink(missing_ok=True)
    variables = environment.for_scenario(os.environ)
    variables |= environment.activation(profiler, trace, events.mask(["heap"]))
    variables |= {
        "CORCHECK_HEAP_MAP": "1",
        "CORCHECK_RESULT": f"{trace}.result",
        "DOTNET_GCgen0size": "0x40000000",  # so that the app's two collections are all
        "BENCH_SHAPE": shape,
        "BENCH_OBJECTS": str(objects),
    }
    if profiler is EMPTY:
        del variables["CORCHECK_TRACE"]
    return run(RUNTIME.command(layout.built(layout.RUNNER), "Bench.HeapWalk"), variables)


def summarise(trace: Path, objects: int) -> Run:
    shown = run([str(layout.TRACE_TOOL), "heap", str(trace), "json"], {})
    if json.loads(shown.output)["total"]["objects"] < objects:
        sys.exit("corcheck: the heap map lacks some of the benchmark's objects")
    return shown


def walk() -> bool:
    met = True
    with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
        trace = Path(scratch, "trace")

        def pause(profiler: layout.Profiler, shape: str) -> float:
            return float(collect(profiler, shape, OBJECTS, trace).output)

        for shape in SHAPES:
            empty, recorded, summed = medians(
                3,
                functools.partial(pause, EMPTY, shape),
                functools.partial(pause, layout.REFERENCE, shape),
                lambda: summarise(trace, OBJECTS).seconds,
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
    with subprocess.Popen(command, stdout=writing) as tool, open(reading, "rb", 0) as output:
        os.close(writing)
        output.read(1)
        status = Path(f"/proc/{tool.pid}/status").read_text()
        output.readall()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def memory() -> bool:
    def peaks(objects: int) -> tuple[float, float]:
        with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
            trace = Path(scratch, "trace")
            empty = collect(EMPTY, "mixed", objects, trace).peak_mib
            added = collect(layout.REFERENCE, "mixed", objects, trace).peak_mib - empty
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
