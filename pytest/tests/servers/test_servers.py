"""`exec` with an app that has to be stopped, or that outlives the command."""

import os
import shlex
import shutil
import signal

import pytest

from corcheck.product import layout
from corcheck.system.procfs import is_running
from dying import in_shell, outcomes, until
from support import CORCHECK, HANG_LIMIT, app_command, read_pids, runtime, wait_until

WRAPPED = '"$@"; true'
QUIET = ">/dev/null 2>&1"  # or the test would wait for the end of its pipes
STOPS_CORCHECK = f"({until('ready')}; kill $PPID) & {WRAPPED}"


def started(shell, as_a_job, *arguments):
    process = shell.start([*CORCHECK, "exec", "--json=report.json", *arguments], **as_a_job)
    wait_until((shell.directory / "ready").exists)
    return process


def server_of(shell):
    return int((shell.directory / "ready").read_text())


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_reaches_a_wrapped_server_which_gets_its_time(
    shell, dying, as_a_job, send, number
):
    process = started(shell, as_a_job, *dying(), "--grace=200", "--", *in_shell(WRAPPED, "Serves"))
    send(process.pid, number)
    ran = shell.finish(process)
    assert (ran.status, ran.rules, outcomes(ran)) == (128 + number, [], ["passed"])
    assert (shell.directory / "drained").exists()


def test_a_crash_while_it_is_being_stopped(shell, dying):
    ran = shell.exec(*dying("write", "destructor"), "--", *in_shell(STOPS_CORCHECK, "Serves"))
    assert (ran.status, ran.rules) == (128 + signal.SIGTERM, ["app.crash"])


def test_a_server_that_overstays_its_grace_is_killed(shell, dying):
    command = ["--grace=0.5", "--", *in_shell(STOPS_CORCHECK, "Serves")]
    ran = shell.exec(*dying(), *command, env={"HARNESS_DRAIN": "-1"})
    assert (ran.rules, is_running(server_of(shell))) == (["app.hang"], False)
    assert "0.5 s after SIGTERM" in ran.err


@pytest.mark.parametrize(("how", "status"), [("", 0), ("write", 1)])
def test_stop_after_gives_a_verdict(shell, dying, how, status):
    options = ["--stop-after", HANG_LIMIT, "--grace=200", "--expect-exit=0"]
    ran = shell.exec(*dying(how, "destructor"), *options, "--", *in_shell(WRAPPED, "Serves"))
    assert (ran.status, ran.rules) == (status, ["app.crash"] * status)
    assert "the command failed" not in ran.err


@pytest.mark.parametrize(("how", "status"), [("", 0), ("write", 1)])
def test_a_server_that_the_script_does_not_wait_for(shell, dying, how, status):
    command = in_shell(f'"$@" & {until("ready")}; kill $!', "Serves")
    ran = shell.exec(*dying(how, "destructor"), "--grace=200", "--", *command)
    assert (ran.status, ran.rules) == (status, ["app.crash"] * status)


@pytest.mark.parametrize("then", ["true", "sleep 1; kill $!; wait", "sleep 1; kill -KILL $!"])
def test_a_background_server_that_is_deadlocked(shell, dying, then):
    script = f'"$@" & {until("deadlocked")}; {until("ready")}; {then}'
    ran = shell.exec(*dying("deadlock"), "--grace=0.5", "--", *in_shell(script, "Idles"))
    (hang,) = ran.json["findings"]
    assert (ran.status, hang["rule"], hang["during"]) == (1, "app.hang", "ExceptionThrown")
    wait_until(lambda: not is_running(server_of(shell)))


def test_a_clients_pass_does_not_cover_for_a_server_that_was_stopped_in_a_callback(shell, dying):
    client = shlex.join(map(str, app_command("Throws")))
    stop = f"{until('deadlocked')}; sleep 0.7; kill -KILL $!"
    ran = shell.exec(
        *dying("deadlock"), "--", *in_shell(f'DYING_HOW= {client}; "$@" & {stop}', "Idles")
    )
    assert "passed" in outcomes(ran)
    # On a slow machine the callback may have lasted long enough to count as a hang.
    assert (ran.status, ran.rules) in ((3, []), (1, ["app.hang"]))


def test_a_background_server_that_never_obeys_sigterm(shell, dying):
    command = in_shell(f'"$@" & {until("ready")}; kill $!', "Serves")
    ran = shell.exec(*dying(), "--grace=0.5", "--", *command, env={"HARNESS_DRAIN": "-1"})
    assert (ran.status, ran.rules) == (1, ["app.hang"])


def test_a_healthy_background_server_lives_on(shell, dying):
    ran = shell.exec(*dying(), "--", *in_shell(f'"$@" {QUIET} & {until("ready")}', "Serves"))
    assert is_running(server_of(shell))
    os.kill(server_of(shell), signal.SIGKILL)
    assert (ran.status, "still running" in ran.scenario["reason"]) == (0, True)


def test_a_build_server_is_stopped(shell, dying):
    sdk = shutil.copytree(layout.RUNNER.parent, shell.directory / "sdk/10.0.100")
    for suffix in (".dll", ".runtimeconfig.json"):
        shutil.copy(layout.RUNNER.with_suffix(suffix), sdk / f"VBCSCompiler{suffix}")
    server = runtime().command(sdk / "VBCSCompiler.dll", "Harness.Serves")
    script = f'"$@" & {until("ready")}'
    ran = shell.exec(*dying(), "--grace=200", "--", "sh", "-c", script, "sh", *server)
    assert (ran.status, is_running(server_of(shell))) == (0, False)
    assert "a build server, stopped" in ran.err


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("command", ["exec", "record"])
def test_sigkill_to_corcheck_leaves_nothing_running(shell, dying, as_a_job, command, send):
    options = dying() if command == "exec" else ["-o", "trace"]
    app = ["sh", "-c", f"setsid {WRAPPED}", "sh", *app_command("HangsWithChildren")]
    words = [*CORCHECK, command, *options, "--", *app]
    process = shell.start(words, {"HARNESS_FILE": "pids"}, **as_a_job)
    pids = read_pids(shell.directory / "pids")
    send(process.pid, signal.SIGKILL)
    shell.finish(process)
    wait_until(lambda: not any(map(is_running, pids)))
