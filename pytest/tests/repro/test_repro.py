"""`corcheck repro`. Causes are checked by counts; the times are ci/bench's to judge."""

import dataclasses
import os
import signal
import socket
from pathlib import Path

import pytest

from corcheck.base.errors import SetupError
from corcheck.product import layout
from corcheck.repros import REPROS
from corcheck.repros.overload import server
from corcheck.system.procfs import is_running
from support import runtime, wait_until

SMALL = ("repro", "gc-overload", "--gc=workstation", "--objects=50000")


def servers(directory):
    """Those that this test has started."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            is_server = b"Corcheck.Overload" in (process / "cmdline").read_bytes()
            if is_server and os.fsencode(directory) in (process / "environ").read_bytes():
                found.append(int(process.name))
        except OSError:
            continue
    return found


def test_the_list(shell):
    ran = shell.corcheck("repro", "--json", "report.json")
    assert [each["name"] for each in ran.json["repros"]] == list(REPROS)
    shell.corcheck("repro", "gc-overlaod").assert_refused("did you mean gc-overload?")


@pytest.mark.parametrize(
    ("name", "symptom", "rule"),
    [
        ("silent-non-load", "the profiler wrote nothing", "load.missing-dependency"),
        ("crash-at-exit", "the app died of SIGSEGV", "app.crash"),
        ("corrupted-float", "expected", "hook.register"),
    ],
)
def test_symptom_then_diagnosis(shell, name, symptom, rule):
    ran = shell.corcheck("repro", name, "--json", "report.json")
    assert ran.status == 0, ran.err
    assert symptom in ran.json["variants"][0]["symptom"]
    assert ran.out.index(symptom) < ran.out.index(f"error: {rule}")


def test_gc_overload_with_a_subject(shell):
    subject = ["--fault=decline-gc-reports", "--env=CORCHECK_MASK=0", "--env=CORCHECK_TRACE=trace"]
    files = ["--json", "report.json", "--html", "page.html"]
    ran = shell.corcheck(*SMALL, "--seconds=8", *subject, *files)
    assert ran.status == 0, ran.err
    by_name = {each["name"]: each for each in ran.json["variants"]}
    assert list(by_name) == ["none", "basic-gc", "monitor-gc-notimpl", "monitor-gc-ok", "subject"]
    for each in by_name.values():
        assert 0 < each["p50_ms"] <= each["p99_ms"]
        assert each["requests_per_s"] > 0
        assert each["pauses"]
        assert each["most_queued"] > 0
        assert len(each["pause_by_heap"]) == 4

    basic, declining, accepting = (each["callbacks"] for each in list(by_name.values())[1:4])
    assert set(basic) == {"GarbageCollectionStarted", "GarbageCollectionFinished"}
    assert basic["GarbageCollectionStarted"] == len(by_name["basic-gc"]["pauses"])
    assert declining["ObjectReferences"] == declining["GarbageCollectionStarted"]
    assert declining["FinalizeableObjectQueued"] > 0
    assert accepting["ObjectReferences"] > 50000 * accepting["GarbageCollectionStarted"]
    assert [each["background_gc"] for each in by_name.values()] == [True, True, False, False, False]
    assert by_name["subject"]["callbacks"]["ObjectsAllocatedByClass"] >= 1

    words = " ".join(ran.out.split())
    assert "does not give FinalizeableObjectQueued" in words
    assert "cost.unused-gc-events" in words
    assert "monitor-gc-skip was left out; to measure it, add --runtime 11" in words
    assert "round 3 of 3" in ran.err
    assert (shell.directory / "page.html").read_text().count("<svg") == 2 * 5 + 1
    assert servers(shell.directory) == []


def test_gc_overload_has_the_skipping_variant_on_11(shell):
    ran = shell.corcheck(*SMALL, "--runtime=11", "--seconds=5", "--json", "report.json")
    assert ran.status == 0, ran.err
    by_name = {each["name"]: each["callbacks"] for each in ran.json["variants"]}
    skipping, declining = by_name["monitor-gc-skip"], by_name["monitor-gc-notimpl"]
    assert set(declining) - set(skipping) >= {"ObjectsAllocatedByClass"}
    assert skipping["ObjectReferences"] == skipping["GarbageCollectionStarted"]
    assert skipping["FinalizeableObjectQueued"] > 0
    assert "left out" not in " ".join(ran.out.split())


def test_a_port_in_use(shell):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        ran = shell.corcheck(*SMALL, "--port", str(port))
    assert ran.status == 2
    assert f"cannot listen on port {port}: Address already in use" in ran.err
    assert servers(shell.directory) == []


def test_a_server_that_dies_under_load(shell):
    process = shell.start([layout.LAUNCHER, *SMALL, "--seconds=60"])
    assert any("round 1 of" in line for line in process.stderr)
    started = servers(shell.directory)
    assert len(started) == 4
    os.kill(min(started), signal.SIGKILL)
    ran = shell.finish(process)
    assert ran.status == 2
    assert "the server of none died of SIGKILL under load" in ran.err
    assert not any(map(is_running, started))


def test_ctrl_c_leaves_no_server(shell, as_a_job):
    process = shell.start([layout.LAUNCHER, *SMALL], **as_a_job)
    wait_until(lambda: len(servers(shell.directory)) == 4)
    os.killpg(process.pid, signal.SIGINT)
    assert shell.finish(process).status == 130
    assert servers(shell.directory) == []


def test_no_aspnet_runtime(tmp_path):
    bare = dataclasses.replace(runtime(), host=tmp_path / "dotnet")
    with pytest.raises(SetupError, match=r"no ASP\.NET Core 10 runtime; install"):
        server.command_for(bare, tmp_path)
