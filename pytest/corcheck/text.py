"""Small helpers for text that people read. Apps and profilers may write anything."""

import os
import signal
from collections.abc import Sequence
from pathlib import Path


def printable(text: str) -> str:
    """Escapes all that could steer a terminal or spoil XML. Only line feeds are kept."""
    return "".join(
        c if c == "\n" or c.isprintable() else c.encode("unicode_escape").decode() for c in text
    )


def one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")


def clipped(line: str, limit: int = 240) -> str:
    return line if len(line) <= limit else f"{line[:limit]}... ({len(line)} characters)"


def indented(text: str, width: int = 2) -> str:
    return "\n".join(" " * width + line for line in text.split("\n"))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def listed(names: Sequence[str], shown: int = 4) -> str:
    more = f" and {len(names) - shown} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + more


def short_path(path: Path) -> str:
    """Relative to the current directory, if it lies below it."""
    try:
        return str(path.relative_to(os.getcwd()))
    except (ValueError, OSError):
        return str(path)


def describe_exit(status: int) -> str:
    """Names a status in subprocess's convention, where a signal is negative."""
    if status >= 0:
        return f"status {status}"
    try:
        return signal.Signals(-status).name
    except ValueError:
        return f"signal {-status}"
