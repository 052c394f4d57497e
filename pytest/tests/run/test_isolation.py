"""`run`: nothing of the caller's gets in, and no process is left behind."""

import os
import signal
from pathlib import Path

import pytest

import tiny
from corcheck.product import layout
from corcheck.system.procfs import is_running
from support import CORCHECK, HANG_LIMIT, THROWN, read_pids, wait_until


def test_inherited_variables_are_dropped(shell):
    inherited = {
        "CORECLR_PROFILER_PATH_64": "/missing.so",
        "DOTNET_EnableDiagnostics": "0",
        "COMPlus_EnableDiagnostics_Profiler": "0",
        "CORCHECK_HOOKS": "17",
        "COR_ENABLE_PROFILING": "1",
    }
    settings = "ENV: DOTNET_gcServer=\nENV: DOTNET_gcConcurrent=1\nENV: WHO=file"
    path = shell.check("WritesEnvironment", f"{settings}\nCHECK: {THROWN}")
    dump = shell.directory / "environ"
    ran = shell.run(path, "--env=WHO=option", env=inherited | {"HARNESS_FILE": str(dump)})
    assert ran.status == 0, ran.out
    seen = dict(entry.split("=", 1) for entry in dump.read_text().split("\0") if entry)
    assert not seen.keys() & {*inherited, "DOTNET_gcServer"}
    expected = {"DOTNET_TieredCompilation": "0", "DOTNET_gcConcurrent": "1", "WHO": "option"}
    assert expected.items() <= seen.items()


def test_hung_app_is_killed_with_its_children(shell):
    pids = shell.directory / "pids"
    path = shell.check("HangsWithChildren")
    ran = shell.run(path, "--timeout", HANG_LIMIT, f"--env=HARNESS_FILE={pids}")
    assert (ran.status, ran.rules, ran.scenario["app_exit"]) == (1, ["app.hang"], None)
    assert not any(is_running(pid) for pid in read_pids(pids))


def start_hanging(shell, as_a_job, jobs):
    """Starts a run, and returns it with the processes of its hung apps."""
    files = [shell.directory / f"pids-{job}" for job in range(jobs)]
    for file in files:
        lines = f"ENV: HARNESS_FILE={file}\nCHECK: {THROWN}"
        shell.check("HangsWithChildren", lines, name=f"area/{file.name}")
    command = [layout.LAUNCHER, "run", "area", "--timeout=600", f"--jobs={jobs}"]
    process = shell.start(command, **as_a_job)
    return process, [pid for file in files for pid in read_pids(file)]


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    ("send", "number"),
    [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)],
    ids=["ctrl-c", "sigterm"],
)
def test_interrupt_leaves_nothing_behind(shell, as_a_job, jobs, send, number):
    process, pids = start_hanging(shell, as_a_job, jobs)
    send(process.pid, number)
    assert shell.finish(process).status == 128 + number
    assert not any(is_running(pid) for pid in pids)
    assert not list(shell.temporary.iterdir())


def parent_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


def test_killed_worker_or_keeper_is_an_error(shell, as_a_job):
    process, pids = start_hanging(shell, as_a_job, 2)
    os.kill(parent_of(pids[0]), signal.SIGKILL)
    os.kill(parent_of(parent_of(pids[3])), signal.SIGKILL)
    ran = shell.finish(process)
    assert ran.status == 2
    assert "2 error" in ran.out
    assert not any(is_running(pid) for pid in pids)


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_everything_dies_with_a_killed_harness(shell, as_a_job, send):
    process, pids = start_hanging(shell, as_a_job, 2)
    send(process.pid, signal.SIGKILL)
    shell.finish(process)
    wait_until(lambda: not any(map(is_running, pids)))


def test_the_app_shares_our_temporary_directory_and_a_crash_leaves_no_ports_there(shell):
    scenario = layout.CHECKS / "exceptions/catch-in-caller.check"
    needs_it = f'-DON_INITIALIZE=if (strcmp(getenv("TMPDIR"), "{shell.temporary}") == 0) abort()'
    library = shell.directory / "libtiny.so"
    tiny.build(library, needs_it)
    ran = shell.run(scenario, "--profiler", library, "--clsid", tiny.CLSID)
    assert ran.rules == ["load.initialize-crashed"]
    assert [path.name for path in shell.temporary.iterdir() if not path.is_dir()] == []


def test_copies_of_the_framework_are_not_left_behind(shell):
    assert shell.run("-k", "precompiled").status == 0
    assert list(shell.directory.rglob("System.*.dll")) == []


def test_signals_that_our_caller_blocks_or_ignores_reach_a_scenario(shell):
    def deafen():
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGWINCH])  # as perf does
        signal.signal(signal.SIGTERM, signal.SIG_IGN)

    ran = shell.finish(shell.start([*CORCHECK, "run", "-k", "signals/"], preexec_fn=deafen))
    assert ran.status == 0, ran.out
