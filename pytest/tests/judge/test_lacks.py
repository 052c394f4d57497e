"""What a scenario that was not exercised says that it lacked."""

import pytest

import launching
from corcheck.checks import checkfile
from corcheck.judge import lacks

HOOK = "HookChecked hook={} path={} function=A.B::Run("


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ([["ThreadCreated"], ["Shutdown"]], "receive ThreadCreated, nor receive Shutdown"),
        (
            [[HOOK.format("ENTER", "DIRECT"), HOOK.format("ENTER", "STUB")]],
            "run an enter hook in A.B::Run",
        ),
        (
            [[HOOK.format("LEAVE", "STUB")]],
            "run a leave hook that the runtime's stub calls in A.B::Run",
        ),
        ([["ILReplaced method=A.B::Echo<", "HookChecked"]], "rewrite A.B::Echo, or run a hook"),
        ([['RewriteReached stage="recompiled"']], "have its new body compiled a second time"),
        ([["SubjectUnloaded"]], "detach"),
        ([["SubjectUnloaded detach=20"]], "detach 20 times"),
    ],
)
def test_in_the_users_terms(lines, said):
    assert lacks.describe(lines) == f"the profiler did not {said}"


def test_no_scenario_of_the_suite_names_an_event_of_the_layers_own():
    for file in checkfile.suite():
        said = lacks.describe(launching.scenario(checkfile.scenario_id(file)).exercises)
        assert not [own for own in ("HookChecked", "ILRepl", "Reached", "Subject") if own in said]
