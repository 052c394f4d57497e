"""What is known of one finding: where it happened, what led to it, and how to fix it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from corcheck.model.finding import Finding, Frame
from corcheck.reports import finding_text, stack_text
from corcheck.reports.pages.report import cutting

_LISTING_TITLE = re.compile(r"^(IL before|IL after):\n", re.M)
_CULPRIT_MARK = "=>"


@dataclass(frozen=True)
class Span:
    text: str
    stands_out: bool


@dataclass(frozen=True)
class Listing:
    title: str
    lines: tuple[Span, ...]  # the instruction at fault stands out


@dataclass(frozen=True)
class Evidence:
    rule: str
    message: str
    method: str
    callback: str
    library: str  # behind a loader
    thread: str
    stack: str
    stack_note: str
    related: tuple[tuple[str, str], ...]  # each further stack, after its title
    history: str
    listings: tuple[Listing, ...]
    earlier_rule: str  # of an error whose containment may have caused it
    contained: bool
    fix: tuple[Span, ...]  # code stands out


def evidence_of(finding: Finding) -> Evidence:
    history, *listings = _LISTING_TITLE.split(finding.history)
    return Evidence(
        rule=finding.rule.id,
        message=cutting.lines(finding.message),
        method=cutting.name(finding.method),
        callback=cutting.name(finding.during),
        library=cutting.name(finding.library),
        thread=cutting.name(finding.thread),
        stack=stack(finding.stack if finding.stack_stands_alone else ()),
        stack_note=finding_text.TAIL_CALL if finding.clues.tail_slot else "",
        related=tuple((cutting.line(each.title), stack(each.stack)) for each in finding.related),
        history=cutting.lines(history.strip("\n")),
        listings=tuple(map(_listing, listings[::2], listings[1::2])),
        earlier_rule=finding.followed,
        contained=finding.contained,
        fix=_code_spans(finding.fix),
    )


def stack(frames: Sequence[Frame]) -> str:
    return cutting.lines("\n".join(map(cutting.line, stack_text.lines(frames))))


def _listing(title: str, text: str) -> Listing:
    lines = cutting.lines(text.strip("\n")).splitlines(keepends=True)
    return Listing(title, tuple(Span(line, line.startswith(_CULPRIT_MARK)) for line in lines))


def _code_spans(text: str) -> tuple[Span, ...]:
    """The catalogue puts code between backticks."""
    return tuple(Span(piece, index % 2 == 1) for index, piece in enumerate(text.split("`")))
