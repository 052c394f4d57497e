"""What injection did. It stands apart from what happened by itself."""

from collections.abc import Sequence

from corcheck import diagnosis, sweep_report
from corcheck.account import Account
from corcheck.htmlpage import Markup, tag
from corcheck.page import failures, findings, parts
from corcheck.results import Outcome, Result

_UNFOLDED = 10
_MOST_FINDINGS = 10
_MOST_WARNINGS = 100
_SUMMARY = (
    "Plans injected: {injected}; survived: {survived}. Call sites found: {sites}; of those,"
    " {sites_that_can_fail} can fail, {sites_injected} were made to, and {sites_survived} survived"
    " every failure."
)


def section(account: Account) -> list[str]:
    if not (swept := account.swept):
        return []
    entries: list[str] = [tag("p", _SUMMARY.format_map(sweep_report.figures(swept)))]
    if cause := sweep_report.why_nothing(swept):
        entries.append(tag("p", f"Nothing was injected: {parts.line(cause)}."))
    if kinds := sweep_report.survival(swept):
        rows = (
            [kind, parts.badge("passed" if passed == tried else "failed"), f"{passed} of {tried}"]
            for kind, passed, tried in kinds
        )
        entries.append(parts.table("Injections", ["Kind", "Outcome", "Survived"], rows, 2))
    if gaps := sweep_report.gaps(swept):
        entries.append(tag("ul", *(tag("li", gap) for gap in gaps)))
    cards = [_card(group, account) for group in sweep_report.failures(swept)]
    entries += parts.first_few(cards, _UNFOLDED, "injections that were not survived")
    warnings = [
        findings.card(group, account.reproduce)
        for group in diagnosis.distinct(swept.results)
        if group[0][1].severity == "warning" and not group[0][1].excuse
    ]
    if warnings:
        summary = f"Warnings that came only under injection: {len(warnings)}"
        entries.append(parts.fold(summary, *warnings[:_MOST_WARNINGS]))
    return entries


def _card(group: Sequence[Result], account: Account) -> Markup:
    result = group[0]
    assert result.injection
    words = "not survived" if result.outcome is Outcome.FAILED else ""
    label = parts.badge(result.outcome.value, words)
    shown: list[tuple[str, str]] = [("Injected at", findings.stack(result.injection.site))]
    for finding in [each for each in result.findings if each.stands][:_MOST_FINDINGS]:
        said = tag("div", tag("b", finding.rule), " ", tag("bdi", parts.lines(finding.message)))
        shown += [("Finding", said), *findings.evidence(finding)]
        shown.append(("Fix", findings.fix(finding)))
    return tag(
        "article",
        tag("h3", label, " ", parts.line(result.injection.description)),
        parts.fields(
            *shown,
            ("Where", parts.places((each, "") for each in group)),
            ("Alike", f"{len(group)} injections did the same" if len(group) > 1 else ""),
            *failures.remarks(result),
            ("Replay", parts.command(account.reproduce(result))),
        ),
        class_=result.outcome.value,
    )
