"""Every scenario on Windows, alone and under the layer; and what the reference does only there."""

import re

import whole_suite
from corcheck.product import layout
from on_windows import LENT, OS, REFERENCE

LATER = re.compile(r"need \.NET \d+|requires runtime>=")
# The reference asks for its costs and for this refusal on purpose, and is told so on Linux too.
WARNINGS = {"rejit.refused"}


def test_the_suite_passes_and_is_the_same_under_the_layer(shell):
    alone = whole_suite.run(shell, *OS, *whole_suite.JOBS)
    whole_suite.assert_broad(alone)
    here = [each for each in alone.json["scenarios"] if not LATER.search(each["reason"] or "")]
    assert alone.json["counts"]["passed"] >= 0.95 * len(here)
    unchecked = {row["status"] for row in alone.json["coverage"]["callbacks"]} - {"checked"}
    assert unchecked == {"never issued"}

    rules = whole_suite.assert_same_under_layer(shell, alone, *OS, *REFERENCE)
    assert {rule for rule in rules if not rule.startswith("cost.")} <= WARNINGS


def test_a_stopped_thread_is_logged_once_it_runs_again(shell):
    ran = shell.run(*OS, layout.CHECKS / "gc/suspended-in-callbacks.check", "--keep", "kept")
    assert ran.status == 0, ran
    log = (shell.directory / "kept/gc/suspended-in-callbacks/text.log").read_text()
    of_others = re.findall(r"\bt1 RuntimeThread(Suspended|Resumed) thread=(?!t1:)(\S+)", log)
    stopped = [thread for _, thread in of_others[::2]]
    assert stopped
    assert of_others == [(step, each) for each in stopped for step in ("Suspended", "Resumed")]


def test_wine_fails_is_no_skip_for_an_app_that_passes(shell):
    ran = shell.run(shell.check("Throws", "WINE-FAILS: Untrue.\nCHECK: Shutdown"), *OS)
    assert (ran.status, ran.scenario["outcome"]) == (0, "passed"), ran


def test_exec_attaches_through_a_named_pipe(shell):
    attach = ("--attach", "--env=CORCHECK_TRACE=trace", "--env=CORCHECK_MASK=0x40")
    app = ("dotnet", layout.RUNNER, "Harness.Serves")
    ran = shell.exec(*LENT, *REFERENCE, *attach, "--stop-after=3", "--", *app)
    assert (ran.status, ran.errors) == (0, []), ran
    calls = {row["name"]: row["calls"] for row in ran.json["cost"]}
    assert calls["InitializeForAttach"] == calls["ProfilerAttachComplete"] == 1
    assert "Initialize" not in calls
