"""A subject that floods or forks cannot hang the harness, or exhaust its memory or the disk."""

import os
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from corcheck.product import layout
from corcheck.system.procfs import is_running
from support import EXERCISED, PATIENCE


def test_flood_of_output(shell, unruly):
    command = [layout.LAUNCHER, "run", shell.check("Throws", EXERCISED), *unruly("flood", "crash")]
    command += ["--keep=kept", "--junit=junit.xml", f"--timeout={PATIENCE}"]
    with (shell.directory / "said").open("w") as said:
        process = shell.start(command, stdout=said, stderr=subprocess.STDOUT)
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) == 1
    assert usage.ru_maxrss < 512 << 10  # kilobytes; the subject wrote 2 GiB
    assert Path(shell.directory, "kept/area/name/output.log").stat().st_size < 1 << 20
    (failure,) = ElementTree.parse(shell.directory / "junit.xml").iter("failure")
    for text in ((shell.directory / "said").read_text(), failure.text):
        assert "last words \\x1b[31m\ufffd</failure>" in text
        assert len(text) < 20_000


def test_flood_of_findings(shell, unruly):
    ran = shell.run(shell.check("Throws", EXERCISED), *unruly("many-findings"))
    assert ran.json["findings_dropped"] > 0
    assert f"not shown: {ran.json['findings_dropped']} more findings" in ran.out
    assert (ran.status, set(ran.rules)) == (0, {"call.null-id"})
    assert len(ran.rules) > 10
    assert "minor warnings: call.null-id;" in ran.out  # the sites that had room are on one line


def test_daemon_that_holds_the_pipes(shell, unruly):
    pid = shell.directory / "pid"
    ran = shell.run(shell.check("Throws", EXERCISED), *unruly("daemon"), f"--env=UNRULY_FILE={pid}")
    assert ran.status == 0
    assert not is_running(int(pid.read_text()))
