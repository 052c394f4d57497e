"""`exec`: the user's own command, each of its .NET processes, and the control runs."""

import re
import signal
from xml.etree import ElementTree

import pytest

from corcheck.product import layout
from corcheck.system.procfs import is_running
from dying import in_shell, outcomes
from support import HANG_LIMIT, app_command, read_pids


def test_app_keeps_its_streams_and_status(shell, unruly):
    ran = shell.exec(*unruly(), "--", *in_shell('cat; exec "$@"', "ExitsWithThree"), stdin="in\n")
    assert (ran.status, ran.rules, ran.out) == (0, [], "in\nfinished 1\n")
    expected = {"id": "exec", "runtime": 10, "arch": "x64", "outcome": "passed", "app_exit": 3}
    assert expected.items() <= ran.scenario.items()
    assert re.search(r"not checked: \d+ of \d+ rules", ran.err)
    assert ran.err.endswith("; the command ended with status 3\n")
    assert not list(shell.temporary.iterdir())


def test_child_stays_under_the_layer(shell, unruly):
    command = app_command("StartsDotnetChild")
    ran = shell.exec(*unruly("null-output"), "--junit=junit.xml", "--", *command)
    assert (ran.status, len({scenario["pid"] for scenario in ran.json["scenarios"]})) == (1, 2)
    (child,) = (s for s in ran.json["scenarios"] if "StartsDotnetChild" not in (s["command"] or ""))
    assert child["pid"] in [finding["pid"] for finding in ran.json["findings"]]
    assert "vendor::pass_null()" in ran.err
    assert len(list(ElementTree.parse(shell.directory / "junit.xml").iter("testcase"))) == 2


def test_users_preload_is_kept(shell, unruly):
    env = {"LD_PRELOAD": "libm.so.6", "HARNESS_FILE": "environ"}
    shell.exec(*unruly(), "--", *app_command("WritesEnvironment"), env=env)
    assert "LD_PRELOAD=libm.so.6:" in (shell.directory / "environ").read_text()


@pytest.mark.parametrize(
    ("declined", "status", "expected"),
    [
        ("StartsDotnetChild", 0, ["not-exercised", "passed"]),
        ("Harness", 3, ["not-exercised", "not-exercised"]),
    ],
)
def test_declined_processes(shell, unruly, declined, status, expected):
    command = app_command("StartsDotnetChild")
    ran = shell.exec(*unruly(), f"--env=UNRULY_DECLINES={declined}", "--", *command)
    assert (ran.status, outcomes(ran)) == (status, expected)
    assert ("load.declined" in ran.rules) == bool(status)


def test_idle_subject_is_no_pass(shell, unruly):
    ran = shell.exec(*unruly("idle"), "--", *app_command("Throws"))
    assert (ran.status, ran.rules, outcomes(ran)) == (3, [], ["not-exercised"])
    assert "the profiler got no event but Initialize and Shutdown" in ran.err


@pytest.mark.parametrize("layer", [[], ["--no-layer"]])
def test_command_without_dotnet(shell, unruly, layer):
    ran = shell.exec(*unruly(), *layer, "--", "true")
    assert (ran.status, ran.rules) == (3, ["load.not-loaded"])


@pytest.mark.parametrize(
    ("arguments", "status", "rules"),
    [
        (["--fault=crash-in-initialize"], 1, ["load.initialize-crashed"]),
        (["--fault=initialize-fails"], 3, ["load.initialize-failed"]),
        (["--fault=crash-in-callback"], 1, ["app.crash"]),
        (["--fault=pop-empty-stack"], 3, []),
    ],
)
def test_faults(shell, arguments, status, rules):
    ran = shell.exec(*arguments, "--", *app_command("Throws"))
    assert (ran.status, ran.rules) == (status, rules)


@pytest.mark.parametrize("script", ['exec "$@"', '"$@"; exit $?', '"$@"; true'])
def test_crash_is_found_and_nothing_is_rerun(shell, unruly, script):
    ran = shell.exec(*unruly("crash"), "--", *in_shell(f"echo started; {script}", "Throws"))
    assert (ran.status, ran.rules, ran.out) == (1, ["app.crash"], "started\n")
    assert "in progress: ExceptionThrown" in ran.err


@pytest.mark.parametrize("script", ['"$@"; exit $?', '"$@" || exit 1'])
def test_crash_behind_a_script_without_the_layer(shell, unruly, script):
    ran = shell.exec(*unruly("crash"), "--no-layer", "--", *in_shell(script, "Throws"))
    assert (ran.status, ran.rules) == (1, ["app.crash"])


def test_lazily_unresolved_symbol(shell, unruly):
    ran = shell.exec(*unruly("undefined-later"), "--", *app_command("Throws"))
    assert (ran.status, ran.rules[0]) == (1, "load.unresolved-symbol")


def test_time_limit(shell, unruly):
    command = ["--timeout", HANG_LIMIT, "--", *app_command("HangsWithChildren")]
    ran = shell.exec(*unruly(), *command, env={"HARNESS_FILE": "pids"})
    assert (ran.status, ran.rules, ran.scenario["app_exit"]) == (1, ["app.hang"], None)
    assert not any(is_running(pid) for pid in read_pids(shell.directory / "pids"))


def test_sigterm_still_reports(shell, unruly, as_a_job):
    command = [layout.LAUNCHER, "exec", *unruly("null-output"), "--json=report.json", "--"]
    command += app_command("HangsWithChildren")
    process = shell.start(command, {"HARNESS_FILE": "pids"}, **as_a_job)
    read_pids(shell.directory / "pids")
    process.terminate()
    ran = shell.finish(process)
    assert (ran.status, ran.rules) == (128 + signal.SIGTERM, ["call.null-argument"])


@pytest.mark.parametrize(
    ("misdeeds", "app", "status", "rules", "blame"),
    [
        ([], "ExitsWithThree", 0, [], None),
        ([], "WrongWhenProfiled", 1, ["app.wrong-result"], "subject"),
        (["crash"], "Throws", 1, ["app.crash"], "subject"),
        (["under-layer", "crash"], "Throws", 1, ["app.crash"], "only-under-layer"),
        ([], "AbortsWhenFinished", 2, [], "setup"),
    ],
)
def test_control(shell, unruly, misdeeds, app, status, rules, blame):
    ran = shell.exec(*unruly(*misdeeds), "--control", "--", *app_command(app))
    assert (ran.status, ran.rules, ran.scenario["blame"]) == (status, rules, blame)


@pytest.mark.parametrize(
    ("setting", "status", "rules"),
    [
        ("UNRULY=under-layer,crash", 0, []),
        ("UNRULY=crash", 1, ["app.crash"]),
        ("UNRULY_DECLINES=Harness", 3, ["load.not-loaded"]),
    ],
)
def test_no_layer(shell, unruly, setting, status, rules):
    ran = shell.exec(*unruly(), f"--env={setting}", "--no-layer", "--", *app_command("Throws"))
    assert (ran.status, ran.rules) == (status, rules)


def test_abort_on_finding(shell, unruly):
    ran = shell.exec(*unruly("null-output"), "--abort-on-finding", "--", *app_command("Throws"))
    assert (ran.status, ran.rules) == (1, ["call.null-argument"])
    assert ran.json["app_exit"] == -signal.SIGABRT


def test_abort_on_finding_in_initialize_is_no_failure_to_load(shell, unruly):
    subject = [*unruly("null-at-start"), "--abort-on-finding"]
    for ran in (
        shell.exec(*subject, "--", *app_command("Throws")),
        shell.run(*subject, "-k", "catch-in-caller"),
    ):
        assert (ran.status, ran.rules) == (1, ["call.null-argument"]), ran.out + ran.err


def test_abort_in_initialize_at_a_finding_of_the_baseline(shell, unruly):
    subject, command = unruly("null-at-start"), ["--", *app_command("Throws")]
    assert shell.corcheck("exec", *subject, "--json=old.json", *command).status == 1
    ran = shell.exec(*subject, "--baseline=old.json", "--abort-on-finding", *command)
    assert (ran.status, ran.rules) == (2, ["call.null-argument"])
    assert "a finding that does not count" in ran.scenario["reason"]


def test_baseline(shell, unruly):
    command = ["--", *app_command("StartsDotnetChild")]
    assert shell.corcheck("exec", *unruly("null-output"), "--json=old.json", *command).status == 1
    ran = shell.exec(*unruly("null-output"), "--baseline=old.json", *command)
    assert (ran.status, {finding["suppressed"] for finding in ran.json["findings"]}) == (0, {True})


def test_command_line_stays_text(shell, unruly):
    command = in_shell('exec "$@" # \x1b[2J\udcff', "Throws")
    ran = shell.exec(*unruly("null-output"), "--junit=junit.xml", "--", *command)
    assert "\\x1b[2J" in ran.err
    assert "\x1b" not in ran.err
    assert ElementTree.parse(shell.directory / "junit.xml").find(".//failure") is not None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "exec needs a profiler"),
        (["--fault=pop-empty-stack", "--no-layer", "--abort-on-finding"], "needs the layer"),
        (["--fault=pop-empty-stack", "--baseline=missing.json"], "missing.json"),
        (["--fault=pop-empty-stack", "--junit=."], "cannot write"),
    ],
)
def test_refused_before_the_app_starts(shell, arguments, cause):
    shell.exec(*arguments, "--", "touch", "started").assert_refused(cause)
    assert not (shell.directory / "started").exists()
