"""Colour, and the help."""

import contextlib
import os
import pty
import re
import shlex
import subprocess
import sys

import pytest

from corcheck.commands import cli
from corcheck.product import layout
from support import EXERCISED, app_command

COLOUR = re.compile(r"\x1b\[[\d;]+m")
XTERM = {"TERM": "xterm", "NO_COLOR": ""}


def on_terminal(shell, words, env, streams=("stdout", "stderr")):
    ours, theirs = pty.openpty()
    process = shell.start([layout.LAUNCHER, *words], env, **dict.fromkeys(streams, theirs))
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError):  # EIO, once the other end is closed
        while chunk := os.read(ours, 1 << 16):
            shown += chunk
    os.close(ours)
    out, err = process.communicate()
    assert process.returncode == 1, (shown, out, err)
    return shown.decode().replace("\r\n", "\n"), (out or "") + (err or "")


def painted(text):
    return re.findall(r"\x1b\[([\d;]+)m([^\x1b]*)\x1b\[0m", text)


@pytest.fixture
def failing(shell, unruly):
    return ["run", shell.check("Throws", EXERCISED), *unruly("null-output", "no-id")]


def test_colour_marks_outcomes_and_severities(shell, failing):
    shown, _ = on_terminal(shell, failing, XTERM)
    red, yellow = "1;31", "33"
    assert painted(shown) == [
        (red, "error"),
        (red, "FAILED"),
        (red, "1 failed"),
        (red, "1 error"),
        (yellow, "1 warning"),
    ]
    assert "\nerror: call.null-argument: " in COLOUR.sub("", shown)


@pytest.mark.parametrize("env", [{"NO_COLOR": "1"}, {"TERM": "dumb"}], ids=str)
def test_no_colour_where_it_is_unwanted(shell, failing, env):
    shown, _ = on_terminal(shell, failing, XTERM | env)
    assert "1 failed" in shown
    assert "\x1b" not in shown


def test_no_colour_in_a_pipe_or_a_file(shell, failing):
    words = [*failing, "--junit=junit.xml", "--html=page.html"]
    _, piped = on_terminal(shell, words, XTERM, ["stderr"])
    files = [(shell.directory / name).read_text() for name in ("junit.xml", "page.html")]
    for text in (piped, *files):
        assert "call.null-argument" in text
        assert "\x1b" not in text


@pytest.mark.parametrize("terminal", ["stdout", "stderr"])
def test_exec_asks_the_stream_that_it_writes_to(shell, unruly, terminal):
    words = ["exec", *unruly("null-output"), "--", *app_command("Throws")]
    said = "".join(on_terminal(shell, words, XTERM, [terminal]))
    assert "1 failed" in said
    assert (("1;31", "1 failed") in painted(said)) == (terminal == "stderr")


class Parsed(Exception):
    pass


@pytest.fixture
def parse(monkeypatch):
    """Gives a command line's arguments, and stops short of the work."""

    def stop_after(real):
        def stop(parser, words):
            raise Parsed(real(parser, words))

        return stop

    for name in ("parse_args", "parse_intermixed_args"):
        monkeypatch.setattr(cli._Parser, name, stop_after(getattr(cli._Parser, name)))

    def parsed(words):
        with pytest.raises(Parsed) as stopped:
            cli._dispatch(words)
        return stopped.value.args[0]

    return parsed


def examples(help_text):
    return [shlex.split(line) for line in re.findall(r"^  corcheck (.+)$", help_text, re.M)]


@pytest.mark.parametrize("command", cli._COMMANDS)
def test_each_command_has_an_example_that_is_valid(command, parse, capsys):
    with pytest.raises(SystemExit):
        cli._dispatch([command, "--help"])
    (own,) = examples(capsys.readouterr().out)
    assert cli._dispatch(["--help"]) == 0
    assert own in examples(capsys.readouterr().out)
    assert own[0] == command
    parse(own)


def test_example_of_run_selects_something(shell, unruly, parse):
    unruly.config(shell.directory)
    (shell.directory / "unruly.toml").rename(shell.directory / "profiler.toml")
    example = shlex.split(cli._COMMANDS["run"][2])
    ran = shell.corcheck(*example, "--shard=1/12")
    assert re.match(r"[1-9]\d* scenarios? on ", ran.out), ran
    assert (shell.directory / parse(example).html.rpartition("/")[2]).stat().st_size


def test_help_imports_next_to_nothing():
    script = "import sys; from corcheck.commands import cli; cli.main(); print(*sys.modules)"
    said = subprocess.check_output(
        [sys.executable, "-c", script, "--help"], cwd=layout.ROOT / "pytest", text=True
    )
    ours = {name for name in said.splitlines()[-1].split() if name.startswith("corcheck.")}
    modules = ("commands", "commands.cli", "base", "base.errors", "base.text")
    modules += ("system", "system.streams")
    assert ours == {f"corcheck.{name}" for name in modules}
