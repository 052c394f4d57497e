"""What the benchmarks share."""

import statistics
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[2]


def medians(rounds: int, *measures: Callable[[], float]) -> list[float]:
    """Alternating, so that other load on the machine falls on all alike."""
    taken = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*taken, strict=True)]


def judge(what: str, figures: str, ratio: float, target: float) -> bool:
    verdict = "met" if ratio <= target else "MISSED"
    print(f"{what}: {figures}; ratio {ratio:.2f} (target: at most {target}, {verdict})", flush=True)
    return ratio <= target


def run_chosen(*benchmarks: Callable[[], bool]) -> NoReturn:
    """Those that the command line names, or else all."""
    chosen = [each for each in benchmarks if each.__name__ in sys.argv[1:]]
    met = [benchmark() for benchmark in chosen or benchmarks]
    sys.exit(not all(met))
