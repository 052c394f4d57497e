"""The figures that `overhead` measures, and the limits that a config sets on them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    key: str  # in a config and in JSON
    title: str
    unit: str  # "s", "bytes" or "requests/s"

    @property
    def more_is_worse(self) -> bool:
        return self.unit != "requests/s"


FIGURES = {
    figure.key: figure
    for figure in (
        Figure("startup", "start-up", "s"),
        Figure("wall", "wall time", "s"),
        Figure("cpu", "processor time", "s"),
        Figure("throughput", "throughput", "requests/s"),
        Figure("cpu_per_request", "processor time a request", "s"),
        Figure("p50", "latency, p50", "s"),
        Figure("p99", "latency, p99", "s"),
        Figure("gc_pause", "GC pause, mean", "s"),
        Figure("gc_longest", "GC pause, longest", "s"),
        Figure("gc_total", "GC pauses, in all", "s"),
        Figure("memory", "peak memory", "bytes"),
    )
}


@dataclass(frozen=True)
class Budget:
    """How much worse the profiler may make a figure."""

    figure: Figure
    limit: float  # in the figure's unit, or else a fraction of its value with no profiler
    is_relative: bool
    written: str
    where: str  # FILE:LINE
