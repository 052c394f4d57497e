"""A full disk is named, and costs no file that was there before."""

import os
import subprocess
from pathlib import Path

import pytest

import feeds
from corcheck.product import layout
from corcheck.runtimes import cache, nuget_config
from support import Shell, app_command, runtime

FULL = "No space left on device"
REFERENCE = ["--profiler", layout.REFERENCE.library, "--clsid", layout.REFERENCE.clsid]


@pytest.fixture(scope="module")
def shim(tmp_path_factory):
    library = tmp_path_factory.mktemp("shim") / "full_disk.so"
    source = Path(__file__).with_name("full_disk.c")
    subprocess.run(["cc", "-shared", "-fPIC", source, "-ldl", "-o", library], check=True)
    return library


@pytest.fixture
def disk(shell):
    (shell.directory / "disk").mkdir()
    return shell.directory / "disk"


@pytest.fixture
def full_at(shim, disk):
    """Variables for a process that finds no room on the disk for files larger than SIZE."""
    return lambda size: {"LD_PRELOAD": str(shim), "FULL_DIRECTORY": str(disk), "FULL_AT": str(size)}


def only_for(variables, command):
    """The disk is full while the app runs, and not when corcheck looks."""
    return ["env", *(f"{name}={value}" for name, value in variables.items()), *command]


def contents(disk):
    return {path.name: path.read_text() for path in disk.iterdir()}


def test_record_does_not_start_the_app(shell, disk, full_at):
    (disk / "trace").write_text("precious")
    ran = shell.corcheck("record", "-o", "disk/trace", "--", "touch", "started", env=full_at(0))
    ran.assert_refused(f"disk/trace: {FULL}")
    assert contents(disk) == {"trace": "precious"}
    assert not (shell.directory / "started").exists()


@pytest.mark.parametrize(
    ("size", "more", "cause"),
    [
        (0, {}, "the disk was full"),
        (100, {}, FULL),
        (os.sysconf("SC_PAGESIZE"), {}, FULL),
        (1 << 30, {"FULL_UNMAPPABLE": "1"}, "No such device"),
    ],
    ids=["nothing", "no page", "no chunk", "no mapping"],
)
def test_record_when_the_profiler_cannot_start_its_trace(shell, disk, full_at, size, more, cause):
    (disk / "trace").write_text("precious")
    app = only_for(full_at(size) | more, app_command("Throws"))
    ran = shell.corcheck("record", "-o", "disk/trace", "--", *app)
    ran.assert_refused(cause)
    assert (ran.out, contents(disk)) == ("finished 1\n", {"trace": "precious"})


def test_record_keeps_what_came_before_the_disk_was_full(shell, disk, full_at):
    words = ["-o", "disk/trace", "--events", "calls,loader", "--", *app_command("Throws")]
    ran = shell.record(*words, env=full_at(64 << 10))
    assert (ran.json["app_exit"], ran.json["complete"]) == (0, False)
    assert f"recording stopped: {FULL}" in ran.err
    assert FULL in shell.corcheck("show", "disk/trace").err


def test_record_names_a_child_that_had_no_room(shell, disk, full_at):
    second = only_for(full_at(0), app_command("Throws"))
    script = f'{subprocess.list2cmdline(app_command("Throws"))}; "$@"'
    ran = shell.record("-o", "disk/trace", "--", "sh", "-c", script, "sh", *second)
    assert "is empty: the disk was full" in ran.err


@pytest.fixture(scope="module")
def heap_trace(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("heap"))
    app = runtime().command(layout.RUNNER, "Bench.Tangle")
    ran = shell.record("--events", "references", "--", *app, env={"BENCH_OBJECTS": "20000"})
    assert ran.status == 0
    return shell.directory / "trace"


@pytest.mark.parametrize(("lost", "kept"), [("--json", "--html"), ("--html", "--json")])
def test_show_loses_only_the_report_that_has_no_room(shell, disk, full_at, heap_trace, lost, kept):
    (disk / "report").write_text("precious")
    words = ["show", heap_trace, "--format", "heap", lost, "disk/report", kept, "other"]
    ran = shell.corcheck(*words, env=full_at(100))
    ran.assert_refused(f"disk/report: {FULL}")
    assert contents(disk) == {"report": "precious"}
    assert "Bench.Tangle" in ran.out
    assert "Bench.Tangle" in (shell.directory / "other").read_text()


def test_the_canonical_view_needs_room_for_a_large_trace(shell, disk, full_at, heap_trace):
    words = ["show", heap_trace, "--format", "canonical"]
    assert shell.corcheck(*words, env={"TMPDIR": str(disk)}).status == 0
    ran = shell.corcheck(*words, env=full_at(0) | {"TMPDIR": str(disk)})
    ran.assert_refused(f"{disk}: {FULL}; set TMPDIR")
    assert contents(disk) == {}


@pytest.mark.parametrize("stage", ["download", "unpacking"])
def test_a_fetch_blames_the_cache_and_not_the_source(shell, disk, full_at, stage):
    package = shell.directory / f"{feeds.ID}.8.0.999.nupkg"
    package.write_bytes(feeds.pack(deflated=stage == "unpacking"))
    env = {nuget_config.SOURCE_VARIABLE: str(shell.directory), cache.VARIABLE: str(disk)}
    ran = shell.run("--runtime", "8.0.999", env=full_at(500_000) | env)
    assert (ran.status, "100%" in ran.err) == (2, stage == "unpacking")
    assert f"in {disk}/runtimes: {FULL}; set {cache.VARIABLE}" in ran.err
    assert os.listdir(disk / "runtimes") == [".lock"]


@pytest.mark.parametrize("size", [0, 100, os.sysconf("SC_PAGESIZE"), 8 << 10])
@pytest.mark.parametrize("subject", [[], REFERENCE], ids=["reference", "layer"])
def test_run(shell, disk, full_at, subject, size):
    settings = [f"--env={name}={value}" for name, value in full_at(size).items()]
    check = layout.CHECKS / "loader/startup.check"
    assert_named(shell.run(check, *subject, *settings, env={"TMPDIR": str(disk)}))


@pytest.mark.parametrize("size", [0, 100, os.sysconf("SC_PAGESIZE"), 32 << 10])
def test_exec(shell, disk, full_at, size):
    app = only_for(full_at(size), app_command("Throws"))
    assert_named(shell.exec(*REFERENCE, "--", *app, env={"TMPDIR": str(disk)}))


def assert_named(ran):
    said = ran.out + ran.err
    assert (ran.status, ran.rules) == (2, []), said
    assert FULL in said or "the disk is full" in said, said


def test_exec_does_not_start_the_app(shell, disk, full_at):
    ran = shell.exec(*REFERENCE, "--", "touch", "started", env=full_at(100) | {"TMPDIR": str(disk)})
    assert (ran.status, f"{FULL}; make room, or set TMPDIR" in ran.out + ran.err) == (2, True)
    assert not (shell.directory / "started").exists()
