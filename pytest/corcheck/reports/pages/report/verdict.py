"""The top of the page: what a reader who goes no further must know."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timezone

from corcheck.base.errors import Status
from corcheck.model.finding import Finding
from corcheck.model.result import Outcome, by_cell
from corcheck.reports.account import Account
from corcheck.reports.pages.report import cutting
from corcheck.reports.pages.report.findings import FindingIndex

_ERRORS_SHOWN = 5
_LONGEST_MESSAGE = 160
_STATES: dict[int, str] = {Status.PASSED: "passed", Status.FAILED: "failed", Status.ERROR: "error"}


@dataclass(frozen=True)
class Headline:
    rule: str
    message: str
    anchor: str
    injected: bool


@dataclass(frozen=True)
class Caveats:
    """How much there is of each thing that a pass does not vouch for."""

    warnings: int
    dropped_findings: int
    suppressed_findings: int
    not_exercised: int
    skipped: int


@dataclass(frozen=True)
class About:
    library: str  # empty for the reference profiler
    fault: str
    ran_anything: bool
    runtimes: tuple[str, ...]
    command_facts: tuple[tuple[str, str], ...]  # each a name and its value
    finished: str
    seconds: float
    exit_status: int


@dataclass(frozen=True)
class Verdict:
    state: str
    words: str
    ground: str
    under_pytest: bool
    errors: tuple[Headline, ...]
    unlisted_errors: int
    caveats: Caveats
    about: About


def verdict(account: Account, found: FindingIndex) -> Verdict:
    words, ground = account.verdict()
    errors = _errors(account, found)
    return Verdict(
        state=_STATES.get(account.status, "untested"),
        words=words,
        ground=cutting.line(ground),
        under_pytest=account.command == "pytest",
        errors=errors[:_ERRORS_SHOWN],
        unlisted_errors=len(errors[_ERRORS_SHOWN:]),
        caveats=_caveats(account, found),
        about=_about(account),
    )


def _errors(account: Account, found: FindingIndex) -> tuple[Headline, ...]:
    """One for each rule: a bug often breaks its rule in many ways."""
    every = [_headline(finding, found.anchor(finding)) for finding in found.errors()]
    every += [
        _headline(finding, "injection", injected=True)
        for result in account.injected
        for finding in result.findings
        if finding.stands
    ]
    firsts: dict[tuple[str, bool], Headline] = {}
    for headline in every:
        firsts.setdefault((headline.rule, headline.injected), headline)
    return tuple(firsts.values())


def _headline(finding: Finding, anchor: str, *, injected: bool = False) -> Headline:
    message = cutting.line(finding.message.partition("\n")[0], _LONGEST_MESSAGE)
    return Headline(finding.rule.id, message, anchor, injected)


def _caveats(account: Account, found: FindingIndex) -> Caveats:
    outcomes = Counter(r.outcome for r in account.results if not r.needs_attention)
    return Caveats(
        warnings=found.warning_count,
        dropped_findings=found.dropped_count,
        suppressed_findings=found.suppressed_count,
        not_exercised=outcomes[Outcome.NOT_EXERCISED],
        skipped=outcomes[Outcome.SKIPPED],
    )


def _about(account: Account) -> About:
    subject = account.subject
    versions = (group[0].cell.version for group in by_cell(account.results))
    return About(
        library=cutting.name(str(subject.library)) if subject else "",
        fault=(subject.fault or "") if subject else "",
        ran_anything=bool(account.results),
        runtimes=tuple(dict.fromkeys(filter(None, versions))),
        command_facts=tuple((name, cutting.name(text)) for name, text in account.about.items()),
        finished=f"{datetime.now(timezone.utc):%Y-%m-%d %H:%M} UTC",
        seconds=account.seconds,
        exit_status=int(account.status),
    )
