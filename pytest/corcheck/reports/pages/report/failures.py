"""Why each scenario or process failed, beyond its findings. Like failures share a card."""

from collections.abc import Sequence
from dataclasses import dataclass

from corcheck.model.result import Outcome, Result, by_cell
from corcheck.reports import result_text
from corcheck.reports.account import Account
from corcheck.reports.pages.report import cutting, parts
from corcheck.reports.pages.report.cutting import Folded
from corcheck.reports.pages.report.findings import FindingIndex
from corcheck.reports.pages.report.parts import Badge, Link, Place, Remarks

_CARDS_UNFOLDED = 5


@dataclass(frozen=True)
class FailureCard:
    anchor: str
    state: str
    badge: Badge
    name: str
    other_names: int
    findings: tuple[Link, ...]
    places: tuple[Place, ...]
    remarks: Remarks
    command: str


class FailureIndex:
    def __init__(self, account: Account, found: FindingIndex) -> None:
        self._account, self._found = account, found
        self._groups = result_text.alike(
            r for cell in by_cell(account.results) for r in cell if r.needs_attention
        )
        self._anchors = {
            id(result): f"failure-{number}"
            for number, group in enumerate(self._groups, 1)
            for result in group
        }

    def anchor(self, result: Result) -> str:
        """Empty if the result has no card."""
        return self._anchors.get(id(result), "")

    def section(self) -> Folded[FailureCard] | None:
        cards = [self._card(group) for group in self._groups]
        return cutting.folded(cards, _CARDS_UNFOLDED) if cards else None

    def _card(self, group: Sequence[Result]) -> FailureCard:
        first = group[0]
        return FailureCard(
            anchor=self.anchor(first),
            state="failed" if first.outcome is Outcome.FAILED else "error",
            badge=parts.badge_of(first),
            name=cutting.line(parts.name_of(first)),
            other_names=len(set(map(parts.name_of, group))) - 1,
            findings=self._found.links(first.findings),
            places=parts.places(group),
            remarks=parts.remarks_of(first),
            command=cutting.command(self._account.reproduce(first)),
        )
