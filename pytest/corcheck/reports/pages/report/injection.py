"""What injection did. It stands apart from what happened by itself."""

from collections.abc import Sequence
from dataclasses import dataclass

from corcheck.judge.causes.sightings import distinct
from corcheck.model.result import Outcome, Result
from corcheck.reports import injection
from corcheck.reports.account import Account
from corcheck.reports.pages.report import cutting, evidence, findings, parts
from corcheck.reports.pages.report.cutting import Folded
from corcheck.reports.pages.report.evidence import Evidence
from corcheck.reports.pages.report.findings import FindingCard
from corcheck.reports.pages.report.parts import Badge, Place, Remarks

_CARDS_UNFOLDED = 10
_MOST_ERRORS = 10  # on one card
_MOST_WARNINGS = 100


@dataclass(frozen=True)
class Survival:
    kind: str
    survived: int
    injected: int


@dataclass(frozen=True)
class InjectionCard:
    badge: Badge
    description: str
    stack: str  # empty unless a call site was made to fail
    errors: tuple[Evidence, ...]
    places: tuple[Place, ...]
    alike: int  # this injection among them
    remarks: Remarks
    command: str


@dataclass(frozen=True)
class Injections:
    injected: int
    survived: int
    sites: int
    sites_that_can_fail: int
    sites_injected: int
    sites_survived: int
    why_nothing: str  # empty if anything was injected
    kinds: tuple[Survival, ...]
    own_calls: tuple[injection.Shortage, ...]
    gaps: tuple[str, ...]
    failures: Folded[InjectionCard]
    warning_count: int
    warnings: tuple[FindingCard, ...]


def section(account: Account) -> Injections | None:
    if not (swept := account.swept):
        return None
    figures = injection.figures(swept)
    cards = (_card(group, account) for group in injection.failures(swept))
    warnings = [
        group
        for group in distinct(account.injected)
        if group[0][1].severity == "warning" and not group[0][1].excuse
    ]
    return Injections(
        injected=figures["injected"],
        survived=figures["survived"],
        sites=figures["sites"],
        sites_that_can_fail=figures["sites_that_can_fail"],
        sites_injected=figures["sites_injected"],
        sites_survived=figures["sites_survived"],
        why_nothing=cutting.line(injection.why_nothing(swept)),
        kinds=tuple(Survival(*each) for each in injection.survival(swept)),
        own_calls=tuple(row for row in injection.own_calls(swept) if row.injected),
        gaps=tuple(injection.gaps(swept)),
        failures=cutting.folded(cards, _CARDS_UNFOLDED),
        warning_count=len(warnings),
        warnings=tuple(findings.card(group, account) for group in warnings[:_MOST_WARNINGS]),
    )


def _card(group: Sequence[Result], account: Account) -> InjectionCard:
    result = group[0]
    assert result.injection
    failed = result.outcome is Outcome.FAILED
    errors = [finding for finding in result.findings if finding.stands]
    return InjectionCard(
        badge=Badge("failed", "not survived") if failed else parts.badge(result.outcome),
        description=cutting.line(result.injection.description),
        stack=evidence.stack(result.injection.site),
        errors=tuple(map(evidence.evidence_of, errors[:_MOST_ERRORS])),
        places=parts.places(group),
        alike=len(group),
        remarks=parts.remarks_of(result),
        command=cutting.command(account.reproduce(result)),
    )
