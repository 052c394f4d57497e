"""What a trace says as a whole."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from corcheck.base.text import listed
from corcheck.model.finding import Finding
from corcheck.model.tally import Activity, Tally

_THREADS_SHOWN = 16


@dataclass(frozen=True)
class Call:
    thread: str
    activity: Activity
    number: int = 0  # how many of these the thread has begun
    since_ns: int = (
        0  # when the thread's latest callback began, on the monotonic clock; 0 if unknown
    )
    os_id: int = 0  # the thread's; 0 if unknown


@dataclass(frozen=True)
class Rewrite:
    """A stage that the subject's rewrite of a method has reached."""

    module: str
    token: int
    stage: str
    rule: str = ""  # the one that a rejected body broke
    listing: str = ""  # for the stage `listed`: the IL before and after


@dataclass(frozen=True)
class Summary:
    ready: bool  # Initialize succeeded
    finished: bool  # Shutdown was seen
    complete: bool  # recording never stopped for lack of space
    stop_reason: str | None  # unless it is complete
    fault_fired: bool
    runtime: str | None  # its version
    mask: str | None
    errors: tuple[str, ...]  # what the trace's writer reported of itself
    events: Mapping[str, int]
    in_progress: tuple[Call, ...]  # those that never returned
    invariants: Mapping[str, int]  # how often each was checked
    violations: tuple[str, ...]  # the first few
    violation_count: int

    # Empty unless the layer wrote the trace.
    tally: Tally
    findings: tuple[Finding, ...]
    rewrites: frozenset[Rewrite]

    @property
    def runtime_major(self) -> int | None:
        major = re.search(r"\d+", self.runtime or "")
        return int(major[0]) if major else None

    @property
    def deadlocked(self) -> bool:
        """The layer ended the process, in which a lock finding had really happened."""
        return "Deadlocked" in self.events

    @property
    def asked_to_detach(self) -> bool:
        return any(each.method == "RequestProfilerDetach" for each in self.tally.activities)

    def describe_in_progress(self) -> str:
        return describe_calls(self.in_progress)


def describe_calls(in_progress: Iterable[Call]) -> str:
    by_thread: dict[str, list[str]] = {}
    for call in in_progress:
        by_thread.setdefault(call.thread, []).append(call.activity.name)
    calls = [f"{' > '.join(names)} on thread {thread}" for thread, names in by_thread.items()]
    if not calls:
        return "no callback was in progress"
    return f"in progress: {listed(calls, _THREADS_SHOWN)}"
