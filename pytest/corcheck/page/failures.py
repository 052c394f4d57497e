"""Why each scenario or process failed, beyond its findings. Those that say the same are one."""

from collections.abc import Sequence
from pathlib import Path

from corcheck import terminal
from corcheck.account import Account
from corcheck.htmlpage import Markup, join, tag
from corcheck.page import findings, parts
from corcheck.results import Outcome, Result, by_cell
from corcheck.text import short_path

_UNFOLDED = 5


class Catalogue:
    def __init__(self, account: Account, found: findings.Catalogue) -> None:
        self._account, self.found = account, found
        self._groups = terminal.alike(
            r for cell in by_cell(account.results) for r in cell if r.needs_attention
        )
        self._anchors = {
            id(result): f"failure-{number}"
            for number, group in enumerate(self._groups, 1)
            for result in group
        }

    def anchor(self, result: Result) -> str:
        return self._anchors[id(result)]

    def section(self) -> list[str]:
        return parts.first_few([self._card(group) for group in self._groups], _UNFOLDED, "failures")

    def _card(self, group: Sequence[Result]) -> Markup:
        first = group[0]
        links = self.found.links(first.findings)
        others = len({parts.name_of(result) for result in group}) - 1
        title = parts.line(parts.name_of(first)) + (f" and {others} more" if others else "")
        known = parts.fields(
            ("Findings", join([part for link in links for part in (", ", link)][1:])),
            ("Where", parts.places((result, "") for result in group)),
            *remarks(first),
            ("Reproduce", parts.command(self._account.reproduce(first))),
        )
        heading = tag("h3", parts.outcome(first), " ", title)
        state = "failed" if first.outcome is Outcome.FAILED else "error"
        return tag("article", heading, known, class_=state, id=self.anchor(first))


def remarks(result: Result) -> list[tuple[str, str]]:
    return [
        ("Rate", result.rate),
        ("Details", parts.block(result.reason)),
        ("Trace, logs", parts.code(short_path(Path(result.kept))) if result.kept else ""),
    ]
