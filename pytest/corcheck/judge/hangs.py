"""What the threads of a hung process were doing, and whether they prove a deadlock."""

import dataclasses
from collections.abc import Iterator, Sequence

from corcheck.base.text import counted, listed
from corcheck.model.ending import Ending, Thread
from corcheck.model.finding import Finding, Related
from corcheck.model.summary import Call

_CYCLE = "it is a deadlock among the profiler's own locks"
_STUCK = "a callback is stuck at one of the profiler's own locks"
_STUCK_NS = 2_000_000_000
_THREADS_SHOWN = 32


def with_threads(hang: Finding, ending: Ending, calls: Sequence[Call]) -> Finding:
    """CALLS are those in progress."""
    if ending.hang_proof:
        hang = dataclasses.replace(hang, history=f"ended early: {ending.hang_proof}")
    if not ending.threads:
        return hang
    cycle = [each for each in ending.threads if _waits_for_itself(each, ending.threads)]
    involved = [
        other
        for each in ending.threads
        if each.awaits or each.is_locking
        for other in (each, *_holders(each, ending.threads))
    ]
    stuck = [each for each in involved if _is_stuck(each, calls, ending.at_ns)]
    threads = sorted(
        ending.threads,
        key=lambda t: (t not in cycle, t not in stuck, not t.holds, not t.during, t.os_id),
    )
    groups: dict[tuple[object, ...], list[Thread]] = {}
    for each in threads:
        groups.setdefault((each.during, each.stack, each.holds, each.awaits), []).append(each)
    shown, hidden = list(groups.values())[:_THREADS_SHOWN], list(groups.values())[_THREADS_SHOWN:]
    related = [part for group in shown for part in _described(group, threads, calls)]
    if hidden:
        related.append(Related(f"and {counted(sum(map(len, hidden)), 'more thread')}", ()))
    proof = f"; {_CYCLE}" if cycle else f"; {_STUCK}" if stuck else ""
    return dataclasses.replace(
        hang,
        message=hang.message + proof,
        stack=threads[0].stack,
        unplaced=True,
        related=(*related, *hang.related),
    )


def at_deadlock(found: Sequence[Finding], ending: Ending, calls: Sequence[Call]) -> list[Finding]:
    """The layer has ended the app early, at its last lock finding. That one shows the threads."""
    last = next((each for each in reversed(found) if each.rule.family == "lock"), None)
    if not (last and ending.threads):
        return list(found)
    threads = with_threads(dataclasses.replace(last, related=()), ending, calls).related
    shown = dataclasses.replace(last, related=(*last.related, *threads))
    return [shown if each is last else each for each in found]


def is_profilers_deadlock(finding: Finding) -> bool:
    """A race need not come again in a control run, and this one needs none."""
    return finding.is_ending and finding.message.endswith((_CYCLE, _STUCK))


def _holders(waiter: Thread, threads: Sequence[Thread]) -> list[Thread]:
    awaited = waiter.awaits and waiter.awaits.address
    return [each for each in threads if any(lock.address == awaited for lock in each.holds)]


def _waits_for_itself(first: Thread, threads: Sequence[Thread]) -> bool:
    reached = _holders(first, threads)
    for each in reached:
        reached += [other for other in _holders(each, threads) if other not in reached]
    return first in reached


def _calls_of(thread: Thread, calls: Sequence[Call]) -> list[Call]:
    return [call for call in calls if call.thread.startswith(f"t{thread.number}:")]


def _is_stuck(thread: Thread, calls: Sequence[Call], now_ns: int) -> bool:
    """A busy app often has a callback that waits for a lock, or holds one, for a moment."""
    own = _calls_of(thread, calls) if thread.during else []
    return any(0 < call.since_ns < now_ns - _STUCK_NS for call in own)


def _name(thread: Thread, calls: Sequence[Call]) -> str:
    own = _calls_of(thread, calls)
    return own[0].thread if own else f'{thread.os_id} "{thread.name}"'


def _described(
    group: Sequence[Thread], threads: Sequence[Thread], calls: Sequence[Call]
) -> Iterator[Related]:
    """The threads of GROUP are all in one place."""
    first = group[0]
    who = f"thread{'s' * (len(group) > 1)} {listed([_name(each, calls) for each in group])}"
    doing = " > ".join(call.activity.name for call in _calls_of(first, calls)) or first.during
    yield Related(f"{who}, in {doing}" if doing else who, first.stack)
    for lock in first.holds:
        yield Related(f"  holds the lock at {lock.address:#x}, taken at", lock.stack)
    if first.awaits:
        names = [
            "itself" if t is first else f"thread {_name(t, calls)}"
            for t in _holders(first, threads)
        ]
        held = f"held by {listed(names)}" if names else "which no living thread is known to hold"
        yield Related(f"  awaits the lock at {first.awaits.address:#x}, {held}", ())
