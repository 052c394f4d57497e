"""Every scenario on Windows, alone and under the layer; and what the reference does only there."""

import re

import launching
import whole_suite
from corcheck.model.cell import WINDOWS_X64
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


def test_the_heap_map_knows_each_use_of_the_address_space(shell):
    app = ("dotnet", layout.RUNNER, "Heap.Kinds")
    assert shell.corcheck("record", *LENT, "--events=heap", "-o", "a", "--", *app).status == 0
    shown = shell.corcheck("show", "a", "--format=heap").out
    table = shown.partition("Address space")[2].partition("\n\n")[0]
    rows = re.findall(r"^  (\D+?) +([\d,]+) +([\d,]+)$", table, re.M)
    assert len(rows) == 7
    assert [use for use, committed, _ in rows if committed == "0"] == []
    assert {use: reserved for use, _, reserved in rows}["main stack"] == f"{0x180000:,}"


def test_wine_fails_is_no_skip_for_an_app_that_passes(shell):
    ran = shell.run(shell.check("Throws", "WINE-FAILS: Untrue.\nCHECK: Shutdown"), *OS)
    assert (ran.status, ran.scenario["outcome"]) == (0, "passed"), ran


def test_exec_attaches_to_a_child_again_after_each_detach(shell):
    visitor, stop = launching.subject("visitor", WINDOWS_X64), shell.directory / "stop"
    settings = {"CORCHECK_ATTACH_DATA": stop, "CORCHECK_ATTACH_TIMES": 3, "VISITS": 3}
    settings |= {"VISITOR_LIBRARY": visitor.library, "VISITOR_FILE": stop}
    options = [f"--env={name}={value}" for name, value in settings.items()]
    options += ["--profiler", visitor.library, "--clsid", visitor.clsid, "--timeout=120"]
    command = ["sh", "-c", '"$@"; exit', "sh", "dotnet", layout.RUNNER, "Attach.Awaited"]
    ran = shell.exec(*LENT, *options, "--attach", "--", *command)
    assert (ran.status, ran.rules, ran.json["app_exit"]) == (0, [], 0), ran
    calls = {row["name"]: row["calls"] for row in ran.json["cost"]}
    assert calls["InitializeForAttach"] == calls["ProfilerDetachSucceeded"] == 3
    assert "Initialize" not in calls
