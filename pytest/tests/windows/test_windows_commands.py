"""Each command with --os windows."""

import hashlib
import io
import json
import re
import shlex
import shutil
import signal
import urllib.request
import zipfile

import pytest

import whole_suite
from corcheck.model.cell import WINDOWS, WINDOWS_X64
from corcheck.product import catalogue, layout
from corcheck.runtimes import apps, cache, nuget, nuget_config, packs
from on_windows import DLL, LENT, OS, REFERENCE, app
from support import CORCHECK, DEFAULT, EXERCISED, wait_until

CACHE = cache.directory()  # before pytester moves HOME
SHOWN = "Harness.Marker"


def test_beside_another_cell_with_every_report(shell):
    reports = ["--junit=r.xml", "--html=r.html", "--sarif=r.sarif", "--repeat=2"]
    subject = ["--fault=use-destroyed-thread", layout.CHECKS / "threads/life.check"]
    ran = shell.run(*subject, "--os=linux,windows", *reports)
    cells = sorted((each["os"], each["outcome"]) for each in ran.json["scenarios"])
    assert (ran.status, cells) == (1, [("linux", "failed"), ("windows", "failed")]), ran
    assert set(ran.rules) == {"id.dead"}
    for name in ("r.xml", "r.html", "r.sarif"):
        text = (shell.directory / name).read_text()
        assert ("windows" in text, "Z:\\" in text, "\r" in text) == (True, False, False), name


def test_the_reproduce_command_names_the_cell(shell):
    ran = shell.run("--fault=use-destroyed-thread", "-k", "threads/life", *OS, "--mode=segments")
    (line,) = (line for line in ran.out.splitlines() if "reproduce: " in line)
    again = shell.corcheck(*shlex.split(line.partition("reproduce: ")[2])[1:])
    assert (again.status, "under Wine with segments" in again.out) == (1, True), again


def test_each_system_is_told_the_fix_in_its_own_terms(shell):
    fault = next(each for each in catalogue.faults().values() if each.rule.id == "hook.errno")
    for system, term, other in (
        ("linux", "Save errno", "SetLast"),
        (WINDOWS, "SetLast", "Save errno"),
    ):
        check = layout.CHECKS / f"{fault.scenario}.check"
        ran = shell.run(f"--fault={fault.name}", check, f"--os={system}")
        assert (term in ran.out, other in ran.out) == (True, False), ran


def test_exec_gives_windows_fix_too(shell):
    fault = next(each for each in catalogue.faults().values() if each.rule.id == "hook.errno")
    ran = shell.corcheck("exec", f"--fault={fault.name}", *LENT, "--", *app("Throws"))
    assert ("SetLast" in ran.err, "Save errno" in ran.err) == (True, False), ran


def test_a_command_with_no_runtime_is_shown_as_it_was_given(shell):
    ran = shell.corcheck("exec", *REFERENCE, *LENT, "--", "cmd.exe", "/c", "exit")
    assert (ran.status, "not-exercised: cmd.exe /c exit\n" in ran.err) == (3, True), ran


def test_no_fix_on_windows_names_a_function_of_linux():
    of_linux = re.compile(r"errno|EINTR|descriptor|signal handler|dl(open|close)|munmap|-Wl|ORIGIN")
    rules = [each for each in catalogue.rules().values() if each.applies_under([WINDOWS])]
    assert [each.id for each in rules if of_linux.search(each.windows_fix or each.fix)] == []


def test_a_dll_that_does_not_exist_is_named(shell):
    ran = shell.run("--profiler=absent.dll", *REFERENCE[2:], *OS, "-k", "threads/life")
    said = [(each["rule"], each["message"]) for each in ran.json["findings"]]
    missing = ("load.missing-file", f"{shell.directory}/absent.dll does not exist")
    assert (ran.status, said) == (3, [missing]), ran


def test_odd_paths_in_the_c_locale(shell):
    home = shell.directory / "é ж 漢 (x) & 'y'"
    (temporary := home / "tmp").mkdir(parents=True)
    apps = shutil.copytree(layout.RUNNER.parent, home / "apps")
    subject = ["--profiler", shutil.copy(DLL, home / "ag ént.dll"), *REFERENCE[2:]]
    command = ["--", "sh", "-c", 'dotnet "$@"', "-", apps / layout.RUNNER.name, "Harness.Throws"]
    for words in (
        ["run", *subject, *OS, shell.check("Throws", EXERCISED)],
        ["run", *subject, *OS, "--no-layer", shell.check("Throws", EXERCISED)],
        ["exec", *subject, *LENT, *command],
        ["record", *LENT, "-o", "trace é", *command],
    ):
        env = {"LC_ALL": "C", "TMPDIR": str(temporary)}
        ran = shell.finish(shell.start([*CORCHECK, *words], env, cwd=home))
        assert ran.status == 0, ran
    assert SHOWN in shell.corcheck("show", home / "trace é").out
    assert list(temporary.iterdir()) == []


def test_a_path_that_windows_cannot_name(shell):
    ran = shell.corcheck("record", *LENT, "-o", "a:b", "--", *app("Throws"))
    assert (ran.status, "Windows cannot name" in ran.err, "':'" in ran.err) == (2, True, True), ran


def test_a_working_directory_that_is_too_long_for_windows(shell):
    (deep := shell.directory / ("x" * 250)).mkdir()
    words = ["record", *LENT, "-o", "trace", "--", *app("Throws")]
    ran = shell.finish(shell.start([*CORCHECK, *words], cwd=deep))
    assert (ran.status, "Windows cannot start an app in" in ran.err) == (2, True), ran


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (
            ["run", *REFERENCE, "--os=linux,windows"],
            "is a Windows DLL, which the linux-x64 runtime cannot load; use --os",
        ),
        (["run", "--profiler=agent.so", *REFERENCE[2:], "--os=windows,linux"], "is an ELF library"),
        (["record", "-o", "t", "--", "./App.exe"], "is a program for win-x64; add --os windows"),
        (["record", "-o", "t", *OS, "--", "./Gone.exe"], "does not exist"),
        (["record", "-o", "t", *OS, "--", layout.RUNNER], "start it as `dotnet "),
        (["record", "-o", "t", *OS, "--", "dotnet", "test"], "needs an SDK"),
        (["run", *OS, "--arch=arm64"], "corcheck runs windows on x64 only"),
        (["overhead", *whole_suite.REFERENCE, *OS], "cannot measure windows"),
        (["repro", "gc-overload", *OS], "cannot measure windows"),
        (["repro", "crash-at-exit", *OS], "only on this machine's own system"),
    ],
)
def test_refusals(shell, words, cause):
    shutil.copy(layout.for_platform(layout.HOST, WINDOWS_X64), shell.directory / "App.exe")
    shutil.copy(layout.REFERENCE.library, shell.directory / "agent.so")
    shell.corcheck(*words).assert_refused(cause)


@pytest.fixture(scope="module")
def apphost():
    """Microsoft's App.exe for the runner, as the SDK would make it."""
    name, version = "microsoft.netcore.app.host.win-x64", packs.get(DEFAULT, WINDOWS_X64).version
    offered = (p for s in nuget_config.Config().sources_for(name) for p in nuget.packages(s, name))
    package = next(
        each for each in offered if each.version.startswith(version[:5]) and "-" not in each.version
    )
    with nuget.download(package) as download:
        archive = zipfile.ZipFile(io.BytesIO(b"".join(download.chunks)))
    blank = hashlib.sha256(b"foobar").hexdigest().encode()
    own = layout.RUNNER.name.encode().ljust(len(blank), b"\0")
    return archive.read("runtimes/win-x64/native/apphost.exe").replace(blank, own)


@pytest.mark.parametrize("is_self_contained", [False, True])
def test_an_apps_own_exe(shell, apphost, is_self_contained):
    home = shutil.copytree(layout.RUNNER.parent, shell.directory / "app")
    (program := home / layout.RUNNER.with_suffix(".exe").name).write_bytes(apphost)
    if is_self_contained:
        runtime = packs.get(DEFAULT, WINDOWS_X64)
        for file in [*runtime.framework.glob("*.dll"), *runtime.host.parent.glob("host/fxr/*/*")]:
            (home / file.name).symlink_to(file)
        included = [{"name": "Microsoft.NETCore.App", "version": runtime.version}]
        config = {"runtimeOptions": {"includedFrameworks": included}}
        program.with_suffix(".runtimeconfig.json").write_text(json.dumps(config))
        program.with_suffix(".deps.json").unlink(missing_ok=True)
    cell = OS if is_self_contained else LENT
    ran = shell.exec(
        *REFERENCE, *cell, "--", program.relative_to(shell.directory), "Harness.Throws"
    )
    found = ran.scenario
    assert (ran.status, found["os"], found["runtime"], found["app_exit"]) == (0, OS[1], 10, 0), ran


def test_a_single_file_app_says_which_runtime_it_needs(tmp_path, apphost):
    config = {
        "runtimeOptions": {"framework": {"name": "Microsoft.AspNetCore.App", "version": "9.0.0"}}
    }
    (program := tmp_path / "App.exe").write_bytes(apphost)
    assert apps.app_in([str(program)]) is None
    program.write_bytes(apphost + json.dumps(config, indent=2).encode() + b"\0\xffMZ")
    found = apps.app_in([str(program)])
    assert (found.major, found.needs_web) == (9, True)


def test_a_script_starts_windows_programs(shell):
    (shell.directory / "start.cmd").write_text("@dotnet %1 Harness.Throws\r\n")
    script = 'dotnet "$1" Harness.Throws && wine cmd /c start.cmd "$1"'
    ran = shell.exec(*REFERENCE, *LENT, "--", "sh", "-c", script, "-", layout.RUNNER)
    outcomes = [each["outcome"] for each in ran.json["scenarios"]]
    assert (ran.status, outcomes) == (0, ["passed", "passed"]), ran


def test_a_web_server_is_stopped_by_ctrl_c(shell):
    result = shell.directory / "result"
    server = ["env", f"CORCHECK_RESULT={result}", "dotnet", layout.SERVER, "0"]
    words = ["exec", "--json=report.json", *REFERENCE, *LENT, "--grace=200", "--", *server]
    process = shell.start([*CORCHECK, *words])
    wait_until(lambda: process.poll() or (result.exists() and result.read_text().endswith("\n")))
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://127.0.0.1:{result.read_text().split()[1]}/collections") as answer:
        assert answer.status == 200
    process.terminate()
    process.wait()  # with its input still open, since that would end the server too
    ran = shell.finish(process)
    found = ran.scenario["outcome"], ran.scenario["app_exit"]
    assert (ran.status, ran.errors, found) == (128 + signal.SIGTERM, [], ("passed", 0)), ran


@pytest.mark.parametrize(("clsid", "status"), [(REFERENCE[3], 0), (layout.MISBEHAVING.clsid, 3)])
def test_with_no_layer_only_a_profiler_that_loaded_can_pass(shell, clsid, status):
    subject = [*REFERENCE[:3], clsid, "--no-layer"]
    for ran in (
        shell.run(shell.check("Throws", EXERCISED), *subject, *OS),
        shell.exec(*subject, *LENT, "--", *app("Throws")),
    ):
        assert ran.status == status, ran


def test_fuzz(shell):
    ran = shell.corcheck("fuzz", *OS, "--programs=1", "--seed=1", "--timeout=300")
    assert (ran.status, "1,024 generated, 1,0" in ran.out) == (0, True), ran


def test_explore(shell):
    ran = shell.corcheck("explore", *OS, "System.Collections.NonGeneric", layout.RUNNER)
    assert (ran.status, "2 passed" in ran.out, " 0 rewritten" in ran.out) == (0, True, False), ran


def test_the_fixture(project, monkeypatch):
    monkeypatch.setenv(cache.VARIABLE, str(CACHE))
    project.tests(
        """
        def test_app(corcheck):
            run = corcheck.run(RUNNER, "Harness.Throws")
            assert (corcheck.os, run.output) == ("windows", "finished 1\\n")
            assert run.trace.events("ExceptionThrown")
        """
    )
    ran = project.pytest("--corcheck", f"--profiler={DLL}", f"--clsid={REFERENCE[3]}", *OS)
    assert ran.status == pytest.ExitCode.OK, ran
