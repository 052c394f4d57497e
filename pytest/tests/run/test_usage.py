"""`run`: choosing scenarios, writing reports, and refusing bad input."""

import os
import sys
from xml.etree import ElementTree

import pytest

from corcheck.product import layout
from support import THROWN


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "expected a command"),
        (["recrod"], "did you mean record?"),
        (["run", "--no-such-option"], "--no-such-option"),
        (["run", "--fault", "pop_empty_stack"], "did you mean pop-empty-stack?"),
        (["run", "--repeat", "0"], "--repeat"),
        (["run", "--timeout", "nan"], "--timeout"),
        (["run", "--env", "NAME"], "NAME=VALUE"),
        (["run", "--runtime", "ten"], "unknown runtime 'ten'"),
        (["run", "-k", "gc and"], "gc and"),
        (["run", "missing.check"], "missing.check: no such file"),
        (["run", "/dev/null"], "not a .check file"),
        (["run", "--json", "missing/report.json"], "cannot write"),
        (["run", "--junit", "."], "cannot write"),
        (["run", "--junit", "same", "--json", "same"], "two reports"),
        (["run", "--baseline", "old.json"], "--baseline needs a profiler"),
        (["run", "--abort-on-finding"], "--abort-on-finding needs a profiler"),
        (["run", "--fault", "pop-empty-stack", "--coverage", "page"], "on the reference"),
        (["exec", "--fault", "pop-empty-stack"], "exec needs a command"),
        (["run", "--keep", "/dev/null/logs"], "cannot create"),
    ],
)
def test_bad_usage(shell, arguments, cause):
    ran = shell.corcheck(*arguments)
    ran.assert_refused(cause)
    assert ran.out == ""


@pytest.mark.parametrize(
    ("app", "lines", "message"),
    [
        ("Throws", "CHECK-NXET: x", "area/name.check:4: unknown header or directive"),
        ("Throws", "CHECK: {{(}}", "area/name.check:4: invalid regex"),
        ("Missing", "CHECK: x", "area/name.check:2: no class Harness.Missing"),
    ],
)
def test_malformed_check_file(shell, app, lines, message):
    shell.check(app, lines)
    shell.check("Throws", name="area/sound")
    ran = shell.run("area")
    assert (ran.status, ran.json["counts"]["error"], ran.json["counts"]["passed"]) == (2, 1, 1)
    (reason,) = ran.json["scenarios"][0]["reason"].splitlines()
    assert reason.startswith(message)
    assert reason in ran.out


def test_missing_filecheck(shell):
    shell.run(env={"FILECHECK": "/missing/FileCheck"}).assert_refused("/missing/FileCheck")


def test_filecheck_that_checks_nothing(shell):
    ran = shell.run(shell.check("Throws"), env={"FILECHECK": "true"})
    assert ran.status == 2
    assert "reported no match" in ran.out


def test_keywords_see_area_and_name_only(shell):
    for name in ("red/one", "red/two", "blue/one"):
        shell.check("Throws", name=f"suite [1]/{name}")
    ran = shell.run("suite [1]", "-k", "red and not two or blue/one")
    assert [scenario["id"] for scenario in ran.json["scenarios"]] == ["blue/one", "red/one"]
    nothing = shell.run("suite [1]", "-k", "suite or check")
    assert (nothing.status, nothing.json["scenarios"]) == (3, [])
    assert "no scenario matches" in nothing.err


def test_path_that_is_not_utf8(shell):
    for name in ("one", "\x1b[31m"):
        shell.check("Throws", name=f"\udcff/{name}")
    ran = shell.run(".", "--jobs", "2", "--junit", "junit.xml")
    assert (ran.status, ran.json["counts"]["passed"]) == (0, 2)
    assert len(list(ElementTree.parse(shell.directory / "junit.xml").iter("testcase"))) == 2


def test_two_scenarios_with_one_name(shell):
    paths = [shell.check("Throws", name=f"{top}/area/name") for top in "ab"]
    shell.run(*paths).assert_refused("two scenarios are named area/name")


def test_callers_python_and_pytest_setup_is_ignored(shell):
    shell.check("Throws", name="area/one")
    shell.check("Throws", name="area/two")
    for module in ("conftest.py", "area/conftest.py", "json.py", "struct.py", "pytest.py"):
        (shell.directory / module).write_text("raise SystemExit(77)")
    (shell.directory / "pytest.ini").write_text("[pytest]\naddopts = --no-such-option")
    env = {"PYTEST_ADDOPTS": "-k one", "PYTEST_PLUGINS": "missing", "PYTHONPATH": "."}
    ran = shell.run("area", "--jobs", "2", env=env)
    assert (ran.status, ran.json["counts"]["passed"]) == (0, 2)


def test_identical_findings_are_printed_once(shell):
    for name in ("one", "two"):
        shell.check("WrongWhenProfiled", name=f"area/{name}")
    ran = shell.run("area")
    assert "FAILED area/one, area/two" in ran.out
    assert ran.out.count("the answer is") == 1
    assert [finding["scenario"] for finding in ran.json["findings"]] == ["area/one", "area/two"]


def test_junit(shell):
    shell.check("Throws", name="area/good")
    shell.check("WrongWhenProfiled", name="area/bad")
    shell.check("Throws", "REQUIRES: arm64\nCHECK: x", name="area/foreign")
    shell.check("Throws", "ENV: CORECLR_PROFILER=\nCHECK: x", name="area/unloaded")
    assert shell.run("area", "--junit", "junit.xml").status == 1
    cases = ElementTree.parse(shell.directory / "junit.xml").iter("testcase")
    assert {case.get("name"): [child.tag for child in case] for case in cases} == {
        "good": [],
        "bad": ["failure"],
        "foreign": ["skipped"],
        "unloaded": ["error"],
    }


def test_keep(shell):
    kept = shell.directory / "logs/area/name"
    kept.mkdir(parents=True)
    (kept / "notes").write_text("the user's own")
    assert shell.run(shell.check("Throws"), "--keep", "logs").status == 0
    assert f"\nt1 {THROWN}@" in (kept / "text.log").read_text()
    assert {"notes", "trace", "canonical.log", "output.log"} <= set(os.listdir(kept))


def test_help_does_not_import_pytest(shell):
    script = "from corcheck.commands.cli import main; main()"
    command = [sys.executable, "-X", "importtime", "-c", script, "run", "--help"]
    ran = shell.finish(shell.start(command, {"PYTHONPATH": str(layout.ROOT / "pytest")}))
    assert "--repeat" in ran.out
    assert "corcheck.commands.cli" in ran.err
    assert "_pytest" not in ran.err
