"""Findings as people read them: each cause once, with all that is known of it."""

import textwrap
from collections import Counter
from collections.abc import Sequence

from corcheck.base.text import clipped, counted, excerpt, indented, listed, one_line
from corcheck.judge.causes.grouping import Cause, Part, by_cause
from corcheck.judge.causes.likeness import site_of
from corcheck.model.finding import Finding, Frame
from corcheck.model.result import Result
from corcheck.reports import stack_text
from corcheck.reports.reproduce import Reproduce

TAIL_CALL = "Frame #0 is the callback's entry: the call itself was a tail call, and left no frame."

_SHOWN_FOR_A_RULE = 10
_PARTS_SHOWN = 8
_FRAMES_SHOWN = 12
_LINES_SHOWN = 60  # enough for the IL both before and after
_LONGEST_LINE = 1000
_LONGEST_SUMMARY = 200


def describe_all(
    results: Sequence[Result], reproduce: Reproduce | None, *, verbose: bool = False
) -> list[str]:
    """One entry for each cause, the errors first. Unless VERBOSE, minor warnings share one line,
    and a cause's other sites and its consequences take a line each."""
    causes = by_cause(results)
    full = [cause for cause in causes if verbose or not cause.is_minor]
    minor = Counter(cause.finding.rule.id for cause in causes if cause.is_minor and not verbose)
    entries = _entries([each for each in full if not each.finding.excuse], reproduce, verbose)
    if minor:
        rules = (rule + f" ({number})" * (number > 1) for rule, number in sorted(minor.items()))
        entries.append(f"minor warnings: {', '.join(rules)}; --verbose shows them")
    return entries + _entries([each for each in full if each.finding.excuse], reproduce, verbose)


def _entries(causes: Sequence[Cause], reproduce: Reproduce | None, verbose: bool) -> list[str]:
    entries = []
    totals, seen = Counter(cause.finding.rule.id for cause in causes), Counter[str]()
    for cause in causes:
        rule = cause.finding.rule.id
        seen[rule] += 1
        if seen[rule] <= _SHOWN_FOR_A_RULE:
            entries.append(describe(cause, reproduce, verbose))
        elif seen[rule] == _SHOWN_FOR_A_RULE + 1:
            more = f"{totals[rule] - _SHOWN_FOR_A_RULE} more"
            more += " suppressed" * bool(cause.finding.excuse)
            entries.append(f"and {more} of {rule}; --json lists them all")
    return entries


def describe(cause: Cause, reproduce: Reproduce | None, verbose: bool = False) -> str:
    result, finding = cause.lead.sightings[0]
    if finding.excuse:
        site = finding.own_site
        body = [f"at {_text(str(site))}"] if site else []
        body += [*_others(cause, verbose=False), _extent(cause.parts), _text(finding.excuse)]
    else:
        body = [*_evidence(finding), *_others(cause, verbose=verbose), _extent(cause.parts)]
        fix = f"fix: {finding.fix}"
        body += textwrap.wrap(fix, 98, subsequent_indent="     ", break_on_hyphens=False)
        alone = result.but(findings=(finding,))  # a command may be narrower for one finding
        body += [f"reproduce: {one_line(reproduce(alone))}"] if reproduce else []
    return _headed(finding, body)


def _headed(finding: Finding, body: Sequence[str]) -> str:
    label = f"suppressed {finding.severity}" if finding.excuse else finding.severity
    heading = f"{label}: {finding.rule.id}: {_lines(finding.message)[0]}"
    return f"{heading}\n" + indented("\n".join(body))


def _others(cause: Cause, *, verbose: bool) -> list[str]:
    lines = []
    for title, is_consequence in (("with the same cause:", False), ("likely consequences:", True)):
        parts = [part for part in cause.others if part.is_consequence == is_consequence]
        if verbose:
            each = [_headed(p.finding, [*_evidence(p.finding), _extent([p])]) for p in parts]
        else:
            each = _summaries(parts, cause.finding)
        lines += [title, *map(indented, each)] if each else []
    return lines


def _summaries(parts: Sequence[Part], lead: Finding) -> list[str]:
    """Messages that differ only in their last word, such as a register, share a line."""
    endings: dict[tuple[str, str, str], list[str]] = {}
    for finding in (part.finding for part in parts):
        site = finding.own_site if site_of(finding) != site_of(lead) else None
        start, space, last = _summary(finding).rpartition(" ")
        where = f", at {_text(site.in_source)}" if site else ""
        endings.setdefault((finding.rule.id, start + space, where), []).append(last)
    lines = [
        f"{rule}: {start}{', '.join(dict.fromkeys(words))}{where}"
        for (rule, start, where), words in endings.items()
    ]
    if len(lines) > _PARTS_SHOWN + 1:
        lines[_PARTS_SHOWN:] = [f"and {len(lines) - _PARTS_SHOWN} more; --verbose shows them"]
    return lines


def _summary(finding: Finding) -> str:
    return one_line(clipped(finding.message.partition("\n")[0], _LONGEST_SUMMARY))


def _evidence(finding: Finding) -> list[str]:
    context = (("on thread", finding.thread), ("in", finding.during), ("for", finding.method))
    lines = [" ".join(f"{word} {_text(value)}" for word, value in context if value)]
    lines += [f"in the library {_text(finding.library)}"] * bool(finding.library)
    most = _FRAMES_SHOWN * (2 if finding.is_ending else 1)
    lines += _frames(finding.stack, most) if finding.stack_stands_alone else []
    lines += [TAIL_CALL] if finding.clues.tail_slot else []
    for related in finding.related:
        lines += [_text(related.title) + ":" * bool(related.stack), *_frames(related.stack, most)]
    if finding.history:
        lines += ["history:", *(f"  {line}" for line in _lines(finding.history))]
    if finding.followed:
        earlier = _text(finding.followed)
        lines.append(f"followed a contained {earlier} on this thread, which may have caused it")
    if finding.contained:
        lines.append("The layer contained the damage, so the app kept running.")
    return [*_lines(finding.message)[1:], *filter(None, lines)]


def _frames(stack: Sequence[Frame], most: int) -> list[str]:
    native = sum(not frame.managed for frame in stack)
    lines = stack_text.lines(stack)
    first_managed = len(lines) - (len(stack) - native)
    shown = [*lines[:first_managed][:most], *lines[first_managed:][:_FRAMES_SHOWN]]
    return [f"  {_text(line)}" for line in shown]


def _extent(parts: Sequence[Part]) -> str:
    """How often, and where: the scenarios or processes, each with its rate if it was repeated."""
    rates: dict[str, str] = {}
    for result, finding in (each for part in parts for each in part.sightings):
        rate = f" (in {finding.runs} of {result.runs.count} runs)" if result.runs.count > 1 else ""
        rates.setdefault(result.label, rate)
    times = counted(times_seen(parts), "time")
    return f"seen {times} in {listed([_text(name) + rate for name, rate in rates.items()])}"


def times_seen(parts: Sequence[Part]) -> int:
    """Of the first part's rule. A consequence is not one more time."""
    alike = (part for part in parts if part.finding.rule == parts[0].finding.rule)
    return sum(finding.count for part in alike for _, finding in part.sightings)


def _lines(text: str) -> list[str]:
    return excerpt(text, _LINES_SHOWN, _LONGEST_LINE).split("\n")


def _text(text: str) -> str:
    return one_line(clipped(text, _LONGEST_LINE))
