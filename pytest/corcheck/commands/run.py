"""`corcheck run`: the chosen scenarios, then the injections, then the reports."""

import functools
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from corcheck.base.errors import SetupError, signal_of
from corcheck.base.text import counted
from corcheck.checks import checkfile
from corcheck.commands import carry_out
from corcheck.judge import status
from corcheck.judge.gate.review import Review
from corcheck.model.result import Result
from corcheck.reports import closing, reproduce
from corcheck.reports.account import Account
from corcheck.reports.destinations import Destinations
from corcheck.reports.progress import Progress
from corcheck.session import arguments, context, injections, preflight, scenarios, selection, suite
from corcheck.session.executor import Task
from corcheck.session.work import Work
from corcheck.system import host

_SHARED_SHAPE = 0.01  # of a scenario's time


def main(values: Mapping[str, Any]) -> int:
    files = Destinations(values)
    show = functools.partial(closing.of_run, verbose=values["verbose"])
    return carry_out.main(files, lambda: (_account(values, files), show))


def _account(values: Mapping[str, Any], files: Destinations) -> Account:
    started, options, expression = time.monotonic(), arguments.read(values), values["keywords"]
    if values["coverage"] and options.subject:
        raise SetupError("--coverage measures the suite on the reference; name no profiler")
    works = selection.select(values["paths"], expression, options)
    jobs = options.jobs or host.cores()

    results: list[Result] = []
    injected: list[Result] | None = None
    interrupt = None
    with context.opened(options, preflight.runtimes(options)) as session:
        files.claim([*session.inputs(), *{checkfile.split(work.path)[0] for work in works}])
        try:
            with Progress(sys.stdout, verbose=values["verbose"]) as progress:
                if works:
                    runtimes = [session.runtimes[c] for c in dict.fromkeys(w.cell for w in works)]
                    carry_out.announce(_what(works), runtimes, options, verbose=values["verbose"])
                    tasks = list(suite.tasks(session, works).values())
                    weigh = _scale(tasks)
                    carry_out.with_progress(
                        tasks, jobs, progress, "scenarios", results, weigh=weigh
                    )
                if works and options.injection:
                    attempt = functools.partial(scenarios.run_injected, session)
                    tasks, injected = injections.tasks(session, results, attempt), []
                    deadline = injections.deadline(session)
                    carry_out.with_progress(
                        tasks, jobs, progress, "injections", injected, deadline=deadline
                    )
        except KeyboardInterrupt as stop:
            interrupt = signal_of(stop)

    results.sort(key=lambda result: (result.id, result.cell.label or ""))
    unmet = [] if interrupt else session.unmet(results)
    swept = None
    if injected is not None:
        swept = injections.swept(session, results, injected, interrupted=bool(interrupt))
    return Account(
        "run",
        options.subject,
        [*results, *unmet],
        128 + interrupt if interrupt else status.of([*results, *unmet], injected),
        reproduce.of_scenarios(options),
        Review() if interrupt else session.review(results, swept),
        swept,
        time.monotonic() - started,
        obstacle="" if works else selection.why_none(expression, options),
        about={"Command": reproduce.our_command(sys.argv[1:])},
    )


def _what(works: Sequence[Work]) -> str:
    paths = {work.path for work in works}
    shapes = sum(checkfile.split(path)[1] is not None for path in paths)
    numbers = ((len(paths) - shapes, "scenario"), (shapes, "method shape"))
    return " and ".join(counted(number, noun) for number, noun in numbers if number)


def _scale(tasks: Sequence[Task]) -> Callable[[Result], float]:
    """A shape takes next to no time if the whole corpus runs, and gives it its result."""
    paths = {task.blank.id: task.blank.file.path for task in tasks if task.blank.file}
    whole = set(paths.values())

    def weigh(result: Result) -> float:
        file, shape = checkfile.split(paths[result.id])
        return _SHARED_SHAPE if shape and file in whole else 1.0

    return weigh
