"""The page that --html writes for a run: the verdict first, and then the evidence.

Each module here builds the views for the template of its name, in templates/report.
"""

from dataclasses import dataclass

from corcheck.reports.account import Account
from corcheck.reports.pages.rendering import fill
from corcheck.reports.pages.report import cost, failures, injection, matrix, reach, verdict
from corcheck.reports.pages.report.cutting import Folded
from corcheck.reports.pages.report.findings import FindingIndex, Findings, Suppressed


@dataclass(frozen=True)
class Report:
    """A section with nothing to say is None."""

    verdict: verdict.Verdict
    scenarios: matrix.Scenarios | None
    processes: Folded[matrix.Process] | None
    findings: Findings | None
    failures: Folded[failures.FailureCard] | None
    injection: injection.Injections | None
    suppressed: Suppressed | None
    not_exercised: reach.NotExercised | None
    rules: reach.Rules | None
    callbacks: reach.Callbacks | None
    cost: cost.CostSection | None


def render(account: Account) -> str:
    found = FindingIndex(account)
    failed = failures.FailureIndex(account, found)
    by_process = account.command == "exec"
    view = Report(
        verdict=verdict.verdict(account, found),
        scenarios=None if by_process else matrix.scenarios(account.results, failed, found),
        processes=matrix.processes(account.results, failed) if by_process else None,
        findings=found.section(),
        failures=failed.section(),
        injection=injection.section(account),
        suppressed=found.suppressed_section(),
        not_exercised=reach.not_exercised(account),
        rules=reach.rules_checked(account),
        callbacks=reach.callbacks(account),
        cost=cost.section(account),
    )
    return fill("report/page.html", view)
