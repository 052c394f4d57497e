"""Small helpers for text that people read. Apps and profilers may write anything."""

import os
import shlex
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

_LINE_WIDTH = 118
_SHORTEST_CUT = 30


def printable(text: str) -> str:
    """Escapes all that could steer a terminal or spoil XML. Only line feeds are kept."""
    if text.isprintable():
        return text
    return "".join(
        c if c == "\n" or c.isprintable() else c.encode("unicode_escape").decode() for c in text
    )


def one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")


def clipped(line: str, limit: int = 240) -> str:
    return line if len(line) <= limit else f"{line[:limit]}... ({len(line)} characters)"


def excerpt(text: str, most_lines: int, longest: int = 1000) -> str:
    """Printable, and of a size to be read. Whatever is cut says so."""
    lines = text.split("\n")
    shown = [printable(clipped(line, longest)) for line in lines[:most_lines]]
    if len(lines) > most_lines:
        shown.append(f"... ({len(lines)} lines)")
    return "\n".join(shown)


def command_line(words: Iterable[str]) -> str:
    """One printable line that gives a shell exactly these words."""

    def quoted(word: str) -> str:
        if word.isprintable():
            return shlex.quote(word)
        plain = (c if c.isprintable() and c not in "'\\" else _as_bytes(c) for c in word)
        return f"$'{''.join(plain)}'"

    return " ".join(map(quoted, words))


def _as_bytes(character: str) -> str:
    return "".join(f"\\x{byte:02x}" for byte in os.fsencode(character))


def indented(text: str, width: int = 2) -> str:
    return "\n".join(" " * width + line for line in text.split("\n"))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def duration(ns: int | None) -> str:
    if ns is None:
        return "-"
    for unit, size in (("s", 1e9), ("ms", 1e6), ("us", 1e3)):
        if ns >= size:
            return f"{ns / size:.1f} {unit}"
    return f"{ns} ns"


def listed(names: Sequence[str], shown: int = 4) -> str:
    more = f" and {len(names) - shown} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + more


def fitted(start: str, names: Sequence[str], end: str = "", between: str = ", ") -> str:
    """One line, with as many of NAMES as there is room for."""
    room = _LINE_WIDTH - len(start) - len(end)
    for shown in range(min(len(names), _LINE_WIDTH), 0, -1):
        more = f"{between.strip(', ')} and {len(names) - shown} more" * (shown < len(names))
        if len(text := one_line(between.join(names[:shown]))) + len(more) <= room:
            return f"{start}{text}{more}{end}"
    if not names:
        return start + end
    return f"{start}{text[: max(room - len(more) - 3, _SHORTEST_CUT)]}...{more}{end}"


def short_path(path: Path) -> str:
    """Relative to the current directory, if it lies below it."""
    try:
        return str(path.relative_to(os.getcwd()))
    except (ValueError, OSError):
        return str(path)


def tell(lines: Iterable[str]) -> None:
    """On standard error, since standard output may be the app's."""
    for line in lines:
        print(f"corcheck: {one_line(line)}", file=sys.stderr, flush=True)
