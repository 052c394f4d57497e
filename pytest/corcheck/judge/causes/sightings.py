"""The places where one finding was seen: its cells, scenarios and processes."""

import dataclasses
from collections.abc import Iterator, Sequence

from corcheck.model.finding import Finding
from corcheck.model.result import Result, by_cell

Sighting = tuple[Result, Finding]


def distinct(results: Sequence[Result]) -> list[list[Sighting]]:
    """The sightings of each bug, wherever it was seen. The first is in the plainest cell."""
    groups: dict[tuple[object, ...], list[Sighting]] = {}
    offsets: dict[tuple[object, ...], dict[int, int]] = {}
    for result, finding in (each for cell in by_cell(results) for each in _sightings(cell)):
        key = finding.identity
        if finding.place and (site := finding.place[0]).symbol:
            # Each architecture has a build of its own, so only the source names a site in all.
            # One line may hold several, which are told apart by their order.
            source = dataclasses.replace(finding, stack=()).identity, site.symbol, site.line
            known = offsets.setdefault((source, site.library), {})
            key = source, known.setdefault(site.offset, len(known))
        groups.setdefault(key, []).append((result, finding))
    return list(groups.values())


def _sightings(cell: Sequence[Result]) -> Iterator[Sighting]:
    """A shape is the smaller case, so the whole corpus comes last, with what no shape has shown."""
    shapes = (each for each in cell if each.subject.methods)
    shown = {(finding.rule.id, finding.stands) for each in shapes for finding in each.findings}
    for result in sorted(cell, key=lambda result: result.subject.handed_on is not None):
        for finding in result.findings:
            is_handed_on = finding.identity in (result.subject.handed_on or ())
            if not (is_handed_on and (finding.rule.id, finding.stands) in shown):
                yield result, finding
