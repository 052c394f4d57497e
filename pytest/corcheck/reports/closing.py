"""The end of `run` and of `exec`, on the terminal."""

import sys
from typing import TextIO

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


def of_exec(account: Account) -> None:
    """Standard output is the app's."""
    _entries(account, sys.stderr)
    tell(result_text.process_lines(account.results))
    line = Brush(sys.stderr).totals(_totals(account))
    # It is no finding, but a mistyped command would otherwise end in a bare "passed".
    if status := next((result.runs.app_exit for result in account.results), None):
        line += f"; the command ended with {describe_exit(status)}"
    print(f"corcheck: {line}", file=sys.stderr, flush=True)


def describe_command(ended: Exit) -> str:
    if ended.status is None:
        return "the app was killed, with its children"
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
