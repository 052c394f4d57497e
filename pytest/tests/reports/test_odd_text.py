"""Names, paths and output stay text in every report, whatever they contain."""

import os
import re
import sys
from xml.etree import ElementTree

import pytest

from browser import browser  # noqa: F401
from corcheck.base.text import command_line
from corcheck.product import layout
from support import EXERCISED, Shell, Unruly, app_command

MARKUP = '<img src=x onerror="f()">&amp;]]>'
ODD_NAME = f"{MARKUP}\x1b[2J\u202e\ufffe\udcff'"
# The trace tool spells the escapes in a thread's name, and the harness the others.
STEERING = r".{1,6}\[2J.{1,24}\\u202e\\ufffe"


class OddText(Unruly):
    SOURCE = Unruly.SOURCE.with_name("odd_text.c")


@pytest.fixture(scope="module", params=["run", "exec"])
def reports(request, tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("odd"))
    words = [*OddText(shell.directory / f"library{ODD_NAME}.so")()]
    words += ["--junit=junit.xml", "--html=page.html"]
    if request.param == "run":
        ran = shell.run(shell.check("OddText", EXERCISED, f"area{ODD_NAME}/name\n"), *words)
        said = ran.out
    else:
        # The app's own output is not ours to alter.
        quietly = ["sh", "-c", 'exec "$@" 2>/dev/null', ODD_NAME, *app_command("OddText")]
        ran = shell.exec(*words, "--", *quietly)
        said = ran.err
    assert (ran.status, ran.rules) == (1, ["call.null-argument", "app.crash"]), said
    return shell, request.param, said


def assert_is_text(text, command):
    assert text.replace("\n", "").replace("\t", "").isprintable()
    for what in ("method", "thread", *["output"] * (command == "run")):
        quoted = re.escape(f"{what}{MARKUP}</pre>")
        assert re.search(quoted + STEERING, text), what
    assert f"library{MARKUP}\\x1b[2J\\u202e\\ufffe" in text
    assert max(map(len, text.split("\n"))) < 3000


def test_terminal(reports):
    _, command, said = reports
    assert_is_text(said, command)
    assert "\nerror: forged" not in said


def test_junit(reports):
    shell, command, _ = reports
    (case,) = ElementTree.parse(shell.directory / "junit.xml").iter("testcase")
    (failure,) = case
    assert (failure.tag, len(failure)) == ("failure", 0)
    assert_is_text(
        "\n".join([*case.attrib.values(), failure.get("message"), failure.text]), command
    )


def test_page(reports, browser):  # noqa: F811
    shell, command, _ = reports
    page = browser.open(shell.directory / "page.html", width=360).unfold()
    assert_is_text(page.each("body")[0], command)
    assert page.each("img, script, [onerror], [src]") == []
    assert (len(page.requests()), page.complaints()) == (1, [])
    assert page.value("document.documentElement.scrollWidth <= innerWidth")


def test_plain_pytest(shell):
    subject = OddText(shell.directory / f"library{ODD_NAME}.so")
    junit = shell.directory / "junit.xml"
    check = shell.check("OddText", EXERCISED)
    command = [sys.executable, "-m", "pytest", "-p", "corcheck.plugin", "-p", "no:timeout", check]
    command += [*subject(), f"--junitxml={junit}"]
    ran = shell.finish(shell.start(command, {"PYTHONPATH": str(layout.ROOT / "pytest")}))
    assert ran.status == 1
    assert_is_text(ran.out, "run")
    assert_is_text(ElementTree.parse(junit).find(".//failure").text, "run")


def test_printed_command_works_as_it_stands(reports):
    shell, _, said = reports
    command = said.partition("reproduce: ")[2].partition("\n")[0]
    again = shell.finish(shell.start(["bash", "-c", command]))
    assert again.status == 1
    assert "error: call.null-argument" in again.out + again.err


def test_shell_gets_the_very_words(shell):
    words = ["", "a b", "é'$x", "\\n\n1", f"{ODD_NAME}7", str(layout.ROOT)]
    line = command_line(["printf", r"%s\0", *words])
    assert line.isprintable()
    printed, _ = shell.start(["bash", "-c", line], text=False).communicate()
    assert os.fsdecode(printed).split("\0")[:-1] == words
