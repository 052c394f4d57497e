"""Runs the config's [check] command, with which a vendor examines what its agent wrote."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from corcheck.base.text import clipped
from corcheck.judge.gate import own_check
from corcheck.launch import files
from corcheck.model.result import Outcome, Result
from corcheck.subjects import own_command, setup_command
from corcheck.subjects.trial import Trial
from corcheck.system import host, process
from corcheck.system.files import last_lines

LOG = "check.log"


def after_app(trial: Trial | None, results: Sequence[Result], directory: Path) -> list[Result]:
    """RESULTS are those of one app, which had DIRECTORY as its ${scenario_dir}."""
    if not (trial and trial.subject.check and own_check.is_due(results)):
        return list(results)
    subject, first = trial.subject, results[0]
    home = subject.setup_directory
    assert subject.check and home
    places = trial.places(first.cell.platform or host.platform(), directory)
    variables = setup_command.variables_for(subject) | {
        "CORCHECK_SCENARIO": first.id,
        "CORCHECK_SCENARIO_DIR": str(directory),
        "CORCHECK_SESSION_DIR": str(places["session_dir"]),
        "CORCHECK_APP_OUTPUT": str(directory / files.OUTPUT),
        "CORCHECK_EXERCISED": str(int(any(_is_exercised(result) for result in results))),
    }
    log, timeout = directory / LOG, subject.check_timeout
    begun = own_command.start(subject.check, places, variables, home)
    ended = process.run_isolated(begun.words, begun.variables, log, timeout, home)
    shown = clipped(shlex.join(subject.check), 100)
    return own_check.heeded(
        results, own_check.Answer(shown, ended.status, timeout, last_lines(log))
    )


def _is_exercised(result: Result) -> bool:
    return result.subject.exercised or result.outcome is Outcome.PASSED
