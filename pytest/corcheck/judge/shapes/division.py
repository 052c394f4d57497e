"""Divides the evidence of a process that ran many shapes among them, by the app's journal.

A shape gets the errors about its methods, the expectations that failed in its turns, and the crash
or hang that came during its turn. Whatever is no one shape's stays with the corpus as a whole.
"""

import dataclasses
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from corcheck.model.ending import Ending
from corcheck.model.evidence import Evidence, Exit, Report, Turn
from corcheck.model.finding import Finding
from corcheck.model.result import REJECTED, Method
from corcheck.model.summary import Rewrite, Summary

Shapes = Mapping[str, Sequence[Method]]

_CLASS = re.compile(r"Corpus\.\w+")
_UNLISTED = "a body of this shape was rejected, as were many others; run it alone to see its IL"


@dataclass(frozen=True)
class Division:
    parts: Mapping[str, Evidence]  # for each shape that is decided, as if it had run alone
    stopped: Sequence[str]  # those of PARTS whose turn never ended
    unfinished: Sequence[str]  # they had begun, and the process ended before it was done with them
    unreached: Sequence[str]
    unnamed: Sequence[str]  # they may have an error that the layer counted without naming them
    by_method: bool  # to name them, the layer must tell each method's findings apart


def module_in(name: str) -> str | None:
    """The corpus's module that has the method or type of this name."""
    named = _CLASS.match(name)
    return f"{named[0]}.dll" if named else None


def divide(
    evidence: Evidence,
    shapes: Shapes,
    counts: Callable[[Finding], bool],
    *,
    by_method: bool,
    may_repeat: bool,
) -> Division:
    """COUNTS picks the errors that matter. BY_METHOD is how the layer ran.

    Unless MAY_REPEAT, a shape whose rejected body has no finding of its own gets one in brief.
    """
    summary, report = evidence.processes[0].summary, _report(evidence)
    assert summary
    errors = [each for each in summary.findings if each.severity == "error" and counts(each)]
    own = _owned(errors, shapes, report.turns)
    stopped = _stopped(evidence, summary)
    running = {turn.shape for turn in report.turns if turn.ended_ns is None}
    ended = [name for name in shapes if name in report.finished and name not in running]

    # The layer names only so many methods for one bug, and counts the rest together.
    unnamed: set[str] = set()
    for rest in (each for each in errors if each.of_one_method and not each.method):
        rejected = _rejected_without_finding(rest, summary.rewrites, shapes, own)
        if rejected is None:
            unnamed |= _running_after_the_named(rest, errors, report, ended)
        elif may_repeat and any(name not in rejected for name in ended):
            unnamed |= rejected
        else:
            brief = dataclasses.replace(rest, message=_UNLISTED, history="", count=1)
            own = {name: found + [brief] * (name in rejected) for name, found in own.items()}
    if unnamed.issuperset(ended):  # the room was gone before the first shape, and would be again
        unnamed.clear()
    # A finding that is not about a body names only the first of the methods that it struck.
    first_only = (f for found in own.values() for f in found if not f.of_one_method and f.count > 1)
    needs_methods = not by_method and any(first_only)
    again = [name for name in ended if needs_methods or name in unnamed]

    parts = {name: _ended_well(evidence, name, own[name]) for name in ended if name not in again}
    parts |= {name: _narrowed(evidence, name, own[name]) for name in stopped}
    begun = {turn.shape for turn in report.turns}
    left = [name for name in shapes if name not in parts and name not in again]
    return Division(
        {name: _with_rewrites_of(part, shapes[name]) for name, part in parts.items()},
        stopped,
        [name for name in left if name in begun],
        [name for name in left if name not in begun],
        again,
        needs_methods,
    )


def failures_of(shape: str, report: Report) -> tuple[str, ...]:
    turns = (turn for turn in report.turns if turn.shape == shape)
    return tuple(line for turn in turns for line in report.failures[turn.failures])


def _report(evidence: Evidence) -> Report:
    assert evidence.scenario
    return evidence.scenario.report


def _owned(
    errors: Sequence[Finding], shapes: Shapes, turns: Sequence[Turn]
) -> dict[str, list[Finding]]:
    owners = {methods[0].module: name for name, methods in shapes.items()}
    named = Counter(each.cause for each in errors if each.method)
    # A bug that strikes more methods than the layer names has nothing to do with their shape.
    general = {f.cause for f in errors if not (f.method or f.of_one_method) and named[f.cause] > 1}
    own: dict[str, list[Finding]] = {name: [] for name in shapes}
    for finding in (each for each in errors if each.cause not in general):
        owner = owners.get(module_in(finding.method) or "")
        if finding.during and finding.count == 1 and not (finding.method or finding.of_one_method):
            owner = _whose_turn(finding.since_ns, turns)
        if owner:
            own[owner].append(finding)
    return own


def _whose_turn(at_ns: int, turns: Iterable[Turn]) -> str | None:
    running = [turn.shape for turn in turns if turn.began_ns <= at_ns <= (turn.ended_ns or at_ns)]
    return running[0] if len(running) == 1 else None


def _stopped(evidence: Evidence, summary: Summary) -> list[str]:
    turns, ended = _report(evidence).turns, evidence.ended
    if ended.timed_out:
        limit = evidence.timeout or 0
        return hung(turns, ended.at_ns, limit, in_callback=bool(summary.in_progress))
    return [turn.shape for turn in turns if turn.ended_ns is None][-1:]


def hung(turns: Sequence[Turn], killed_ns: int, limit: float, *, in_callback: bool) -> list[str]:
    """The shapes that hung, in a process that was killed after LIMIT seconds."""
    running = [turn for turn in turns if turn.ended_ns is None]
    # Many slow shapes may use up the time together, and the last of them is then not to blame.
    since = killed_ns - int(limit * 1e9) // 2
    # One that is stuck in a callback may hold up all later ones, unless one of those got through.
    latest = max((turn.began_ns for turn in turns if turn.ended_ns is not None), default=0)
    return [
        turn.shape
        for turn in running
        if turn.began_ns <= since
        and (turn is running[0] or turn.began_ns < latest or not in_callback)
    ]


def _rejected_without_finding(
    rest: Finding, rewrites: Iterable[Rewrite], shapes: Shapes, own: Mapping[str, list[Finding]]
) -> set[str] | None:
    """None if breaking REST's rule has had no body rejected."""
    rule = rest.rule.id
    bodies = Counter(
        each.module for each in rewrites if (each.stage, each.rule) == (REJECTED, rule)
    )
    if not bodies:
        return None
    named = {name: {f.method for f in found if f.rule.id == rule} for name, found in own.items()}
    return {
        name for name, methods in shapes.items() if bodies[methods[0].module] > len(named[name])
    }


def _running_after_the_named(
    rest: Finding, errors: Iterable[Finding], report: Report, ended: Iterable[str]
) -> set[str]:
    """A finding has the time of its latest sighting, so only one seen once says when it began."""
    named = (f.since_ns for f in errors if f.cause == rest.cause and f.method and f.count == 1)
    last = max(named, default=0)
    active = {turn.shape for turn in report.turns if (turn.ended_ns or last) >= last}
    return active.intersection(ended)


def _narrowed(evidence: Evidence, shape: str, found: Sequence[Finding]) -> Evidence:
    (process,), scenario = evidence.processes, evidence.scenario
    assert scenario and process.summary
    # One bug may have struck several of the shape's methods; alone, it would have been one finding.
    distinct = {(each.identity, each.method * each.of_one_method): each for each in reversed(found)}
    summary = dataclasses.replace(process.summary, findings=tuple(reversed(distinct.values())))
    report = dataclasses.replace(scenario.report, failures=failures_of(shape, scenario.report))
    return dataclasses.replace(
        evidence,
        processes=(dataclasses.replace(process, summary=summary),),
        scenario=dataclasses.replace(scenario, report=report),
    )


def _ended_well(evidence: Evidence, shape: str, found: Sequence[Finding]) -> Evidence:
    """How the process went on after the shape's end is not the shape's affair."""
    part = _narrowed(evidence, shape, found)
    (process,), scenario = part.processes, part.scenario
    assert scenario and process.summary
    events = {name: n for name, n in process.summary.events.items() if name != "Deadlocked"}
    process = dataclasses.replace(
        process,
        summary=dataclasses.replace(process.summary, in_progress=(), events=events),
        ending=Ending(),
        sanitized=None,
    )
    # Each shape checks its result at least once.
    report = dataclasses.replace(scenario.report, expectations=scenario.report.expectations or 1)
    return dataclasses.replace(
        part,
        ended=Exit(int(bool(report.failures)), part.ended.pid, part.ended.at_ns),
        processes=(process,),
        scenario=dataclasses.replace(scenario, report=report, undefined_symbol=None),
    )


def _with_rewrites_of(part: Evidence, methods: Sequence[Method]) -> Evidence:
    (process,) = part.processes
    assert process.summary
    own = frozenset(each for each in process.summary.rewrites if each.module == methods[0].module)
    summary = dataclasses.replace(process.summary, rewrites=own)
    return dataclasses.replace(part, processes=(dataclasses.replace(process, summary=summary),))
