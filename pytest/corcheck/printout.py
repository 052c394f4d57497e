"""The end of `run` and of `exec`, on the terminal."""

import sys
from typing import TextIO

from corcheck import coverage, sweep_report, terminal, users_app
from corcheck.account import Account
from corcheck.colour import Brush
from corcheck.text import describe_exit


def of_run(account: Account) -> None:
    if not account.results:
        if not account.interrupted:
            users_app.tell([f"nothing was tested: {account.obstacle}"])
        return
    _entries(account, sys.stdout)
    if account.subject is None:
        print(f"coverage: {coverage.summary(coverage.of(account.results))}")
    lines = [*terminal.cell_lines(account.results), _totals(account)]
    print(*map(Brush(sys.stdout).totals, lines), sep="\n", flush=True)


def of_exec(account: Account) -> None:
    """Standard output is the app's."""
    _entries(account, sys.stderr)
    users_app.tell(terminal.process_lines(account.results))
    line = Brush(sys.stderr).totals(_totals(account))
    # It is no finding, but a mistyped command would otherwise end in a bare "passed".
    if status := next((result.app_exit for result in account.results), None):
        line += f"; the command ended with {describe_exit(status)}"
    print(f"corcheck: {line}", file=sys.stderr, flush=True)


def _entries(account: Account, screen: TextIO) -> None:
    review = account.review if account.subject else None
    entries = terminal.entries(account.results, account.reproduce, review)
    if account.swept:
        entries += sweep_report.entries(account.swept, account.reproduce)
    brush = Brush(screen)
    print("".join(f"\n{brush.entry(entry)}\n" for entry in entries), file=screen)


def _totals(account: Account) -> str:
    return terminal.totals(account.results, account.seconds, account.injected)
