"""The repro's page: its tables, and the geometry of its charts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from corcheck.reports.pages.drawing import PALETTE, Axes, Box, Curve, Scale
from corcheck.reports.pages.rendering import fill
from corcheck.repros.overload import account
from corcheck.repros.overload.figures import Measured

_LEFT, _RIGHT, _TOP = 48, 518, 22
_TIMELINE_HEIGHT, _BY_HEAP_HEIGHT = 90, 200


@dataclass(frozen=True)
class Table:
    heads: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Timeline:
    quantity: str
    axes: Axes
    pauses: tuple[Box, ...]
    curve: Curve


@dataclass(frozen=True)
class PauseByHeap:
    axes: Axes
    curves: tuple[Curve, ...]


@dataclass(frozen=True)
class GcSection:
    gc: str
    latencies: Table
    timelines: tuple[Timeline, ...]
    pause_by_heap: PauseByHeap
    callbacks: Table


@dataclass(frozen=True)
class Overload:
    conclusion: tuple[str, ...]
    sections: tuple[GcSection, ...]


def render(by_gc: Mapping[str, Sequence[Measured]]) -> str:
    conclusion = tuple(account.conclusion(next(iter(by_gc.values()))))
    sections = tuple(
        GcSection(
            gc=gc,
            latencies=_table(account.latencies(found)),
            timelines=tuple(_timelines(found)),
            pause_by_heap=_pause_by_heap(found),
            callbacks=_table(account.callbacks(found)),
        )
        for gc, found in by_gc.items()
    )
    return fill("overload.html", Overload(conclusion, sections))


def _table(table: account.Table) -> Table:
    heads, rows = table
    return Table(tuple(heads), tuple(map(tuple, rows)))


def _timelines(found: Sequence[Measured]) -> Iterator[Timeline]:
    """Two for each variant. All variants share their scales, so that they can be compared."""
    timelines = [each.timeline() for each in found]
    every = [step for steps, _ in timelines for step in steps]
    x = Scale(0, max(step[0] for step in every), _LEFT, _RIGHT)
    for each, (steps, pauses), colour in zip(found, timelines, PALETTE, strict=False):
        boxes = tuple(_pause(start, end, x) for start, end in pauses)
        for column, quantity in ((2, "worst latency, ms"), (1, "queued requests")):
            y = Scale(0, max(step[column] for step in every), _TOP + _TIMELINE_HEIGHT, _TOP)
            points = tuple((x(step[0]), y(step[column])) for step in steps)
            yield Timeline(quantity, Axes.of(x, y), boxes, Curve(each.name, colour, points))


def _pause(start: float, end: float, x: Scale) -> Box:
    width = max(1, x(end) - x(start))
    return Box(x(start), _TOP, width, _TIMELINE_HEIGHT, f"{(end - start) * 1e3:.1f} ms")


def _pause_by_heap(found: Sequence[Measured]) -> PauseByHeap:
    every = [point for each in found for point in each.by_heap]
    x = Scale(0, max(size for size, _ in every) / 1e6, _LEFT, _RIGHT)
    y = Scale(0, max(ms for _, ms in every), _TOP + _BY_HEAP_HEIGHT, _TOP)
    curves = tuple(
        Curve(each.name, colour, tuple((x(size / 1e6), y(ms)) for size, ms in each.by_heap))
        for each, colour in zip(found, PALETTE, strict=False)
    )
    return PauseByHeap(Axes.of(x, y), curves)
