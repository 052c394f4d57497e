"""Findings as people read them: each bug once, with all that is known of it."""

import textwrap
from collections import Counter
from collections.abc import Sequence

from corcheck.base.text import clipped, counted, excerpt, indented, listed, one_line
from corcheck.judge.causes.sightings import Sighting as Sighting
from corcheck.judge.causes.sightings import distinct as distinct
from corcheck.model.finding import Finding, Frame
from corcheck.model.result import Result
from corcheck.reports.reproduce import Reproduce

_SHOWN_FOR_A_RULE = 10
_FRAMES_SHOWN = 12
_LINES_SHOWN = 60  # enough for the IL both before and after
_LONGEST_LINE = 1000


def describe_all(results: Sequence[Result], reproduce: Reproduce | None) -> list[str]:
    """One entry for each distinct finding: the accepted first, and the errors last."""
    entries = []
    seen: Counter[tuple[str, bool]] = Counter()
    for group in sorted(distinct(results), key=lambda group: _weight(group[0][1])):
        finding = group[0][1]
        kind = finding.rule.id, bool(finding.excuse)
        seen[kind] += 1
        if seen[kind] <= _SHOWN_FOR_A_RULE:
            entries.append(_describe(group, reproduce))
    for (rule, excused), number in seen.items():
        if number > _SHOWN_FOR_A_RULE:
            more = f"{number - _SHOWN_FOR_A_RULE} more{' suppressed' * excused}"
            entries.append(f"and {more} of {rule}; --json lists them all")
    return entries


def _weight(finding: Finding) -> tuple[bool, bool]:
    return not finding.excuse, finding.severity == "error"


def _describe(group: Sequence[Sighting], reproduce: Reproduce | None) -> str:
    result, finding = group[0]
    first, *rest = _lines(finding.message)
    label = f"suppressed {finding.severity}" if finding.excuse else finding.severity
    if finding.excuse:
        body = [f"at {_text(str(frame))}" for frame in finding.place[:1]]
        body += [_extent(group), _text(finding.excuse)]
    else:
        body = [*rest, *_evidence(finding), _extent(group)]
        fix = f"fix: {finding.rule.fix}"
        body += textwrap.wrap(fix, 98, subsequent_indent="     ", break_on_hyphens=False)
        alone = result.but(findings=(finding,))  # a command may be narrower for one finding
        body += [f"reproduce: {one_line(reproduce(alone))}"] if reproduce else []
    return f"{label}: {finding.rule.id}: {first}\n" + indented("\n".join(body))


def _evidence(finding: Finding) -> list[str]:
    context = (("on thread", finding.thread), ("in", finding.during), ("for", finding.method))
    lines = [" ".join(f"{word} {_text(value)}" for word, value in context if value)]
    most = _FRAMES_SHOWN * (2 if finding.is_ending else 1)
    lines += _frames(finding.stack, most) if finding.stack_stands_alone else []
    for related in finding.related:
        lines += [_text(related.title) + ":" * bool(related.stack), *_frames(related.stack, most)]
    if finding.history:
        lines += ["history:", *(f"  {line}" for line in _lines(finding.history))]
    if finding.followed:
        lines.append(f"followed a contained {_text(finding.followed)} on this thread")
    if finding.contained:
        lines.append("The layer contained the damage, so the app kept running.")
    return [line for line in lines if line]


def _frames(stack: Sequence[Frame], most: int) -> list[str]:
    native = [frame for frame in stack if not frame.managed]
    shown = [*native[:most], *[frame for frame in stack if frame.managed][:_FRAMES_SHOWN]]
    return [f"  #{number} {_text(str(frame))}" for number, frame in enumerate(shown)]


def _extent(group: Sequence[Sighting]) -> str:
    """How often, and where: the scenarios or processes, each with its rate if it was repeated."""
    rates: dict[str, str] = {}
    for result, finding in group:
        rate = f" (in {finding.runs} of {result.runs.count} runs)" if result.runs.count > 1 else ""
        rates.setdefault(result.label, rate)
    times = counted(sum(finding.count for _, finding in group), "time")
    return f"seen {times} in {listed([_text(name) + rate for name, rate in rates.items()])}"


def _lines(text: str) -> list[str]:
    return excerpt(text, _LINES_SHOWN, _LONGEST_LINE).split("\n")


def _text(text: str) -> str:
    return one_line(clipped(text, _LONGEST_LINE))
