"""`exec --control` gives each run the same input, and blames only on evidence."""

import os
import pty

import pytest

from dying import in_shell
from support import CORCHECK, app_command

NEEDS_INPUT = 'read -r first; "$@"; read -r second; [ "$first $second" = "one two" ]'


def controlled(shell, subject, command, **popen):
    words = [*CORCHECK, "exec", "--json=report.json", *subject, "--control", "--", *command]
    return shell.finish(shell.start(words, **popen), None)


def test_a_file_is_read_again_from_where_it_stood(shell, dying):
    (shell.directory / "input").write_text("skipped\none\ntwo\n")
    with (shell.directory / "input").open("rb", buffering=0) as file:
        file.readline()
        ran = controlled(
            shell, dying(), in_shell(f"{NEEDS_INPUT} && echo ok", "Throws"), stdin=file
        )
    assert (ran.status, ran.rules, ran.out.count("ok")) == (0, [], 2)


def test_a_pipe_that_stays_open_is_replayed(shell, dying):
    source, sink = os.pipe()
    os.write(sink, b"one\ntwo\n")
    ran = controlled(shell, dying(), in_shell(f"{NEEDS_INPUT} && echo ok", "Throws"), stdin=source)
    os.close(source), os.close(sink)
    assert (ran.status, ran.rules, ran.out.count("ok")) == (0, [], 2)


def test_a_long_pipe_is_replayed_whole(shell, dying):
    command = in_shell('"$@" >/dev/null; wc -c', "Throws")
    ran = shell.exec(*dying(), "--control", "--", *command, stdin="x" * 3_000_000)
    assert (ran.status, ran.out.split()) == (0, ["3000000"] * 2)


@pytest.mark.parametrize(
    ("script", "how", "status", "blame"),
    [
        (NEEDS_INPUT, "", 0, None),
        (NEEDS_INPUT, "write", 1, "undecided"),
        ('"$@"', "write", 1, "subject"),
    ],
)
def test_what_was_typed_cannot_be_repeated(shell, dying, script, how, status, blame):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"one\ntwo\n")
    ran = controlled(shell, dying(how), in_shell(script, "Throws"), stdin=terminal)
    os.close(keyboard), os.close(terminal)
    assert (ran.status, ran.scenario["blame"]) == (status, blame)
    assert ("read from the terminal" in ran.err) == (script == NEEDS_INPUT)


def test_a_command_that_works_only_once_is_not_the_profilers_fault(shell, dying):
    ran = shell.exec(*dying(), "--control", "--", *in_shell('"$@"; mkdir made', "Throws"))
    assert (ran.status, ran.rules) == (0, [])
    assert "the first run must have changed" in ran.err


def test_a_crash_that_does_not_repeat_is_undecided(shell, dying):
    script = 'mkdir made || unset DYING_HOW; exec "$@"'
    ran = shell.exec(*dying("write"), "--control", "--", *in_shell(script, "Throws"))
    assert (ran.status, ran.rules, ran.scenario["blame"]) == (1, ["app.crash"], "undecided")
    assert "only under the layer" not in ran.err


@pytest.mark.parametrize(
    ("how", "app", "status", "blame"),
    [("write", "Throws", 1, "subject"), ("", "FailsFast", 2, "setup")],
)
def test_a_childs_crash_is_compared_though_the_status_is_the_same(
    shell, dying, how, app, status, blame
):
    ran = shell.exec(*dying(how), "--control", "--", *in_shell('"$@"; exit 1', app))
    assert (ran.status, ran.scenario["blame"]) == (status, blame)


def test_an_unexpected_status_with_no_profiler_too(shell, dying):
    options = ["--control", "--expect-exit=0"]
    ran = shell.exec(*dying(), *options, "--", *app_command("ExitsWithThree"))
    assert (ran.status, ran.scenario["blame"]) == (2, "setup")
