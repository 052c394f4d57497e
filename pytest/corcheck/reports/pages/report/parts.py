"""What several sections say of a result: how it ended, and where it ran."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from corcheck.base.text import short_path
from corcheck.model.result import Outcome, Result, by_cell
from corcheck.reports.pages.report import cutting
from corcheck.reports.pages.report.cutting import Folded
from corcheck.runtimes import modes

_NAMES_UNFOLDED = 3


@dataclass(frozen=True)
class Badge:
    state: str  # a class in report.css, with a sign in parts.html
    words: str


@dataclass(frozen=True)
class Link:
    words: str
    anchor: str


@dataclass(frozen=True)
class Cell:
    label: str | None  # None under exec, where the app chooses its runtime
    words: tuple[str, ...]  # the runtime, the platform, and the mode if it is not the default

    @property
    def name(self) -> str:
        return " ".join(self.words)


@dataclass(frozen=True)
class Place:
    """Scenarios or processes, and the cells that have just these."""

    cells: tuple[str, ...]
    names: Folded[str]


@dataclass(frozen=True)
class Remarks:
    """What a failed result has to say beyond its findings. Any of these may be empty."""

    rate: str
    details: str
    kept_directory: str


def badge(outcome: Outcome) -> Badge:
    return Badge(outcome.value, outcome.value.replace("-", " "))


def badge_of(result: Result) -> Badge:
    if result.outcome is Outcome.NOT_EXERCISED and result.not_loaded:
        return Badge("error", "not loaded")
    return badge(result.outcome)


def name_of(result: Result) -> str:
    """Without the cell, which the page gives apart."""
    return result.label if result.process else result.id


def remarks_of(result: Result) -> Remarks:
    kept = cutting.name(short_path(result.kept)) if result.kept else ""
    return Remarks(result.rate, cutting.lines(result.reason), kept)


def cell_of(result: Result) -> Cell:
    # Two cells may have the same major version, if they were asked for by more than that.
    cell = result.cell
    by_major = not cell.label or cell.label.startswith(f"net{cell.runtime}-")
    version = cell.runtime if by_major else cell.version
    mode = None if cell.mode == modes.DEFAULT else cell.mode
    words = (f".NET {version}" if version else None, cell.platform and str(cell.platform), mode)
    return Cell(cell.label, tuple(word for word in words if word) or ("unknown",))


def cells_of(results: Sequence[Result]) -> tuple[Cell, ...]:
    return tuple(dict.fromkeys(cell_of(result) for group in by_cell(results) for result in group))


def places(results: Iterable[Result]) -> tuple[Place, ...]:
    return named_places([(result, name_of(result)) for result in results])


def named_places(named: Sequence[tuple[Result, str]]) -> tuple[Place, ...]:
    """Each result comes with the name to list it by."""
    names_in: dict[Cell, list[str]] = {cell: [] for cell in cells_of([r for r, _ in named])}
    for result, name in named:
        names_in[cell_of(result)].append(name)
    cells_with: dict[tuple[str, ...], list[str]] = {}
    for cell, own in names_in.items():
        cells_with.setdefault(tuple(dict.fromkeys(own)), []).append(cell.name)
    return tuple(
        Place(tuple(cells), cutting.folded(map(cutting.line, names), _NAMES_UNFOLDED))
        for names, cells in cells_with.items()
    )
