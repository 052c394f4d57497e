"""The geometry and colours of drawings. The templates turn them into SVG."""

import math
from dataclasses import dataclass

# Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE = ("#0072b2", "#009e73", "#d55e00", "#cc79a7", "#e69f00", "#56b4e9", "#7f7f7f", "#b8a900")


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
