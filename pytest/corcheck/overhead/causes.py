"""Divides each clear difference among the callbacks and flags behind it, and says what is left.

The stopwatch has timed the runtime's own work in both arms. The callbacks' times are from the run
under the layer, so they are estimates.
"""

import re
import statistics
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from corcheck.base.text import counted
from corcheck.model.budget import Figure
from corcheck.model.tally import Activity, Usage
from corcheck.overhead import intervals, runs
from corcheck.overhead.comparison import Compared
from corcheck.overhead.experiment import Measured
from corcheck.overhead.runs import Activities, Counts

_LEAST_LOSS = 0.02  # a smaller difference is not worth explaining
_LEAST_SHARE = 0.05  # of a difference, for a cause to be named
_MOST_LEFT = 0.25  # of a difference, for it to count as explained
_CAUSES_SHOWN = 4
_FEW_METHODS = 10

_IN_PAUSE = re.compile(
    r"GarbageCollection.*|Runtime(Suspend|Resume|Thread).*|.*References2?|ObjectsAllocatedByClass"
    r"|FinalizeableObjectQueued"
)
_HEAP_WALK = "MONITOR_GC, the heap walk"
_AGAINST_PRECOMPILED = (
    "MONITOR_ENTERLEAVE",
    "MONITOR_CODE_TRANSITIONS",
    "DISABLE_ALL_NGEN_IMAGES",
    "USE_PROFILE_IMAGES",
)
# What these cost is spread through the app's own code, where nothing can time it.
_SLOWING_CODE = {
    "ENABLE_OBJECT_ALLOCATED": "takes every allocation off the fast path",
    "DISABLE_OPTIMIZATIONS": "leaves all code unoptimised",
    "DISABLE_INLINING": "stops inlining",
    "HIGH_DISABLE_TIERED_COMPILATION": "stops tiering, and profile-guided optimisation with it",
    "MONITOR_CODE_TRANSITIONS": "adds a stub to every native call",
    "MONITOR_ENTERLEAVE": "adds hook calls to methods",
}
_SLOWING_COLLECTION = {"HIGH_MONITOR_GC_MOVED_OBJECTS": "walks the moved objects"}


@dataclass(frozen=True)
class Cause:
    seconds: float
    what: str


@dataclass(frozen=True)
class Explanation:
    figure: Figure
    difference: float  # in seconds
    causes: Sequence[Cause]
    suspects: Sequence[str]  # for the part that is left; nothing has timed them

    @property
    def left(self) -> float:
        """0 if the causes account for most of the difference."""
        left = self.difference - sum(cause.seconds for cause in self.causes)
        return left if left > _MOST_LEFT * self.difference else 0.0


def flags_of(counts: Counts) -> list[str]:
    masks = (each.mask or "" for each in counts.summaries)
    return list(dict.fromkeys(flag for mask in masks for flag in re.findall(r"[A-Z_]{4,}", mask)))


def is_clear(compared: Compared) -> bool:
    return compared.is_worse and abs(compared.ratio.value - 1) >= _LEAST_LOSS


def explain(compared: Mapping[str, Compared], found: Measured) -> list[Explanation]:
    if found.counts is None:
        return []
    accountant = _Accountant(found, found.counts)
    clear = {key: each for key, each in compared.items() if is_clear(each)}
    explained = [accountant.of_startup(clear["startup"])] if "startup" in clear else []
    if work := [clear[key] for key in ("cpu_per_request", "wall", "cpu") if key in clear]:
        explained.append(accountant.of_work(max(work, key=lambda each: each.difference)))
    if "gc_pause" in clear:
        explained.append(accountant.of_pause(clear["gc_pause"]))
    return explained


class _Accountant:
    def __init__(self, found: Measured, counts: Counts) -> None:
        self._found, self._counts, self._flags = found, counts, flags_of(counts)

    def of_startup(self, compared: Compared) -> Explanation:
        activities = self._counts.startup
        causes = [
            *_timed(_outside_pauses(activities)),
            self._loading(),
            self._compiling(runs.START_JIT, runs.START_METHODS),
        ]
        return _explanation(compared, causes, self._suspects(activities, 1, ""))

    def of_work(self, compared: Compared) -> Explanation:
        activities, requests = self._counts.work, self._counts.requests
        per = " a request" * (compared.figure.key == "cpu_per_request")
        causes = [
            *_timed(_outside_pauses(activities), requests, per),
            Cause(self._added(runs.WORK_PAUSE), "more time in GC pauses"),
        ]
        if not per:
            causes += [self._loading(), self._compiling(runs.WORK_JIT, runs.WORK_METHODS)]
        return _explanation(compared, causes, self._suspects(activities, requests, per))

    def of_pause(self, compared: Compared) -> Explanation:
        work, per = self._counts.work, " a collection"
        calls = {activity.name: usage.calls for activity, usage in work.items()}
        count = calls.get("GarbageCollectionStarted") or calls.get("RuntimeResumeStarted") or 1
        inside = {a: u for a, u in work.items() if a.kind == "mask" or _is_in_pause(a)}
        walk = inside.pop(Activity("mask", _HEAP_WALK), None)
        if walk:
            inside = {a: usage for a, usage in inside.items() if "References" not in a.name}
        causes = list(_timed(inside, count, per))
        if walk:
            # The layer slows the walk down, by its own work for each object.
            most = compared.difference - sum(cause.seconds for cause in causes)
            objects = _calls(calls.get("ObjectReferences", 0) / count, per)
            what = f"{_HEAP_WALK}, with its callbacks (ObjectReferences: {objects})"
            causes.append(Cause(min(walk.ns / 1e9 / count, most), what))
        return _explanation(compared, causes, self._flagged(_SLOWING_COLLECTION))

    def _loading(self) -> Cause:
        initialize = self._counts.startup.get(Activity("callback", "Initialize"), Usage())
        return Cause(self._added(runs.LOADING) - initialize.ns / 1e9, "loading the library")

    def _compiling(self, seconds: str, methods: str) -> Cause:
        before, after = (statistics.median(each or [0]) for each in self._columns(methods))
        if after - before <= max(_FEW_METHODS, _LEAST_SHARE * before):
            return Cause(self._added(seconds), "the JIT, which takes longer for the same methods")
        what = f"the JIT, for {after - before:,.0f} more methods"
        if flags := [flag for flag in _AGAINST_PRECOMPILED if flag in self._flags]:
            what += f": {flags[0]} turns ReadyToRun code off"
            if "HIGH_DISABLE_TIERED_COMPILATION" in self._flags:
                what += ", and HIGH_DISABLE_TIERED_COMPILATION has each one fully optimised"
        elif "MONITOR_CACHE_SEARCHES" in self._flags:
            what += ": the profiler's own, or ones that JITCachedFunctionSearchStarted refused"
        return Cause(self._difference(seconds), what)

    def _suspects(self, activities: Activities, units: int, per: str) -> list[str]:
        hooks = sum(
            usage.calls for activity, usage in activities.items() if activity.kind == "hook"
        )
        summaries = self._counts.summaries
        rewritten = sum(each.stage == "replaced" for one in summaries for each in one.rewrites)
        return [
            *[f"the hooks ({_calls(hooks / units, per)})"] * bool(hooks),
            *[f"the new IL of {counted(rewritten, 'method')}"] * bool(rewritten),
            *self._flagged(_SLOWING_CODE),
        ]

    def _flagged(self, effects: Mapping[str, str]) -> list[str]:
        return [f"{flag}, which {does}" for flag, does in effects.items() if flag in self._flags]

    def _columns(self, key: str) -> tuple[list[float], list[float]]:
        pairs = zip(self._found.without, self._found.with_it, strict=True)
        known = [(a[key], b[key]) for a, b in pairs if key in a and key in b]
        return [a for a, _ in known], [b for _, b in known]

    def _difference(self, key: str) -> float:
        differences = [after - before for before, after in zip(*self._columns(key), strict=True)]
        return statistics.median(differences or [0.0])

    def _added(self, key: str) -> float:
        """0 if noise could account for it."""
        before, after = self._columns(key)
        if len(after) < 2 or not all(after):
            return 0.0
        is_noise = all(before) and intervals.of_pairs(before, after).low <= 1
        return 0.0 if is_noise else self._difference(key)


def _is_in_pause(activity: Activity) -> bool:
    return activity.kind == "callback" and bool(_IN_PAUSE.fullmatch(activity.name))


def _outside_pauses(activities: Activities) -> Activities:
    """A callback's time includes its API calls."""
    own = ((a, usage) for a, usage in activities.items() if a.kind in ("callback", "hook"))
    return {activity: usage for activity, usage in own if not _is_in_pause(activity)}


def _timed(activities: Activities, units: int = 1, per: str = "") -> Iterator[Cause]:
    for activity, usage in activities.items():
        calls = f" ({_calls(usage.calls / units, per)})" * (activity.kind != "mask")
        yield Cause(usage.ns / 1e9 / units, activity.name + calls)


def _calls(number: float, per: str) -> str:
    shown = f"{number:,.0f}" if number >= 10 else f"{number:.2g}"
    return f"{shown} {'call' if shown == '1' else 'calls'}{per}"


def _explanation(
    compared: Compared, causes: Iterable[Cause], suspects: Sequence[str]
) -> Explanation:
    ranked = sorted((each for each in causes if each.seconds > 0), key=lambda each: -each.seconds)
    # They were timed in other runs, and one may lie within another, so they can add up to more.
    excess = max(1.0, sum(each.seconds for each in ranked) / compared.difference)
    ranked = [Cause(each.seconds / excess, each.what) for each in ranked]
    least = _LEAST_SHARE * compared.difference
    named = [each for each in ranked if each.seconds >= least][:_CAUSES_SHOWN]
    others = ranked[len(named) :]
    if (seconds := sum(each.seconds for each in others)) >= least:
        named.append(Cause(seconds, f"{len(others)} smaller, led by {others[0].what}"))
    return Explanation(compared.figure, compared.difference, named, suspects)
