"""The unit of a run: one scenario in one cell of the matrix."""

from dataclasses import dataclass
from pathlib import Path

from corcheck.checks import checkfile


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
