"""The unit of a run: one scenario in one cell of the matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from corcheck.checks import checkfile
from corcheck.product import corpus
from corcheck.runtimes.matrix import Choice


@dataclass(frozen=True)
class Work:
    path: Path  # with the shape, if it has one
    cell: str  # its label

    @property
    def group(self) -> str:
        """Equal for the shapes of one file, which share a process. It is the same on any host."""
        return f"{self.cell} {checkfile.scenario_id(checkfile.split(self.path)[0])}"

    def name(self, *, among_cells: bool) -> str:
        return checkfile.scenario_id(self.path) + f"[{self.cell}]" * among_cells


def without_later_shapes(works: Sequence[Work], choices: Sequence[Choice]) -> list[Work]:
    """A cell's corpus is the shapes that its runtime can load. Another stays, to be skipped with
    its reason, only if it was chosen without the corpus."""
    chosen, majors = set(works), {choice.label: choice.major for choice in choices}

    def is_later(work: Work) -> bool:
        file, shape = checkfile.split(work.path)
        is_too_new = shape is not None and corpus.first_runtime(shape) > majors[work.cell]
        return is_too_new and Work(file, work.cell) in chosen

    return [work for work in works if not is_later(work)]
