"""--sarif writes what the OASIS schema and GitHub's code scanning accept."""

import json
import shutil
import signal
import subprocess
from pathlib import Path

import jsonschema
import pytest

from corcheck.base.errors import Status
from corcheck.model.finding import Finding, Frame, Related
from corcheck.model.result import Outcome, Result
from corcheck.model.subject import Subject
from corcheck.product import catalogue
from corcheck.reports import sarif
from corcheck.reports.account import Account
from support import CORCHECK, EXERCISED, Unruly, app_command, wait_until

SCHEMA = json.loads((Path(__file__).parents[1] / "data/sarif/sarif-schema-2.1.0.json").read_text())
SOURCE = "src/a b#1é.c"
URI = "src/a%20b%231%C3%A9.c"


def checked(text):
    """The one run, held to the schema and to what GitHub asks besides."""
    document = json.loads(text)
    jsonschema.Draft4Validator(SCHEMA).validate(document)
    (run,) = document["runs"]
    for result in run["results"]:
        assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
        for location in (result["locations"][0], *result.get("relatedLocations", ())):
            artifact = location["physicalLocation"]["artifactLocation"]
            assert artifact["uriBaseId"] in run["originalUriBaseIds"]
            assert not artifact["uri"].startswith(("/", "..", "file:"))
    assert len(set(map(fingerprint, run["results"]))) == len(run["results"])
    return run


def written(shell):
    return checked((shell.directory / "out.sarif").read_text())


def place(location):
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical["region"]["startLine"]


def fingerprint(result):
    return result["partialFingerprints"]["primaryLocationLineHash"]


def ending(run):
    (invocation,) = run["invocations"]
    return invocation["executionSuccessful"], invocation["exitCode"]


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """The command runs in a directory below the root."""
    for name in SOURCE, "other/util.c", "src/util.c", "build/made.c":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("one\ntwo\nthree\n")
    (tmp_path / ".gitignore").write_text("build")
    (tmp_path / "corcheck.toml").write_text("format = 1\nlibrary = 'build/lib.so'\n")
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    monkeypatch.chdir(tmp_path / "build")
    return tmp_path


def frame(file, line=2, offset=16, library="/opt/lib.so"):
    return Frame(library, offset, "handle", file and str(file), file and line)


def finding(*stack, message="an ID was dead", rule="id.dead", **rest):
    return Finding(catalogue.rules()[rule], message, stack=stack, **rest)


def results_of(*findings, config=None):
    result = Result("area/name", outcome=Outcome.FAILED, findings=findings)
    subject = Subject(Path("/opt/lib.so"), "")
    account = Account("run", subject, [result], Status.FAILED, lambda _: "again")
    return checked(sarif.render(account, config))["results"]


@pytest.mark.parametrize(
    ("recorded", "uri"),
    [
        (f"ROOT/build/../{SOURCE}", URI),
        (f"/built/elsewhere/{SOURCE}", URI),
        (f"../{SOURCE}", URI),
        ("./a b#1é.c", URI),
        ("/built/elsewhere/src/util.c", "src/util.c"),
        ("util.c", "lib.so"),  # there are two
        ("/built/elsewhere/a b#1é.c", "lib.so"),
        ("ROOT/build/made.c", "lib.so"),  # git ignores it
    ],
)
def test_a_recorded_path_leads_to_the_repositorys_file(repository, recorded, uri):
    (result,) = results_of(finding(frame(recorded.replace("ROOT", str(repository)))))
    assert place(result["locations"][0])[0] == uri


def test_the_place_is_the_first_frame_of_the_users_own(repository):
    (repository / "stdio.h").write_text("not the system's")
    of_libc = frame("./src/util.c", library="/usr/lib/libc.so.6")
    freed = Related("freed at", (frame(repository / "other/util.c", 3),))
    stack = of_libc, frame("/usr/include/stdio.h"), frame(repository / SOURCE)
    (result,) = results_of(finding(*stack, related=(freed,)))
    assert place(result["locations"][0]) == (URI, 2)
    assert [place(each) for each in result["relatedLocations"]] == [("other/util.c", 3)]
    assert result["message"]["text"].endswith("[freed at](1)")
    assert [len(each["frames"]) for each in result["stacks"]] == [3, 1]


def test_findings_with_no_source_go_to_the_config_and_stay_apart(repository):
    stripped = (finding(Frame("/opt/lib.so", offset)) for offset in (16, 32))
    found = results_of(*stripped, finding(rule="app.hang"), config=repository / "corcheck.toml")
    assert [place(each["locations"][0]) for each in found] == [("corcheck.toml", 2)] * 3


def test_a_fingerprint_outlasts_an_edit_elsewhere_and_a_rebuild(repository):
    def of(line, offset):
        (result,) = results_of(finding(frame(repository / SOURCE, line, offset)))
        return fingerprint(result)

    before = of(2, 16)
    (repository / SOURCE).write_text("new\none\n    two\nthree\n")
    assert of(3, 64) == before != of(2, 16)


def test_users_text_stays_text(repository):
    odd = "List`1[T] {0} \\[x](1) \x1b \udcff"
    (result,) = results_of(finding(message=odd))
    assert result["message"]["text"].startswith(r"List`1\[T\] {{0}} \\\[x\](1) \x1b \udcff")


def test_a_real_finding_is_at_its_line_until_it_is_accepted(shell, unruly):
    shutil.copy(Unruly.SOURCE, shell.directory)
    words = [shell.check("Throws", EXERCISED), "--sarif=out.sarif"]
    ran = shell.run(*words, *unruly("null-output"), "--json=known.json")
    (known,) = json.loads((shell.directory / "known.json").read_text())["findings"]
    (new,) = (run := written(shell))["results"]
    assert (ran.status, ending(run)) == (1, (True, 1))
    assert place(new["locations"][0]) == ("unruly.c", known["site"]["line"])
    assert (new["ruleId"], new["level"], new["suppressions"]) == (known["rule"], "error", [])
    assert "baselineState" not in new
    assert run["tool"]["driver"]["rules"][0]["help"]["text"].startswith("Fix: ")

    shell.run(*words, *unruly("null-output"), "--baseline=known.json")
    (old,) = written(shell)["results"]
    assert (old["level"], old["baselineState"]) == ("note", "unchanged")
    assert old["suppressions"][0]["justification"] == "in the baseline"
    assert fingerprint(old) == fingerprint(new)


def test_plain_pytest_writes_it(shell, unruly):
    report = f"--sarif={shell.directory}/out.sarif"
    shell.pytest("checks/exceptions/catch-in-caller.check", *unruly("null-output"), report)
    (result,) = written(shell)["results"]
    assert place(result["locations"][0])[0] == "pytest/tests/data/unruly.c"


def test_a_failed_check_is_a_result_at_its_file(shell):
    shell.run(shell.check("Throws", "CHECK: NoSuchEvent"), "--sarif=out.sarif")
    (result,) = written(shell)["results"]
    assert place(result["locations"][0])[0] == "area/name.check"
    assert (result["ruleId"], result["level"]) == ("corcheck.failed", "error")


def test_a_run_with_no_verdict_is_not_successful(shell, unruly):
    assert shell.exec(*unruly(), "--sarif=out.sarif", "true").status == 3
    assert ending(written(shell)) == (False, 3)
    for command in "fuzz", "explore":
        shell.corcheck(command, "--config=absent.toml", "--sarif=out.sarif", "--runtime=10")
        run = written(shell)
        assert ending(run) == (False, 2)
        assert run["invocations"][0]["toolExecutionNotifications"][0]["level"] == "error"
        (shell.directory / "out.sarif").unlink()


def test_an_interrupted_run_is_not_successful(shell, unruly, as_a_job):
    started = shell.directory / "started"
    script = ["sh", "-c", f'"$@"; touch {started}; sleep 300', "-", *app_command("Throws")]
    words = ["exec", *unruly("null-output"), "--sarif=out.sarif", *script]
    process = shell.start([*CORCHECK, *words], **as_a_job)
    wait_until(started.exists)
    assert ending(written(shell)) == (False, 2)  # as it would be left if corcheck were killed
    process.send_signal(signal.SIGINT)
    assert shell.finish(process).status == 130
    assert ending(run := written(shell)) == (False, 130)
    assert [each["ruleId"] for each in run["results"]] == ["call.null-argument"]


def test_a_bad_path_is_refused_and_nothing_is_lost(shell, unruly):
    config, check = unruly.config(shell.directory), shell.check("Throws", EXERCISED)
    before = (shell.directory / "unruly.toml").read_text()
    for path, cause in ("unruly.toml", "is an input"), ("no/such", "cannot write"):
        shell.corcheck("run", check, config, f"--sarif={path}").assert_refused(cause)
    shell.corcheck("run", check, "--sarif=a", "--json=a").assert_refused("two reports")
    (shell.directory / "known.json").write_text("{}")
    shell.corcheck("run", "--config=absent.toml", "--sarif=known.json").assert_refused("absent")
    assert (shell.directory / "unruly.toml").read_text() == before
    assert (shell.directory / "known.json").read_text() == "{}"
