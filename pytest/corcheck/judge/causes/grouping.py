"""One cause is one finding, however many methods, scenarios, cells or call sites show it.

Only reports use this. Suppressions and baselines judge each finding alone, so that a new bug cannot
hide behind an accepted one.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from corcheck.judge.causes import consequences, likeness
from corcheck.judge.causes.sightings import Sighting, distinct
from corcheck.model.finding import Finding
from corcheck.model.result import Result


@dataclass(eq=False)
class Part:
    """One rule, broken in one way at one site. The first sighting is in the plainest cell."""

    sightings: list[Sighting] = field(default_factory=list)
    is_consequence: bool = False

    @property
    def finding(self) -> Finding:
        return self.sightings[0][1]


@dataclass(frozen=True)
class Cause:
    """All of its findings stand, or all are accepted for one reason."""

    lead: Part  # it is an error if any part is
    others: tuple[Part, ...]  # further sites, and then consequences

    @property
    def finding(self) -> Finding:
        return self.lead.finding

    @property
    def parts(self) -> tuple[Part, ...]:
        return self.lead, *self.others

    @property
    def sightings(self) -> list[Sighting]:
        return [each for part in self.parts for each in part.sightings]

    @property
    def is_minor(self) -> bool:
        return all(part.finding.is_minor for part in self.parts)


def by_cause(results: Sequence[Result]) -> list[Cause]:
    """Errors, warnings, minor warnings and accepted findings, each in the order first seen."""
    by_excuse: dict[str, list[list[Sighting]]] = {}
    for group in distinct(results):
        by_excuse.setdefault(group[0][1].excuse, []).append(group)
    causes = [cause for groups in by_excuse.values() for cause in _Sorter(groups).causes()]
    return sorted(causes, key=lambda c: (bool(c.finding.excuse), _is_warning(c.lead), c.is_minor))


def _is_warning(part: Part) -> bool:
    return part.finding.severity != "error"


class _Sorter:
    def __init__(self, groups: Sequence[Sequence[Sighting]]) -> None:
        self._parts: dict[Hashable, Part] = {}
        self._part_of: dict[int, Part] = {}  # by the id of a finding
        self._joined: dict[Part, Part] = {}  # to another of its cause, and so on to one root
        numbered = [(number, each) for number, group in enumerate(groups) for each in group]
        for number, sighting in sorted(numbered, key=lambda each: each[1][1].is_ending):
            self._add(sighting, number)
        self._join_the_alike()
        self._join_consequences()

    def causes(self) -> Iterator[Cause]:
        for parts in self._by_root().values():
            lead = min(parts, key=lambda p: (_is_warning(p), p.is_consequence, p.finding.is_minor))
            others = (part for part in parts if part is not lead)
            yield Cause(lead, tuple(sorted(others, key=lambda part: part.is_consequence)))

    def _add(self, sighting: Sighting, number: int) -> None:
        """Endings look alike whatever their cause, so each is traced to its origin by itself."""
        result, finding = sighting
        key = likeness.mistake_of(finding) or (number, likeness.caller_of(finding))
        origins = (
            self._part_of[id(each)]
            for each in (result.findings if finding.is_ending else ())
            if id(each) in self._part_of and consequences.explains_ending(each, finding)
        )
        origin = min(origins, key=_is_warning, default=None)
        key = (origin, finding.rule.id) if origin else key
        part = self._parts.setdefault(key, Part(is_consequence=origin is not None))
        part.sightings.append(sighting)
        self._part_of[id(finding)] = part
        self._join(part, origin or part)

    def _join_the_alike(self) -> None:
        first: dict[Hashable, Part] = {}
        for part in self._parts.values():
            for bond in (bond for each in part.sightings for bond in likeness.bonds_of(each)):
                self._join(part, first.setdefault(bond, part))

    def _join_consequences(self) -> None:
        """Two bugs may meet in a few methods by chance, so it takes most of the sightings."""
        everything = [each for part in self._parts.values() for each in part.sightings]
        origins = consequences.Origins(everything)
        for root, parts in self._by_root().items():
            own = (each for part in parts for each in part.sightings if not each[1].is_ending)
            traced = [found for found in map(origins.of, own) if found is not None]
            votes = Counter(
                other
                for found in traced
                for other in dict.fromkeys(self._root(self._part_of[id(f)]) for _, f in found)
                if other is not self._root(root)
            )
            for origin, count in votes.most_common(1):
                if 2 * count > len(traced):
                    self._join(root, origin)
                    for part in parts:
                        part.is_consequence = True

    def _by_root(self) -> dict[Part, list[Part]]:
        groups: dict[Part, list[Part]] = {}
        for part in self._parts.values():
            groups.setdefault(self._root(part), []).append(part)
        return groups

    def _root(self, part: Part) -> Part:
        while part in self._joined:
            part = self._joined[part]
        return part

    def _join(self, part: Part, other: Part) -> None:
        part, other = self._root(part), self._root(other)
        if part is not other:
            self._joined[part] = other
