"""Keeps the page a fair size, whatever an app or a profiler wrote and however much was found."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from corcheck.base.text import clipped, excerpt, one_line

T = TypeVar("T")

_LONGEST_LINE = 2000
_LONGEST_NAME = 1000
_MOST_LINES = 200


@dataclass(frozen=True)
class Folded(Generic[T]):
    shown: tuple[T, ...]
    rest: tuple[T, ...]  # behind a fold


def folded(entries: Iterable[T], shown: int) -> Folded[T]:
    every = tuple(entries)
    if len(every) <= shown + 1:  # a fold for only one entry would save nothing
        return Folded(every, ())
    return Folded(every[:shown], every[shown:])


def line(text: str, limit: int = _LONGEST_LINE) -> str:
    return one_line(clipped(text, limit))


def name(text: str) -> str:
    return line(text, _LONGEST_NAME)


def lines(text: str) -> str:
    return excerpt(text, _MOST_LINES, _LONGEST_LINE)


def command(text: str) -> str:
    """Never cut: it has to work."""
    return one_line(text)
