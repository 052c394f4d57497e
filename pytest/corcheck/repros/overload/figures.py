"""What one variant did under one kind of GC."""

import bisect
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field

from corcheck.launch.notes import Span
from corcheck.repros.overload.load import Burst

STEP_SECONDS = 0.02  # of the time series


@dataclass
class Measured:
    name: str
    gc: str
    bursts: list[Burst] = field(default_factory=list)
    pauses: list[list[Span]] = field(default_factory=list)  # for each burst
    by_heap: list[tuple[int, float]] = field(default_factory=list)  # live bytes, and a pause in ms
    callbacks: dict[str, int] = field(default_factory=dict)
    background_gc: bool = False
    advice: list[str] = field(default_factory=list)  # the layer's, for a subject

    def latency_ms(self, percent: float) -> float:
        return latency(self.bursts, percent) * 1e3

    @property
    def requests_per_s(self) -> float:
        seconds = sum(burst.end - burst.start for burst in self.bursts)
        return sum(len(burst.requests) for burst in self.bursts) / seconds

    @property
    def pauses_ms(self) -> list[float]:
        return [(end - start) * 1e3 for burst in self.pauses for start, end in burst]

    @property
    def pause_ms(self) -> float | None:
        return statistics.median(self.pauses_ms) if self.pauses_ms else None

    def timeline(self) -> tuple[list[tuple[float, int, float]], list[Span]]:
        """With the bursts end to end: the time, the queue and the worst latency; and the pauses."""
        steps, pauses, offset = [], [], 0.0
        for burst, its_pauses in zip(self.bursts, self.pauses, strict=True):
            steps += [(offset + at, queued, worst) for at, queued, worst in _steps(burst)]
            pauses += [(offset + a - burst.start, offset + b - burst.start) for a, b in its_pauses]
            offset += burst.end - burst.start
        return steps, pauses

    def as_json(self) -> dict[str, object]:
        steps, pauses = self.timeline()
        percentiles = {f"p{p}_ms": round(self.latency_ms(p), 3) for p in (50, 90, 99)}
        return {
            "name": self.name,
            "gc": self.gc,
            **percentiles,
            "max_ms": round(self.latency_ms(100), 3),
            "requests_per_s": round(self.requests_per_s, 1),
            "most_queued": max(queued for _, queued, _ in steps),
            "queued": [{"s": round(at, 3), "requests": queued} for at, queued, _ in steps],
            "pauses": [{"s": round(a, 3), "ms": round((b - a) * 1e3, 3)} for a, b in pauses],
            "pause_by_heap": [
                {"live_bytes": size, "ms": round(ms, 3)} for size, ms in self.by_heap
            ],
            "callbacks": self.callbacks,
            "background_gc": self.background_gc,
            "advice": self.advice,
        }


def latency(bursts: Sequence[Burst], percent: float) -> float:
    """That percentile, in seconds from when each request was due."""
    ranked = sorted(end - due for burst in bursts for due, end in burst.requests)
    return ranked[math.ceil(len(ranked) * percent / 100) - 1]


def _steps(burst: Burst) -> Sequence[tuple[float, int, float]]:
    """For each step: the most requests that were due and unanswered, and the worst latency."""
    count = math.floor((burst.end - burst.start) / STEP_SECONDS) + 1
    queued, worst = [0] * count, [0.0] * count
    dues, ends = (sorted(column) for column in zip(*burst.requests, strict=True))

    def step(moment: float) -> int:
        return math.floor((moment - burst.start) / STEP_SECONDS)

    for due, end in burst.requests:
        worst[step(due)] = max(worst[step(due)], (end - due) * 1e3)
    for moment in (*dues, *ends):
        waiting = bisect.bisect_right(dues, moment) - bisect.bisect_right(ends, moment)
        queued[step(moment)] = max(queued[step(moment)], waiting)
    return [(number * STEP_SECONDS, queued[number], worst[number]) for number in range(count)]
