"""Between methods and the texts that name them: --method, a finding, the reference's patterns."""

import re
from collections.abc import Sequence

from corcheck.model.exploration import Definition
from corcheck.model.suppression import matches

_TOKEN = re.compile(r"0x06[0-9a-f]{6}", re.IGNORECASE)
_ARGUMENTS = re.compile(r"<[^<>]*>")
_MOST_PATTERNS = 200  # the reference tries each of them on every method that is compiled
_LONGEST_PATTERN = 200


def is_chosen(method: Definition, patterns: Sequence[str]) -> bool:
    names = (f"{method.owner}::{method.name}", f"{method.type}::{method.name}", method.label)
    return any(
        int(pattern, 16) == method.token
        if _TOKEN.fullmatch(pattern)
        else any(matches(pattern, name) for name in names)
        for pattern in patterns
    )


def matching(patterns: Sequence[str], among: Sequence[Definition]) -> list[str]:
    return [each for each in patterns if any(is_chosen(method, [each]) for method in among)]


def choosing(method: Definition, among: Sequence[Definition]) -> str:
    """The --method for it alone: its name, which outlasts a rebuild, or else its token."""
    name = f"{method.owner}::{method.name}"
    alike = [each for each in among if each.name == method.name and each.owner == method.owner]
    is_plain = name.isprintable() and "*" not in name and len(name) <= _LONGEST_PATTERN
    return name if is_plain and len(alike) == 1 else f"0x{method.token:08x}"


def meant_by(text: str, among: Sequence[Definition]) -> list[Definition]:
    """The methods that a finding may be about. The layer spells parameters as IL does."""
    start = _bare(text.partition("(")[0])
    plausible = (each for each in among if each.name in text)
    named = [each for each in plausible if _bare(f"{each.owner}::{each.name}") == start]
    parameters = re.sub(r"\[[^][]*\]", "", _bare(text.partition("(")[2]))
    count = 0 if parameters == ")" else parameters.count(",") + 1
    exact = [each for each in named if each.label == text]
    return exact or [each for each in named if len(each.parameters) == count] or named


def _bare(name: str) -> str:
    while (shorter := _ARGUMENTS.sub("", name)) != name:
        name = shorter
    return name


def patterns(methods: Sequence[Definition]) -> str:
    """For CORCHECK_REWRITE. They cover METHODS, and as little else as their number allows."""
    ways = (
        [f"{each.owner}*::{each.name}*" for each in methods],
        [f"{each.owner.partition('+')[0]}*" for each in methods],
    )
    for longest in range(_LONGEST_PATTERN, -1, -1):
        for way in ways[longest < _LONGEST_PATTERN :]:
            cut = {re.split("[\n\0]", each)[0][:longest].removesuffix("*") for each in way}
            if len(cut) <= _MOST_PATTERNS:
                return "\n".join(f"{each}*" for each in sorted(cut))
    raise AssertionError("one empty prefix covers every name")
