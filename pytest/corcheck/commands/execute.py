"""`corcheck exec`: the user's own app with a subject, under the layer. Our lines go to stderr."""

import contextlib
import functools
import sys
import time
from collections.abc import Mapping, Sequence
from typing import Any

from corcheck.base.errors import SetupError, Status, cause_of, signal_of
from corcheck.base.text import command_line, short_path, tell
from corcheck.commands import carry_out
from corcheck.inject.sweep import Sweep
from corcheck.judge import status
from corcheck.judge.gate import demands
from corcheck.model.cell import WINDOWS
from corcheck.model.evidence import Exit
from corcheck.model.result import EXEC, Result
from corcheck.reports import closing, reproduce
from corcheck.reports.account import Account
from corcheck.reports.destinations import Destinations
from corcheck.reports.progress import Progress
from corcheck.runtimes import dotnet
from corcheck.session import arguments, context, injections, lent_runtime, own_check, workspace
from corcheck.session.command import UsersCommand
from corcheck.session.context import Session
from corcheck.session.options import Options
from corcheck.system import replay, signals

_NOT_REPLAYED = ("--seed", "--inject-budget", "--inject-kinds", "--replay", *arguments.REPORTS)


def main(values: Mapping[str, Any]) -> int:
    files = Destinations(values, "exec")
    with files.explaining():
        options = arguments.read(values)
        account, ended = _account(options, values, files)
    show = functools.partial(
        closing.of_exec, ended=ended, options=options, verbose=values["verbose"]
    )
    return files.deliver(account, show)


def _account(
    options: Options, values: Mapping[str, Any], files: Destinations
) -> tuple[Account, Exit]:
    started, words = time.monotonic(), values["command"]
    if not words:
        raise SetupError("exec needs a command: corcheck exec SUBJECT -- COMMAND...")
    if options.subject is None:
        raise SetupError("exec needs a profiler: --profiler and --clsid, --config or --fault")
    if options.timeout and options.stop.after and options.stop.after >= options.timeout:
        raise SetupError("--timeout would kill the app before --stop-after stops it")

    runtime, swept = lent_runtime.of(words, values, options.subject), None
    if (options.expected_exit or 0) > 255 and not (runtime and runtime.platform.os == WINDOWS):
        raise SetupError(f"--expect-exit takes {arguments.EXIT_CODES}, not {options.expected_exit}")
    repeated = replay.standard_input() if options.control else contextlib.nullcontext()
    with context.opened(options, {}) as session, repeated as stdin:
        files.claim(session.inputs())
        command = UsersCommand(session, words, stdin, runtime)
        results, ended = command.results(), command.first.ended
        interrupt = ended.interrupt
        tell(dotnet.untested(each.cell.runtime or 0 for each in results))
        if not interrupt:
            results = own_check.after_app(session.trial, results, command.first.directory)
        if options.keep:
            _keep(session, command)
        if options.injection and not interrupt:
            with Progress(sys.stderr, verbose=values["verbose"]) as progress:
                swept, interrupt = _inject(session, command, results, progress)
        if not (interrupt or options.replays):
            results = [*results, *demands.of_command(results, session.required)]

    verdict = status.of(results)
    if swept and verdict == Status.PASSED:
        verdict = status.of(results, swept.results)
    account = Account(
        "exec",
        options.subject,
        results,
        128 + interrupt if interrupt else verdict,
        lambda result: reproduce.our_command(_words_for(result, words)),
        session.review(results, swept),
        swept,
        time.monotonic() - started,
        facts={"command": words, "app_exit": ended.code},
        about={"App": command_line(words), "Ending": closing.describe_command(ended)},
    )
    return account, ended


def _keep(session: Session, command: UsersCommand) -> None:
    """A failure here must not cost the verdict."""
    try:
        kept = session.workspace.fresh(session.options.keep, EXEC)
        workspace.keep(command.first.directory, kept)
        tell([f"the run's files are in {short_path(kept)}"])
    except OSError as error:
        tell([f"cannot keep the run's files: {cause_of(error)}"])


def _inject(
    session: Session, command: UsersCommand, results: Sequence[Result], progress: Progress
) -> tuple[Sweep, int | None]:
    """Also returns the signal that cut it short, if one did."""
    natural, injected = [command.as_one(results)], list[Result]()
    try:
        with signals.on_stop_signal():
            if tasks := injections.tasks(session, natural, command.rerun):
                if obstacle := command.why_unrepeatable():
                    return Sweep(natural, obstacle=obstacle), None
                # One at a time, since the app may own a port.
                deadline = injections.deadline(session)
                carry_out.with_progress(
                    tasks, 1, progress, "injections", injected, deadline=deadline
                )
    except KeyboardInterrupt as interrupt:
        return injections.swept(session, natural, injected, interrupted=True), signal_of(interrupt)
    return injections.swept(session, natural, injected, interrupted=False), None


def _words_for(result: Result, command: list[str]) -> list[str]:
    """Our own command line. It must not sweep again, nor replace the reports that give it."""
    kept, words = [], iter(sys.argv[1 : -len(command)])
    for word in words:
        if word in _NOT_REPLAYED:
            next(words)
        elif word not in ("--inject", "--") and word.partition("=")[0] not in _NOT_REPLAYED:
            kept.append(word)
    return [*kept, *reproduce.replay_words(result), "--", *command]
