"""The memory of `show`, which must not follow the length of the trace. ci/bench runs this."""

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import measure
from measure import judge, run_chosen
from tracing import show

from corcheck.launch import files
from corcheck.model.evidence import Profiling
from corcheck.product import events

BOUND_MIB = 16


@dataclass(frozen=True)
class Shape:
    app: str
    groups: list[str]
    size: tuple[str, int]  # the app's setting for it
    views: tuple[str, ...]
    settings: Mapping[str, str] = field(default_factory=dict)


_CALLS = {"CORCHECK_EVERY_CALL": "1", "CORCHECK_INCLUDE": "Tracing.*"}
_OBJECTS = {"CORCHECK_HEAP_MAP": "references", "DOTNET_GCgen0size": "0x40000000"}
# The first four traces are about 80 MB long, or would be if their calls were not packed.
SHAPES = {
    "calls on two threads": Shape(
        "Tracing.ManyCalls",
        ["calls"],
        ("TRACING_ROUNDS", 235),
        ("canonical", "text"),
        _CALLS | {"TRACING_THREADS": "2"},
    ),
    "3,000 threads": Shape(
        "Tracing.ShortThreads",
        ["calls", "threads"],
        ("TRACING_THREADS", 3000),
        ("canonical", "text", "tree"),
        _CALLS,
    ),
    "a million objects": Shape(
        "Bench.HeapWalk", ["heap"], ("BENCH_OBJECTS", 1_000_000), ("canonical", "heap"), _OBJECTS
    ),
    "a million tangled objects": Shape(
        "Bench.Tangle", ["heap"], ("BENCH_OBJECTS", 1_000_000), ("canonical",), _OBJECTS
    ),
    "100,000 methods": Shape(
        "Bench.ManyMethods", ["jit", "loader"], ("BENCH_METHODS", 100_000), ("canonical", "text")
    ),
}


def record(shape: Shape, directory: Path) -> Path:
    name, size = shape.size
    app = measure.app(shape.app, events.mask(shape.groups))
    launch = measure.launch(app, Profiling.DIRECT, {**shape.settings, name: str(size)})
    return measure.run(launch, directory).directory / files.TRACE


def memory() -> bool:
    met = True
    for title, shape in SHAPES.items():
        with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
            trace = record(shape, Path(scratch, "run"))
            for view in shape.views:
                seconds, mib = show(view, trace)
                megabytes = trace.stat().st_size / 1e6
                figures = (
                    f"{mib:.1f} MiB against {BOUND_MIB}, for {megabytes:.0f} MB in {seconds} s"
                )
                met &= judge(f"show --format {view}, {title}", figures, mib / BOUND_MIB, 1)
    return met


if __name__ == "__main__":
    run_chosen(memory)
