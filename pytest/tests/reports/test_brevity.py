"""A clean run takes ten lines, and those hide nothing that would make its pass hollow."""

import html
import re
from pathlib import Path

import pytest

import rewriter
from corcheck.base.errors import Status
from corcheck.judge import lacks
from corcheck.judge.gate.review import Review
from corcheck.model import features
from corcheck.model.cell import LINUX_X64, Cell
from corcheck.model.result import Lack, Outcome, Result, SubjectDetails, Why
from corcheck.model.subject import Subject
from corcheck.model.summary import Rewrite
from corcheck.model.tally import Activity, Tally, Unwatched, Usage
from corcheck.product import api, layout
from corcheck.reports import closing, summary, unexercised
from corcheck.reports.account import Account
from support import EXERCISED, app_command
from sweeping import only

STALE = '[[suppress]]\nrule = "id.dead"\nscenario = "area/*"\nreason = "ticket 12"\n'
RIGHT = "no error was found, and the app's results were right"


def assert_brief(text, most=10):
    lines = text.splitlines()
    assert len(lines) <= most, text
    assert max(map(len, lines)) <= 160, text
    assert all(line.isprintable() for line in lines), text


def test_a_run_says_what_was_seen_and_what_was_left(shell, unruly):
    shell.check("Throws", EXERCISED, name="area/passes")
    shell.check("Throws", "EXERCISES: ThreadCreated\nCHECK: x", name="area/idle")
    shell.check("Throws", f"REQUIRES: runtime>=99\n{EXERCISED}", name="area/skips")
    words = ["area", unruly.config(shell.directory, rest=STALE), "--html=page.html"]
    ran = shell.run(*words, "--junit=junit.xml")
    assert ran.status == 0
    assert_brief(ran.out)
    for phrase in ("; exceptions\n", RIGHT, "does not use: threads", "runtime>=99", "stale supp"):
        assert phrase in ran.out
    (cause,) = ran.json["not_exercised"]
    expected = {"kind": "unused", "feature": "threads", "scenarios": ["area/idle"]}
    assert (expected | {"results_right": 1}).items() <= cause.items()
    showed = [RIGHT in (each["showed"] or "") for each in ran.json["scenarios"]]
    assert showed == [True, False, False]
    for name in "page.html", "junit.xml":
        assert RIGHT in html.unescape((shell.directory / name).read_text())
    verbose = shell.run(*words, "--verbose").out
    for inventory in ("rules checked, and how often", "rules not checked", "cost, the top"):
        assert (inventory in ran.out, inventory in verbose) == (False, True)


def test_an_accepted_error_keeps_a_scenario_from_showing_anything(shell, unruly):
    accepted = STALE.replace("id.dead", "call.null-argument")
    check = shell.check("Throws", "EXERCISES: ThreadCreated\nCHECK: x")
    ran = shell.run(check, unruly.config(shell.directory, "null-output", accepted))
    assert (ran.status, ran.scenario["showed"], RIGHT in ran.out) == (3, None, False)


def test_exec_with_two_processes_and_every_rerun(shell, unruly):
    script = 'for n in 1 2; do "$@"; done'
    options = ["--control", "--inject", "--keep=kept"]
    command = ["sh", "-c", script, "sh", *app_command("Throws")]
    ran = shell.exec(*unruly(), *options, "--", *command, env=only("delay"))
    assert ran.status == 0, ran.err
    assert_brief(ran.err)
    assert re.search(r"seen: .* exceptions\n.*not tested: IL rewriting, hooks", ran.err)
    assert "plans injected" in ran.err


def test_a_rewriter_that_skips_a_shape_has_passed_it_over(shell):
    chosen = (rewriter.CORPUS, "-k", "size-63 or size-64 or shapes/corpus")
    ran = rewriter.run(shell, *chosen, when="jit", harm="skip", victim="Size63")
    assert "  1 passed over by the profiler: shapes/size-63\n" in ran.out
    assert_brief(ran.out)


def test_a_mapper_that_declines_every_method_was_not_aimed(shell):
    reference = ("--profiler", layout.REFERENCE.library, "--clsid", layout.REFERENCE.clsid)
    settings = ("--env=CORCHECK_EVENTS=calls", "--env=CORCHECK_INCLUDE=Elsewhere.*")
    ran = shell.run(layout.CHECKS / "hooks/recursion.check", *reference, *settings)
    (cause,) = ran.json["not_exercised"]
    assert (ran.status, cause["kind"], cause["feature"]) == (3, "not-aimed", "hooks"), ran.out
    assert "to aim it, give its config a [setup] command" in ran.out


def idle(name, lack, mask, **details):
    facts = SubjectDetails(True, mask, lack=lack, undisturbed=True, **details)
    return Result(name, outcome=Outcome.NOT_EXERCISED, reason=lack.words, details=facts)


def account_of(results, setup=None, **rest):
    subject = Subject(Path("lib.so"), "", setup=setup)
    return Account("run", subject, results, Status.PASSED, lambda _: "", **rest)


@pytest.mark.parametrize(
    ("mask", "setup", "rewrote", "why", "advice"),
    [
        ("MONITOR_GC", None, False, Why.UNUSED, ""),
        ("MONITOR_JIT_COMPILATION", None, False, Why.MAYBE_UNAIMED, "give its config"),
        ("ENABLE_REJIT", None, False, Why.UNAIMED, "give its config"),
        ("ENABLE_REJIT", ["aim"], False, Why.UNAIMED, "check that [setup]"),
        ("ENABLE_REJIT", ["aim"], True, Why.PASSED_OVER, ""),
    ],
)
def test_unused_is_told_from_not_aimed(mask, setup, rewrote, why, advice):
    rewrites = frozenset([Rewrite("Scenarios.dll", 1, "replaced")] * rewrote)
    result = idle("rewrite/one", lacks.NO_REWRITE, mask, rewrites=rewrites)
    (cause,) = unexercised.causes(account_of([result], setup))
    assert (cause.why, cause.advice[: len(advice) or None]) == (why, advice)


def test_a_feature_that_another_scenario_used_is_not_called_unused():
    lack, _ = lacks.explain([["SubjectSampled"]], "", Tally())
    sampled = Tally({Activity("api", "I::DoStackSnapshot"): Usage(1)})
    results = [idle("sampling/one", lack, ""), idle("sampling/two", lack, "", tally=sampled)]
    kinds = [unexercised.causes(account_of(results[:n]))[0].why for n in (1, 2)]
    assert kinds == [Why.UNUSED, Why.OTHER]


def test_a_request_that_led_to_no_rewrite_leaves_rewriting_untested():
    asked = Tally({Activity("api", "I::RequestReJIT"): Usage(1)}, checks={"id.dead": 1})
    result = Result("exec", outcome=Outcome.PASSED, details=SubjectDetails(True, "", asked))
    (note,) = summary.unused_features(account_of([result]), verbose=False)
    assert note.text.startswith("not seen, so not tested: IL rewriting, ")


def test_with_too_much_to_say_the_caveats_stay(capsys):
    tally = Tally(
        {Activity("callback", each.name): Usage(10**9) for each in api.load().callbacks[:40]},
        unwatched={Unwatched("mem", f"{'much ' * 50}{number}"): 1 for number in range(30)},
    )
    every = [
        Lack(why, f"lacks {n}", f"feature {n}")
        for why in (Why.UNUSED, Why.OTHER)
        for n in range(40)
    ]
    results = [idle("area/idle", lack, "ENABLE_REJIT") for lack in (*every, lacks.NO_REWRITE)]
    for number in range(30):
        cell, details = Cell(LINUX_X64, label=f"cell{number}"), SubjectDetails(True, "", tally)
        results.append(Result("area/passes", cell, outcome=Outcome.PASSED, details=details))
        results.append(Result("area/skips", cell, outcome=Outcome.SKIPPED, reason=f"why {number}"))
    gone = [{"rule": f"family.rule{number}", "scenario": "area/a"} for number in range(50)]
    closing.of_run(account_of(results, review=Review(fixed=gone)), verbose=False)
    said = capsys.readouterr().out
    assert_brief(said, 10 - len(["the heading", "the progress"]))
    for phrase in ("1 not aimed", "not watched: mem", "50 findings in the baseline", "30 skipped"):
        assert phrase in said


def test_every_callback_that_a_flag_brings_has_a_feature():
    issued = [each.name for each in api.load().callbacks if not each.never_issued]
    assert {name for name in issued if not features.of(name)} == {
        *("Initialize", "InitializeForAttach", "ProfilerAttachComplete", "LoadAsNotificationOnly"),
        *("Shutdown", "ProfilerDetachSucceeded"),
    }
    assert {flag for each in features.ALL for flag in each.flags} <= api.load().flags.keys()
