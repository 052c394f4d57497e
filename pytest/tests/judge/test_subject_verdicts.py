"""`run` with a subject: what passes, what does not, and who is blamed."""

import signal

import pytest

from corcheck.product import layout
from support import EXERCISED, HANG_LIMIT, THROWN


@pytest.fixture
def throws(shell):
    return shell.check("Throws", EXERCISED)


def test_pass(shell, unruly, throws):
    ran = shell.run(throws, *unruly())
    assert (ran.status, ran.scenario["outcome"], ran.rules) == (0, "passed", [])
    assert ran.scenario["mask"] == "MONITOR_EXCEPTIONS"
    assert "coverage" not in ran.json
    assert "callbacks checked" not in ran.out
    assert not list(shell.temporary.iterdir())


def test_warning_passes_and_is_shown(shell, unruly, throws):
    ran = shell.run(throws, *unruly("no-id"))
    assert (ran.status, ran.scenario["outcome"], ran.rules) == (0, "passed", ["call.null-id"])
    assert "minor warnings: call.null-id; " in ran.out


NO_THREADS = "does not monitor threads (no COR_PRF_MONITOR_THREADS in its mask), so it did not"
NO_HOOKS = "does not use hooks (no COR_PRF_MONITOR_ENTERLEAVE in its mask), so it did not"


@pytest.mark.parametrize(
    ("lines", "lack"),
    [
        (
            "EXERCISES: ThreadCreated | JITInlining",
            f"{NO_THREADS} receive ThreadCreated or JITInlining",
        ),
        (f"EXERCISES: {THROWN}\nEXERCISES: ThreadCreated", f"{NO_THREADS} receive ThreadCreated"),
        ("EXERCISES: ExceptionThrow", "did not receive ExceptionThrow"),
        ("EXERCISES: HookChecked hook=ENTER", f"{NO_HOOKS} run an enter hook"),
        ("", None),
    ],
)
def test_not_exercised(shell, unruly, lines, lack):
    ran = shell.run(shell.check("Throws", f"{lines}\nCHECK: {THROWN}"), *unruly())
    assert (ran.status, ran.scenario["outcome"]) == (3, "not-exercised")
    why = f"the profiler {lack}" if lack else "the scenario is for the reference profiler alone"
    assert ran.scenario["reason"] == why
    assert f"area/name: {why}" in ran.out


def test_error_fails_a_scenario_that_was_not_exercised(shell, unruly):
    ran = shell.run(shell.check("Throws"), *unruly("null-output"))
    assert (ran.status, ran.scenario["outcome"]) == (1, "failed")


@pytest.mark.parametrize(("line", "status"), [(THROWN, 0), ("ThreadCreated thread=main", 1)])
def test_subject_lines_apply_and_check_lines_do_not(shell, unruly, line, status):
    lines = f"EXERCISES: Nothing | ExceptionThrown object=Harness.\nCHECK: no\nSUBJECT: {line}"
    ran = shell.run(shell.check("Throws", lines), *unruly())
    assert ran.status == status
    assert ("area/name.check:6: " in ran.out) == bool(status)


def test_expected_death_needs_no_shutdown(shell, unruly):
    ran = shell.run(shell.check("AbortsWhenFinished", f"EXIT: SIGABRT\n{EXERCISED}"), *unruly())
    assert (ran.status, ran.scenario["app_exit"]) == (0, -signal.SIGABRT)


def test_app_that_checks_nothing_is_an_error(shell, unruly):
    path = shell.check("ExpectsNothing", "EXERCISES: Initialize\nCHECK: x")
    assert shell.run(path, *unruly()).status == 2


@pytest.mark.parametrize(
    ("subject", "rule", "status"),
    [
        (["--profiler=missing.so", f"--clsid={layout.REFERENCE.clsid}"], "load.missing-file", 3),
        (["--fault=initialize-fails"], "load.initialize-failed", 3),
        (
            ["--fault=pop-empty-stack", "--env=DOTNET_EnableDiagnostics=0"],
            "load.diagnostics-off",
            3,
        ),
        (["--fault=crash-in-initialize"], "load.initialize-crashed", 1),
    ],
)
def test_failed_load(shell, throws, subject, rule, status):
    ran = shell.run(throws, *subject)
    assert (ran.status, ran.rules, ran.scenario["loaded"]) == (status, [rule], False)


@pytest.mark.parametrize(("when", "status"), [("undefined-at-start", 3), ("undefined-later", 1)])
def test_lazily_unresolved_symbol(shell, unruly, throws, when, status):
    ran = shell.run(throws, *unruly(when))
    assert (ran.status, ran.rules[0]) == (status, "load.unresolved-symbol")
    assert "defined_nowhere" in ran.json["findings"][0]["message"]


def test_subjects_own_path_64_stays_under_the_layer(shell, unruly, throws):
    ran = shell.run(throws, *unruly("no-id"), f"--env=CORECLR_PROFILER_PATH_64={unruly.library}")
    assert (ran.status, ran.rules) == (0, ["call.null-id"])


def test_fault_that_never_fires_is_no_pass(shell, throws):
    ran = shell.run(throws, "--fault", "pop-empty-stack")
    assert (ran.status, ran.scenario["reason"]) == (3, "the fault never fired here")


@pytest.mark.parametrize(("misdeed", "rule"), [("crash", "app.crash"), ("hang", "app.hang")])
def test_subject_is_blamed(shell, unruly, throws, misdeed, rule):
    ran = shell.run(throws, *unruly(misdeed), "--timeout", HANG_LIMIT)
    assert (ran.status, ran.rules, ran.scenario["blame"]) == (1, [rule], "subject")
    assert "in progress: ExceptionThrown on thread t1" in ran.out
    assert "the profiler is at fault" in ran.out


def test_failure_only_under_the_layer_is_called_so(shell, unruly, throws):
    ran = shell.run(throws, *unruly("under-layer", "null-output", "crash"))
    assert (ran.status, ran.scenario["blame"]) == (1, "only-under-layer")
    assert "only under the layer" in ran.out
    assert "The layer contained call.null-argument" in ran.out
    assert "the profiler is at fault" not in ran.out


def test_a_crash_that_does_not_repeat_is_undecided(shell, unruly, throws):
    (runs := shell.directory / "runs").write_text("x")
    misdeeds = unruly("every-other-run", "under-layer", "crash")
    ran = shell.run(throws, *misdeeds, f"--env=UNRULY_FILE={runs}", "--repeat=2")
    assert (ran.status, ran.scenario["blame"]) == (1, "undecided")
    assert "only under the layer" not in ran.out


def test_broken_scenario_is_not_the_subjects_fault(shell, unruly):
    ran = shell.run(shell.check("AlwaysWrong", EXERCISED), *unruly())
    assert (ran.status, ran.rules, ran.scenario["blame"]) == (2, [], "setup")


@pytest.mark.parametrize("misdeed", ["null-output", "crash"])
def test_race_is_a_rate(shell, unruly, throws, misdeed):
    runs = f"--env=UNRULY_FILE={shell.directory}/runs"
    ran = shell.run(throws, *unruly("every-other-run", misdeed), runs, "--repeat", "5")
    assert (ran.status, ran.scenario["runs"], ran.scenario["failed_runs"]) == (1, 5, 2)
    (finding,) = ran.json["findings"]
    assert (finding["count"], finding["runs_seen"], finding["runs"]) == (2, 2, 5)
    assert "failed in 2 of 5 runs" in ran.out
    assert "area/name (in 2 of 5 runs)" in ran.out


def test_repeat_lets_a_subjects_logs_differ(shell, unruly):
    path = shell.check("ThrowsMoreEachRun", EXERCISED)
    ran = shell.run(path, *unruly(), "--repeat", "3", f"--env=HARNESS_FILE={shell.directory}/tally")
    assert (ran.status, ran.scenario["runs"]) == (0, 3)


def test_abort_on_finding(shell, unruly, throws):
    ran = shell.run(throws, *unruly("null-output", "no-id"), "--abort-on-finding")
    assert (ran.status, ran.rules) == (1, ["call.null-argument"])
    assert ran.scenario["app_exit"] == -signal.SIGABRT


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_plain_pytest(shell, unruly, workers):
    chosen = ["-k", "exceptions/catch-in-caller", workers]
    warned = shell.pytest(*chosen, *unruly("no-id"), "-v")
    assert (warned.status, warned.rules) == (0, ["call.null-id"])
    assert "warning: call.null-id" in warned.out
    assert "rules checked" in warned.out
    failed = shell.pytest(*chosen, unruly.config(shell.directory, "null-output"))
    assert failed.status == pytest.ExitCode.TESTS_FAILED
    assert "vendor::pass_null()" in failed.out
