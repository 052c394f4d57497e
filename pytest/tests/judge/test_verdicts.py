"""`run`: what passes, what does not, and who is blamed."""

import signal
from pathlib import Path

import pytest

from support import THROWN


def test_pass(shell):
    ran = shell.run(shell.check("Throws", f"CHECK: {THROWN}\nTEXT: t1 Shutdown"))
    assert (ran.status, ran.err, ran.json["schema"], ran.rules) == (0, "", 1, [])
    expected = {"id": "area/name", "runtime": 10, "arch": "x64", "outcome": "passed", "app_exit": 0}
    assert expected.items() <= ran.scenario.items()
    assert "1 passed" in ran.out
    assert not list(shell.temporary.iterdir())


@pytest.mark.parametrize("wrong", ["CHECK-NEXT: Shutdown", "TEXT: t1 ThreadCreated"])
def test_wrong_check_file_fails(shell, wrong):
    ran = shell.run(shell.check("Throws", f"CHECK: {THROWN}\n{wrong}"))
    assert (ran.status, ran.scenario["outcome"]) == (1, "failed")
    assert "area/name.check:5: " in ran.out
    assert wrong in ran.out
    assert THROWN in (Path(ran.scenario["kept"]) / "canonical.log").read_text()


def test_printed_command_reproduces_the_failure(shell):
    path = shell.check("Throws", name="an area/é's name")
    ran = shell.run(path, "--env", "CORCHECK_MASK=0x0")
    command = ran.out.partition("reproduce: ")[2].partition("\n")[0]
    again = shell.finish(shell.start(["sh", "-c", command]))
    assert (ran.status, again.status) == (1, 1)
    assert ran.scenario["reason"].splitlines()[0] in again.out


def test_wrong_result_is_blamed_on_the_profiler(shell):
    ran = shell.run(shell.check("WrongWhenProfiled"))
    assert (ran.status, ran.rules) == (1, ["app.wrong-result"])
    assert r"the answer is \x1b[31m<41>" in ran.out
    assert "\x1b" not in ran.out
    assert "the profiler is at fault" in ran.out


@pytest.mark.parametrize(
    ("app", "cause"),
    [
        ("AlwaysWrong", "fails with no profiler too"),
        ("ExitsWithThree", "status 3, expected status 0"),
        ("ExpectsNothing", "checked none of its own results"),
        ("SpoilsItsTrace", "/trace: "),
    ],
)
def test_broken_scenario_is_an_error_and_no_finding(shell, app, cause):
    ran = shell.run(shell.check(app, "CHECK: Shutdown"))
    assert (ran.status, ran.scenario["outcome"], ran.rules) == (2, "error", [])
    assert cause in ran.out


def test_early_exit_with_status_0_is_no_pass(shell):
    ran = shell.run(shell.check("ExitsEarlyWhenProfiled"))
    assert (ran.status, ran.rules, ran.scenario["app_exit"]) == (1, ["app.wrong-result"], 0)


@pytest.mark.parametrize(
    ("app", "ending", "status"),
    [("ExitsWithThree", "3", 3), ("AbortsWhenFinished", "SIGABRT", -signal.SIGABRT)],
)
def test_expected_ending(shell, app, ending, status):
    ran = shell.run(shell.check(app, f"EXIT: {ending}\nCHECK: {THROWN}"))
    assert (ran.status, ran.scenario["app_exit"]) == (0, status)


def test_crash_keeps_the_events(shell):
    ran = shell.run(shell.check("KilledWhenProfiled"))
    assert (ran.status, ran.rules) == (1, ["app.crash"])
    assert "SIGKILL" in ran.out
    assert THROWN in (Path(ran.scenario["kept"]) / "text.log").read_text()


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("CORECLR_PROFILER_PATH=/missing.so", "never started the profiler"),
        ("CORCHECK_MASK=junk", "CORCHECK_MASK"),
    ],
)
def test_profiler_that_did_not_load(shell, setting, cause):
    ran = shell.run(shell.check("Throws"), "--env", setting)
    assert (ran.status, ran.rules) == (3, ["load.not-loaded"])
    assert ran.scenario["outcome"] == "not-exercised"
    assert cause in ran.out


def test_other_passes_do_not_hide_a_failed_load(shell):
    shell.check("Throws", name="area/loads")
    shell.check("Throws", f"ENV: DOTNET_EnableDiagnostics=0\nCHECK: {THROWN}")
    ran = shell.run("area")
    assert (ran.status, ran.json["counts"]["passed"]) == (3, 1)


def test_only_skips_is_nothing_tested(shell):
    ran = shell.run(shell.check("Throws", f"REQUIRES: runtime>=99\nCHECK: {THROWN}"))
    assert (ran.status, ran.scenario["outcome"]) == (3, "skipped")
    assert "requires runtime>=99" in ran.out


def test_repeat_gives_one_log(shell):
    path = shell.check("Throws")
    once, thrice = shell.run(path).scenario, shell.run(path, "--repeat", "3").scenario
    assert (thrice["outcome"], thrice["runs"], thrice["distinct_logs"]) == ("passed", 3, 1)
    assert len(once["canonical_sha256"]) == 64
    assert once["canonical_sha256"] == thrice["canonical_sha256"]


def test_repeat_detects_differing_logs(shell):
    tally = f"--env=HARNESS_FILE={shell.directory}/tally"
    ran = shell.run(shell.check("ThrowsMoreEachRun"), "--repeat", "3", tally)
    assert (ran.status, ran.scenario["distinct_logs"]) == (1, 3)
    assert f"+{THROWN}" in ran.out


def test_repeat_checks_every_run(shell):
    path = shell.check("ThrowsMoreEachRun", f"CHECK-ONLY: ExceptionThrown\nCHECK: {THROWN}")
    ran = shell.run(path, "--repeat", "3", f"--env=HARNESS_FILE={shell.directory}/tally")
    assert (ran.status, ran.scenario["runs"]) == (1, 2)
    assert "no directive lists it" in ran.out
