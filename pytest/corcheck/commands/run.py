"""`corcheck run`: the chosen scenarios, then the injections, then the reports."""

import functools
import sys
import time
from collections.abc import Mapping, Sequence
from typing import Any

from corcheck.base.errors import Interrupted, SetupError, signal_of
from corcheck.base.text import counted, one_line, short_path
from corcheck.checks import checkfile
from corcheck.commands import carry_out
from corcheck.inject.sweep import Sweep
from corcheck.judge import status
from corcheck.judge.gate.review import Review
from corcheck.model.result import Result
from corcheck.reports import closing, reproduce
from corcheck.reports.account import Account
from corcheck.reports.destinations import Destinations
from corcheck.session import arguments, context, injections, preflight, scenarios, selection, suite
from corcheck.session.context import Session
from corcheck.session.work import Work
from corcheck.system import host


def main(values: Mapping[str, Any]) -> int:
    files = Destinations(values)
    with files.explaining():
        account = _account(values, files)
    exit_status = files.deliver(account, closing.of_run)
    if account.interrupted:
        raise Interrupted(account.status - 128)
    return exit_status


def _account(values: Mapping[str, Any], files: Destinations) -> Account:
    started, options, expression = time.monotonic(), arguments.read(values), values["keywords"]
    if values["coverage"] and options.subject:
        raise SetupError("--coverage measures the suite on the reference; name no profiler")
    works = selection.select(values["paths"], expression, options)
    jobs = options.jobs or host.cores()

    results: list[Result] = []
    injected: list[Result] | None = None
    left_out: dict[str, str] = {}
    interrupt = None
    with context.opened(options, preflight.runtimes(options)) as session:
        files.claim([*session.inputs(), *{checkfile.split(work.path)[0] for work in works}])
        try:
            if works:
                print(_heading(works, session), flush=True)
                tasks = list(suite.tasks(session, works).values())
                carry_out.with_progress(tasks, jobs, sys.stdout, results)
            if works and options.injection:
                attempt = functools.partial(scenarios.run_injected, session)
                left_out = injections.left_out(session, results)
                tasks, injected = injections.tasks(session, results, attempt), []
                print(counted(len(tasks), "injection"), flush=True)
                carry_out.with_progress(tasks, jobs, sys.stdout, injected)
        except KeyboardInterrupt as stop:
            interrupt = signal_of(stop)

    results.sort(key=lambda result: (result.id, result.cell.label or ""))
    unmet = [] if interrupt else session.unmet(results)
    return Account(
        "run",
        options.subject,
        [*results, *unmet],
        128 + interrupt if interrupt else status.of([*results, *unmet], injected),
        reproduce.of_scenarios(options),
        Review() if interrupt else session.review([*results, *(injected or [])]),
        None if injected is None else Sweep(results, injected, left_out=left_out),
        time.monotonic() - started,
        obstacle="" if works else selection.why_none(expression, options),
        about={"Command": reproduce.our_command(sys.argv[1:])},
    )


def _heading(works: Sequence[Work], session: Session) -> str:
    tested, repeat = "the reference profiler", session.options.repeat
    if subject := session.options.subject:
        name = f"the fault {subject.fault}" if subject.fault else short_path(subject.library)
        tested = f"{one_line(name)} under the layer"
    repeats = f", {repeat} runs each" if repeat > 1 else ""
    paths = {work.path for work in works}
    shapes = sum(checkfile.split(path)[1] is not None for path in paths)
    numbers = ((len(paths) - shapes, "scenario"), (shapes, "method shape"))
    what = " and ".join(counted(number, noun) for number, noun in numbers if number)
    where = ", ".join(str(session.runtimes[cell]) for cell in dict.fromkeys(w.cell for w in works))
    return f"{what} on {where} with {tested}{repeats}"
