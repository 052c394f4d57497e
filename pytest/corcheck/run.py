"""`corcheck run`: the chosen scenarios, then the injections, then the reports."""

import argparse
import dataclasses
import functools
import os
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from corcheck import (
    coverage,
    injected_runs,
    options,
    output,
    pool,
    preflight,
    printout,
    process,
    pytest_driver,
    selection,
    sweep,
    sweep_report,
    terminal,
)
from corcheck.account import Account
from corcheck.dotnet import Runtime
from corcheck.errors import SetupError, signal_of
from corcheck.plans import SURVEY
from corcheck.progress import Progress
from corcheck.report_files import ReportFiles
from corcheck.results import Result, Review, by_cell, exit_status
from corcheck.session import Context
from corcheck.text import counted, one_line, short_path
from corcheck.trial import Trial
from corcheck.work import Work
from corcheck.workspace import Workspace


def main(arguments: argparse.Namespace) -> int:
    files = ReportFiles.named(arguments.corcheck_json, arguments.junit, arguments.corcheck_html)
    coverage_page = Path(arguments.coverage) if arguments.coverage else None
    with files.explaining("run"):
        account = _carry_out(arguments, files, coverage_page)
    files.write(account)
    if coverage_page and not account.interrupted:
        output.write(coverage_page, coverage.markdown(coverage.of(account.results)))
    printout.of_run(account)
    if account.interrupted:
        raise process.Interrupted(account.status - 128)
    return account.status


def _carry_out(
    arguments: argparse.Namespace, files: ReportFiles, coverage_page: Path | None
) -> Account:
    started = time.monotonic()
    chosen = options.read(arguments)
    request = sweep.read_request(arguments, chosen)
    if coverage_page and chosen.subject:
        raise SetupError("--coverage measures the suite on the reference; name no profiler")
    selected = selection.select(arguments, request, chosen)
    runtimes = preflight.runtimes(chosen)
    jobs = arguments.jobs or len(os.sched_getaffinity(0))

    results: list[Result] = []
    swept = interrupt = None
    with tempfile.TemporaryDirectory(prefix="corcheck-", ignore_cleanup_errors=True) as session:
        trial = Trial.prepare(chosen, Path(session))
        if trial and request:
            trial = dataclasses.replace(trial, plan=SURVEY)
        files.claim(coverage_page)
        try:
            if selected:
                print(_heading(selected, chosen, runtimes), flush=True)
                saved = trial.save(Path(session)) if trial else None
                # A replay's --repeat is for the injection.
                natural = dataclasses.replace(chosen, repeat=1) if arguments.replay else chosen
                pytest_driver.run(selected, natural, runtimes, saved, jobs, results)
            if trial and request and selected:
                swept = sweep.Sweep(trial.subject.library, results)
                context = Context(chosen, runtimes, trial, Workspace.create())
                _inject(context, trial, swept, request, jobs)
        except KeyboardInterrupt as stop:
            interrupt = signal_of(stop)

    results.sort(key=lambda result: (result.id, result.cell or ""))
    everything = [*results, *(swept.results if swept else [])]
    status = sweep_report.status(swept) if swept else exit_status(results)
    return Account(
        "run",
        chosen.subject,
        results,
        128 + interrupt if interrupt else status,
        terminal.reproducer(chosen),
        trial.review(everything) if trial and not interrupt else Review(),
        swept,
        time.monotonic() - started,
        obstacle="" if selected else selection.why_none(arguments, chosen),
        about={"Command": terminal.our_command(sys.argv[1:])},
    )


def _inject(
    context: Context, trial: Trial, swept: sweep.Sweep, request: sweep.Request, jobs: int
) -> None:
    of_cells = [
        sweep.Sweep(trial.on(g[0].arch or "").subject.library, g) for g in by_cell(swept.natural)
    ]
    proposals = [(of_cell, each) for of_cell in of_cells for each in request.proposals(of_cell)]
    attempt = functools.partial(injected_runs.attempt, context, trial)
    progress = Progress(len(proposals), sys.stdout)

    def receive(result: Result) -> None:
        swept.results.append(result)
        progress(result)

    print(counted(len(proposals), "injection"), flush=True)
    try:
        with process.on_stop_signal(lambda _: None), progress.ticking():
            pool.each(lambda pair: pair[0].carry_out(pair[1], attempt), proposals, jobs, receive)
    finally:
        context.workspace.clean()


def _heading(works: Sequence[Work], chosen: options.Options, runtimes: dict[str, Runtime]) -> str:
    tested = "the reference profiler"
    if subject := chosen.subject:
        name = f"the fault {subject.fault}" if subject.fault else short_path(subject.library)
        tested = f"{one_line(name)} under the layer"
    repeats = f", {chosen.repeat} runs each" if chosen.repeat > 1 else ""
    scenarios = len({work.path for work in works})
    where = ", ".join(str(runtimes[cell]) for cell in dict.fromkeys(work.cell for work in works))
    return f"{counted(scenarios, 'scenario')} on {where} with {tested}{repeats}"
