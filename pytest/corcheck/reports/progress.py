"""Shows that a run is moving: a character for each scenario, and a line when none comes."""

import contextlib
import time
from typing import TextIO

from corcheck.model.result import Outcome, Result
from corcheck.reports.colour import Brush

_MARKS = {
    Outcome.PASSED: ".",
    Outcome.FAILED: "F",
    Outcome.NOT_EXERCISED: "n",
    Outcome.SKIPPED: "s",
    Outcome.ERROR: "E",
}
_MARKS_PER_LINE = 60
_SECONDS_PER_LINE = 30.0  # CI systems show only whole lines, and kill a job that is silent


class Progress:
    def __init__(self, total: int, screen: TextIO, interval: float = _SECONDS_PER_LINE) -> None:
        self._total, self._done, self._screen = total, 0, screen
        self._started, self._brush = time.monotonic(), Brush(screen)
        self._interval, self._last_line = interval, self._started

    def __call__(self, result: Result) -> None:
        self._done += 1
        line_is_full = self._done % _MARKS_PER_LINE == 0 or self._done == self._total
        end = f" [{self._done}/{self._total}]\n" if line_is_full else ""
        self._write(self._brush.paint(_MARKS[result.outcome], result.outcome.value) + end)

    def tick(self) -> None:
        """Call it often."""
        if (now := time.monotonic()) - self._last_line >= self._interval:
            self._last_line = now
            self._write(f" [{self._done}/{self._total} after {now - self._started:.0f} s]\n")

    def _write(self, text: str) -> None:
        with contextlib.suppress(BrokenPipeError):
            print(text, end="", file=self._screen, flush=True)
