"""Colour for outcomes and severities, on a terminal only. The words alone say the same."""

import os
import re
from typing import TextIO

from corcheck.base.text import printable

_RED, _GREEN, _YELLOW = "1;31", "32", "33"
_CODES = {
    "passed": _GREEN,
    "failed": _RED,
    "error": _RED,
    "injected": _RED,
    "warning": _YELLOW,
    "not-exercised": _YELLOW,
    "skipped": _YELLOW,
}
_WORD = "|".join(_CODES)
_OPENING = re.compile(rf"\A({_WORD})\b", re.IGNORECASE)
_COUNT = re.compile(rf"\b\d+ ({_WORD})s?\b")


def is_capable(screen: TextIO) -> bool:
    """Whether it is a terminal that understands escape sequences."""
    return os.environ.get("TERM", "") not in ("", "dumb") and screen.isatty()


class Brush:
    """Paints text that is bound for SCREEN. No escape sequence but its own gets through."""

    def __init__(self, screen: TextIO) -> None:
        self._wet = is_capable(screen) and not os.environ.get("NO_COLOR")

    def paint(self, text: str, meaning: str) -> str:
        """MEANING is an outcome or a severity."""
        return f"\x1b[{_CODES[meaning]}m{text}\x1b[0m" if self._wet else text

    def entry(self, text: str) -> str:
        """Only the opening word, which is ours: the rest may quote anything."""
        return _OPENING.sub(self._match, printable(text))

    def totals(self, line: str) -> str:
        return _COUNT.sub(self._match, printable(line))

    def _match(self, match: re.Match[str]) -> str:
        return self.paint(match[0], match[1].lower())
