"""Plain pytest in a checkout: the same verdicts, with pytest's own exit statuses."""

import pytest

ONE = ("-k", "exceptions/catch-in-caller")


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_pass(shell, workers):
    ran = shell.pytest(*ONE, workers, "--repeat", "2", "--runtime", "10", "--arch", "x64")
    assert (ran.status, ran.scenario["outcome"], ran.scenario["runs"]) == (0, "passed", 2)
    assert "of 95 callbacks checked" in ran.out


def test_fault_fails(shell):
    ran = shell.pytest(*ONE, "--fault", "crash-in-callback")
    assert (ran.status, ran.rules) == (pytest.ExitCode.TESTS_FAILED, ["app.crash"])
    assert "in progress: ExceptionThrown" in ran.out


def test_profiler_that_did_not_load_fails(shell):
    ran = shell.pytest(*ONE, "--env", "CORECLR_ENABLE_PROFILING=0")
    assert ran.status == pytest.ExitCode.TESTS_FAILED
    assert "load.not-loaded" in ran.out


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_nothing_but_skips_is_not_green(shell, workers):
    ran = shell.pytest(*ONE, workers, "--fault", "pop-empty-stack")
    assert ran.status == pytest.ExitCode.NO_TESTS_COLLECTED
    assert "1 skipped" in ran.out
    assert "nothing was tested" in ran.out


def test_runtime_that_cannot_run(shell):
    ran = shell.pytest("--runtime", "7")
    assert ran.status == pytest.ExitCode.USAGE_ERROR
    assert "unknown runtime '7'" in ran.err
