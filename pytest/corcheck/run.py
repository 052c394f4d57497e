"""`corcheck run`: chooses the check files, has the plugin run them, and reports."""

import argparse
import contextlib
import dataclasses
import functools
import io
import os
import re
import shlex
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import pytest

from corcheck import (
    checkfile,
    children,
    coverage,
    injected_runs,
    layout,
    options,
    output,
    pool,
    preflight,
    process,
    report,
    scenario,
    sweep,
    sweep_report,
    terminal,
)
from corcheck.dotnet import Runtime
from corcheck.errors import SetupError, signal_of, unknown
from corcheck.items import Scenario
from corcheck.plans import SURVEY
from corcheck.progress import Progress
from corcheck.results import Result, Review, by_cell, exit_status
from corcheck.session import Context, Listener
from corcheck.text import counted, one_line, short_path
from corcheck.trial import Trial
from corcheck.work import Work
from corcheck.workspace import Workspace


def main(arguments: argparse.Namespace) -> int:
    started = time.monotonic()
    chosen = options.read(arguments)
    request = sweep.read_request(arguments, chosen)
    junit, page = (Path(name) if name else None for name in (arguments.junit, arguments.coverage))
    if page and chosen.subject:
        raise SetupError("--coverage measures the suite on the reference; name no profiler")
    selected = _select(arguments, request, chosen)
    runtimes = preflight.runtimes(chosen)
    jobs = arguments.jobs or len(os.sched_getaffinity(0))

    found = _Found()
    with tempfile.TemporaryDirectory(prefix="corcheck-", ignore_cleanup_errors=True) as session:
        trial = Trial.prepare(chosen, Path(session))
        if trial and request:
            trial = dataclasses.replace(trial, plan=SURVEY)
        output.claim(chosen.json, junit, page)
        try:
            if selected:
                print(_heading(selected, chosen, runtimes), flush=True)
                saved = trial.save(Path(session)) if trial else None
                # A replay's --repeat is for the injection.
                natural = dataclasses.replace(chosen, repeat=1) if arguments.replay else chosen
                _run(selected, natural, runtimes, saved, jobs, found.results)
            if trial and request and selected:
                found.swept = sweep.Sweep(trial.subject.library, found.results)
                context = Context(chosen, runtimes, trial, Workspace.create())
                _inject(context, trial, found.swept, request, jobs)
        except KeyboardInterrupt as interrupt:
            found.interrupt = signal_of(interrupt)

    found.results.sort(key=lambda result: (result.id, result.cell or ""))
    review = trial.review(found.everything()) if trial and not found.interrupt else Review()
    _write(found, chosen, review, junit)
    if page and not found.interrupt:
        output.write(page, coverage.markdown(coverage.of(found.results)))
    if found.results:
        _print(found, chosen, review if trial else None, time.monotonic() - started)
    elif not found.interrupt:
        keywords = arguments.keywords
        cause = f"no scenario matches -k '{keywords}'" if keywords else "no check file found"
        cause += " in this shard" * bool(chosen.shard)
        print(f"corcheck: nothing was tested: {cause}", file=sys.stderr)
    if found.interrupt:
        raise process.Interrupted(found.interrupt)
    return found.status()


@dataclasses.dataclass
class _Found:
    """Filled in as the run goes, so that an interrupt loses nothing."""

    results: list[Result] = dataclasses.field(default_factory=list)
    swept: sweep.Sweep | None = None
    interrupt: int | None = None

    def everything(self) -> list[Result]:
        return [*self.results, *(self.swept.results if self.swept else [])]

    def status(self) -> int:
        if self.interrupt:
            return 128 + self.interrupt
        return sweep_report.status(self.swept) if self.swept else exit_status(self.results)


def _write(found: _Found, chosen: options.Options, review: Review, junit: Path | None) -> None:
    reproduce = terminal.reproducer(chosen)
    if chosen.json:
        document = report.as_json(found.results, chosen.subject, review)
        if found.swept:
            document = sweep_report.added_to(document, found.swept, reproduce)
        facts = {"status": found.status(), "interrupted": found.interrupt is not None}
        output.write_json(chosen.json, document | facts)
    if junit:
        output.write(junit, report.as_junit(found.everything(), reproduce))


def _print(found: _Found, chosen: options.Options, review: Review | None, seconds: float) -> None:
    results, reproduce = found.results, terminal.reproducer(chosen)
    entries = terminal.entries(results, reproduce, review)
    if found.swept:
        entries += sweep_report.entries(found.swept, reproduce)
    print("".join(f"\n{entry}\n" for entry in entries))
    if review is None:
        print(f"coverage: {coverage.summary(coverage.of(results))}")
    injected = found.swept.results if found.swept else []
    print(
        *terminal.cell_lines(results),
        terminal.totals(results, seconds, injected),
        sep="\n",
        flush=True,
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


def _select(
    arguments: argparse.Namespace, request: sweep.Request | None, chosen: options.Options
) -> list[Work]:
    files = _chosen_files(arguments, request)
    works = [Work(file, cell.label) for cell in chosen.cells() for file in files]
    if arguments.keywords:
        works = _matching(works, arguments.keywords)
    return chosen.shard.take(works, lambda work: work.group) if chosen.shard else works


def _chosen_files(arguments: argparse.Namespace, request: sweep.Request | None) -> list[Path]:
    files = _find_files([Path(name) for name in arguments.paths] or [layout.CHECKS])
    if request and request.scenario and not arguments.paths and not arguments.keywords:
        by_id = {checkfile.scenario_id(file): file for file in files}
        if request.scenario not in by_id:
            raise SetupError(f"--replay: {unknown('scenario', request.scenario, by_id)}")
        return [by_id[request.scenario]]
    return files


def _heading(works: Sequence[Work], chosen: options.Options, runtimes: dict[str, Runtime]) -> str:
    tested = "the reference profiler"
    if subject := chosen.subject:
        name = f"the fault {subject.fault}" if subject.fault else short_path(subject.library)
        tested = f"{one_line(name)} under the layer"
    repeats = f", {chosen.repeat} runs each" if chosen.repeat > 1 else ""
    scenarios = len({work.path for work in works})
    where = ", ".join(str(runtimes[cell]) for cell in dict.fromkeys(work.cell for work in works))
    return f"{counted(scenarios, 'scenario')} on {where} with {tested}{repeats}"


def _find_files(paths: Sequence[Path]) -> list[Path]:
    by_id: dict[str, Path] = {}
    for given in paths:
        path = Path(os.path.abspath(given))
        whole, shape = checkfile.split(path)
        if shape and whole.is_file():
            if path not in checkfile.shape_paths(whole):
                known = map(checkfile.scenario_name, checkfile.shape_paths(whole))
                raise SetupError(f"{given}: {unknown('shape', shape, list(known))}")
            found = [path]
        elif path.is_dir():
            found = [file for file in path.rglob(f"*{checkfile.SUFFIX}") if file.is_file()]
        elif not path.exists():
            raise SetupError(f"{given}: no such file or directory")
        elif path.suffix != checkfile.SUFFIX or not path.is_file():
            raise SetupError(f"{given}: not a {checkfile.SUFFIX} file")
        else:
            found = [path]
        for file in (each for one in found for each in (one, *checkfile.shape_paths(one))):
            name = checkfile.scenario_id(file)
            first = checkfile.split(by_id.setdefault(name, file))[0]
            if not first.samefile(checkfile.split(file)[0]):
                raise SetupError(f"two scenarios are named {name}: {by_id[name]} and {file}")
    return [by_id[name] for name in sorted(by_id)]


def _matching(works: Sequence[Work], keywords: str) -> list[Work]:
    """Applies -k here, because a bad expression would crash xdist's workers."""
    selected: list[Work] = []

    class Selection:
        def pytest_collection_finish(self, session: pytest.Session) -> None:
            selected.extend(i.work for i in session.items if isinstance(i, Scenario))

    status, said = _pytest(works, ["--collect-only", f"-k={keywords}"], Selection())
    if status == pytest.ExitCode.INTERRUPTED:
        raise KeyboardInterrupt
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        cause = next((line for line in said.split("\n") if "ERROR: " in line), said)
        raise SetupError(cause.rpartition("ERROR: ")[2])
    return selected


def _run(
    works: Sequence[Work],
    chosen: options.Options,
    runtimes: dict[str, Runtime],
    trial: Path | None,
    jobs: int,
    results: list[Result],
) -> None:
    arguments = _joined(chosen.verdict_arguments()) + chosen.matrix_arguments()
    if trial:
        arguments.append(f"--corcheck-trial={trial}")
    if chosen.keep:
        arguments.append(f"--keep={chosen.keep}")
    # xdist cannot send its workers a word that is not UTF-8.
    sendable = not re.search(r"[\udc80-\udcff]", "".join([*arguments, *map(Work.as_word, works)]))
    if sendable and (workers := min(jobs, len(works))) > 1:
        python = shlex.join([sys.executable, *(["-I"] if sys.flags.isolated else [])])
        arguments += ["-p", "xdist.plugin", "--dist=load", f"--tx={workers}*popen//python={python}"]

    progress = Progress(len(works), sys.stdout)
    interrupts: list[int] = []

    def receive(result: Result) -> None:
        if not interrupts:  # a killed worker's scenario has no result
            results.append(result)
            progress(result)

    def stop(number: int) -> None:
        interrupts.append(number)
        orphanage.kill_all()  # xdist would let each worker finish its scenario

    with children.adopted() as orphanage, process.on_stop_signal(stop), progress.ticking():
        status, said = _pytest(works, arguments, Listener(receive))
        orphanage.kill_all()
    if interrupts:  # pytest has swallowed the exception
        raise process.Interrupted(interrupts[0])

    # Only a defect of ours, or a killed worker, leaves a scenario with no result.
    if len(results) < len(works):
        print(said, file=sys.stderr)
    lost = f"no result: pytest ended with status {int(status)}"
    blanks = [scenario.blank_result(work.path, runtimes[work.cell]) for work in works]
    done = {(result.id, result.cell) for result in results}
    results += [dataclasses.replace(b, reason=lost) for b in blanks if (b.id, b.cell) not in done]


def _joined(words: Sequence[str]) -> list[str]:
    """As --option=VALUE: pytest looks for conftest.py beside any lone word that names a file."""
    joined: list[str] = []
    for word in words:
        if word.startswith("--"):
            joined.append(word)
        else:
            joined[-1] += f"={word}"
    return joined


def _pytest(works: Sequence[Work], arguments: Sequence[str], plugin: object) -> tuple[int, str]:
    """Runs pytest with none of the caller's configuration. Returns its status and its output."""
    for name in [name for name in os.environ if name.startswith("PYTEST_")]:
        del os.environ[name]
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    said = io.StringIO()
    with tempfile.TemporaryDirectory(prefix="corcheck-") as empty:
        Path(empty, "pytest.ini").touch()
        command = [empty, "-c", f"{empty}/pytest.ini", "--noconftest", "--assert=plain", "-q"]
        command += ["--capture=no", "--color=no", "-p", "corcheck.plugin"]
        for unwanted in ("cacheprovider", "faulthandler", "tmpdir"):
            command += ["-p", f"no:{unwanted}"]
        command += [*arguments, *(f"--corcheck-work={work.as_word()}" for work in works)]
        with contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
            status = pytest.main(command, plugins=[plugin])
    return status, said.getvalue()
