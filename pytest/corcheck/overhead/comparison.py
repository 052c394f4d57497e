"""Each figure with and without the profiler, and the verdict on each budget."""

import functools
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum

from corcheck.base.errors import Status
from corcheck.model.budget import Budget, Figure
from corcheck.overhead import intervals


@dataclass(frozen=True)
class Compared:
    figure: Figure
    rounds_without: Sequence[float]
    rounds_with: Sequence[float]
    understated: str = ""  # why the real cost may be higher than the interval says

    @functools.cached_property
    def ratio(self) -> intervals.Ratio:
        return intervals.of_pairs(self.rounds_without, self.rounds_with)

    @property
    def without(self) -> float:
        return statistics.geometric_mean(self.rounds_without)

    @property
    def with_it(self) -> float:
        return statistics.geometric_mean(self.rounds_with)

    @property
    def difference(self) -> float:
        return self.with_it - self.without

    @property
    def loss(self) -> tuple[float, float]:
        """The least and the most by which it is worse, as fractions of `without`."""
        low, high = self.ratio.low - 1, self.ratio.high - 1
        return (low, high) if self.figure.more_is_worse else (-high, -low)

    @property
    def is_worse(self) -> bool:
        return self.loss[0] > 0

    @property
    def verdict(self) -> str:
        return "worse" if self.is_worse else "better" if self.loss[1] < 0 else "within noise"


class Standing(Enum):
    """In the order in which they decide the exit status."""

    UNMEASURED = Status.ERROR
    EXCEEDED = Status.FAILED
    UNDECIDED = Status.NOTHING_TESTED
    MET = Status.PASSED


@dataclass(frozen=True)
class Judged:
    budget: Budget
    standing: Standing
    loss: tuple[float, float] | None = None  # in the terms of the budget's limit
    reason: str = ""  # if the interval is not the reason


def judge(
    budget: Budget, compared: Mapping[str, Compared], unmeasured: Mapping[str, str]
) -> Judged:
    if (found := compared.get(budget.figure.key)) is None:
        return Judged(budget, Standing.UNMEASURED, reason=unmeasured[budget.figure.key])
    least, most = (bound * (1 if budget.is_relative else found.without) for bound in found.loss)
    if least > budget.limit:
        return Judged(budget, Standing.EXCEEDED, (least, most))
    if most > budget.limit or found.understated:
        return Judged(budget, Standing.UNDECIDED, (least, most), found.understated)
    return Judged(budget, Standing.MET, (least, most))


def status_of(judged: Sequence[Judged]) -> Status:
    standings = {each.standing for each in judged}
    return next((each for each in Standing if each in standings), Standing.MET).value
