"""Shows that a run is moving: a character for each scenario, and a line when none comes."""

import contextlib
import threading
import time
from collections.abc import Iterator
from typing import TextIO

from corcheck.colour import Brush
from corcheck.results import Outcome, Result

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
    def __init__(self, total: int, screen: TextIO) -> None:
        self._total, self._done, self._screen = total, 0, screen
        self._started, self._brush = time.monotonic(), Brush(screen)

    def __call__(self, result: Result) -> None:
        self._done += 1
        line_is_full = self._done % _MARKS_PER_LINE == 0 or self._done == self._total
        end = f" [{self._done}/{self._total}]\n" if line_is_full else ""
        self._write(self._brush.paint(_MARKS[result.outcome], result.outcome.value) + end)

    @contextlib.contextmanager
    def ticking(self, interval: float = _SECONDS_PER_LINE) -> Iterator[None]:
        over = threading.Event()

        def tick() -> None:
            while not over.wait(interval):
                elapsed = time.monotonic() - self._started
                self._write(f" [{self._done}/{self._total} after {elapsed:.0f} s]\n")

        thread = threading.Thread(target=tick, daemon=True)
        thread.start()
        try:
            yield
        finally:
            over.set()
            thread.join()

    def _write(self, text: str) -> None:
        with contextlib.suppress(BrokenPipeError):
            print(text, end="", file=self._screen, flush=True)
