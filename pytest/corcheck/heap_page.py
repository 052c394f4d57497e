"""Draws a heap map from its JSON."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from corcheck import htmlpage
from corcheck.htmlpage import Markup, Scale, rect, table, tag, text

Json = Mapping[str, Any]

MOST_LINES = 200  # of each range's walk
_MOST_TYPES = 500
_GENERATIONS = ("gen0", "gen1", "gen2", "large", "pinned", "frozen")
_COLOURS = dict(zip(_GENERATIONS, htmlpage.PALETTE, strict=False))
_FREE, _COMMITTED = "var(--ink)", "#8888"
_WIDTH, _ROW, _BAR = 1080, 22, 16
_USED_SPAN, _RESERVED_SPAN = (190, 700), (800, 980)
_SUMS = ("used", "committed", "reserved", "objects", "free", "gaps")


def render(heap: Json, name: str) -> str:
    (collection,) = (c for c in heap["collections"] if c["number"] == heap["collection"])
    summary = (
        f"After collection {collection['number']} (gen{collection['generation']}), one of "
        f"{len(heap['collections'])} mapped. Layout: {heap['layout']}. "
        f"{_size(heap['total']['used'])} used in the collected heaps."
    )
    totals = [*heap["generations"].items()]
    totals.insert(-1, ("all collected", heap["total"]))
    return htmlpage.page(
        f"Heap map of {name}",
        tag("p", summary),
        *(tag("p", note, class_="faint") for note in heap["notes"]),
        *_followed(heap.get("followed")),
        htmlpage.legend(
            [*_COLOURS.items(), ("free gaps", _FREE), ("committed but unused", _COMMITTED)]
        ),
        *_heaps(heap["ranges"]),
        tag("h2", "Totals, in bytes"),
        table(["", *_SUMS], ([label, *_figures(sums)] for label, sums in totals)),
        *_types(heap["types"]),
        *_address_space(heap["address_space"]),
        *_walks(heap["ranges"]),
    )


def _size(count: float) -> str:
    for unit in ("B", "KiB", "MiB", "GiB"):
        if count < 1024 or unit == "GiB":
            break
        count /= 1024
    return f"{count:.0f} B" if unit == "B" else f"{count:.1f} {unit}"


def _figures(sums: Json) -> list[str]:
    def figure(key: str) -> str:
        more = "+" if sums["open_ended"] and key in ("committed", "reserved") else ""
        return "?" if sums[key] is None else f"{sums[key]:,}{more}"

    return [figure(key) for key in _SUMS]


def _owner(each: Json) -> str:
    if each["generation"] == "frozen":
        return "Frozen heap, outside the collector's"
    return "Heap unknown" if each["heap"] is None else f"Heap {each['heap']}, by the list's order"


def _heaps(ranges: Sequence[Json]) -> Iterator[Markup]:
    # One scale for all, so that heaps can be compared.
    scale = Scale(0, max((each["used"] for each in ranges), default=0) or 1, *_USED_SPAN)
    for owner, grouped in itertools.groupby(ranges, _owner):
        own = list(grouped)
        shapes = [
            text(_USED_SPAN[0], 14, "used, with its gaps where they lie", class_="faint"),
            text(_RESERVED_SPAN[0], 14, "share of what is reserved", class_="faint"),
        ]
        for row, each in enumerate(own, 1):
            shapes += _range(each, row * _ROW, scale)
        yield tag("h2", owner)
        yield htmlpage.svg(_WIDTH, (len(own) + 1) * _ROW, f"{owner}: {len(own)} ranges", *shapes)


def _range(each: Json, top: float, scale: Scale) -> Iterator[Markup]:
    colour, baseline = _COLOURS[each["generation"]], top + 12
    tip = ", ".join(f"{key} {figure}" for key, figure in zip(_SUMS, _figures(each), strict=True))
    yield text(0, baseline, each["generation"])
    yield text(55, baseline, f"{each['start']:#014x}", class_="faint")
    left = scale(0)
    width = max(scale(each["used"]) - left, 1) if each["used"] else 0
    yield rect(left, top, width, _BAR, colour, tip)
    for index, free in enumerate(each["free_in_cell"]):
        if free:
            start = index * each["cell_bytes"]
            size = min(each["cell_bytes"], each["used"] - start)
            x, cell = left + width * start / each["used"], width * size / each["used"]
            height = max(_BAR * free / size, 1)
            where = f"{free:,} of the {size:,} bytes from {each['start'] + start:#x} are free"
            yield rect(x, top, cell, height, _FREE, where, class_="gap")
    yield text(left + width + 6, baseline, _size(each["used"]))

    share = Scale(0, each["reserved"] or 1, *_RESERVED_SPAN)
    left, right = _RESERVED_SPAN
    yield rect(left, top, right - left, _BAR, "transparent", tip, class_="rule")
    yield rect(left, top, share(each["committed"] or 0) - left, _BAR, _COMMITTED, tip)
    yield rect(left, top, share(each["used"]) - left, _BAR, colour, tip)
    yield text(right + 6, baseline, _size(each["reserved"]) + "+" * each["open_ended"])


def _types(types: Sequence[Json]) -> Iterator[Markup]:
    def row(each: Json) -> list[str]:
        width = 150 * each["bytes"] / (types[0]["bytes"] or 1)
        bar = htmlpage.svg(150, 10, _size(each["bytes"]), rect(0, 0, width, 10, _COLOURS["gen0"]))
        return [each["type"] or "?", f"{each['objects']:,}", f"{each['bytes']:,}", bar]

    yield tag("h2", "By type")
    yield table(["type", "objects", "bytes", ""], map(row, types[:_MOST_TYPES]))
    if rest := types[_MOST_TYPES:]:
        size = _size(sum(each["bytes"] for each in rest))
        yield tag("p", f"{len(rest):,} more types take {size}; the text lists them all.")


def _address_space(uses: Sequence[Json]) -> Iterator[Markup]:
    if uses:
        rows = ([each["use"], f"{each['committed']:,}", f"{each['reserved']:,}"] for each in uses)
        yield tag("h2", "Address space, in bytes")
        yield table(["use", "committed", "reserved"], rows)


def _walks(ranges: Sequence[Json]) -> Iterator[Markup]:
    def row(run: Json) -> list[str]:
        address = f"{run['address']:#014x}"
        if "free" in run:
            return [address, "(free)", f"{run['free']:,}", ""]
        size = "?" if run["size"] is None else f"{run['size']:,}"
        return [address, run["type"] or "?", size, f"{run['count']:,}"]

    if listed := [each for each in ranges if each["walk"]]:
        yield tag("h2", "Objects")
    for each in listed:
        yield tag(
            "details",
            tag("summary", f"{each['generation']} from {each['start']:#014x}"),
            table(["address", "type", "size", "in a row"], map(row, each["walk"]), 2),
            tag("p", f"and {each['unlisted']:,} more") if each["unlisted"] else "",
        )


def _followed(followed: Json | None) -> Iterator[Markup]:
    def row(step: Json) -> list[str]:
        address = "" if step["address"] is None else f"{step['address']:#014x}"
        return [str(step["collection"]), step["fate"], address, step["generation"] or ""]

    if followed:
        yield tag("h2", f"Following {followed['type'] or '?'}")
        yield table(["collection", "fate", "address", "generation"], map(row, followed["steps"]), 4)
