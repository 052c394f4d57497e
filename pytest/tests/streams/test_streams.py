"""Output that cannot be written is an error of the set-up, and costs no report."""

import os
import resource
import signal

import pytest

from support import CORCHECK, EXERCISED, PATIENCE, app_command

BROKEN = {">&-": "it is closed", ">/dev/full": "No space left on device"}


def redirected(shell, redirection, *arguments):
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", *CORCHECK, *arguments]
    return shell.finish(shell.start(command))


@pytest.mark.parametrize("redirection", BROKEN)
@pytest.mark.parametrize("words", ["--help", "run --help", "rules", "faults", "repro", "doctor"])
def test_any_command(shell, redirection, words):
    ran = redirected(shell, redirection, *words.split())
    ran.assert_refused(f"cannot write to standard output: {BROKEN[redirection]}")


@pytest.mark.parametrize("redirection", [*BROKEN, "<&- >&- 2>&-"])
def test_run_still_writes_its_report(shell, unruly, redirection):
    check = shell.check("Throws", EXERCISED)
    ran = redirected(shell, redirection, "run", check, *unruly("null-output"), "--json=report.json")
    assert (ran.status, ran.rules) == (2, ["call.null-argument"])


@pytest.mark.parametrize(("redirection", "status"), [("2>&-", 2), ("2>/dev/full", 2), ("<&-", 1)])
def test_exec_still_writes_its_report(shell, unruly, redirection, status):
    words = ["exec", *unruly("null-output"), "--control", "--json=report.json", "--"]
    ran = redirected(shell, redirection, *words, *app_command("Throws"))
    assert (ran.status, ran.rules) == (status, ["call.null-argument"])


@pytest.mark.parametrize("redirection", BROKEN)
def test_show(shell, redirection):
    assert shell.record("--", *app_command("Throws")).status == 0
    redirected(shell, redirection, "show", "trace").assert_refused("standard output")


def test_a_reader_that_has_gone(shell, unruly):
    source, sink = os.pipe()
    os.close(source)
    words = [*CORCHECK, "run", shell.check("Throws", EXERCISED), *unruly(), "--json=report.json"]
    process = shell.start(words, stdout=sink)
    os.close(sink)
    _, err = process.communicate(timeout=PATIENCE)
    ran = shell.conclude(process.returncode, "", err)
    assert (ran.status, ran.err, ran.scenario["outcome"]) == (128 + signal.SIGPIPE, "", "passed")


@pytest.mark.parametrize("command", ["run", "exec"])
def test_no_room_for_a_trace(shell, unruly, command):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2048, 2048))

    what = [shell.check("Throws", EXERCISED)] if command == "run" else ["--", "true"]
    ran = shell.finish(shell.start([*CORCHECK, command, *unruly(), *what], preexec_fn=limit))
    assert (ran.status, "cannot write a trace" in ran.out + ran.err) == (2, True)


def test_lack_of_memory(shell):
    greedy = (
        "from corcheck.commands import listings; listings.list_rules = lambda _: bytes(1 << 40)"
    )
    program = CORCHECK[3].replace("sys.exit", f"{greedy}; sys.exit")

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    process = shell.start([*CORCHECK[:3], program, *CORCHECK[4:], "rules"], preexec_fn=limit)
    shell.finish(process).assert_refused("out of memory")
