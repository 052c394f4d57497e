"""The geometry and colours of drawings. The templates turn them into SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

# Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE = ("#0072b2", "#009e73", "#d55e00", "#cc79a7", "#e69f00", "#56b4e9", "#7f7f7f", "#b8a900")

_RIGHT_MARGIN, _BOTTOM_MARGIN = 12, 32


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float
    tip: str  # shows under the pointer

    @property
    def right(self) -> float:
        return self.x + self.width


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


@dataclass(frozen=True)
class Axes:
    width: float
    height: float
    left: float
    right: float
    bottom: float
    x_ticks: tuple[tuple[float, str], ...]  # each a coordinate and its label
    y_ticks: tuple[tuple[float, str], ...]

    @staticmethod
    def of(x: Scale, y: Scale, x_values: Sequence[float] = ()) -> "Axes":
        """X_VALUES get ticks, in place of round ones."""
        x_ticks = tuple((x(tick), f"{tick:g}") for tick in x_values or x.ticks())
        y_ticks = tuple((y(tick), f"{tick:g}") for tick in y.ticks(4))
        size = x.end + _RIGHT_MARGIN, y.start + _BOTTOM_MARGIN
        return Axes(*size, x.start, x.end, y.start, x_ticks, y_ticks)


@dataclass(frozen=True)
class Curve:
    label: str
    colour: str
    points: tuple[tuple[float, float], ...]
