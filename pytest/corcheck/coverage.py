"""Which callbacks a run checked. Computed from what FileCheck matched, never declared."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from corcheck import api
from corcheck.api import Callback
from corcheck.check import TEXT
from corcheck.filecheck import Match
from corcheck.results import Outcome, Result

CHECKED = "checked"
PROVOKED = "provoked, not checked"
NOT_PROVOKED = "not yet provoked"
NEVER_ISSUED = "never issued on Linux"

_WILDCARD = "\0"  # no check file can hold one
# A regex, or a variable's definition. A variable's use is as exact as a literal.
_LOOSE = re.compile(r"\{\{.*?\}\}+|\[\[(?:#[^\]]*|\$?\w+):.*?\]\]+|\[\[#(?:%[^\]]*,?)?\]\]")
_KEY = re.compile(r"\s([a-z_][a-z0-9_]*)=")


@dataclass(frozen=True)
class Row:
    callback: str
    interface: str
    status: str
    scenario: str | None  # the first, by name, that checked or else provoked it
    note: str | None


def event_checked_by(match: Match) -> str | None:
    """The event on the matched line, if the directive names it and all of its arguments.

    Some values may be wildcards, but not all.
    """
    if not match.line or match.line[0] in " \t[":
        return None  # a listing or a section's title
    words = match.line.split()
    if match.directive.prefix == TEXT:
        del words[0]  # the thread
    pattern = match.directive.pattern
    if not match.directive.literal:
        pattern = _LOOSE.sub(_WILDCARD, pattern)

    head, *arguments = _KEY.split(pattern)
    keys, values = arguments[0::2], arguments[1::2]
    if not words or words[0] not in re.split(rf"[\s{_WILDCARD}]", head):
        return None
    if set(_KEY.findall(match.line)) - set(keys):
        return None
    if values and all(_is_wildcard(value) for value in values):
        return None
    return words[0]


def _is_wildcard(value: str) -> bool:
    return _WILDCARD in value and not re.search(r"\w", value.removeprefix("0x"))


def of(results: Sequence[Result]) -> list[Row]:
    return table(api.load().callbacks, results)


def table(callbacks: Sequence[Callback], results: Sequence[Result]) -> list[Row]:
    checked_in: dict[str, str] = {}
    provoked_in: dict[str, str] = {}
    for result in sorted(results, key=lambda result: result.id):
        for event in result.provoked:
            provoked_in.setdefault(event, result.id)
        for event in result.checked if result.outcome is Outcome.PASSED else ():
            checked_in.setdefault(event, result.id)

    rows = []
    for callback in callbacks:
        note = callback.never_issued
        if scenario := checked_in.get(callback.name):
            status = CHECKED
        elif scenario := provoked_in.get(callback.name):
            status = PROVOKED
        else:
            status = NEVER_ISSUED if note else NOT_PROVOKED
        if scenario and note:
            note = f"issued, though listed as never issued ({note})"
        rows.append(Row(callback.name, callback.interface, status, scenario, note))
    return rows


def summary(rows: Sequence[Row]) -> str:
    counts = Counter(row.status for row in rows)
    line = f"{counts[CHECKED]} of {len(rows)} callbacks checked"
    for status in (PROVOKED, NOT_PROVOKED, NEVER_ISSUED):
        if counts[status]:
            line += f"; {counts[status]} {status}"
    if surprises := [row.callback for row in rows if row.scenario and row.note]:
        line += f"; issued, though listed as never issued: {', '.join(surprises)}"
    return line


def markdown(rows: Sequence[Row]) -> str:
    lines = [
        "# Callback coverage",
        "",
        "`ci/corcheck run --coverage FILE` computes this page from a run of the suite.",
        "A callback is checked when, in a scenario that passed, a FileCheck directive matched one",
        "of its log lines, named the callback and every argument there, and did not leave all of",
        "the values to wildcards.",
        "",
        f"{summary(rows)}.",
        "",
        "| Callback | Interface | Status | Scenario or reason |",
        "|---|---|---|---|",
    ]
    for row in rows:
        # Which scenarios merely provoke a callback can be a matter of timing.
        scenario = f"`{row.scenario}`" if row.status == CHECKED else None
        detail = "; ".join(part for part in (scenario, row.note) if part).replace("|", "\\|")
        lines.append(f"| {row.callback} | {row.interface} | {row.status} | {detail} |")
    return "\n".join(lines) + "\n"
