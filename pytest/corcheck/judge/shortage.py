"""A profiler that ends the app on purpose when memory is short has not crashed."""

import dataclasses
from collections.abc import Sequence

from corcheck.model.ending import Ending
from corcheck.model.evidence import Evidence
from corcheck.model.finding import Finding, Related
from corcheck.product import catalogue

_ESCAPED = "life.exception-escaped"


def ended_on_purpose(evidence: Evidence) -> bool:
    """Whether the profiler ended some process, and no other process crashed."""
    placed = [each.ending for each in evidence.processes if each.ending.place]
    return bool(placed) and all(map(_is_deliberate, placed))


def _is_deliberate(ending: Ending) -> bool:
    place = ending.place
    if not (place and place.stack and place.in_profiler) or place.caught:
        return False
    if not ending.aborted:
        return ending.called_exit and (ending.status or 0) >= 0
    # The C library's other last words are about a damaged heap or stack.
    is_sound = not place.last_words or "Assertion" in place.last_words
    return is_sound and place.inner_is_support  # the runtime aborts only when it has met harm


def excused(found: Sequence[Finding], *, on_purpose: bool) -> list[Finding]:
    """What is left of the findings of a run in which an allocation failed."""
    escapes = [each for each in found if each.rule.id == _ESCAPED]
    ends = [*escapes, *(each for each in found if each.is_ending)]
    if not (escapes or (on_purpose and ends)):
        return list(found)
    how = "let a C++ exception escape" if escapes else "ended the app"
    # It has no site, because a C++ profiler would draw one at each of its allocations.
    warning = dataclasses.replace(
        catalogue.finding("life.out-of-memory", f"the profiler {how} when an allocation failed"),
        related=tuple(Related("for example at", each.stack) for each in ends[:1] if each.stack),
    )
    return [*(each for each in found if each not in ends), warning]
