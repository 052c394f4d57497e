"""`corcheck run`: chooses the check files, has the plugin run them, and reports."""

import argparse
import contextlib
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
    api,
    checkfile,
    children,
    coverage,
    layout,
    options,
    output,
    process,
    report,
    terminal,
)
from corcheck.errors import SetupError, Status
from corcheck.results import Result, exit_status
from corcheck.session import Listener, check_setup
from corcheck.text import counted


def main(arguments: argparse.Namespace) -> Status:
    started = time.monotonic()
    chosen = options.read(arguments)
    junit, page = (Path(name) if name else None for name in (arguments.junit, arguments.coverage))
    runtime = check_setup(chosen)
    files = _find_files([Path(name) for name in arguments.paths] or [layout.CHECKS])
    selected = _matching(files, arguments.keywords) if arguments.keywords else files
    output.claim(chosen.json, junit, page)

    results: list[Result] = []
    if selected:
        subject = f"the fault {chosen.fault}" if chosen.fault else "the reference profiler"
        repeats = f", {chosen.repeat} runs each" if chosen.repeat > 1 else ""
        where = f".NET {runtime.version} {runtime.arch}"
        print(
            f"{counted(len(selected), 'scenario')} on {where} with {subject}{repeats}", flush=True
        )
        results = _run(selected, chosen, arguments.jobs or len(os.sched_getaffinity(0)))

    rows = coverage.table(api.load().callbacks, results)
    if results:
        print(terminal.problems(results, chosen))
        print(f"coverage: {coverage.summary(rows)}")
        print(terminal.totals(results, time.monotonic() - started), flush=True)
    else:
        cause = f"no scenario matches -k '{arguments.keywords}'" if files else "no check file found"
        print(f"corcheck: nothing was tested: {cause}", file=sys.stderr)
    if chosen.json:
        output.write_json(chosen.json, report.as_json(results, rows, chosen, runtime))
    if junit:
        output.write(junit, report.as_junit(results))
    if page:
        output.write(page, coverage.markdown(rows))
    return exit_status(results)


def _find_files(paths: Sequence[Path]) -> list[Path]:
    by_id: dict[str, Path] = {}
    for given in paths:
        path = Path(os.path.abspath(given))
        if path.is_dir():
            found = [file for file in path.rglob(f"*{checkfile.SUFFIX}") if file.is_file()]
        elif not path.exists():
            raise SetupError(f"{given}: no such file or directory")
        elif path.suffix != checkfile.SUFFIX or not path.is_file():
            raise SetupError(f"{given}: not a {checkfile.SUFFIX} file")
        else:
            found = [path]
        for file in found:
            name = checkfile.scenario_id(file)
            if not by_id.setdefault(name, file).samefile(file):
                raise SetupError(f"two scenarios are named {name}: {by_id[name]} and {file}")
    return [by_id[name] for name in sorted(by_id)]


def _matching(files: Sequence[Path], keywords: str) -> list[Path]:
    """Applies -k here, because a bad expression would crash xdist's workers."""
    selected: list[Path] = []

    class Selection:
        def pytest_collection_finish(self, session: pytest.Session) -> None:
            selected.extend(item.path for item in session.items)

    status, said = _pytest(files, ["--collect-only", f"-k={keywords}"], Selection())
    if status == pytest.ExitCode.INTERRUPTED:
        raise KeyboardInterrupt
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        cause = next((line for line in said.split("\n") if "ERROR: " in line), said)
        raise SetupError(cause.rpartition("ERROR: ")[2])
    return selected


def _run(files: Sequence[Path], chosen: options.Options, jobs: int) -> list[Result]:
    arguments = chosen.verdict_arguments()
    if chosen.keep:
        arguments.append(f"--keep={chosen.keep}")
    # xdist cannot send its workers a word that is not UTF-8.
    sendable = not re.search(r"[\udc80-\udcff]", "".join(map(str, (*arguments, *files))))
    if sendable and (workers := min(jobs, len(files))) > 1:
        python = shlex.join([sys.executable, *(["-I"] if sys.flags.isolated else [])])
        arguments += ["-p", "xdist.plugin", "--dist=load", f"--tx={workers}*popen//python={python}"]

    results: dict[str, Result] = {}
    progress, screen = terminal.Progress(len(files)), sys.stdout
    interrupts: list[int] = []

    def receive(result: Result) -> None:
        results[result.id] = result
        with contextlib.redirect_stdout(screen), contextlib.suppress(BrokenPipeError):
            progress(result)

    def stop(number: int) -> None:
        interrupts.append(number)
        orphanage.kill_all()  # xdist would let each worker finish its scenario

    with children.adopted() as orphanage, process.on_stop_signal(stop):
        status, said = _pytest(files, arguments, Listener(receive))
        orphanage.kill_all()
    if interrupts:  # pytest has swallowed the exception
        raise process.Interrupted(interrupts[0])

    # Only a defect of ours, or a killed worker, leaves a scenario with no result.
    if len(results) < len(files):
        print(said, file=sys.stderr)
    lost = f"no result: pytest ended with status {int(status)}"
    names = {checkfile.scenario_id(file): file for file in files}
    return [
        results.get(name) or Result(name, str(file), reason=lost) for name, file in names.items()
    ]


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
