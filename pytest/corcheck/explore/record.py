"""What has become of a batch so far. Its worker saves this often, so that Ctrl-C loses nothing."""

import pickle
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from corcheck.model.exploration import Failure
from corcheck.model.result import Result

UNSATISFIED = "unsatisfiable-constraints"
MISSING = "missing-dependency"
FAILS = "fails-without-profiler"
CRASHES = "crashes-without-profiler"


class Obstacle(NamedTuple):
    """Why a method cannot be compiled, through no fault of the subject's."""

    cause: str
    detail: str = ""

    @staticmethod
    def of(failure: Failure) -> "Obstacle":
        if failure.exception == "FileNotFoundException":
            return Obstacle(MISSING, failure.message)
        return Obstacle(FAILS, f"{failure.exception}: {failure.message}")


@dataclass
class Record:
    parts: list[Result] = field(default_factory=list)  # one for each process that counts
    compiled: set[int] = field(default_factory=set)
    obstacles: dict[int, Obstacle] = field(default_factory=dict)
    refused: dict[int, str] = field(default_factory=dict)  # the exception, with the subject only
    lost: dict[int, str] = field(default_factory=dict)  # the rule of the ending that it caused
    left: set[int] = field(default_factory=set)  # they have not had their whole turn
    running: Path | None = None  # the directory of the process that is under the layer now

    def save(self, file: Path) -> None:
        draft = file.with_suffix(".draft")
        draft.write_bytes(pickle.dumps(self))
        draft.replace(file)

    @staticmethod
    def load(file: Path, tokens: Iterable[int]) -> "Record":
        """TOKENS are all left if no worker got to them."""
        saved: Record = pickle.loads(file.read_bytes()) if file.exists() else Record(left={*tokens})
        return saved
