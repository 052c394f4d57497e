"""The order of the plans, the choice of kinds and of time, and plans that hang."""

import json
from xml.etree import ElementTree

import pytest

from corcheck.inject import kinds, ranking, sweep
from corcheck.inject.proposals import Proposal
from corcheck.model.plan import Plan
from support import PATIENCE, app_command
from sweeping import errors, run_wrapped, wrapped

FAILURES = ("--inject", "--inject-kinds=failure", "--jobs=5")


def test_kinds_methods_and_sites_all_have_a_turn_before_any_repeat():
    def failure(api, site, callers, call="1"):
        return Plan("failure", {"api": api, "site": site, "callers": callers, "call": call})

    expected = [
        failure("A", "a1", "x"),
        Plan("shutdown", {"callback": "C", "at": "entry"}),
        Plan("delay", {"seed": "0"}),
        failure("B", "b1", "x"),
        failure("A", "a2", "x"),
        failure("A", "a1", "y"),
        failure("A", "a1", "x", "all"),
        Plan("delay", {"seed": "1"}),
    ]
    given = [Proposal(expected[index], []) for index in (2, 7, 1, 0, 6, 5, 4, 3)]
    assert [each.plan for each in ranking.likeliest_first(given)] == expected


def test_kinds_are_chosen_or_left_out(monkeypatch):
    monkeypatch.setenv("CORCHECK_INJECT_KINDS", "junk")
    assert sweep.request(0, None, None).kinds == ("junk",)
    assert set(sweep.request(0, "open,delay", None).kinds) == {"open", "delay"}
    assert set(kinds.by_name()) - set(sweep.request(0, "no-malloc", None).kinds) == {"malloc"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--inject-budget=5", "--inject-budget needs --inject"),
        ("--inject --inject-budget=0", "expected seconds above 0"),
        ("--inject --inject-kinds=falure", "did you mean failure?"),
        ("--inject --inject-kinds=", "leaves no kind"),
        ("--inject --inject-kinds=open,no-open", "leaves no kind"),
    ],
)
def test_bad_usage(shell, words, cause):
    shell.corcheck("run", *words.split()).assert_refused(cause)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--inject-kinds=detach,growth", "reached no point of injection for `detach`, `growth`"),
        ("--inject-kinds=malloc --watch=none", "no plans for `malloc`, since --watch leaves out"),
    ],
)
def test_kinds_with_no_plans_are_no_pass(shell, words, cause):
    ran = run_wrapped(shell, "", "--inject", *words.split())
    assert (ran.status, cause in ran.out) == (3, True), ran


def crashes_fixed(ran):
    return sum(each["rule"] == "app.crash" for each in ran.json["fixed"])


def test_what_the_budget_left_out_is_in_every_report_and_is_not_called_fixed(shell):
    known = run_wrapped(shell, "crashes", *FAILURES).json
    (shell.directory / "known.json").write_text(json.dumps(known))
    words = ["--baseline=known.json", "--junit=junit.xml", "--html=page.html"]
    ran = run_wrapped(shell, "", *FAILURES, "--inject-budget=1e-9", *words)
    facts = ran.json["injection"]
    assert (ran.status, facts["plans_left_out"], facts["complete"]) == (3, 5, False)
    assert {run["outcome"] for run in facts["runs"]} == {"skipped"}
    assert "the time budget was spent" in ran.out
    assert "5 of the 5 plans" in (shell.directory / "page.html").read_text()
    suite = ElementTree.parse(shell.directory / "junit.xml")
    assert len(suite.findall(".//testcase[@classname='injected']/skipped")) == 5
    assert "5 of the 5 plans" in suite.find(".//testcase[@name='left out']/skipped").text
    assert crashes_fixed(ran) == 0

    assert crashes_fixed(run_wrapped(shell, "", "--inject", "--inject-kinds=delay", *words)) == 0
    whole = run_wrapped(shell, "", "--inject", *words)
    assert (crashes_fixed(whole), whole.json["injection"]["complete"]) == (3, True)


def test_the_budget_stops_a_plan_that_is_running(shell):
    words = [*wrapped("polls"), "--inject", "--inject-kinds=failure", "--inject-budget=1"]
    ran = shell.exec(*words, f"--timeout={PATIENCE}", "--", *app_command("Throws"))
    runs = ran.json["injection"]["runs"]
    assert [run["reason"] for run in runs].count(sweep.CUT_OFF) == 1
    assert errors(ran, injected=True) == []
    assert not any("--inject" in run["replay"] for run in runs)


@pytest.mark.parametrize("command", ["run", "exec"])
def test_a_blocked_app_is_ended_early(shell, command):
    limit = f"--timeout={2 * PATIENCE}"
    if command == "run":
        ran = run_wrapped(shell, "blocks", *FAILURES, limit)
    else:
        app = ["--", "sh", "-c", '"$@"; true', "sh", *app_command("Throws")]
        listed = shell.exec(*wrapped(""), *FAILURES[:2], "--inject-budget=1e-9", *app)
        key = listed.json["injection"]["runs"][-1]["key"]
        ran = shell.exec(*wrapped("blocks"), limit, "--replay", key, *app)
    hangs = [each for each in errors(ran, injected=True) if each["rule"] == "app.hang"]
    assert (ran.status, len(hangs)) == (1, 3 if command == "run" else 1)
    assert all("every thread was blocked" in each["history"] for each in hangs)


def test_a_profiler_that_sleeps_is_not_hung(shell):
    ran = run_wrapped(shell, "sleeps", *FAILURES)
    assert (ran.status, ran.json["injection"]["survived"]) == (0, 5)
