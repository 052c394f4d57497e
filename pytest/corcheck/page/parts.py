"""What the sections of the run page are built from. Whatever is quoted is cut to a fair size."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

from corcheck import modes
from corcheck.htmlpage import Markup, join, tag
from corcheck.results import Outcome, Result, by_cell
from corcheck.text import clipped, excerpt, listed, one_line

T = TypeVar("T")

_LONGEST_LINE = 2000
_LONGEST_NAME = 1000
_MOST_LINES = 200
_NAMES_SHOWN = 4

# No state is told by its colour alone: each has a sign and a word.
_SIGNS = {
    "passed": "\N{CHECK MARK}",
    "failed": "\N{BALLOT X}",
    "error": "!",
    "not-exercised": "\N{WHITE CIRCLE}",
    "skipped": "\N{EN DASH}",
    "warning": "\N{WHITE UP-POINTING TRIANGLE}",
    "untested": "\N{WHITE CIRCLE}",
    "accepted": "\N{EN DASH}",
}


class Cell(NamedTuple):
    label: str | None  # None under exec, where the app chooses its runtime
    words: tuple[str, ...]  # the runtime, the architecture, and the mode if it is not the default

    @staticmethod
    def of(result: Result) -> "Cell":
        # Two cells may have the same major version, if they were asked for by more than that.
        by_major = not result.cell or result.cell.startswith(f"net{result.runtime}-")
        version = result.runtime if by_major else result.runtime_version
        mode = None if result.mode == modes.DEFAULT else result.mode
        words = (f".NET {version}" if version else None, result.arch, mode)
        return Cell(result.cell, tuple(word for word in words if word) or ("unknown",))

    @property
    def name(self) -> str:
        return " ".join(self.words)


def cells_of(results: Sequence[Result]) -> list[Cell]:
    return list(dict.fromkeys(Cell.of(result) for group in by_cell(results) for result in group))


def sign(state: str) -> Markup:
    return tag("span", _SIGNS[state], class_="sign", aria_hidden="true")


def badge(state: str, words: str = "") -> Markup:
    said = tag("span", words or state.replace("-", " "), class_="word")
    return tag("span", sign(state), said, class_=f"badge {state}")


def outcome(result: Result) -> Markup:
    if result.outcome is Outcome.NOT_EXERCISED and result.not_loaded:
        return badge("error", "not loaded")
    return badge(result.outcome.value)


def line(text: str, limit: int = _LONGEST_LINE) -> str:
    return one_line(clipped(text, limit))


def lines(text: str) -> str:
    return excerpt(text, _MOST_LINES, _LONGEST_LINE)


def code(text: str) -> Markup:
    return tag("code", line(text, _LONGEST_NAME))


def block(text: str) -> Markup:
    return tag("pre", lines(text)) if text else Markup()


def command(text: str) -> Markup:
    """Never cut: it has to work."""
    return tag("pre", one_line(text), class_="command")


def fields(*pairs: tuple[str, str]) -> Markup:
    """Leaves out those with no value."""
    return tag("dl", *(join([tag("dt", name), tag("dd", value)]) for name, value in pairs if value))


def fold(summary: str, *content: str, class_: str | None = None) -> Markup:
    return tag("details", tag("summary", summary), *content, class_=class_)


def first_few(entries: Sequence[str], shown: int, rest: str) -> list[str]:
    """Folds away all but the first. A link to one of the others opens the fold."""
    first, others = split(entries, shown)
    return [*first, fold(f"{len(others)} more {rest}", *others)] if others else list(first)


def split(entries: Sequence[T], shown: int) -> tuple[Sequence[T], Sequence[T]]:
    """Those to show, and those to fold away. A fold for only one would save nothing."""
    return (entries, []) if len(entries) <= shown + 1 else (entries[:shown], entries[shown:])


def scrolling(label: str, table: Markup) -> Markup:
    """A wide table moves within the page, by keyboard too."""
    return tag("div", table, class_="scroll", role="region", aria_label=label, tabindex="0")


def table(
    label: str, heads: Sequence[str], rows: Iterable[Sequence[str]], numbers_from: int = 99
) -> Markup:
    """The first column names the row."""

    def row(cells: Sequence[str], *, is_head: bool = False) -> Markup:
        tags = []
        for index, content in enumerate(cells):
            scope = "col" if is_head else None if index else "row"
            kind = "number" if index >= numbers_from else None
            tags.append(tag("th" if scope else "td", content, scope=scope, class_=kind))
        return tag("tr", *tags)

    head, body = tag("thead", row(heads, is_head=True)), tag("tbody", *map(row, rows))
    return scrolling(label, tag("table", head, body))


def names(labels: Iterable[str]) -> Markup:
    """A few, which unfold to all."""
    every = [line(label) for label in dict.fromkeys(labels)]
    if len(every) <= _NAMES_SHOWN:
        return join([", ".join(every)])
    return fold(listed(every, _NAMES_SHOWN - 1), ", ".join(every[_NAMES_SHOWN - 1 :]))


def places(sightings: Iterable[tuple[Result, str]]) -> Markup:
    """Scenarios or processes, each with a remark, under the cells that have the same ones."""
    seen = list(sightings)
    labels: dict[Cell, list[str]] = {cell: [] for cell in cells_of([result for result, _ in seen])}
    for result, remark in seen:
        labels[Cell.of(result)].append(name_of(result) + remark)
    alike: dict[tuple[str, ...], list[str]] = {}
    for cell, own in labels.items():
        alike.setdefault(tuple(dict.fromkeys(own)), []).append(cell.name)
    return join(
        tag("div", tag("b", ", ".join(cells)), tag("div", names(own)))
        for own, cells in alike.items()
    )


def name_of(result: Result) -> str:
    """Without the cell, which the page gives apart."""
    return result.id if result.pid is None else result.label
