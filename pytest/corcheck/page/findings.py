"""Each distinct finding once, with all that is known of it and the cells where it was seen."""

import re
from collections.abc import Iterable, Sequence

from corcheck import diagnosis, extent, rules, tally
from corcheck.account import Account
from corcheck.diagnosis import Sighting
from corcheck.findings import Finding
from corcheck.htmlpage import Markup, join, tag
from corcheck.page import parts
from corcheck.symbols import Frame
from corcheck.text import counted

_UNFOLDED_FOR_A_RULE = 3
_MOST_FOR_A_RULE = 100
_LISTING = re.compile(r"^(IL before|IL after):\n", re.M)


class Catalogue:
    """The findings of the runs with nothing injected, and the accepted ones of all runs."""

    def __init__(self, account: Account) -> None:
        self._account = account
        standing = [g for g in diagnosis.distinct(account.results) if not g[0][1].excuse]
        self._accepted = [g for g in diagnosis.distinct(account.everything) if g[0][1].excuse]
        self._by_rule: dict[str, list[list[Sighting]]] = {}
        for group in sorted(standing, key=lambda group: (not group[0][1].stands, -len(group))):
            self._by_rule.setdefault(group[0][1].rule, []).append(group)
        self._anchors = {
            id(finding): f"{rule}-{number if number <= _MOST_FOR_A_RULE else 1}"
            for rule, groups in self._by_rule.items()
            for number, group in enumerate(groups, 1)
            for _, finding in group
        }
        self.warnings = sum(not group[0][1].stands for group in standing)
        self.accepted = len(self._accepted)

    def errors(self) -> list[tuple[str, Finding]]:
        """Each with its anchor, the commonest first."""
        firsts = (group[0][1] for groups in self._by_rule.values() for group in groups)
        return [(self._anchors[id(finding)], finding) for finding in firsts if finding.stands]

    def links(self, findings: Iterable[Finding]) -> list[Markup]:
        """To the first error of each rule."""
        anchors: dict[str, str] = {}
        for finding in findings:
            if finding.stands:
                anchors.setdefault(finding.rule, self._anchors[id(finding)])
        return [tag("a", rule, href=f"#{anchor}") for rule, anchor in anchors.items()]

    def standing(self) -> list[str]:
        entries: list[str] = []
        for rule, groups in self._by_rule.items():
            cards = [
                card(group, self._account.reproduce, self._anchors[id(group[0][1])])
                for group in groups[:_MOST_FOR_A_RULE]
            ]
            entries += parts.first_few(cards, _UNFOLDED_FOR_A_RULE, f"of {rule}")
            if more := len(groups) - len(cards):
                entries.append(tag("p", f"And {more} more of {rule}; --json lists them all."))
        if dropped := tally.findings_dropped(self._account.counters):
            entries.append(tag("p", f"The traces had no room for {counted(dropped, 'other')}."))
        return entries

    def suppressed(self) -> list[str]:
        cards = [card(group, self._account.reproduce) for group in self._accepted]
        entries = parts.first_few(cards[:_MOST_FOR_A_RULE], _UNFOLDED_FOR_A_RULE, "suppressed")
        if len(cards) > _MOST_FOR_A_RULE:
            entries.append(tag("p", f"--json lists all {len(cards)}."))
        if gone := extent.no_longer_seen(self._account.review):
            entries += [tag("h3", "No longer seen"), tag("ul", *(tag("li", each) for each in gone))]
        return entries


def card(
    group: Sequence[Sighting], reproduce: diagnosis.Reproduce, anchor: str | None = None
) -> Markup:
    result, finding = group[0]
    rates = ((r, f" (in {f.runs} of {r.runs} runs)" if r.runs > 1 else "") for r, f in group)
    seen = counted(sum(each.count for _, each in group), "time")
    known = parts.fields(
        *evidence(finding),
        ("Seen in", parts.places(rates)),
        ("Fix", fix(finding)),
        ("Reproduce", parts.command(reproduce(result))),
    )
    if finding.excuse:
        body = [parts.fields(("Accepted", parts.line(finding.excuse))), parts.fold("More", known)]
        state = "accepted"
    else:
        body, state = [known], finding.severity
    label = parts.badge(state, "suppressed " * bool(finding.excuse) + finding.severity)
    heading = tag("h3", label, " ", finding.rule, " ", tag("span", f"({seen})", class_="faint"))
    message = tag("p", tag("bdi", parts.lines(finding.message)))
    return tag("article", heading, message, *body, class_=state, id=anchor)


def evidence(finding: Finding) -> list[tuple[str, str]]:
    notes = [f"It followed a contained {finding.followed} on this thread."] * bool(finding.followed)
    notes += ["The layer contained this, so the run went on."] * finding.contained
    context = {"Method": finding.method, "During": finding.during, "Thread": finding.thread}
    return [
        *((name, parts.code(value)) for name, value in context.items() if value),
        ("Call site", stack(finding.stack)),
        ("History", _history(finding.history)),
        ("Note", " ".join(notes)),
    ]


def fix(finding: Finding) -> Markup:
    """The catalogue puts code between backticks."""
    pieces = rules.RULES[finding.rule].fix.split("`")
    return join(tag("code", piece) if index % 2 else piece for index, piece in enumerate(pieces))


def stack(frames: Sequence[Frame]) -> Markup:
    return parts.block("\n".join(f"#{n} {parts.line(str(f))}" for n, f in enumerate(frames)))


def _history(history: str) -> Markup:
    """The layer's listings of IL go side by side."""
    told, *rest = _LISTING.split(history)
    figures = [
        tag("figure", tag("figcaption", title), _listing(text))
        for title, text in zip(rest[::2], rest[1::2], strict=True)
    ]
    listings = tag("div", *figures, class_="listings") if figures else ""
    return join([parts.block(told.strip("\n")), listings])


def _listing(text: str) -> Markup:
    lines = parts.lines(text.strip("\n")).splitlines(keepends=True)
    marked = (tag("mark", line) if line.startswith("=>") else line for line in lines)
    return tag("pre", *marked, class_="listing", tabindex="0")
