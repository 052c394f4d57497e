"""The ratio of two quantities that were measured in pairs, with its confidence interval."""

import functools
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

# Not 95%: a table has eight figures, so one table in three would show a cost that is not there.
CONFIDENCE = 0.99

_MOST_LOG = 20.0  # few pairs can give an interval that overflows


@dataclass(frozen=True)
class Ratio:
    value: float
    low: float
    high: float


def of_pairs(without: Sequence[float], with_it: Sequence[float]) -> Ratio:
    """A paired t-interval of the logarithms. It takes two pairs or more, all above 0.

    Pairs cancel the machine's slow changes of speed, and logarithms tame its hiccups.
    """
    logs = [math.log(after / before) for before, after in zip(without, with_it, strict=True)]
    mean = statistics.fmean(logs)
    margin = critical_t(len(logs) - 1) * statistics.stdev(logs) / math.sqrt(len(logs))
    margin = min(margin, _MOST_LOG)
    return Ratio(math.exp(mean), math.exp(mean - margin), math.exp(mean + margin))


@functools.cache
def critical_t(freedom: int) -> float:
    """Student's t lies within this of 0, with the chance CONFIDENCE."""
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        low, high = (angle, high) if _chance(angle, freedom) < CONFIDENCE else (low, angle)
    return math.sqrt(freedom) * math.tan(high)


def _chance(angle: float, freedom: int) -> float:
    """That |t| < sqrt(FREEDOM) tan(ANGLE). For a whole FREEDOM it is a finite series."""
    is_odd, cosine = freedom % 2, math.cos(angle)
    term, series = cosine**is_odd, 0.0
    for power in range(is_odd, freedom - 1, 2):
        series += term
        term *= cosine**2 * (power + 1) / (power + 2)
    series *= math.sin(angle)
    return (angle + series) * 2 / math.pi if is_odd else series
