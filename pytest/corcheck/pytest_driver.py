"""Has pytest and our plugin do the work of `corcheck run`, with nothing of pytest's on show."""

import contextlib
import dataclasses
import io
import os
import re
import shlex
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import pytest

from corcheck import checkfile, children, options, process, scenario
from corcheck.dotnet import Runtime
from corcheck.errors import SetupError
from corcheck.items import Scenario
from corcheck.progress import Progress
from corcheck.results import Result
from corcheck.session import Listener
from corcheck.text import printable
from corcheck.work import Work


def matching(works: Sequence[Work], keywords: str) -> list[Work]:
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


def run(
    works: Sequence[Work],
    chosen: options.Options,
    runtimes: dict[str, Runtime],
    trial: Path | None,
    jobs: int,
    results: list[Result],
) -> None:
    """Adds to RESULTS as it goes, so that an interrupt loses nothing."""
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
        status, said = _pytest(_longest_first(works), arguments, Listener(receive))
        orphanage.kill_all()
    if interrupts:  # pytest has swallowed the exception
        raise process.Interrupted(interrupts[0])

    # Only a defect of ours, or a killed worker, leaves a scenario with no result.
    if len(results) < len(works):
        print(printable(said), file=sys.stderr)
    lost = f"no result: pytest ended with status {int(status)}"
    blanks = [scenario.blank_result(work.path, runtimes[work.cell]) for work in works]
    done = {(result.id, result.cell) for result in results}
    results += [dataclasses.replace(b, reason=lost) for b in blanks if (b.id, b.cell) not in done]


def _longest_first(works: Sequence[Work]) -> list[Work]:
    """A corpus takes long, and a worker that is given its shapes meanwhile could only wait."""
    shapes = [work for work in works if checkfile.split(work.path)[1]]
    corpora = {Work(checkfile.split(work.path)[0], work.cell) for work in shapes}
    others = sorted(
        set(works) - set(shapes), key=lambda work: (work not in corpora, work.path, work.cell)
    )
    return [*others, *shapes]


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
