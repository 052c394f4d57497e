"""With --runtime, a user's command runs on the runtime that corcheck puts on PATH."""

import whole_suite
from corcheck.product import layout
from support import DEFAULT, NEWEST, runtime

APP = (layout.RUNNER, "Harness.Throws")


def test_the_app_runs_on_the_version_that_was_asked_for(shell):
    ran = shell.exec(*whole_suite.REFERENCE, "--runtime", NEWEST, "--", "dotnet", *APP)
    assert (ran.status, ran.scenario["runtime"], ran.scenario["app_exit"]) == (0, int(NEWEST), 0)


def test_an_app_that_goes_to_another_version_does_not_pass(shell):
    command = ["--runtime", NEWEST, "--", "env", *runtime(DEFAULT).command(*APP)]
    for ran in (shell.exec(*whole_suite.REFERENCE, *command), shell.record(*command)):
        assert ran.status == 2, ran
        assert f"not on .NET {NEWEST}." in ran.err
