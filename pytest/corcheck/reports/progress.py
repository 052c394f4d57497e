"""Shows that a run is moving: a bar on a terminal, and one growing line anywhere else."""

import contextlib
import math
import os
import time
from collections.abc import Callable
from typing import TextIO

from corcheck.reports import colour

_BAR_WIDTHS = range(10, 41)
_USUAL_COLUMNS = 80  # for a terminal that does not know its size
_SECONDS_PER_FRAME = 0.1
_SECONDS_TO_JUDGE = 2.0  # an earlier estimate of the time left is mostly noise
# CI systems kill a job that is silent, some after ten minutes.
_FIRST_PAUSE, _LONGEST_PAUSE = 30.0, 240.0


class Progress:
    """A context manager. On leaving, the bar is gone, and the line in a log is complete."""

    def __init__(
        self, screen: TextIO, *, verbose: bool = False, clock: Callable[[], float] = time.monotonic
    ) -> None:
        """If VERBOSE, a log gets whole lines, since some CI systems show nothing less."""
        self._screen, self._verbose, self._clock = screen, verbose, clock
        self._has_bar = colour.is_capable(screen)
        self._drawn, self._logged = "", ""  # the bar that is showing; the last stage in the log
        self._written, self._pause = clock(), _FIRST_PAUSE
        self.begin("", None)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self._drawn:
            self._draw("")
        elif self._logged:
            self._write("\n")

    def begin(self, nouns: str, total: int | None, deadline: float | None = None) -> None:
        """Starts a stage, which ends after TOTAL things or at DEADLINE, on the monotonic clock."""
        self._nouns, self._total, self._deadline = nouns, total, deadline
        self._began, self._done, self._failed, self._share = self._clock(), 0, 0, 0.0

    def update(self, done: int, failed: int, share: float | None = None) -> None:
        """SHARE is how much of the work is done, if the things differ in size."""
        self._done, self._failed = done, failed
        self._share = share if share is not None else done / self._total if self._total else 0.0
        self.tick()

    def tick(self) -> None:
        """Call it often."""
        now = self._clock()
        if self._has_bar and (not self._drawn or now - self._written >= _SECONDS_PER_FRAME):
            self._written = now
            self._draw(self._bar(now))
        elif not self._has_bar and now - self._written >= self._pause:
            self._written = now
            self._log(now)

    def _draw(self, text: str) -> None:
        """The cursor waits at the start, so that the echo of Ctrl-C cannot wrap the line."""
        covered = min(len(self._drawn), self._columns() - 1)
        self._drawn = text
        self._write(f"\r{text:{covered}}\r" if covered else f"\r{text}\r")

    def _log(self, now: float) -> None:
        if self._verbose:
            self._write(", ".join(filter(None, [*self._counts(), self._time_left(now)])) + "\n")
            return
        title = f"{'; ' * bool(self._logged)}{self._nouns}:" * (self._logged != self._nouns)
        self._write(f"{title} {self._fraction(now):.0%}")
        self._logged, self._pause = self._nouns, min(2 * self._pause, _LONGEST_PAUSE)

    def _bar(self, now: float) -> str:
        """As much as fits. A line that wrapped could not be erased."""
        room, (done, failed), left = self._columns() - 1, self._counts(), self._time_left(now)
        words = ", ".join(filter(None, (done, failed, left)))
        width = min(room - len(words) - len("[] "), _BAR_WIDTHS[-1])
        if width in _BAR_WIDTHS:
            return f"[{'#' * int(width * self._fraction(now)):-<{width}}] {words}"
        percent = f"{self._fraction(now):.0%}"
        shorter = (words, f"{percent} {left}".rstrip(), percent)
        return next((each for each in shorter if len(each) <= room), "")

    def _counts(self) -> tuple[str, str]:
        total = f"/{self._total}" * bool(self._total)
        return f"{self._done}{total} {self._nouns}", f"{self._failed} failed" * bool(self._failed)

    def _fraction(self, now: float) -> float:
        if self._deadline is None:
            return min(self._share, 1.0)
        if now >= self._deadline:
            return 1.0
        return min(max(self._share, (now - self._began) / (self._deadline - self._began)), 1.0)

    def _time_left(self, now: float) -> str:
        spent, left = now - self._began, math.inf
        if self._share and spent >= _SECONDS_TO_JUDGE:
            left = spent * (1 - self._share) / self._share
        if self._deadline is not None:
            left = min(left, self._deadline - now)
        if left <= 0:
            return "finishing"
        return "" if left == math.inf else f"{_roughly(left)} left"

    def _columns(self) -> int:
        with contextlib.suppress(OSError):  # the terminal may have hung up
            return os.get_terminal_size(self._screen.fileno()).columns or _USUAL_COLUMNS
        return _USUAL_COLUMNS

    def _write(self, text: str) -> None:
        with contextlib.suppress(BrokenPipeError):
            print(text, end="", file=self._screen, flush=True)


def _roughly(seconds: float) -> str:
    if seconds <= 90:
        return f"{math.ceil(seconds)} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
