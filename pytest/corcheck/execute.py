"""`corcheck exec`: the user's own app with a subject, under the layer. Our lines go to stderr."""

import argparse
import dataclasses
import shlex
import sys
import tempfile
import time
from pathlib import Path

from corcheck import (
    options,
    output,
    report,
    sweep,
    sweep_report,
    terminal,
    users_app,
)
from corcheck.errors import SetupError, Status
from corcheck.injected_command import Reruns
from corcheck.plans import SURVEY
from corcheck.results import Result, exit_status
from corcheck.trial import Trial
from corcheck.users_command import Command

_NOT_REPLAYED = ("--seed", "--replay", "--json", "--junit", "--html")


def main(arguments: argparse.Namespace) -> int:
    started = time.monotonic()
    chosen = options.read_subject(arguments)
    if not arguments.command:
        raise SetupError("exec needs a command: corcheck exec SUBJECT -- COMMAND...")
    request = sweep.read_request(arguments, chosen)
    if arguments.no_layer and (chosen.abort_on_finding or request):
        option = "injection" if request else "--abort-on-finding"
        raise SetupError(f"{option} needs the layer; drop --no-layer")
    json_file, junit = (Path(name) if name else None for name in (arguments.json, arguments.junit))

    swept = None
    with tempfile.TemporaryDirectory(prefix="corcheck-", ignore_cleanup_errors=True) as scratch:
        trial = Trial.prepare(chosen, Path(scratch))
        if trial is None:
            raise SetupError("exec needs a profiler: --profiler and --clsid, --config or --fault")
        output.claim(json_file, junit)
        first = dataclasses.replace(trial, plan=SURVEY if request else None)
        command = Command(arguments, chosen, first, Path(scratch))
        ended, results = command.test()
        interrupt = ended.interrupt
        if request and not interrupt:
            swept, interrupt = Reruns(command, ended, results).run(request)

    def again(result: Result) -> str:
        return shlex.join([terminal.launcher(), *_words_for(result, arguments.command)])

    injected = swept.results if swept else []
    review = trial.review([*results, *injected])
    users_app.tell([users_app.describe_ending(ended)])
    entries = terminal.entries(results, again, review)
    entries += sweep_report.entries(swept, again) if swept else []
    print("".join(f"\n{entry}\n" for entry in entries), file=sys.stderr)
    users_app.tell(terminal.process_lines(results))
    users_app.tell([terminal.totals(results, time.monotonic() - started, injected)])
    status: int = exit_status(results)
    if swept and status == Status.PASSED:
        status = sweep_report.status(swept)
    status = 128 + interrupt if interrupt else status
    if json_file:
        document = report.as_json(results, trial.subject, review)
        document = sweep_report.added_to(document, swept, again) if swept else document
        facts = {"status": status, "command": arguments.command, "app_exit": ended.status}
        output.write_json(json_file, document | facts | {"interrupted": interrupt is not None})
    if junit:
        output.write(junit, report.as_junit([*results, *injected], again))
    return status


def _words_for(result: Result, command: list[str]) -> list[str]:
    """Our own command line. A replay must not sweep again, nor replace the sweep's reports."""
    if not result.injection:
        return sys.argv[1:]
    kept, words = [], iter(sys.argv[1 : -len(command)])
    for word in words:
        if word in _NOT_REPLAYED:
            next(words)
        elif word not in ("--inject", "--") and word.partition("=")[0] not in _NOT_REPLAYED:
            kept.append(word)
    return [*kept, *terminal.replay_words(result), "--", *command]
