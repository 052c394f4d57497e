"""The end of a pytest session, in the controlling process: reports, summary and exit status."""

import signal
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from corcheck.base.errors import Status
from corcheck.base.text import one_line, printable
from corcheck.checks import checkfile
from corcheck.judge import status
from corcheck.judge.gate.review import Review
from corcheck.model.result import FromFile, Result
from corcheck.plugin import state
from corcheck.reports import coverage, finding_text, reproduce, result_text, summary
from corcheck.reports.account import Account
from corcheck.reports.destinations import Destinations
from corcheck.session.context import Session

if TYPE_CHECKING:
    from _pytest.terminal import TerminalReporter  # public only from pytest 8.4

_NONE_FAILED = (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)


class Conclusion:
    def __init__(self, session: Session, files: Destinations) -> None:
        self._session, self._files = session, files
        self._results: list[Result] = []
        self._notes: list[str] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if result := state.attached(report):
            self._results.append(result)
        elif report.failed:  # its worker died, say
            path, _, name = report.nodeid.rpartition("::")
            if path == state.SUITE or path.endswith(checkfile.SUFFIX):
                origin = FromFile(Path(path))
                self._results.append(Result(name, origin=origin, reason=report.longreprtext))

    @pytest.hookimpl(trylast=True)  # after xdist has stopped its workers
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        options = self._session.options
        results = sorted(self._results, key=lambda result: result.id)
        interrupted = session.exitstatus == pytest.ExitCode.INTERRUPTED
        unmet = [] if interrupted else self._session.unmet(results)
        account = Account(
            "pytest",
            options.subject,
            [*results, *unmet],
            128 + signal.SIGINT if interrupted else status.of([*results, *unmet]),
            reproduce.of_scenarios(options),
            Review() if interrupted else self._session.review(results),
        )
        failures = self._files.write(account)
        if results:
            self._notes = _notes(account, verbose=session.config.option.verbose > 0)
        if results and status.of(results) is Status.NOTHING_TESTED:
            self._notes.append(f"corcheck: {result_text.why_untested(results)}")
            if session.exitstatus == pytest.ExitCode.OK:
                session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED
        self._notes += [printable(f"FAILED {each.label}: {each.reason}") for each in unmet]
        self._notes += [one_line(f"corcheck: {failure}") for failure in failures]
        if unmet and session.exitstatus in _NONE_FAILED:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
        if failures and not interrupted:
            session.exitstatus = pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: "TerminalReporter") -> None:
        for note in self._notes:
            terminalreporter.write_line(note)


def _notes(account: Account, *, verbose: bool) -> list[str]:
    results, notes = account.results, []
    if account.subject is None:
        notes.append(f"coverage: {coverage.summary(coverage.of(results))}")
    else:
        # A project's own tests do not set out to check every rule.
        if verbose or not all(result.file and result.file.rerun for result in results):
            entries, lines = summary.of_scenarios(account, verbose=verbose)
            notes += [*entries, *(one_line(note.text) for note in lines)]
        # pytest has shown the others, with their failures.
        quiet = [result for result in results if not result.needs_attention]
        notes += finding_text.describe_all(quiet, account.reproduce, verbose=verbose)
    is_brief = account.status == Status.PASSED and not verbose
    return notes if is_brief else [*notes, *result_text.cell_lines(results)]
