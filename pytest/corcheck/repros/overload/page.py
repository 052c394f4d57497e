"""The repro's charts."""

from collections.abc import Mapping, Sequence

from corcheck import htmlpage as html
from corcheck.htmlpage import Markup, Scale
from corcheck.repros.overload import account
from corcheck.repros.overload.figures import Measured

_WIDTH, _LEFT, _TOP, _BOTTOM = 530, 48, 22, 32
_GC_COLOUR = "#9aa0a6"


def render(by_gc: Mapping[str, Sequence[Measured]]) -> str:
    parts = [html.tag("p", each) for each in account.conclusion(next(iter(by_gc.values())))]
    for gc, found in by_gc.items():
        parts += [html.tag("h2", f"{gc.capitalize()} GC"), html.table(*account.latencies(found))]
        parts += [html.tag("h3", "Latency and queue over time"), *_over_time(found)]
        parts += [html.tag("h3", "Pause against the live heap"), *_by_heap(found)]
        parts += [html.tag("h3", "Callbacks"), html.table(*account.callbacks(found))]
    return html.page("GC callback overload", *parts)


def _chart(title: str, unit: str, x: Scale, y: Scale, *shapes: Markup) -> Markup:
    frame = [
        html.text(_LEFT, 13, title),
        html.text(x.end, y.start + 29, unit, "end", class_="faint"),
    ]
    for tick in y.ticks(4):
        frame.append(html.tag("line", x1=x.start, x2=x.end, y1=y(tick), y2=y(tick), class_="rule"))
        frame.append(html.text(x.start - 6, y(tick) + 4, f"{tick:g}", "end", class_="faint"))
    frame += [html.text(x(t), y.start + 15, f"{t:g}", "middle", class_="faint") for t in x.ticks()]
    return html.svg(_WIDTH, y.start + _BOTTOM, title, *frame, *shapes)


def _over_time(found: Sequence[Measured]) -> list[Markup]:
    timelines = [each.timeline() for each in found]
    every = [step for steps, _ in timelines for step in steps]
    x = Scale(0, max(step[0] for step in every), _LEFT, _WIDTH - 12)
    charts = [html.legend([("a pause for a collection", _GC_COLOUR)])]
    for each, (steps, pauses), colour in zip(found, timelines, html.PALETTE, strict=False):
        for column, what in ((2, "worst latency, ms"), (1, "queued requests")):
            y = Scale(0, max(step[column] for step in every), _TOP + 90, _TOP)
            marks = [
                html.rect(
                    x(a),
                    _TOP,
                    max(1, x(b) - x(a)),
                    90,
                    _GC_COLOUR,
                    f"{(b - a) * 1e3:.1f} ms",
                    opacity=0.4,
                )
                for a, b in pauses
            ]
            line = html.polyline(((x(step[0]), y(step[column])) for step in steps), colour)
            charts.append(_chart(f"{each.name}: {what}", "seconds of load", x, y, *marks, line))
    return charts


def _by_heap(found: Sequence[Measured]) -> list[Markup]:
    every = [point for each in found for point in each.by_heap]
    x = Scale(0, max(size for size, _ in every) / 1e6, _LEFT, _WIDTH - 12)
    y = Scale(0, max(ms for _, ms in every), _TOP + 200, _TOP)
    shapes = []
    for each, colour in zip(found, html.PALETTE, strict=False):
        points = [(x(size / 1e6), y(ms)) for size, ms in each.by_heap]
        shapes.append(html.polyline(points, colour, stroke_width=2))
        shapes += [html.tag("circle", cx=a, cy=b, r=3, fill=colour) for a, b in points]
    legend = html.legend(zip((each.name for each in found), html.PALETTE, strict=False))
    return [legend, _chart("a collection of generation 0, ms", "live heap, MB", x, y, *shapes)]
