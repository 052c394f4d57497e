"""Whether a directive pins an event down closely enough for its callback to count as checked."""

import re

from corcheck.checks.filecheck import Match
from corcheck.model.check import TEXT

_WILDCARD = "\0"  # no check file can hold one
# A regex, or a variable's definition. A variable's use is as exact as a literal.
_LOOSE = re.compile(r"\{\{.*?\}\}+|\[\[(?:#[^\]]*|\$?\w+):.*?\]\]+|\[\[#(?:%[^\]]*,?)?\]\]")
_KEY = re.compile(r"\s([a-z_][a-z0-9_]*)=")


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
