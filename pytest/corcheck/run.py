"""`corcheck run`: chooses the check files, has the plugin run them, and reports."""

import argparse
import contextlib
import dataclasses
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
    layout,
    options,
    output,
    process,
    report,
    scenario,
    terminal,
)
from corcheck.dotnet import Runtime
from corcheck.errors import SetupError, Status, unknown
from corcheck.items import Scenario
from corcheck.progress import Progress
from corcheck.results import Result, exit_status
from corcheck.session import Listener, check_setup, write_json
from corcheck.text import counted, one_line, short_path
from corcheck.trial import Trial


def main(arguments: argparse.Namespace) -> Status:
    started = time.monotonic()
    chosen = options.read(arguments)
    junit, page = (Path(name) if name else None for name in (arguments.junit, arguments.coverage))
    if page and chosen.subject:
        raise SetupError("--coverage measures the suite on the reference; name no profiler")
    runtime = check_setup(chosen)
    files = _find_files([Path(name) for name in arguments.paths] or [layout.CHECKS])
    selected = _matching(files, arguments.keywords) if arguments.keywords else files

    results: list[Result] = []
    with tempfile.TemporaryDirectory(prefix="corcheck-", ignore_cleanup_errors=True) as session:
        trial = Trial.prepare(chosen, Path(session))
        output.claim(chosen.json, junit, page)
        if selected:
            print(_heading(len(selected), chosen, runtime), flush=True)
            saved = trial.save(Path(session)) if trial else None
            jobs = arguments.jobs or len(os.sched_getaffinity(0))
            results = _run(selected, chosen, runtime, saved, jobs)

    review, reproduce = trial.review(results) if trial else None, terminal.reproducer(chosen)
    write_json(results, chosen, runtime, review)
    if junit:
        output.write(junit, report.as_junit(results, reproduce))
    if page:
        output.write(page, coverage.markdown(coverage.of(results)))
    if results:
        print("".join(f"\n{entry}\n" for entry in terminal.entries(results, reproduce, review)))
        if not trial:
            print(f"coverage: {coverage.summary(coverage.of(results))}")
        print(terminal.totals(results, time.monotonic() - started), flush=True)
    else:
        cause = f"no scenario matches -k '{arguments.keywords}'" if files else "no check file found"
        print(f"corcheck: nothing was tested: {cause}", file=sys.stderr)
    return exit_status(results)


def _heading(scenarios: int, chosen: options.Options, runtime: Runtime) -> str:
    tested = "the reference profiler"
    if subject := chosen.subject:
        name = f"the fault {subject.fault}" if subject.fault else short_path(subject.library)
        tested = f"{one_line(name)} under the layer"
    repeats = f", {chosen.repeat} runs each" if chosen.repeat > 1 else ""
    where = f".NET {runtime.version} {runtime.arch}"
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


def _matching(files: Sequence[Path], keywords: str) -> list[Path]:
    """Applies -k here, because a bad expression would crash xdist's workers."""
    selected: list[Path] = []

    class Selection:
        def pytest_collection_finish(self, session: pytest.Session) -> None:
            selected.extend(i.scenario_path for i in session.items if isinstance(i, Scenario))

    status, said = _pytest(files, ["--collect-only", f"-k={keywords}"], Selection())
    if status == pytest.ExitCode.INTERRUPTED:
        raise KeyboardInterrupt
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        cause = next((line for line in said.split("\n") if "ERROR: " in line), said)
        raise SetupError(cause.rpartition("ERROR: ")[2])
    return selected


def _run(
    files: Sequence[Path], chosen: options.Options, runtime: Runtime, trial: Path | None, jobs: int
) -> list[Result]:
    arguments = _joined(chosen.verdict_arguments())
    if trial:
        arguments.append(f"--corcheck-trial={trial}")
    if chosen.keep:
        arguments.append(f"--keep={chosen.keep}")
    # xdist cannot send its workers a word that is not UTF-8.
    sendable = not re.search(r"[\udc80-\udcff]", "".join(map(str, (*arguments, *files))))
    if sendable and (workers := min(jobs, len(files))) > 1:
        python = shlex.join([sys.executable, *(["-I"] if sys.flags.isolated else [])])
        arguments += ["-p", "xdist.plugin", "--dist=load", f"--tx={workers}*popen//python={python}"]

    results: dict[str, Result] = {}
    progress = Progress(len(files), sys.stdout)
    interrupts: list[int] = []

    def receive(result: Result) -> None:
        results[result.id] = result
        progress(result)

    def stop(number: int) -> None:
        interrupts.append(number)
        orphanage.kill_all()  # xdist would let each worker finish its scenario

    with children.adopted() as orphanage, process.on_stop_signal(stop), progress.ticking():
        status, said = _pytest(files, arguments, Listener(receive))
        orphanage.kill_all()
    if interrupts:  # pytest has swallowed the exception
        raise process.Interrupted(interrupts[0])

    # Only a defect of ours, or a killed worker, leaves a scenario with no result.
    if len(results) < len(files):
        print(said, file=sys.stderr)
    lost = f"no result: pytest ended with status {int(status)}"
    blanks = [dataclasses.replace(scenario.blank_result(f, runtime), reason=lost) for f in files]
    return [results.get(blank.id, blank) for blank in blanks]


def _joined(words: Sequence[str]) -> list[str]:
    """As --option=VALUE: pytest looks for conftest.py beside any lone word that names a file."""
    joined: list[str] = []
    for word in words:
        if word.startswith("--"):
            joined.append(word)
        else:
            joined[-1] += f"={word}"
    return joined


def _pytest(files: Sequence[Path], arguments: Sequence[str], plugin: object) -> tuple[int, str]:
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
        command += [*arguments, *(f"--corcheck-file={file}" for file in files)]
        with contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
            status = pytest.main(command, plugins=[plugin])
    return status, said.getvalue()
