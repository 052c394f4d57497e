"""`record`: any app, undisturbed, and no file lost."""

import os
import pty
import signal
import subprocess

import pytest

from corcheck.product import events, layout
from corcheck.system.procfs import is_running
from support import (
    CORCHECK,
    HANG_LIMIT,
    PATIENCE,
    THROWN,
    app_command,
    read_pids,
    runtime,
    wait_until,
)


def shown(shell, name="trace", view="text"):
    ran = shell.corcheck("show", name, "--format", view)
    assert ran.status == 0, ran.err
    return ran.out


def test_app_keeps_its_streams_and_status(shell):
    script = 'cat; echo complaint >&2; "$@"'
    ran = shell.record("--", "sh", "-c", script, "sh", *app_command("ExitsWithThree"), stdin="in\n")
    assert (ran.status, ran.json["app_exit"], ran.json["finished"]) == (0, 3, True)
    assert ran.out == "in\nfinished 1\n"
    assert ran.err.startswith("complaint\ncorcheck: the app ended with status 3\n")
    assert THROWN in shown(shell)


def test_default_events(shell):
    seen = shell.record("--", *app_command("Throws")).json["events"].keys()
    assert seen >= {"ModuleLoadFinished", "JITCompilationStarted", "ThreadCreated"}
    assert "ObjectAllocated" not in seen


def test_all_events_at_once(shell):
    chosen = ["--events", ",".join(events.GROUPS), "--include", "Harness.*"]
    ran = shell.record(*chosen, "--", *app_command("Throws"))
    assert (ran.status, ran.json["app_exit"], ran.json["errors"]) == (0, 0, [])
    assert ran.json["events"].keys() >= {"ObjectAllocated", "ManagedToUnmanagedTransition"}


def test_include_and_exclude(shell):
    chosen = ["--include", "Harness.*", "--include", "*::Finish()", "--exclude", "*::Run()"]
    shell.record("--events", "calls", *chosen, "--", *app_command("Throws"))
    text = shown(shell)
    assert "Harness.Probe::ThrowAndCatch()" in text
    assert "Corcheck.Result::Finish()" in text
    assert "::Run()" not in text
    assert "::Main(" not in text


def test_compiler_gives_the_same_output(shell):
    home = runtime().host.parent
    compiler = max(home.glob("sdk/*/Roslyn/bincore/csc.dll"))
    corelib = home / f"shared/Microsoft.NETCore.App/{runtime().version}/System.Private.CoreLib.dll"
    (shell.directory / "a.cs").write_text("public class A { public int F<T>(T[] t) => t.Length; }")
    command = [runtime().host, compiler, "-deterministic", "-t:library", f"-r:{corelib}", "a.cs"]
    env = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
    product = shell.directory / "a.dll"

    plain = shell.finish(shell.start(command, env))
    expected = product.read_bytes()
    product.unlink()
    ran = shell.record("--", *command, env=env)
    assert (ran.status, ran.json["app_exit"], ran.out) == (0, 0, plain.out)
    assert product.read_bytes() == expected
    assert "Microsoft.CodeAnalysis.CSharp.CSharpCompilation" in shown(shell)


def test_children_are_kept_apart(shell):
    older = shell.directory / "trace.pid1"
    older.write_text("from an earlier run")
    ran = shell.record("--", *app_command("StartsDotnetChild"))
    (child,) = ran.json["children"]
    assert os.path.basename(child) in ran.err
    assert THROWN in shown(shell, child)
    assert THROWN not in shown(shell)
    assert older.read_text() == "from an earlier run"


def test_deterministic_twice(shell):
    logs = []
    for _ in range(2):
        env = {"DOTNET_TieredCompilation": "1", "HARNESS_FILE": "environ"}
        shell.record("--deterministic", "--", *app_command("WritesEnvironment"), env=env)
        logs.append(shown(shell, view="canonical"))
    assert logs[0] == logs[1]
    assert THROWN in logs[0]
    assert "DOTNET_TieredCompilation=0" in (shell.directory / "environ").read_text()
    assert sorted(os.listdir(shell.directory)) == ["environ", "tmp", "trace"]


@pytest.mark.parametrize(
    ("name", "value", "others_off"),
    [
        ("CORECLR_PROFILER_PATH_64", "/missing.so", False),
        ("DOTNET_EnableDiagnostics_Profiler", "0", False),
        ("COMPlus_EnableDiagnostics_Profiler", "0", False),
        ("DOTNET_EnableDiagnostics", "0", True),
        ("COMPlus_EnableDiagnostics", "0", True),
    ],
)
def test_inherited_variables(shell, name, value, others_off):
    env = {name: value, "CORCHECK_HOOKS": "1", "DOTNET_TieredPGO": "0", "HARNESS_FILE": "environ"}
    ran = shell.record("--", *app_command("WritesEnvironment"), env=env)
    assert (ran.status, ran.json["events"]["Shutdown"]) == (0, 1)
    seen = set((shell.directory / "environ").read_text().split("\0"))
    assert "DOTNET_TieredPGO=0" in seen
    assert "CORCHECK_HOOKS=1" not in seen
    for feature in ("IPC", "Debugger"):
        assert (f"DOTNET_EnableDiagnostics_{feature}=0" in seen) == others_off


def test_nothing_loaded_puts_the_old_file_back(shell):
    (shell.directory / "trace").write_text("precious")
    ran = shell.record("--", "true")
    assert (ran.status, ran.rules, ran.json["trace"]) == (3, ["load.not-loaded"], None)
    shell.record("--", "no-such-program").assert_refused("cannot run no-such-program")
    assert (shell.directory / "trace").read_text() == "precious"
    assert sorted(os.listdir(shell.directory)) == ["tmp", "trace"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "."], "it is a directory"),
        (["-o", "/dev/null"], "needs a regular file"),
        (["-o", "missing/trace"], "No such file"),
        (["--json", "trace"], "both the trace and the report"),
        (["--events", "jti"], "did you mean jit?"),
        (["--include", "A::*"], "add it to --events"),
    ],
)
def test_refused_before_the_app_starts(shell, arguments, cause):
    shell.record(*arguments, "--", "touch", "started").assert_refused(cause)
    assert not (shell.directory / "started").exists()


@pytest.mark.parametrize("option", ["-o", "--json"])
@pytest.mark.parametrize("words", [["cat", "link"], ["cat", "--in=link"], ["./link"]])
def test_an_input_of_the_command_is_not_overwritten(shell, option, words):
    app = shell.directory / "app"
    app.write_text("#!/bin/sh\n")
    app.chmod(0o755)
    (shell.directory / "link").symlink_to("app")
    shell.record(option, "app", "--", *words).assert_refused("is an input")
    assert app.read_text() == "#!/bin/sh\n"


@pytest.mark.parametrize("recorded_yet", [False, True])
def test_a_second_record_to_one_file_is_refused(shell, recorded_yet):
    pause = "touch waiting; read line"
    script = f'"$@"; {pause}' if recorded_yet else f'{pause}; "$@"'
    words = ["record", "-o", "trace", "--", "sh", "-c", script, "sh", *app_command("Throws")]
    first = shell.start([*CORCHECK, *words])
    wait_until((shell.directory / "waiting").exists)
    (shell.directory / "link").symlink_to("trace")
    for name in ("trace", "link"):
        second = shell.corcheck("record", "-o", name, "--", *app_command("ExitsWithThree"))
        second.assert_refused("another `corcheck record` is writing it")
        assert second.out == ""
    assert shell.corcheck("record", "-o", "other", "--", *app_command("Throws")).status == 0
    assert shell.finish(first, "\n").status == 0
    assert THROWN in shown(shell)
    assert sorted(os.listdir(shell.directory)) == ["link", "other", "tmp", "trace", "waiting"]


def test_a_record_that_was_killed_does_not_block_the_next(shell):
    words = ["record", "-o", "trace", "--", "sh", "-c", "touch waiting; read line"]
    with shell.start([*CORCHECK, *words]) as first:
        wait_until((shell.directory / "waiting").exists)
        first.kill()
    assert shell.record("--", *app_command("Throws")).status == 0
    assert sorted(os.listdir(shell.directory)) == ["tmp", "trace", "waiting"]


def test_timeout(shell):
    command = app_command("HangsWithChildren")
    ran = shell.record("--timeout", HANG_LIMIT, "--", *command, env={"HARNESS_FILE": "pids"})
    assert (ran.status, ran.rules) == (1, ["app.hang"])
    assert not any(is_running(pid) for pid in read_pids(shell.directory / "pids"))
    assert THROWN in shown(shell)


def test_sigterm_ends_the_app_and_its_children(shell, as_a_job):
    command = [layout.LAUNCHER, "record", "-o", "trace", "--", *app_command("HangsWithChildren")]
    process = shell.start(command, {"HARNESS_FILE": "pids"}, **as_a_job)
    pids = read_pids(shell.directory / "pids")
    process.terminate()
    assert shell.finish(process).status == 128 + signal.SIGTERM
    assert not any(is_running(pid) for pid in pids)


def test_ctrl_c_on_a_terminal(shell, as_a_job):
    keyboard, terminal = pty.openpty()
    # Opening a terminal makes it the new session's own.
    on_terminal = ["bash", "-c", f'exec "$@" <>{os.ttyname(terminal)}', "bash", layout.LAUNCHER]
    command = [*on_terminal, "record", "-o", "trace", "--", *app_command("HangsWithChildren")]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = shell.start(command, {"HARNESS_FILE": "pids"}, **as_a_job, **quiet)
    app, _, daemon = read_pids(shell.directory / "pids")
    try:
        os.write(keyboard, b"\x03")
        assert process.wait(PATIENCE) == 130
        assert not is_running(app)
        assert is_running(daemon)
        assert THROWN in shown(shell)
    finally:
        os.kill(daemon, signal.SIGKILL)
        os.close(keyboard)
        os.close(terminal)


def test_args_say_that_inlined_calls_are_missing(shell):
    ran = shell.record("--events=args", "--include=Harness.*", "--", *app_command("Throws"))
    assert ran.status == 0
    assert "calls that the JIT inlined are not recorded" in ran.err
