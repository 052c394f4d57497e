"""The top of the page: what a reader who goes no further must know."""

from collections import Counter
from datetime import datetime, timezone

from corcheck import extent, rules, tally
from corcheck.account import Account
from corcheck.errors import Status
from corcheck.htmlpage import Markup, join, tag
from corcheck.page import parts
from corcheck.page.findings import Catalogue
from corcheck.results import Outcome, by_cell
from corcheck.text import counted

_ERRORS_SHOWN = 5
_UNDER_PYTEST = "This covers what corcheck judged. pytest itself reports on other assertions."
_STATES: dict[int, str] = {Status.PASSED: "passed", Status.FAILED: "failed", Status.ERROR: "error"}


def header(account: Account, found: Catalogue) -> Markup:
    words, ground = account.verdict()
    state = _STATES.get(account.status, "untested")
    return tag(
        "header",
        tag("h1", parts.sign(state), words),
        tag("p", parts.line(ground), class_="ground"),
        tag("p", _UNDER_PYTEST) if account.command == "pytest" else "",
        _errors(account, found),
        _caveats(account, found),
        _about(account),
        class_=state,
    )


def _errors(account: Account, found: Catalogue) -> str:
    """One for each rule: a bug often breaks its rule in many ways."""
    by_rule: dict[str, str] = {}
    injected = (f for result in account.injected for f in result.findings if f.stands)
    for anchor, finding in [*found.errors(), *(("injection", each) for each in injected)]:
        name = finding.rule + " under injection" * (anchor == "injection")
        link = tag("a", name, href=f"#{anchor}")
        message = parts.line(finding.message.partition("\n")[0], 160)
        by_rule.setdefault(name, join([link, ": ", tag("bdi", message)]))
    items = list(by_rule.values())[:_ERRORS_SHOWN]
    if more := len(by_rule) - len(items):
        items.append(f"and {counted(more, 'other rule')}")
    return tag("ul", *(tag("li", item) for item in items)) if items else ""


def _caveats(account: Account, found: Catalogue) -> str:
    """What a pass does not vouch for."""
    outcomes = Counter(r.outcome for r in account.results if not r.needs_attention)
    unchecked = sum(map(len, extent.unchecked(account.counters).values()))
    unchecked *= extent.was_watched(account.results)
    idle, skipped = outcomes[Outcome.NOT_EXERCISED], outcomes[Outcome.SKIPPED]
    dropped = tally.findings_dropped(account.counters)
    caveats = (
        (found.warnings, "findings", counted(found.warnings, "warning")),
        (dropped, "findings", f"{counted(dropped, 'finding')} beyond what a trace holds"),
        (found.accepted, "suppressed", counted(found.accepted, "suppressed finding")),
        (idle, "not-exercised", f"{idle} not exercised"),
        (skipped, "not-exercised", f"{skipped} skipped"),
        (unchecked, "rules", f"{unchecked} of {len(rules.RULES)} rules not checked"),
    )
    links = [tag("a", words, href=f"#{anchor}") for number, anchor, words in caveats if number]
    spaced = [part for link in links for part in (", ", link)][1:]
    return tag("p", "Also: ", *spaced, ".") if links else ""


def _about(account: Account) -> Markup:
    tested: str = "corcheck's reference profiler" if account.results else ""
    if subject := account.subject:
        fault = f" with the fault {subject.fault}" if subject.fault else ""
        tested = join([parts.code(str(subject.library)), fault])
    versions = (group[0].runtime_version for group in by_cell(account.results))
    when = f"{datetime.now(timezone.utc):%Y-%m-%d %H:%M} UTC"
    return parts.fields(
        ("Profiler", tested),
        ("Runtimes", ", ".join(dict.fromkeys(filter(None, versions)))),
        *((name, parts.code(text)) for name, text in account.about.items()),
        ("Finished", when + (f", after {account.seconds:.1f} s" if account.seconds else "")),
        # pytest has statuses of its own, and may have run other tests too.
        ("Exit status", "" if account.command == "pytest" else str(int(account.status))),
    )
