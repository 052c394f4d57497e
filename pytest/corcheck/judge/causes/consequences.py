"""Which findings came of others. The catalogue says what can, and the trace what did."""

from collections.abc import Hashable, Iterable, Iterator, Sequence

from corcheck.judge.causes.sightings import Sighting
from corcheck.model.finding import Finding


def explains_ending(finding: Finding, ending: Finding) -> bool:
    """Both are of one result."""
    if finding.is_ending or finding.contained or finding.runs < ending.runs:
        return False
    can_lead = finding.severity == "error" and ending.rule.id in finding.rule.leads_to
    if ending.rule.id != "app.crash" or not ending.place:
        return can_lead
    # A crash in the profiler's code has a cause of its own, unless it came in the very call.
    in_the_call = bool(finding.place) and _calls(finding) <= _calls(ending)
    return in_the_call and (can_lead or finding.place[0] == ending.place[0])


def _calls(finding: Finding) -> set[tuple[str, int]]:
    return {(frame.library, frame.offset) for frame in finding.place}


def _settings(sighting: Sighting) -> Iterator[Hashable]:
    """A finding and its consequence have one of these in common."""
    result, finding = sighting
    if finding.clues.scope:
        yield id(result), finding.clues.scope
    if finding.rule.family == "il":
        yield from filter(None, [finding.method])
    elif finding.place:
        yield id(result), finding.place[0]


class Origins:
    """Finds the sightings that may have led to another."""

    def __init__(self, sightings: Iterable[Sighting]) -> None:
        self._known: dict[tuple[str, Hashable], list[Sighting]] = {}
        for each in sightings:
            for rule in each[1].rule.leads_to:
                for setting in _settings(each):
                    self._known.setdefault((rule, setting), []).append(each)

    def of(self, sighting: Sighting) -> Sequence[Sighting] | None:
        """None if the sighting has nothing to go by, as when it stands for many methods."""
        finding, settings = sighting[1], list(_settings(sighting))
        found = (each for key in settings for each in self._known.get((finding.rule.id, key), ()))
        return [each for each in found if _may_precede(each[1], finding)] if settings else None


def _may_precede(first: Finding, second: Finding) -> bool:
    """Within one rule, it is a bad definition that leads to a bad body."""
    return first.rule != second.rule or (second.of_one_method and not first.of_one_method)
