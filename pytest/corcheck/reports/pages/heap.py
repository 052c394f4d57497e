"""The page of a heap map, from the map's JSON."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from corcheck.reports.pages.drawing import PALETTE, Box, Scale
from corcheck.reports.pages.rendering import fill

Json = Mapping[str, Any]
Rows = tuple[tuple[str, ...], ...]

MOST_LINES = 200  # of each range's walk
_MOST_TYPES = 500
_GENERATIONS = ("gen0", "gen1", "gen2", "large", "pinned", "frozen")
_COLOURS = dict(zip(_GENERATIONS, PALETTE, strict=False))
_WIDTH, _ROW_HEIGHT, _BAR_HEIGHT = 1080, 22, 16
_USED_SPAN, _RESERVED_SPAN = (190, 700), (800, 980)
_SUMS = ("used", "committed", "reserved", "objects", "free", "gaps")


@dataclass(frozen=True)
class Range:
    """A row of two bars: the used bytes with their gaps, and their share of the reserved ones."""

    generation: str
    colour: str
    start: str
    used_size: str
    reserved_size: str
    used: Box
    gaps: tuple[Box, ...]
    reserved: Box
    committed_share: Box
    used_share: Box


@dataclass(frozen=True)
class Heap:
    name: str
    width: int
    height: int
    ranges: tuple[Range, ...]


@dataclass(frozen=True)
class TypeTotal:
    name: str
    objects: int
    byte_count: int
    size: str
    share_of_largest: float


@dataclass(frozen=True)
class Walk:
    generation: str
    start: str
    rows: Rows
    unlisted: int


@dataclass(frozen=True)
class FollowedObject:
    type_name: str
    steps: Rows


@dataclass(frozen=True)
class HeapMap:
    trace_name: str
    collection: int
    generation: int
    collections_mapped: int
    layout: str
    used_size: str
    notes: tuple[str, ...]
    followed: FollowedObject | None
    legend: tuple[tuple[str, str], ...]  # each generation and its colour
    heaps: tuple[Heap, ...]
    total_names: tuple[str, ...]
    totals: Rows
    types: tuple[TypeTotal, ...]
    type_colour: str
    unlisted_types: int
    unlisted_types_size: str
    address_space: Rows
    walks: tuple[Walk, ...]


def render(heap: Json, name: str) -> str:
    (collection,) = (c for c in heap["collections"] if c["number"] == heap["collection"])
    totals = [*heap["generations"].items()]
    totals.insert(-1, ("all but frozen", heap["total"]))
    types, unlisted = heap["types"][:_MOST_TYPES], heap["types"][_MOST_TYPES:]
    view = HeapMap(
        trace_name=name,
        collection=collection["number"],
        generation=collection["generation"],
        collections_mapped=len(heap["collections"]),
        layout=heap["layout"],
        used_size=_size(heap["total"]["used"]),
        notes=tuple(heap["notes"]),
        followed=_followed(heap["followed"]) if heap.get("followed") else None,
        legend=tuple(_COLOURS.items()),
        heaps=tuple(_heaps(heap["ranges"])),
        total_names=_SUMS,
        totals=tuple((label, *_figures(sums)) for label, sums in totals),
        types=tuple(_type_total(each, types[0]["bytes"]) for each in types),
        type_colour=PALETTE[0],
        unlisted_types=len(unlisted),
        unlisted_types_size=_size(sum(each["bytes"] for each in unlisted)),
        address_space=tuple(
            (each["use"], f"{each['committed']:,}", f"{each['reserved']:,}")
            for each in heap["address_space"]
        ),
        walks=tuple(_walk(each) for each in heap["ranges"] if each["walk"]),
    )
    return fill("heap.html", view)


def _heaps(ranges: Sequence[Json]) -> Iterator[Heap]:
    # One scale for all, so that heaps can be compared.
    scale = Scale(0, max((each["used"] for each in ranges), default=0) or 1, *_USED_SPAN)
    for name, own in itertools.groupby(ranges, _heap_name):
        rows = tuple(_range(each, row * _ROW_HEIGHT, scale) for row, each in enumerate(own, 1))
        yield Heap(name, _WIDTH, (len(rows) + 1) * _ROW_HEIGHT, rows)


def _heap_name(each: Json) -> str:
    if each["generation"] == "frozen":
        return "Frozen heap, which is never collected"
    return "Heap unknown" if each["heap"] is None else f"Heap {each['heap']}, by the list's order"


def _range(each: Json, top: float, scale: Scale) -> Range:
    tip = ", ".join(f"{key} {figure}" for key, figure in zip(_SUMS, _figures(each), strict=True))

    def bar(left: float, width: float) -> Box:
        return Box(left, top, width, _BAR_HEIGHT, tip)

    used = bar(scale(0), max(scale(each["used"]) - scale(0), 1) if each["used"] else 0)
    share = Scale(0, each["reserved"] or 1, *_RESERVED_SPAN)
    return Range(
        generation=each["generation"],
        colour=_COLOURS[each["generation"]],
        start=_address(each["start"]),
        used_size=_size(each["used"]),
        reserved_size=_size(each["reserved"]) + "+" * each["open_ended"],
        used=used,
        gaps=tuple(_gaps(each, used)),
        reserved=bar(share.start, share.end - share.start),
        committed_share=bar(share.start, share(each["committed"] or 0) - share.start),
        used_share=bar(share.start, share(each["used"]) - share.start),
    )


def _gaps(each: Json, bar: Box) -> Iterator[Box]:
    """The map cuts a range into equal cells. A box's height shows how much of its cell is free."""
    for index, free in enumerate(each["free_in_cell"]):
        if free:
            start = index * each["cell_bytes"]
            size = min(each["cell_bytes"], each["used"] - start)
            x, width = bar.x + bar.width * start / each["used"], bar.width * size / each["used"]
            tip = f"{free:,} of the {size:,} bytes from {each['start'] + start:#x} are free"
            yield Box(x, bar.y, width, max(bar.height * free / size, 1), tip)


def _type_total(each: Json, largest: int) -> TypeTotal:
    taken = each["bytes"]
    share = taken / (largest or 1)
    return TypeTotal(each["type"] or "?", each["objects"], taken, _size(taken), share)


def _walk(each: Json) -> Walk:
    def row(run: Json) -> tuple[str, ...]:
        if "free" in run:
            return _address(run["address"]), "(free)", f"{run['free']:,}", ""
        size = "?" if run["size"] is None else f"{run['size']:,}"
        return _address(run["address"]), run["type"] or "?", size, f"{run['count']:,}"

    rows = tuple(map(row, each["walk"]))
    return Walk(each["generation"], _address(each["start"]), rows, each["unlisted"])


def _followed(followed: Json) -> FollowedObject:
    def row(step: Json) -> tuple[str, ...]:
        address = "" if step["address"] is None else _address(step["address"])
        return str(step["collection"]), step["fate"], address, step["generation"] or ""

    return FollowedObject(followed["type"] or "?", tuple(map(row, followed["steps"])))


def _figures(sums: Json) -> list[str]:
    def figure(key: str) -> str:
        more = "+" if sums["open_ended"] and key in ("committed", "reserved") else ""
        return "?" if sums[key] is None else f"{sums[key]:,}{more}"

    return [figure(key) for key in _SUMS]


def _address(address: int) -> str:
    return f"{address:#014x}"


def _size(count: float) -> str:
    for unit in ("B", "KiB", "MiB", "GiB"):
        if count < 1024 or unit == "GiB":
            break
        count /= 1024
    return f"{count:.0f} B" if unit == "B" else f"{count:.1f} {unit}"
