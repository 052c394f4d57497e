"""`corcheck exec`: the user's own app with a subject, under the layer. Our lines go to stderr."""

import argparse
import dataclasses
import sys
import tempfile
import time
from pathlib import Path

from corcheck import options, printout, sweep, sweep_report, terminal, users_app
from corcheck.account import Account
from corcheck.errors import SetupError, Status
from corcheck.injected_command import Reruns
from corcheck.plans import SURVEY
from corcheck.report_files import ReportFiles
from corcheck.results import Result, exit_status
from corcheck.text import command_line
from corcheck.trial import Trial
from corcheck.users_command import Command

_NOT_REPLAYED = ("--seed", "--replay", "--json", "--junit", "--html")


def main(arguments: argparse.Namespace) -> int:
    files = ReportFiles.named(arguments.json, arguments.junit, arguments.html)
    with files.explaining("exec"):
        account = _carry_out(arguments, files)
    files.write(account)
    printout.of_exec(account)
    return account.status


def _carry_out(arguments: argparse.Namespace, files: ReportFiles) -> Account:
    started = time.monotonic()
    chosen = options.read_subject(arguments)
    if not arguments.command:
        raise SetupError("exec needs a command: corcheck exec SUBJECT -- COMMAND...")
    request = sweep.read_request(arguments, chosen)
    if arguments.no_layer and (chosen.abort_on_finding or request):
        option = "injection" if request else "--abort-on-finding"
        raise SetupError(f"{option} needs the layer; drop --no-layer")

    swept = None
    with tempfile.TemporaryDirectory(prefix="corcheck-", ignore_cleanup_errors=True) as scratch:
        trial = Trial.prepare(chosen, Path(scratch))
        if trial is None:
            raise SetupError("exec needs a profiler: --profiler and --clsid, --config or --fault")
        files.claim()
        first = dataclasses.replace(trial, plan=SURVEY if request else None)
        command = Command(arguments, chosen, first, Path(scratch))
        ended, results = command.test()
        interrupt = ended.interrupt
        if request and not interrupt:
            swept, interrupt = Reruns(command, ended, results).run(request)

    ending = users_app.describe_ending(ended)
    users_app.tell([ending])
    status = exit_status(results)
    if swept and status == Status.PASSED:
        status = sweep_report.status(swept)
    return Account(
        "exec",
        trial.subject,
        results,
        128 + interrupt if interrupt else status,
        lambda result: terminal.our_command(_words_for(result, arguments.command)),
        trial.review([*results, *(swept.results if swept else [])]),
        swept,
        time.monotonic() - started,
        facts={"command": arguments.command, "app_exit": ended.status},
        about={"App": command_line(arguments.command), "Ending": ending},
    )


def _words_for(result: Result, command: list[str]) -> list[str]:
    """Our own command line. It must not sweep again, nor replace the reports that give it."""
    kept, words = [], iter(sys.argv[1 : -len(command)])
    for word in words:
        if word in _NOT_REPLAYED:
            next(words)
        elif word not in ("--inject", "--") and word.partition("=")[0] not in _NOT_REPLAYED:
            kept.append(word)
    return [*kept, *terminal.replay_words(result), "--", *command]
