"""The call sites that a survey found: a method, and the library and offset that call it."""

from collections.abc import Iterator
from dataclasses import dataclass

from corcheck.tally import Counters


@dataclass(frozen=True, order=True)
class Site:
    library: str
    offset: int
    api: str


def in_counters(counters: Counters) -> Iterator[tuple[Site, str | None]]:
    """Each site with each result that it could have got; with None if it cannot fail."""
    for label in counters:
        if label.startswith("site "):
            _, method, result, offset, library = label.split(" ", 4)
            yield Site(library, int(offset, 16), method), None if result == "-" else result
