"""What the scenarios of one pytest session share, and where their results meet."""

import signal
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pytest

from corcheck import (
    checkfile,
    coverage,
    diagnosis,
    dotnet,
    extent,
    terminal,
)
from corcheck.account import Account
from corcheck.errors import SetupError, Status
from corcheck.options import Options
from corcheck.report_files import ReportFiles
from corcheck.results import Result, Review, exit_status
from corcheck.trial import Trial
from corcheck.workspace import Workspace

if TYPE_CHECKING:
    from _pytest.terminal import TerminalReporter  # public only from pytest 8.4

# The attribute that carries a result on a pytest report, from an xdist worker if need be.
RESULT_ATTRIBUTE = "corcheck_result"
SUITE = "corcheck-suite"  # the node above our scenarios, in another project's run


@dataclass(frozen=True)
class Context:
    options: Options
    runtimes: dict[str, dotnet.Runtime]  # by label
    trial: Trial | None  # None for the reference
    workspace: Workspace


# An xdist worker that could not get ready has the reason instead, and fails each test with it.
CONTEXT = pytest.StashKey[Context | SetupError]()


def context_of(config: pytest.Config) -> Context:
    if isinstance(context := config.stash[CONTEXT], SetupError):
        raise SetupError(str(context))
    return context


class Listener:
    """A plugin that passes each scenario's result to a function."""

    def __init__(self, receive: Callable[[Result], None]) -> None:
        self.receive = receive

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if serialized := getattr(report, RESULT_ATTRIBUTE, None):
            self.receive(Result.deserialize(serialized))
        elif report.failed:  # its worker died, say
            path, _, name = report.nodeid.rpartition("::")
            if path == SUITE or path.endswith(checkfile.SUFFIX):
                self.receive(Result(name, path, reason=report.longreprtext))


class Conclusion(Listener):
    """The end of a session, in the controlling process: reports, summary and exit status."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.results: list[Result] = []
        self.notes: list[str] = []
        super().__init__(self.results.append)

    @pytest.hookimpl(trylast=True)  # after xdist has stopped its workers
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        options = self.context.options
        self.context.workspace.clean()
        results = sorted(self.results, key=lambda result: result.id)
        review = self.context.trial.review(results) if self.context.trial else None
        interrupted = session.exitstatus == pytest.ExitCode.INTERRUPTED
        account = Account(
            "pytest",
            options.subject,
            results,
            128 + signal.SIGINT if interrupted else exit_status(results),
            terminal.reproducer(options),
            review if review and not interrupted else Review(),
        )
        ReportFiles(options.json, html=options.html).write(account)
        if review and results:
            # A project's own tests do not set out to check every rule.
            if session.config.option.verbose > 0 or not all(result.rerun for result in results):
                self.notes += extent.sections(results, review)
            # pytest has shown the others, with their failures.
            quiet = [result for result in results if not result.needs_attention]
            self.notes += diagnosis.describe_all(quiet, terminal.reproducer(options))
        elif results:
            self.notes.append(f"coverage: {coverage.summary(coverage.of(results))}")
        self.notes += terminal.cell_lines(results)
        if results and exit_status(results) is Status.NOTHING_TESTED:
            self.notes.append(f"corcheck: {terminal.why_untested(results)}")
            if session.exitstatus == pytest.ExitCode.OK:
                session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED

    def pytest_terminal_summary(self, terminalreporter: "TerminalReporter") -> None:
        for note in self.notes:
            terminalreporter.write_line(note)
