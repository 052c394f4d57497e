"""Each cause once, with the cells and scenarios that had it."""

import dataclasses
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from corcheck.judge.causes.grouping import Cause, by_cause
from corcheck.judge.causes.sightings import Sighting
from corcheck.model.finding import Finding
from corcheck.reports import finding_text, reach
from corcheck.reports.account import Account
from corcheck.reports.pages.report import cutting, parts
from corcheck.reports.pages.report.cutting import Folded
from corcheck.reports.pages.report.evidence import Evidence, evidence_of
from corcheck.reports.pages.report.parts import Link, Place

_CARDS_UNFOLDED = 3
_MOST_CARDS = 100  # for each rule, and for all suppressed findings together
_MOST_PARTS = 30  # of one cause


@dataclass(frozen=True)
class FindingCard:
    anchor: str  # empty if nothing links here
    severity: str
    times: int
    excuse: str  # empty unless it is suppressed
    evidence: Evidence
    places: tuple[Place, ...]
    command: str
    same: tuple["FindingCard", ...] = ()  # further findings with this cause
    consequences: tuple["FindingCard", ...] = ()
    unlisted: int = 0  # of those two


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
        standing = [each for each in by_cause(account.results) if not each.finding.excuse]
        self._suppressed = [each for each in by_cause(account.everything) if each.finding.excuse]
        self._by_rule: dict[str, list[Cause]] = {}
        for cause in sorted(standing, key=_order):
            self._by_rule.setdefault(cause.finding.rule.id, []).append(cause)
        # A cause that gets no card of its own leads to the first card of its rule.
        self._anchors: dict[int | str, str] = {}
        for rule, causes in self._by_rule.items():
            for number, cause in enumerate(causes, 1):
                anchor = f"{rule}-{number if number <= _MOST_CARDS else 1}"
                for _, finding in cause.sightings:
                    self._anchors[id(finding)] = anchor
                    self._anchors.setdefault(finding.rule.id, anchor)
        self.warning_count = sum(not cause.finding.stands for cause in standing)
        self.suppressed_count = len(self._suppressed)
        self.dropped_count = account.tally.findings_dropped

    def anchor(self, finding: Finding) -> str:
        # The whole corpus's finding has no card if its shapes have it.
        return self._anchors.get(id(finding), self._anchors.get(finding.rule.id, ""))

    def errors(self) -> list[Finding]:
        """The commonest first."""
        leads = (cause.finding for causes in self._by_rule.values() for cause in causes)
        return [finding for finding in leads if finding.stands]

    def links(self, findings: Iterable[Finding]) -> tuple[Link, ...]:
        """To the first error of each rule."""
        links: dict[str, Link] = {}
        for finding in findings:
            if finding.stands:
                links.setdefault(finding.rule.id, Link(finding.rule.id, self.anchor(finding)))
        return tuple(links.values())

    def section(self) -> Findings | None:
        broken = []
        for rule, causes in self._by_rule.items():
            cards = [self._card(each, self.anchor(each.finding)) for each in causes[:_MOST_CARDS]]
            unlisted = len(causes) - len(cards)
            broken.append(BrokenRule(rule, cutting.folded(cards, _CARDS_UNFOLDED), unlisted))
        if not broken and not self.dropped_count:
            return None
        return Findings(tuple(broken), self.dropped_count)

    def suppressed_section(self) -> Suppressed | None:
        cards = [self._card(cause) for cause in self._suppressed[:_MOST_CARDS]]
        gone = tuple(reach.no_longer_seen(self._account.review))
        if not cards and not gone:
            return None
        unlisted = self.suppressed_count - len(cards)
        return Suppressed(cutting.folded(cards, _CARDS_UNFOLDED), unlisted, gone)

    def _card(self, cause: Cause, anchor: str = "") -> FindingCard:
        shown = [(part, card(part.sightings, self._account)) for part in cause.others[:_MOST_PARTS]]
        return dataclasses.replace(
            card(cause.sightings, self._account, anchor),
            times=finding_text.times_seen(cause.parts),
            same=tuple(each for part, each in shown if not part.is_consequence),
            consequences=tuple(each for part, each in shown if part.is_consequence),
            unlisted=len(cause.others) - len(shown),
        )


def _order(cause: Cause) -> tuple[bool, bool, int]:
    return not cause.finding.stands, cause.is_minor, -len(cause.sightings)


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
