"""`corcheck overhead` on the real runtime. Only counts and memory are asserted, never a time."""

import json
import shlex
import socket
import zipfile

import pytest

import feeds
import tiny
from corcheck.base.errors import SetupError
from corcheck.model.evidence import Profiling
from corcheck.overhead import hosts
from corcheck.overhead.runs import Run, Spoilt
from corcheck.overhead.served import Served
from corcheck.product import layout
from corcheck.repros.overload import server
from corcheck.runtimes import nuget_config, packs
from corcheck.subjects import naming
from corcheck.subjects.trial import Trial
from support import PATIENCE, app_command, runtime

QUIET = (f"--profiler={layout.library('subject_quiet')}", f"--clsid={tiny.CLSID}")
APP = shlex.join(app_command("Throws"))


def overhead(shell, *arguments):
    return shell.corcheck("overhead", "--json=report.json", "--rounds=2", *arguments)


def config(shell, library, rest):
    text = f'library = "{library}"\nclsid = "{tiny.CLSID}"\n{rest}\n'
    (shell.directory / "c.toml").write_text(text)
    return "--config=c.toml"


def test_a_command_over_its_budget(shell):
    hoard = "-DON_INITIALIZE=memset(malloc(64 << 20), 1, 64 << 20)"
    subject = config(shell, tiny.build(shell.directory / "a.so", hoard), '[budget]\nmemory = "9%"')
    app = runtime().command(layout.RUNNER, "Gc.Generations")
    ran = overhead(shell, subject, "--rounds=3", "--html=page.html", "--", *app)
    assert ran.status == ran.json["status"] == 1, ran
    assert "budget exceeded: memory = 9%" in ran.out
    assert "budget exceeded" in (shell.directory / "page.html").read_text()
    assert "tiny profiler" not in ran.out
    figures = ran.json["figures"]
    assert 60 << 20 < figures["memory"]["with"] - figures["memory"]["without"] < 68 << 20
    assert set(ran.json["unmeasured"]) == {"throughput", "cpu_per_request", "p50", "p99"}
    for arm in ("rounds_without", "rounds_with"):  # the app collects three times
        means = figures["gc_pause"][arm]
        assert figures["gc_total"][arm] == pytest.approx([3 * mean for mean in means])


def test_no_budget_is_met_by_a_process_that_the_profiler_was_not_in(shell):
    """As under `dotnet run`, if it declines the SDK's process, the first and the largest."""
    declines = '-DON_INITIALIZE=if (getenv("SDK")) return memset(malloc(1 << 26), 1, 1 << 26), -1'
    library = tiny.build(shell.directory / "a.so", declines)
    subject = config(shell, library, '[budget]\nmemory = "900 GiB"\nstartup = "900 s"')
    ran = overhead(shell, subject, "--", "sh", "-c", f"SDK=1 {APP} && {APP}")
    for key in ("memory", "startup"):
        assert "the profiler was not active" in ran.json["budgets"][key]["message"], ran
    assert ran.json["budgets"]["memory"]["standing"] == "undecided"


def test_a_notification_only_profiler_keeps_its_callbacks_beside_the_probe(shell):
    subject = f"--profiler={layout.REFERENCE.library}", f"--clsid={layout.REFERENCE.clsid}"
    heard = (
        f'{shlex.quote(str(layout.TRACE_TOOL))} summary "$CORCHECK_TRACE" | grep ExceptionThrown'
    )
    script = f'{APP} && test "$CORECLR_ENABLE_PROFILING" = 0 || {heard}'
    ran = overhead(shell, *subject, "--env=CORCHECK_NOTIFICATION_ONLY=1", "--", "sh", "-c", script)
    assert ran.status == 0, ran


def test_a_library_that_stays_in_memory_has_not_loaded(shell):
    library = tiny.build(shell.directory / "a.so", "-DON_INITIALIZE=return -1", "-Wl,-z,nodelete")
    ran = overhead(shell, config(shell, library, ""), "--", *app_command("Throws"))
    assert (ran.status, ran.out, ran.json["figures"]) == (3, "", {})
    assert "did not load, so nothing was measured: load.initialize-failed" in ran.json["problem"]


@pytest.mark.parametrize(
    ("script", "status", "cause"),
    [
        ("true", 3, "no .NET process started"),
        (f"CORECLR_ENABLE_PROFILING=0 {APP}", 3, "the profiler did not load"),
        (
            f"CORECLR_ENABLE_PROFILING=1 CORECLR_PROFILER={tiny.CLSID}"
            f" CORECLR_PROFILER_PATH={shlex.quote(str(layout.library('subject_quiet')))} {APP}",
            3,
            "a profiler was active in the run that must have none",
        ),
        (
            "echo oops; exit 7",
            2,
            "no profiler, the command ended with status 7 (see --expect-exit)",
        ),
        ("CRASH", 1, "with the profiler, the command died of SIGABRT"),
        (
            "CRASH; true",
            1,
            "with the profiler, a process of the command crashed: the app died of SIGABRT",
        ),
    ],
    ids=["no-dotnet", "turned-off", "turned-on", "fails", "crash", "hidden-crash"],
)
def test_runs_that_give_no_figures(shell, script, status, cause):
    script = script.replace("CRASH", shlex.join(app_command("AbortsWhenProfiled")))
    ran = overhead(shell, *QUIET, "--", "sh", "-c", script)
    assert (ran.status, ran.json["status"], ran.out) == (status, status, ""), ran
    assert cause in ran.err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("-- true", "c.toml:4: budget.p99 cannot be measured: a command gets no requests"),
        ("--url=", "--url needs the command that starts the server"),
        ("--rounds=1", "--rounds is at least 2"),
        ("--runtime=8 -- true", "--runtime is for corcheck's own server"),
    ],
)
def test_refusals(shell, words, cause):
    subject = config(shell, "a.so", '[budget]\np99 = "1 ms"')
    overhead(shell, subject, *words.split()).assert_refused(cause)


def test_the_built_in_server(shell):
    rest = f"""timeout = {PATIENCE}
        env.CORCHECK_GC_VARIANT = "monitor-gc-notimpl"
        setup.command = ["cp", "${{targets}}", "."]"""
    subject = config(shell, layout.library("corcheck_gc_watcher"), rest)
    ran = overhead(shell, subject, "--seconds=0.02")
    assert ran.status == 0, ran
    assert set(ran.json["unmeasured"]) == {"wall", "cpu", "gc_total"}
    assert ran.json["flags"] == ["MONITOR_GC"]
    targets = json.loads((shell.directory / "targets.json").read_text())["targets"]
    assert {each["method"] for each in targets} == {"Answer", "PriceOrder"}


def test_a_profiler_that_keeps_the_server_from_exiting_is_blamed(tmp_path):
    library = tiny.build(tmp_path / "a.so", "-DON_SHUTDOWN=pause()")
    run = Run(Trial(naming.of_library(library, tiny.CLSID)), [], Profiling.DIRECT, False, tmp_path)
    with (
        pytest.raises(Spoilt, match="with the profiler, the server did not exit within"),
        hosts.BuiltIn(runtime(), PATIENCE).started(run) as serving,
    ):
        serving.target.patience = 0.1


def test_a_users_server(tmp_path):
    trial = Trial(naming.of_library(layout.library("subject_quiet"), tiny.CLSID))
    run = Run(trial, [("CORCHECK_RESULT", str(tmp_path / "r"))], Profiling.DIRECT, False, tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        # The server ends with its input, so that is kept open.
        script = f"sleep {PATIENCE} | {shlex.join(server.command_for(runtime(), tmp_path))} {port}"
        users = hosts.Users(
            ["sh", "-c", script], hosts.Url("127.0.0.1", port, "/compiled"), PATIENCE
        )
        with pytest.raises(SetupError, match=f"port {port} is in use"):
            Served(users, 0.02, None).measure(run)
    sample = Served(users, 0.02, None).measure(run)
    assert all(sample[key] > 0 for key in ("startup", "throughput", "cpu_per_request", "p99"))
    assert sample["memory"] > 20 << 20
    assert not users.url.is_taken()


def test_a_fetched_runtime_gets_aspnet_core(tmp_path, monkeypatch):
    feeds.isolate(tmp_path, monkeypatch)
    monkeypatch.setenv(nuget_config.SOURCE_VARIABLE, str(feeds.folder(tmp_path / "feed", "8.0.5")))
    fetched = packs.get("8", feeds.PLATFORM)
    with pytest.raises(SetupError, match=r"ASP\.NET Core 8\.0\.5 .* cannot be fetched"):
        packs.add_web_framework(fetched)
    name = feeds.ID.replace("NETCore", "AspNetCore")
    with zipfile.ZipFile(tmp_path / f"feed/{name}.8.0.4.nupkg", "w") as pack:
        manifest = (
            f"<package><metadata><id>{name}</id><version>8.0.4</version></metadata></package>"
        )
        pack.writestr(f"{name}.nuspec", manifest)
        pack.writestr(
            f"runtimes/{feeds.PLATFORM.rid}/lib/net8.0/Microsoft.AspNetCore.App.deps.json", ""
        )
    packs.add_web_framework(fetched)
    assert server.command_for(packs.get("8", feeds.PLATFORM), tmp_path)
    chosen = json.loads(next(tmp_path.glob("*.runtimeconfig.json")).read_text())["runtimeOptions"]
    assert [each["version"] for each in chosen["frameworks"]] == ["8.0.5", "8.0.4"]
