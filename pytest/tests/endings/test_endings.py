"""`exec` judges each process by how it really ended, and the command by --expect-exit."""

import sys

import pytest

import tiny
from dying import in_shell, outcomes, until
from support import app_command, runtime

SWALLOWS = '"$@"; true'
# It has no dynamic loader, and so no witness.
STATIC_PARENT = """#include <sys/wait.h>
#include <unistd.h>
int main(int count, char **words) { if (!fork()) execvp(words[1], words + 1); wait(0); }"""
STATIC_KILLER = """#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
int main(int count, char **words) {
    int child = fork();
    if (!child) execvp(words[1], words + 1);
    while (access("deadlocked", F_OK)) usleep(10000);
    kill(child, SIGKILL);
    wait(0);
}"""
TRACER = """#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>
int main(int count, char **words) {
    int child = fork(), status;
    if (!child && ptrace(PTRACE_TRACEME, 0, 0, 0) == 0) execvp(words[1], words + 1);
    for (int stops = 0; child && wait(&status) > 0 && WIFSTOPPED(status); stops++) {
        printf("stopped by %d\\n", WSTOPSIG(status));
        ptrace(PTRACE_CONT, child, 0, stops ? WSTOPSIG(status) : 0);
    }
}"""


@pytest.mark.parametrize(
    ("how", "when", "signal"),
    [
        ("write", "shutdown", "SIGSEGV"),
        ("write", "destructor", "SIGSEGV"),
        ("abort", "destructor", "SIGABRT"),
        ("stray", "destructor", "SIGPROF"),
        ("unseen", "destructor", "SIGSEGV"),
        ("recurse", "thread", "SIGSEGV"),
    ],
)
def test_a_death_behind_wrappers_that_swallow_it(shell, dying, how, when, signal):
    python = [sys.executable, "-c", "import subprocess, sys; subprocess.call(sys.argv[1:])"]
    ran = shell.exec(*dying(how, when), "--", *python, *in_shell(SWALLOWS, "Throws"))
    assert (ran.status, ran.rules, ran.json["app_exit"]) == (1, ["app.crash"], 0)
    assert f"died of {signal}" in ran.json["findings"][0]["message"]


@pytest.mark.parametrize("app", ["FailsFast", "OverflowsStack", "KilledWhenProfiled"])
def test_a_child_that_the_runtime_ends(shell, dying, app):
    ran = shell.exec(*dying(), "--", *in_shell(SWALLOWS, app))
    assert (ran.status, ran.rules) == (1, ["app.crash"])


@pytest.mark.parametrize("how", ["write", "stray"])
def test_a_crash_whose_parent_has_no_witness(shell, dying, how):
    parent = tiny.compile_text(shell.directory / "parent", STATIC_PARENT, "-static")
    ran = shell.exec(*dying(how, "destructor"), "--", parent, *app_command("Throws"))
    assert (ran.status, ran.rules) == (1, ["app.crash"])


def test_a_kill_that_nothing_saw_is_neither_crash_nor_pass(shell, dying):
    parent = tiny.compile_text(shell.directory / "parent", STATIC_KILLER, "-static")
    ran = shell.exec(*dying("deadlock"), "--", parent, *app_command("Throws"))
    assert (ran.status, ran.rules, outcomes(ran)) == (3, [], ["not-exercised"])


def test_a_debugger_stops_at_the_fault(shell, dying):
    tracer = tiny.compile_text(shell.directory / "tracer", TRACER)
    ran = shell.exec(*dying("write"), "--", tracer, *app_command("Throws"))
    assert (ran.rules, "stopped by 11" in ran.out) == (["app.crash"], True)


def test_an_orphans_crash(shell, dying):
    ran = shell.exec(*dying("unseen", "destructor"), "--", *in_shell('("$@" &) | cat', "Throws"))
    assert (ran.status, ran.rules) == (1, ["app.crash"])


@pytest.mark.parametrize("when", ["callback", "thread"])
def test_a_profiler_that_calls_exit(shell, dying, when):
    ran = shell.exec(*dying("exit", when), "--", *in_shell(SWALLOWS, "Throws"))
    assert (ran.status, ran.rules) == (1, ["app.wrong-result"])
    assert ran.json["findings"][0]["site"]["symbol"] == "leave"


def test_a_fault_that_becomes_an_exception_is_no_crash(shell, dying):
    ran = shell.exec(*dying(), "--expect-exit=0", "--", *app_command("CatchesHardwareFaults"))
    assert (ran.status, ran.rules) == (0, [])


@pytest.mark.parametrize(
    "command",
    [
        lambda: app_command("KillsItsChild"),
        lambda: in_shell(f'"$@" & {until("ready")}; kill $!; wait', "Idles"),
        lambda: in_shell(f'"$@" & {until("ready")}; kill -KILL $!', "Serves"),
        lambda: in_shell(f'setsid "$@" & {until("ready")}; kill -KILL -$!; wait', "Serves"),
    ],
    ids=["Process.Kill", "SIGTERM", "SIGKILL", "group"],
)
def test_a_child_that_is_ended_on_purpose(shell, dying, command):
    ran = shell.exec(*dying(), "--", *command())
    assert (ran.status, ran.rules, set(outcomes(ran))) == (0, [], {"passed"})
    assert "(stopped by SIG" in ran.err


@pytest.mark.parametrize("script", ['"$0" NoSuchApp.dll', '"$0" exec NoSuchApp.dll; true'])
def test_a_mistyped_app_is_no_pass(shell, dying, script):
    ran = shell.exec(*dying(), "--", "sh", "-c", script, runtime().host)
    assert (ran.status, "passed" in outcomes(ran)) == (3, False)


def test_the_sdk_is_an_app_like_any_other_if_it_succeeds(shell, dying):
    assert shell.exec(*dying(), "--", runtime().host, "--version").status == 0


@pytest.mark.parametrize("script", ['exec "$@"', '"$@"; exit $?'])
@pytest.mark.parametrize(("expected", "status"), [(0, 1), (3, 0), (None, 0)])
def test_expect_exit(shell, dying, script, expected, status):
    option = [] if expected is None else [f"--expect-exit={expected}"]
    ran = shell.exec(*dying(), *option, "--", *in_shell(script, "ExitsWithThree"))
    assert (ran.status, ran.rules) == (status, ["app.wrong-result"] * status)
    assert ("the command failed" in ran.err.splitlines()[-1]) == (expected != 3)


def test_no_baseline_excuses_an_unexpected_status(shell, dying):
    command = ["--expect-exit=0", "--", *app_command("ExitsWithThree")]
    assert shell.corcheck("exec", *dying(), "--json=old.json", *command).status == 1
    assert shell.exec(*dying(), "--baseline=old.json", *command).status == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--expect-exit=256"], "from 0 to 255"),
        (["--expect-exit=-1"], "from 0 to 255"),
        (["--grace=0"], "seconds above 0"),
        (["--stop-after=5", "--timeout=5"], "before --stop-after"),
    ],
)
def test_bad_options(shell, dying, options, cause):
    shell.exec(*dying(), *options, "--", "true").assert_refused(cause)
