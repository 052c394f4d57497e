"""Watches an injected run that takes longer than the undisturbed one, to end it early if it hangs.

Time in which the machine kept the app from running counts against no limit.
"""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from corcheck.launch import files
from corcheck.launch.census import Census
from corcheck.launch.request import Launch, Scenario
from corcheck.model.evidence import Process
from corcheck.model.plan import SURVEY, Plan
from corcheck.model.summary import Call
from corcheck.system import procfs, wine
from corcheck.system.procfs import Task
from corcheck.traces import summaries

_MOST_STRETCH = 5  # of the time limit, on a busy machine
_MARGIN_SECONDS = 0.5  # beyond the undisturbed run's time, before the first look
_STILL_SECONDS = 1.0
_SECONDS_BETWEEN_READS = 1.0  # of the traces
# A callback is stuck after this many times the whole undisturbed run, and at least these seconds.
_PATIENCE = 10
_BUSY_SECONDS = 6.0
_WAITING_SECONDS = 12.0  # it outlasts the common time-outs of 5 and 10 s
_FINALIZER = ".NET Finalizer"
# Outside a callback these serve the runtime and the outside world, and release no callback.
_HOUSEKEEPERS = (
    _FINALIZER,
    ".NET SynchManag",
    ".NET EventPipe",
    ".NET DebugPipe",
    ".NET SigHandler",
)
_ASLEEP = "every thread was blocked, and none could wake before the time limit"


def of(launch: Launch, limit: float | None, directory: Path, traces: Census) -> "Vigil | None":
    """Only for a run that follows an undisturbed one or is injected, and that ends by itself."""
    if launch.plan is None or launch.plan == SURVEY or not limit or launch.stop.after:
        return None

    def of_processes() -> list[Path]:
        if isinstance(launch.app, Scenario):
            return [directory / files.LAYER_TRACE]
        return [each.file for each in traces.members() if each.is_running]

    plan = replace(launch.plan, held_seconds=launch.held_seconds)
    return Vigil(plan, limit, of_processes, wine.clock_lead_ns(launch.platform))


class Vigil:
    def __init__(
        self, plan: Plan, limit: float, traces: Callable[[], Sequence[Path]], lead_ns: int = 0
    ) -> None:
        """The app's clock is LEAD_NS ahead of ours."""
        self._lead = lead_ns / 1e9
        self._natural, self._limit, self._traces = plan.natural_seconds, limit, traces
        self._held = plan.held_seconds
        self._judges_by_time = bool(plan.natural_seconds) and not plan.is_replay
        self._began = self._looked = self._still_since = self._waited_at = time.monotonic()
        self._read_at = self._starved = 0.0
        self._reprieve: float | None = None  # until the waits end that a stuck callback may need
        self._tasks: dict[int, Task] = {}
        self._housekeepers: set[int] = set()
        self.seconds = limit  # how long the app has had, once it is to be ended
        self._proof = ""  # why that was before the limit

    def is_over(self, members: Callable[[], Sequence[int]]) -> bool:
        """Call it a few times a second."""
        now = time.monotonic()
        if now - self._began < min(self._natural + _MARGIN_SECONDS, self._limit):
            return False
        self._look(members(), now)
        if now - self._began >= min(self._limit + self._starved, self._limit * _MOST_STRETCH):
            return True
        self._proof = self._hang(members, now)
        if self._proof:
            self.seconds = round(now - self._began, 1)
        return bool(self._proof)

    def with_proof(self, processes: Sequence[Process]) -> list[Process]:
        return [replace(p, ending=replace(p.ending, hang_proof=self._proof)) for p in processes]

    def _look(self, pids: Sequence[int], now: float) -> None:
        processes = [procfs.tasks_of(pid) for pid in pids]
        before, self._tasks = self._tasks, {task.id: task for each in processes for task in each}
        self._housekeepers = {number for each in processes for number in _housekeepers(each)}
        tasks = self._tasks.values()
        queued = (t.queued - (before[t.id].queued if t.id in before else 0) for t in tasks)
        on_disk = any(task.is_on_disk for task in tasks)
        self._starved += max([*queued, (now - self._looked) * on_disk])
        self._looked = now
        workers = [task for task in tasks if task.id not in self._housekeepers]
        has_moved = before != self._tasks or any(t.is_running or t.is_on_disk for t in tasks)
        if has_moved or not workers or any(map(self._may_wake, workers)):
            self._still_since = now
        if any(self._may_wake(task) and not task.is_running for task in workers):
            self._waited_at = now

    @property
    def _is_still(self) -> bool:
        return self._looked - self._still_since >= _STILL_SECONDS

    def _may_wake(self, task: Task) -> bool:
        return task.sleep <= self._limit

    def _hang(self, members: Callable[[], Sequence[int]], now: float) -> str:
        least = _BUSY_SECONDS if now - self._waited_at >= _BUSY_SECONDS else _WAITING_SECONDS
        patience = max(least, _PATIENCE * self._natural) + self._held
        is_late = self._judges_by_time and now - self._began - self._starved >= patience
        if not (self._is_still or is_late) or now - self._read_at < _SECONDS_BETWEEN_READS:
            return ""
        self._read_at = now
        if (calls := self._callbacks()) is None:
            return ""
        self._look(members(), time.monotonic())  # a thread may have woken during the read
        busy = [task for task in self._tasks.values() if self._is_at_work(task, calls)]
        if self._is_still and not any(map(self._may_wake, busy)):
            return _ASLEEP
        ages = (now + self._lead - c.since_ns / 1e9 - self._starved for c in calls if c.since_ns)
        if not is_late or max(ages, default=0) < patience:
            self._reprieve = None
            return ""
        if self._reprieve is None:
            sleeps = [task.sleep for task in busy if self._may_wake(task)]
            self._reprieve = now + max(sleeps) + _STILL_SECONDS if any(sleeps) else now
        if now < self._reprieve:
            return ""
        return (
            f"a callback had not returned after {math.floor(patience)} s, and the whole undisturbed"
            f" run took {self._natural:.1f} s; a replay waits for the full time limit"
        )

    def _callbacks(self) -> list[Call] | None:
        """Those in progress. None if a trace cannot be read."""
        calls: list[Call] = []
        for summary in map(summaries.read_if_possible, self._traces()):
            if summary is None:
                return None
            calls += [call for call in summary.in_progress if call.activity.kind != "api"]
        return calls

    def _is_at_work(self, task: Task, calls: Sequence[Call]) -> bool:
        """A callback whose thread is unknown may be on any of them."""
        if task.name == _FINALIZER and not calls:
            return True  # the app may be waiting for a finalizer or a ProcessExit handler
        hosts = {call.os_id for call in calls if call.os_id or call.thread != "t1:main"}
        return task.id not in self._housekeepers or task.id in hosts or 0 in hosts


def _housekeepers(tasks: Sequence[Task]) -> Iterable[int]:
    """The oldest of each name: a thread that the profiler starts inherits its starter's name."""
    return {task.name: task.id for task in reversed(tasks) if task.name in _HOUSEKEEPERS}.values()
