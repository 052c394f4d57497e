"""The unit of a run: one scenario in one cell of the matrix."""

from dataclasses import dataclass
from pathlib import Path

from corcheck import checkfile


@dataclass(frozen=True)
class Work:
    path: Path  # with the shape, if it has one
    cell: str  # its label

    @property
    def group(self) -> str:
        """Equal for the shapes of one file, which share a process. It is the same on any host."""
        return f"{self.cell} {checkfile.scenario_id(checkfile.split(self.path)[0])}"

    def as_word(self) -> str:
        return f"{self.cell}={self.path}"

    @staticmethod
    def from_word(word: str) -> "Work":
        cell, _, path = word.partition("=")
        return Work(Path(path), cell)
