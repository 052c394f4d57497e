"""Each distinct finding once, with the cells and scenarios that had it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from corcheck.model.finding import Finding
from corcheck.reports import finding_text, reach
from corcheck.reports.account import Account
from corcheck.reports.finding_text import Sighting
from corcheck.reports.pages.report import cutting, parts
from corcheck.reports.pages.report.cutting import Folded
from corcheck.reports.pages.report.evidence import Evidence, evidence_of
from corcheck.reports.pages.report.parts import Link, Place

_CARDS_UNFOLDED = 3
_MOST_CARDS = 100  # for each rule, and for all suppressed findings together


@dataclass(frozen=True)
class FindingCard:
    anchor: str  # empty if nothing links here
    severity: str
    times: int
    excuse: str  # empty unless it is suppressed
    evidence: Evidence
    places: tuple[Place, ...]
    command: str


@dataclass(frozen=True)
class BrokenRule:
    rule: str
    cards: Folded[FindingCard]
    unlisted: int


@dataclass(frozen=True)
class Findings:
    rules: tuple[BrokenRule, ...]
    dropped: int  # for lack of room in a trace


@dataclass(frozen=True)
class Suppressed:
    cards: Folded[FindingCard]
    unlisted: int
    no_longer_seen: tuple[str, ...]


class FindingIndex:
    """The findings of the runs with nothing injected, and the suppressed ones of all runs."""

    def __init__(self, account: Account) -> None:
        self._account = account
        standing = [g for g in finding_text.distinct(account.results) if not _first(g).excuse]
        self._suppressed = [
            g for g in finding_text.distinct(account.everything) if _first(g).excuse
        ]
        self._by_rule: dict[str, list[list[Sighting]]] = {}
        for group in sorted(standing, key=lambda group: (not _first(group).stands, -len(group))):
            self._by_rule.setdefault(_first(group).rule.id, []).append(group)
        # A finding that gets no card of its own leads to the first card of its rule.
        self._anchors = {
            id(finding): f"{rule}-{number if number <= _MOST_CARDS else 1}"
            for rule, groups in self._by_rule.items()
            for number, group in enumerate(groups, 1)
            for _, finding in group
        }
        self.warning_count = sum(not _first(group).stands for group in standing)
        self.suppressed_count = len(self._suppressed)
        self.dropped_count = account.tally.findings_dropped

    def anchor(self, finding: Finding) -> str:
        # The whole corpus's finding has no card if its shapes have it.
        return self._anchors.get(id(finding), f"{finding.rule.id}-1")

    def errors(self) -> list[Finding]:
        """The commonest first."""
        firsts = (_first(group) for groups in self._by_rule.values() for group in groups)
        return [finding for finding in firsts if finding.stands]

    def links(self, findings: Iterable[Finding]) -> tuple[Link, ...]:
        """To the first error of each rule."""
        links: dict[str, Link] = {}
        for finding in findings:
            if finding.stands:
                links.setdefault(finding.rule.id, Link(finding.rule.id, self.anchor(finding)))
        return tuple(links.values())

    def section(self) -> Findings | None:
        broken = []
        for rule, groups in self._by_rule.items():
            cards = [card(g, self._account, self.anchor(_first(g))) for g in groups[:_MOST_CARDS]]
            unlisted = len(groups) - len(cards)
            broken.append(BrokenRule(rule, cutting.folded(cards, _CARDS_UNFOLDED), unlisted))
        if not broken and not self.dropped_count:
            return None
        return Findings(tuple(broken), self.dropped_count)

    def suppressed_section(self) -> Suppressed | None:
        cards = [card(group, self._account) for group in self._suppressed[:_MOST_CARDS]]
        gone = tuple(reach.no_longer_seen(self._account.review))
        if not cards and not gone:
            return None
        unlisted = self.suppressed_count - len(cards)
        return Suppressed(cutting.folded(cards, _CARDS_UNFOLDED), unlisted, gone)


def card(group: Sequence[Sighting], account: Account, anchor: str = "") -> FindingCard:
    result, finding = group[0]
    return FindingCard(
        anchor=anchor,
        severity=finding.severity,
        times=sum(each.count for _, each in group),
        excuse=cutting.line(finding.excuse),
        evidence=evidence_of(finding),
        places=parts.named_places([(each[0], _name_with_rate(each)) for each in group]),
        command=cutting.command(account.reproduce(result.but(findings=(finding,)))),
    )


def _name_with_rate(sighting: Sighting) -> str:
    result, finding = sighting
    rate = f" (in {finding.runs} of {result.runs.count} runs)" if result.runs.count > 1 else ""
    return parts.name_of(result) + rate


def _first(group: Sequence[Sighting]) -> Finding:
    return group[0][1]
