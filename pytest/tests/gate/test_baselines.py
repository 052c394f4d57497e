"""A baseline at work: it hides no new bug and no lost scenario, and renewing it loses nothing."""

import json
import signal
import subprocess

import pytest

import launching
from corcheck.product import layout
from support import CORCHECK, EXERCISED, app_command, wait_until

CORPUS = layout.CHECKS / "shapes/corpus.check"
REWRITER = launching.subject("rewriting")
RENEW = ("--baseline=known.json", "--json=known.json")


def rewriter(**settings):
    variables = [f"--env=REWRITING_{name.upper()}={value}" for name, value in settings.items()]
    return [f"--profiler={REWRITER.library}", f"--clsid={REWRITER.clsid}", *variables]


def stored(shell):
    return json.loads((shell.directory / "known.json").read_text())


@pytest.fixture
def area(shell):
    for name in ("one", "two"):
        shell.check("Throws", EXERCISED, f"area/{name}")
    return "area"


def test_a_rewriters_known_bug_hides_none_in_another_method(shell):
    def breaking(victim):
        settings = rewriter(when="jit", harm="invalid", victim=f"Corpus.{victim}.dll")
        return [CORPUS, "-k", "shapes/corpus or size-63 or size-64", *settings]

    assert shell.corcheck("run", *breaking("Size63"), "--json=known.json").status == 1
    same = shell.run(*breaking("Size63"), "--baseline=known.json")
    assert (same.status, same.json["fixed"]) == (0, []), same.out
    other = shell.run(*breaking("Size64"), "--baseline=known.json")
    new = {each["scenario"] for each in other.json["findings"] if not each["suppressed"]}
    assert (other.status, new) == (1, {"shapes/corpus", "shapes/size-64"}), other.out


@pytest.mark.parametrize("stripped", [False, True])
def test_a_known_crash_hides_no_other(shell, dying, stripped):
    library = shell.directory / "copy.so"
    subprocess.run(["objcopy", *["--strip-all"] * stripped, dying.library, library], check=True)
    check = shell.check("Throws", EXERCISED)

    def run(how, *words):
        return shell.corcheck("run", check, *dying(how), f"--profiler={library}", *words).status

    assert run("write", "--json=known.json") == 1
    statuses = [run(how, "--baseline=known.json") for how in ("write", "strlen", "abort")]
    assert statuses == [0, 1, 1]


def test_a_shape_that_is_no_longer_rewritten_fails(shell):
    chosen = [CORPUS, "-k", "shapes/corpus or size-63 or size-64"]
    assert shell.corcheck("run", *chosen, *rewriter(when="jit"), "--json=known.json").status == 0
    skipping = [*chosen, *rewriter(when="jit", harm="skip", victim="Corpus.Size63.dll")]
    assert shell.run(*skipping).status == 0
    ran = shell.run(*skipping, "--baseline=known.json")
    (failed,) = (each for each in ran.json["scenarios"] if each["outcome"] == "failed")
    assert (ran.status, failed["id"]) == (1, "shapes/size-63")
    assert "in the baseline, and no longer" in failed["reason"]
    assert "no rewrite was requested" in failed["reason"]


@pytest.mark.parametrize("at_first", ["", "null-output"])
def test_a_lost_scenario_fails_until_there_is_a_new_baseline(shell, unruly, area, at_first):
    shell.corcheck("run", area, *unruly(at_first), "--json=known.json")
    for _ in range(2):
        assert shell.corcheck("run", area, *unruly("idle"), *RENEW).status == 1
    assert len(stored(shell)["findings"]) == (2 if at_first else 0)
    shell.corcheck("run", area, *unruly("idle"), "--json=known.json")
    assert shell.corcheck("run", area, *unruly("idle"), *RENEW).status == 3


def test_a_scenario_that_races_may_be_lost(shell, unruly):
    check = shell.check("Throws", f"RACES: it says so\n{EXERCISED}")
    assert shell.corcheck("run", check, *unruly(), "--json=known.json").status == 0
    ran = shell.run(check, *unruly("idle"), "--baseline=known.json")
    assert ran.scenario["outcome"] == "not-exercised"


def test_another_cell_is_not_held_to_the_baseline(shell, unruly, area):
    assert shell.corcheck("run", area, *unruly(), "--json=known.json").status == 0
    ran = shell.run(area, *unruly("idle"), "--mode=server-gc", "--baseline=known.json")
    assert ran.json["counts"]["not-exercised"] == 2


def test_renewing_keeps_what_did_not_run_and_drops_what_is_fixed(shell, unruly, area):
    buggy = unruly("null-output")
    assert shell.corcheck("run", area, *buggy, "--json=known.json").status == 1
    for _ in range(2):
        assert shell.corcheck("run", area, "-k", "one", *buggy, *RENEW).status == 0
        kept = [(each["scenario"], "carried" in each) for each in stored(shell)["findings"]]
        assert kept == [("area/one", False), ("area/two", True)]
    assert shell.run(area, *buggy, "--baseline=known.json").status == 0
    assert shell.run(area, "-k", "two", *unruly("idle"), "--baseline=known.json").status == 1

    assert shell.corcheck("run", area, "-k", "two", *unruly(), *RENEW).status == 0
    assert [each["scenario"] for each in stored(shell)["findings"]] == ["area/one"]


@pytest.mark.parametrize(
    "words",
    [
        ["run", "area", "--html=no/such/page.html"],
        ["run", "area", "-k", "misspelt"],
        ["run", "area", "--runtime=1"],
        ["exec", "no-such-command"],
    ],
)
def test_a_run_that_does_no_work_leaves_the_baseline(shell, unruly, area, words):
    shell.corcheck("run", area, "-k", "one", *unruly("null-output"), "--json=known.json")
    before = stored(shell)
    assert shell.corcheck(words[0], *unruly(), *RENEW, *words[1:]).status in (2, 3)
    assert stored(shell) == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_is_stopped_leaves_the_baseline_and_no_old_verdict(
    shell, unruly, area, as_a_job, number
):
    reports = ["--json=known.json", "--junit=junit.xml"]
    assert shell.corcheck("run", area, "-k", "one", *unruly(), *reports).status == 0
    before, junit = stored(shell), shell.directory / "junit.xml"
    hanging = [*unruly("hang"), "--timeout=300", "--baseline=known.json", *reports]
    process = shell.start([*CORCHECK, "run", area, *hanging], **as_a_job)
    wait_until(lambda: "has not finished" in junit.read_text())
    process.send_signal(number)
    shell.finish(process)
    assert stored(shell) == before
    assert "<error" in junit.read_text()


def test_under_exec_a_run_baseline_keeps_its_findings(shell, unruly, area):
    shell.corcheck("run", area, *unruly("null-output"), "--json=known.json")
    assert shell.corcheck("exec", *unruly(), *RENEW, *app_command("Throws")).status == 0
    assert [each["scenario"] for each in stored(shell)["findings"]] == ["area/one", "area/two"]


@pytest.mark.parametrize("script", ["$0 NoSuchApp.dll", "$0 --version && ./no-such-app"])
def test_a_command_whose_app_never_ran_fixes_nothing(shell, unruly, script):
    shell.corcheck("exec", *unruly("null-output"), "--json=known.json", *app_command("Throws"))
    ran = shell.corcheck("exec", *unruly(), *RENEW, "sh", "-c", script, app_command("Throws")[0])
    assert (ran.status, len(stored(shell)["findings"]), stored(shell)["fixed"]) == (3, 1, [])
