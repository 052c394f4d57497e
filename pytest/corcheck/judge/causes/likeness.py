"""What makes two findings the same mistake, in whichever scenarios, cells or methods."""

import re
from collections.abc import Callable, Hashable, Iterator
from pathlib import PurePath

from corcheck.judge.causes.sightings import Sighting
from corcheck.model.finding import Finding, expects_a_task, kind_of_defect, without_numbers

_IL_OFFSET = re.compile(r"\bIL_[0-9a-f]+\b")
_OF_ONE_OWNER = ("mem", "com")  # one early free or Release may hurt several libraries


def site_of(finding: Finding) -> Hashable:
    """Its line, and those that it was inlined into. A compiler may copy one call many times."""
    if not (first := finding.own_site):
        return None
    if not first.line:
        return first.library, first.offset
    inlined = (f for f in finding.place if (f.library, f.offset) == (first.library, first.offset))
    # A build for another system is often made in a container, where the sources have another path.
    return tuple((PurePath(frame.file or "").name, frame.line) for frame in inlined)


def mistake_of(finding: Finding) -> Hashable:
    """Equal for one rule, broken in one way at one site. None if only its identity tells."""
    words = _words(finding)
    if words is None:
        return None
    return finding.rule.id, finding.severity, finding.is_minor, site_of(finding), words


def _words(finding: Finding) -> Hashable:
    if finding.rule.id == "app.wrong-result":
        # An exception's frames follow it, and differ from one scenario to the next.
        first, *rest = finding.message.split("\n")
        is_exception = rest and all(line.lstrip().startswith(("at ", "and ")) for line in rest)
        return first if is_exception else None
    if finding.rule.id == "app.crash" and finding.place:
        return caller_of(finding)
    if finding.clues.detail is None or not finding.place:
        return None
    if finding.rule.same_cause == "message":
        return without_numbers(_IL_OFFSET.sub("", finding.message))
    is_of_a_body = finding.rule.family == "il" and finding.of_one_method
    return finding.clues.detail, kind_of_defect(finding.message) * is_of_a_body


def caller_of(finding: Finding) -> str:
    """For a crash, since many bugs may end in one helper that aborts."""
    is_placed = finding.rule.id == "app.crash" and finding.place[1:]
    return (finding.place[1].symbol or "") if is_placed else ""


def _callback(finding: Finding) -> Hashable:
    return finding.during and (finding.rule.id, finding.during)


# By a rule's `same_cause`: what its different mistakes have in common if one change mends them all.
SAME_CAUSE: dict[str, Callable[[Finding], Hashable]] = {
    "": lambda finding: None,
    "message": lambda finding: None,
    "site": lambda finding: finding.place and (finding.rule.id, site_of(finding)),
    "registers": site_of,
    "callback": _callback,
    "anywhere": lambda finding: (finding.rule.id, without_numbers(finding.message)),
}


def bonds_of(sighting: Sighting) -> Iterator[Hashable]:
    """Sightings that have any of these in common are one cause."""
    result, finding = sighting
    if shared := SAME_CAUSE[finding.rule.same_cause](finding):
        yield finding.rule.same_cause, shared, finding.library
    if finding.place and expects_a_task(finding.message):  # the rule depends on the result's type
        yield kind_of_defect(finding.message), site_of(finding), finding.library
    if finding.clues.culprit:
        # A loader gives one ID or thread to all its libraries, and each must mend its own use.
        is_shared = finding.rule.family in _OF_ONE_OWNER
        yield id(result), finding.clues.culprit, "" if is_shared else finding.library
