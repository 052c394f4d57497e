"""`show`: traces that are whole, cut short, damaged, or none of ours."""

import re

import pytest

from corcheck.product import layout
from support import THROWN, Shell, app_command


@pytest.fixture(scope="module")
def whole_trace(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("recorded"))
    assert shell.record("--", *app_command("Throws")).status == 0
    return shell.directory / "trace"


def test_views(shell, whole_trace):
    text = shell.corcheck("show", whole_trace)
    canonical = shell.corcheck("show", whole_trace, "--format", "canonical")
    assert (text.status, text.err, canonical.status, canonical.err) == (0, "", 0, "")
    assert re.search(rf"^\d+ t1 {THROWN}@0x[0-9a-f]+$", text.out, re.M)
    assert THROWN in canonical.out.splitlines()


@pytest.mark.parametrize("app", ["AbortsWhenProfiled", "KilledWhenProfiled"])
def test_unfinished_trace_keeps_its_events(shell, app):
    recorded = shell.record("--", "sh", "-c", 'ulimit -c 0; exec "$@"', "sh", *app_command(app))
    assert (recorded.status, recorded.json["finished"]) == (0, False)
    assert recorded.json["app_exit"] < 0
    assert "unfinished" in recorded.err
    ran = shell.corcheck("show", "trace")
    assert ran.status == 0
    assert "ExceptionCatcherLeave" in ran.out.partition(THROWN)[2]
    assert "unfinished" in ran.err


DAMAGE = {
    "empty": lambda data: b"",
    "foreign": lambda data: layout.RUNNER.read_bytes(),
    "cut in the header": lambda data: data[:12],
    "cut in the middle": lambda data: data[: len(data) // 2 + 1],
    "overwritten": lambda data: data[:4096] + b"\xa5" * (len(data) - 4096),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_trace(shell, whole_trace, damage):
    (shell.directory / "bad").write_bytes(DAMAGE[damage](whole_trace.read_bytes()))
    shell.corcheck("show", "bad").assert_refused("bad: ")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["missing"], "missing: "), (["tmp"], "tmp: "), (["trace", "--format", "xml"], "xml")],
)
def test_bad_usage(shell, arguments, cause):
    shell.corcheck("show", *arguments).assert_refused(cause)


@pytest.mark.parametrize(
    ("reports", "cause"),
    [
        (["--json", "trace"], "is an input"),
        (["--html", "hard link"], "is an input"),
        (["--json", "report", "--html", "./report"], "named for two reports"),
        (["--json", "report"], "no heap events"),
        (["--html", "report"], "no heap events"),
    ],
)
def test_a_refusal_changes_no_file(shell, whole_trace, reports, cause):
    files = {"trace": whole_trace.read_bytes(), "report": b"precious"}
    for name, data in files.items():
        (shell.directory / name).write_bytes(data)
    (shell.directory / "hard link").hardlink_to(shell.directory / "trace")
    shell.corcheck("show", "trace", "--format", "heap", *reports).assert_refused(cause)
    assert {name: (shell.directory / name).read_bytes() for name in files} == files


def test_reader_that_stops_early(shell, whole_trace):
    ran = shell.finish(
        shell.start(["sh", "-c", '"$@" | head -n 1', "sh", layout.LAUNCHER, "show", whole_trace])
    )
    assert (len(ran.out.splitlines()), ran.err) == (1, "")
