"""Self-contained HTML pages with inline SVG: no script, and nothing fetched.

Any plain string is escaped, as content or as an attribute. Only Markup goes out as it is.
"""

import html
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from corcheck.text import printable

# Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE = ("#0072b2", "#009e73", "#d55e00", "#cc79a7", "#e69f00", "#56b4e9", "#7f7f7f", "#b8a900")

_STYLE = """
:root { color-scheme: light dark; --ink: #1c1e21; --faint: #5f6670; --rule: #d9dce1; --paper: #fff }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e3e5e8; --faint: #a0a6b0; --rule: #3a3f47; --paper: #16181c }
}
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper);
  max-width: 1100px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
h1, h2, h3 { line-height: 1.2; margin: 1.4em 0 .5em }
p { max-width: 50em }
pre { overflow-x: auto }
table { border-collapse: collapse; margin: 1em 0; font-variant-numeric: tabular-nums }
th, td { padding: .25em .7em; border-bottom: 1px solid var(--rule); text-align: left }
th { overflow-wrap: normal; vertical-align: bottom }
.number { text-align: right; white-space: nowrap }
.faint { color: var(--faint) }
.legend > span { margin-right: 1.2em; display: inline-block }
.swatch { display: inline-block; width: .8em; height: .8em; margin-right: .35em }
svg { max-width: 100%; height: auto }
svg text { font-size: 12px; fill: var(--ink) }
svg text.faint { fill: var(--faint) }
svg .rule { stroke: var(--rule) }
"""
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


class Markup(str):
    """Text that is already HTML."""


def escape(text: str) -> Markup:
    return text if isinstance(text, Markup) else Markup(html.escape(printable(text)))


def join(parts: Iterable[str]) -> Markup:
    return Markup("".join(escape(part) for part in parts))


def tag(name: str, /, *content: str, **attributes: str | float | None) -> Markup:
    """An HTML or SVG element. class_ gives class, stroke_width gives stroke-width; None omits."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_attribute(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{name}{written}>{join(content)}</{name}>")


def _attribute(value: str | float) -> str:
    return html.escape(printable(value)) if isinstance(value, str) else str(round(value, 2))


def page(title: str, *body: str, style: str = "") -> str:
    """A document with TITLE as its heading too."""
    return document(title, tag("h1", title), *body, style=style)


def document(title: str, *body: str, style: str = "") -> str:
    """STYLE is our own CSS, and not escaped."""
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"{tag('title', title)}\n<style>{_STYLE}{style}</style></head><body>\n"
        + "\n".join(escape(part) for part in body)
        + "\n</body></html>\n"
    )


def table(heads: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> Markup:
    """The columns after the first TEXT_COLUMNS hold numbers."""

    def row(kind: str, cells: Sequence[str]) -> Markup:
        classes = [None] * text_columns + ["number"] * len(cells)
        return tag("tr", *(tag(kind, c, class_=k) for c, k in zip(cells, classes, strict=False)))

    return tag("table", row("th", heads), *(row("td", cells) for cells in rows))


def legend(entries: Iterable[tuple[str, str]]) -> Markup:
    """Each entry is a label and its colour."""
    keys = (
        tag("span", tag("span", class_="swatch", style=f"background:{colour}"), label)
        for label, colour in entries
    )
    return tag("div", *keys, class_="legend")


def svg(width: float, height: float, label: str, *shapes: str) -> Markup:
    """A drawing that shrinks with the window. LABEL is what a screen reader says."""
    box = f"0 0 {width:g} {height:g}"
    return tag(
        "svg", *shapes, width=width, height=height, viewBox=box, role="img", aria_label=label
    )


def rect(
    x: float, y: float, width: float, height: float, fill: str, tip: str = "", **more: str | float
) -> Markup:
    """TIP shows under the pointer."""
    tips = [tag("title", tip)] if tip else []
    return tag("rect", *tips, x=x, y=y, width=width, height=height, fill=fill, **more)


def text(x: float, y: float, words: str, anchor: str = "start", **more: str | float) -> Markup:
    """ANCHOR is start, middle or end."""
    return tag("text", words, x=x, y=y, text_anchor=anchor, **more)


def polyline(points: Iterable[tuple[float, float]], stroke: str, **more: str | float) -> Markup:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return tag("polyline", points=path, fill="none", stroke=stroke, **more)


@dataclass(frozen=True)
class Scale:
    """Maps values from LOW to HIGH on to coordinates from START to END, and clamps the rest."""

    low: float
    high: float
    start: float
    end: float
    logarithmic: bool = False

    def __call__(self, value: float) -> float:
        ends = (self.low, min(max(value, self.low), self.high), self.high)
        low, at, high = map(math.log, ends) if self.logarithmic else ends
        return self.start + (self.end - self.start) * ((at - low) / (high - low or 1))

    def ticks(self, most: int = 6) -> list[float]:
        """Round values within the range."""
        if self.logarithmic:
            first, last = math.ceil(math.log10(self.low)), math.floor(math.log10(self.high))
            return [10.0**power for power in range(first, last + 1)]
        rough = (self.high - self.low) / most or 1
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
        first, last = math.ceil(self.low / step), math.floor(self.high / step + 1e-9)
        return [step * index for index in range(first, last + 1)]
