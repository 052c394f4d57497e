"""A pass needs a sound trace. A correct profiler leaves no other kind, so these tests alter one
fact in the summary of a real run."""

import dataclasses
import signal

import pytest

from corcheck import api, app, checkfile, verdict
from corcheck.options import Options
from corcheck.results import Outcome
from support import PATIENCE, runtime


@pytest.fixture
def judge(shell):
    check = checkfile.parse(shell.check("Throws"), api.load().flags)
    options = Options(None, [], None, False, timeout=PATIENCE)
    run = app.run(check, options, runtime(), shell.directory / "run")

    def judge(exit_status=0, **facts):
        summary = dataclasses.replace(verdict.read_summary(run), **facts)
        expecting = dataclasses.replace(check, exit_status=exit_status)
        return verdict.judge(expecting, run, summary, lambda: pytest.fail("a needless control run"))

    assert judge().outcome is Outcome.PASSED
    return judge


@pytest.mark.parametrize(
    ("facts", "outcome", "cause"),
    [
        ({"errors": ["no metadata"]}, Outcome.FAILED, "no metadata"),
        ({"finished": False}, Outcome.FAILED, "Shutdown never came"),
        ({"exit_status": -signal.SIGABRT}, Outcome.FAILED, "Shutdown came"),
        ({"violation_count": 1, "violations": ["unpaired"]}, Outcome.FAILED, "unpaired"),
        ({"complete": False}, Outcome.ERROR, "incomplete"),
    ],
)
def test_unsound_trace(judge, facts, outcome, cause):
    judged = judge(**facts)
    assert judged.outcome is outcome
    assert cause in judged.reason
