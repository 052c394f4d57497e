"""SARIF's messages, in which {0} is a placeholder and [text](0) a link."""

import re
from typing import Any

from corcheck.base.text import printable

Json = dict[str, Any]

# A backslash before a bracket would undo the escape of that bracket.
_OF_A_LINK = re.compile(r"[\[\]]|\\(?=\\*(?:[\[\]]|\Z))")


def escaped(text: str) -> str:
    return _OF_A_LINK.sub(r"\\\g<0>", printable(text)).replace("{", "{{").replace("}", "}}")


def plain(text: str) -> Json:
    return {"text": escaped(text)}


def link(text: str, related_location: int) -> str:
    return f"[{escaped(text)}]({related_location})"
