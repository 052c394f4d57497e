"""One alert for each cause, and for each way of failing that no finding explains."""

import dataclasses
import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from corcheck.base.text import excerpt, listed, one_line
from corcheck.checks import checkfile
from corcheck.judge.causes.grouping import Cause, by_cause
from corcheck.judge.gate.key import function_name
from corcheck.model.finding import Finding, Frame, kind_of_defect
from corcheck.model.result import Outcome, Result, cell_names
from corcheck.model.rule import Rule
from corcheck.reports import finding_text
from corcheck.reports.account import Account
from corcheck.reports.sarif import messages
from corcheck.reports.sarif.messages import Json
from corcheck.reports.sarif.sources import Sources, Spot

_MOST_RELATED = 20
_MOST_LINES = 60
_MOST_UNJUDGED = 20
_NO_SOURCE = "It has no line in this repository's sources, so this location only stands in for one."
_FAILED = Rule(
    "corcheck.failed",
    "error",
    summary="A scenario, a check or a requirement failed, and no finding explains why.",
    source="A check file's lines, a config's [check] or [require], or --expect-exit was not met.",
    fix="Run the command at the end of the message, which says more.",
    needs="",
)


@dataclass(frozen=True)
class Alert:
    rule: Rule
    severity: str
    message: Json
    location: Json
    fingerprint: str
    order: tuple[int, int]  # among those of one fingerprint: by line, and by offset
    count: int = 1
    excuse: str = ""
    is_minor: bool = False
    related: Sequence[Json] = ()
    stacks: Sequence[Json] = ()
    facts: Json = field(default_factory=dict)


def of(account: Account, sources: Sources) -> list[Alert]:
    """The errors come first."""
    found = [_of_cause(cause, account, sources) for cause in by_cause(account.everything)]
    unexplained: dict[str, list[Result]] = {}
    for result in account.everything:
        if result.outcome is Outcome.FAILED and not any(each.stands for each in result.findings):
            unexplained.setdefault(result.id, []).append(result)
    failures = [_of_failure(group, account, sources) for group in unexplained.values()]
    return _told_apart([*failures, *found])


def unjudged(account: Account) -> list[str]:
    errors = [each for each in account.everything if each.outcome is Outcome.ERROR]
    return [f"{each.label}: {excerpt(each.reason, 3)}" for each in errors[:_MOST_UNJUDGED]]


def _of_cause(cause: Cause, account: Account, sources: Sources) -> Alert:
    result, finding = cause.lead.sightings[0]
    stacks = list(_stacks(cause))
    own = [(title, *first) for title, stack in stacks if (first := _first_own(stack, sources))]
    site = finding.place[0] if finding.place else None
    # The heading's severity and rule have fields of their own.
    text = finding_text.describe(cause, account.reproduce).partition(f"{finding.rule.id}: ")[2]
    # A stripped inner library's finding must not move to the loader's source.
    if own and not (finding.library and site and own[0][1].library != site.library):
        _, frame, spot = own[0]
        mark = spot.file, function_name(frame.symbol), sources.text_at(spot)
        location = _location(frame, spot)
    else:
        spot = sources.stand_in(site.library if finding.library and site else None, _check(result))
        words = kind_of_defect(finding.message.partition("\n")[0]) * (not finding.is_ending)
        mark = (
            PurePath(),
            function_name(site.symbol if site else None),
            f"{finding.during} {words}".encode(),
        )
        location, text = {"physicalLocation": spot.physical}, f"{text}\n{_NO_SOURCE}"
    others = {each: (title, frame) for title, frame, each in reversed(own) if each != spot}
    related = list(reversed(others.items()))[:_MOST_RELATED]
    links = [messages.link(title, number) for number, (_, (title, _)) in enumerate(related, 1)]
    sightings = cause.sightings
    return Alert(
        finding.rule,
        finding.severity,
        {"text": "\n".join([messages.escaped(text), *links])},
        location,
        _digest(finding.rule.id, finding.library, *mark),
        (spot.line, site.offset if site else 0),
        count=max(finding_text.times_seen(cause.parts), 1),
        excuse=one_line(finding.excuse),
        is_minor=cause.is_minor,
        related=[
            {"id": number, **_location(frame, each), "message": messages.plain(title)}
            for number, (each, (title, frame)) in enumerate(related, 1)
        ],
        stacks=[_stack(title, stack, sources) for title, stack in stacks[:_MOST_RELATED]],
        facts={
            "scenarios": sorted({one_line(each.id) for each, _ in sightings}),
            "cells": cell_names(each for each, _ in sightings),
            "injected": all(each.injection for each, _ in sightings),
            **({"library": one_line(finding.library)} if finding.library else {}),
        },
    )


def _stacks(cause: Cause) -> Iterator[tuple[str, tuple[Frame, ...]]]:
    """Each once, with its title. The first is the one that best places the cause."""

    def of_finding(title: str, finding: Finding) -> list[tuple[str, tuple[Frame, ...]]]:
        return [(title, finding.stack), *((each.title, each.stack) for each in finding.related)]

    titled = of_finding("where it happened", cause.finding)
    for part in cause.others:
        relation = "it led to" if part.is_consequence else "with the same cause:"
        titled += of_finding(f"{relation} {part.finding.rule.id}", part.finding)
    seen = set()
    for title, stack in titled:
        if stack and stack not in seen:
            seen.add(stack)
            yield title, stack


def _first_own(stack: Sequence[Frame], sources: Sources) -> tuple[Frame, Spot] | None:
    return next(((frame, spot) for frame in stack if (spot := sources.of_frame(frame))), None)


def _location(frame: Frame, spot: Spot | None) -> Json:
    function = {"fullyQualifiedName": one_line(frame.symbol or ""), "kind": "function"}
    return {
        **({"physicalLocation": spot.physical} if spot else {}),
        **({"logicalLocations": [function]} if frame.symbol else {}),
    }


def _stack(title: str, stack: Sequence[Frame], sources: Sources) -> Json:
    frames: list[Json] = [
        {
            "location": _location(frame, sources.of_frame(frame))
            | {"message": messages.plain(str(frame))},
            **({"module": one_line(PurePath(frame.library).name)} if frame.library else {}),
        }
        for frame in stack
    ]
    return {"message": messages.plain(title), "frames": frames}


def _of_failure(group: Sequence[Result], account: Account, sources: Sources) -> Alert:
    first = group[0]
    spot = sources.of_check(_check(first)) or sources.stand_in(None, _check(first))
    text = f"{listed(list(dict.fromkeys(each.label for each in group)))} failed"
    text += f": {excerpt(first.explanation(), _MOST_LINES)}" * bool(first.explanation())
    return Alert(
        _FAILED,
        "error",
        messages.plain(f"{text}\nreproduce: {one_line(account.reproduce(first))}"),
        {"physicalLocation": spot.physical},
        _digest(_FAILED.id, first.id),
        (0, 0),
        count=len(group),
        facts={
            "scenarios": [one_line(first.id)],
            "cells": cell_names(group),
            "injected": all(each.injection for each in group),
        },
    )


def _check(result: Result) -> Path | None:
    return checkfile.split(result.file.path)[0] if result.file else None


def _digest(*parts: object) -> str:
    """Give it nothing that a rebuild, a moved checkout or an edit of another line changes."""
    return hashlib.sha256(ascii([str(part) for part in parts]).encode()).hexdigest()[:16]


def _told_apart(alerts: Sequence[Alert]) -> list[Alert]:
    """GitHub would make one alert of two that have the same fingerprint."""
    numbered, seen = list(alerts), Counter[str]()
    for at, alert in sorted(enumerate(alerts), key=lambda each: each[1].order):
        seen[alert.fingerprint] += 1
        fingerprint = f"{alert.fingerprint}:{seen[alert.fingerprint]}"
        numbered[at] = dataclasses.replace(alert, fingerprint=fingerprint)
    return numbered
