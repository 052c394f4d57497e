"""The end of `run` and of `exec`, on the terminal."""

import sys
from typing import TextIO

from corcheck.base.errors import Status
from corcheck.base.text import describe_exit, tell
from corcheck.model.evidence import Exit
from corcheck.reports import coverage, injection, result_text
from corcheck.reports.account import Account
from corcheck.reports.colour import Brush


def of_run(account: Account) -> None:
    if not account.results:
        if not account.interrupted:
            tell([f"nothing was tested: {account.obstacle}"])
        return
    _entries(account, sys.stdout)
    if account.subject is None:
        print(f"coverage: {coverage.summary(coverage.of(account.results))}")
    lines = [*result_text.cell_lines(account.results), _totals(account)]
    print(*map(Brush(sys.stdout).totals, lines), sep="\n", flush=True)


def of_exec(account: Account, ended: Exit, expected: int | None) -> None:
    """Standard output is the app's."""
    _entries(account, sys.stderr)
    tell(result_text.process_lines(account.results))
    line = Brush(sys.stderr).totals(_totals(account))
    # It need not be a finding, but a failed command must not end in a bare "passed".
    if ended.status and not ended.was_stopped:
        line += f"; the command ended with {describe_exit(ended.status)}"
        if expected != ended.shell_status:
            passed_over = expected is None and account.status == Status.PASSED
            line = (
                f"the command failed{', which needs --expect-exit to count' * passed_over}; {line}"
            )
    print(f"corcheck: {line}", file=sys.stderr, flush=True)


def describe_command(ended: Exit) -> str:
    if ended.status is None:
        return "the app was killed, with its children"
    if ended.stopped_with and not ended.interrupt:
        return f"the app was told to stop, and ended with {describe_exit(ended.status)}"
    return f"the app ended with {describe_exit(ended.status)}"


def _entries(account: Account, screen: TextIO) -> None:
    review = account.review if account.subject else None
    entries = result_text.entries(account.results, account.reproduce, review)
    if account.swept:
        entries += injection.entries(account.swept, account.reproduce)
    brush = Brush(screen)
    print("".join(f"\n{brush.entry(entry)}\n" for entry in entries), file=screen)


def _totals(account: Account) -> str:
    return result_text.totals(account.results, account.seconds, account.injected)
