"""A config for several systems, and its commands in the apps' own Wine."""

import pytest

from corcheck.model.cell import LINUX_X64, WINDOWS_X64
from corcheck.product import layout
from corcheck.runtimes import windows
from corcheck.subjects import config
from corcheck.system import files
from corcheck.system.wine import paths
from on_windows import DLL, OS, compile_program, wine_processes
from support import EXERCISED

CLSID = layout.REFERENCE.clsid
# As a vendor's does, it offers a named object for as long as its app runs, and then reports.
LAUNCHER = r"""
#include <stdio.h>
#include <windows.h>
int wmain(int count, wchar_t **words)
{
    if (count == 1) /* as the check command */
        return !OpenEventW(SYNCHRONIZE, FALSE, L"collector");
    CreateEventW(NULL, TRUE, FALSE, L"collector");
    SetEnvironmentVariableW(L"CORECLR_ENABLE_PROFILING", L"1");
    SetEnvironmentVariableW(L"CORECLR_PROFILER", words[1]);
    SetEnvironmentVariableW(L"CORECLR_PROFILER_PATH", words[2]);
    STARTUPINFOW how = {sizeof how};
    PROCESS_INFORMATION app;
    if (!CreateProcessW(words[3], NULL, NULL, NULL, FALSE, 0, NULL, NULL, &how, &app))
        return 9;
    WaitForSingleObject(app.hProcess, INFINITE);
    return fclose(fopen("reported", "w"));
}
"""


def write(shell, text):
    (path := shell.directory / "corcheck.toml").write_text(f"format = 1\n{text}")
    return path


def test_each_system_has_its_library_and_variables(shell):
    text = f"""clsid = "{CLSID}"
    library = {{ linux = "libagent.so", windows = "${{rid}}/agent.dll" }}
    env = {{ A = "all", B = "all", windows = {{ B = "own" }} }}"""
    subject = config.load(write(shell, text))
    linux, own = subject.on(LINUX_X64), subject.on(WINDOWS_X64)
    assert (linux.library.name, dict(linux.settings)) == ("libagent.so", {"A": "all", "B": "all"})
    assert own.library == shell.directory / "win-x64/agent.dll"
    assert dict(own.settings) == {"A": "all", "B": "own"}
    ran = shell.run("--config=corcheck.toml", "--os=linux-musl")
    ran.assert_refused("has no path for linux-musl; add one, or use --os linux,windows")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[library]\nwindow = "a.dll"', "did you mean"),
        ("[library]", "expected a path for one of linux"),
        ("[library]\nwindows = 'a\\b.dll'", "library.windows: write the path with /"),
        ('library = "a"\n[env.windows]\nCORECLR_PROFILER_PATH = "b"', "differs from library"),
    ],
)
def test_mistakes(shell, text, cause):
    shell.run("--config", write(shell, f'clsid = "{CLSID}"\n{text}')).assert_refused(cause)


def test_a_windows_launcher_shares_the_wine(shell):
    compile_program(shell.directory / "launch.exe", LAUNCHER)
    (shell.directory / "Agent.dll").write_bytes(DLL.read_bytes())
    text = f"""launcher.command = ["launch.exe", "{CLSID}", '${{config_dir}}\\AGENT.dll']
    check.command = ["launch.exe"]"""
    ran = shell.run("--config", write(shell, text), *OS, shell.check("Throws", EXERCISED))
    assert (ran.status, ran.err, "Agent.dll" in ran.out) == (0, "", True), ran
    assert (shell.directory / "reported").exists()
    assert (wine_processes(shell.temporary), list(shell.temporary.iterdir())) == ([], [])


def test_a_set_up_command_shares_the_registry_with_pytests_workers(shell):
    (shell.directory / "aim.cmd").write_text(
        '@if exist "%~1" reg add HKLM\\Software\\Agent /v Aimed /d yes /f\r\n'
        f'@echo CORECLR_PROFILER_PATH={paths.of_host(DLL)}>"%CORCHECK_VARIABLES%"\r\n'
    )
    text = f"""library.windows = "{DLL}"
    clsid = "{CLSID}"
    setup.command = ["aim.cmd", "${{targets}}"]
    check.command = ["sh", "-c", 'wine reg query "HKLM\\Software\\Agent" >checked']"""
    ran = shell.pytest(
        "-n1", f"--config={write(shell, text)}", "--os=windows", "-k", "catch-in-caller"
    )
    assert ran.status == 0, ran
    assert "Aimed" in (shell.directory / "checked").read_text()


def test_the_readiness_file_of_an_earlier_process_with_the_same_id_does_not_count(shell):
    for pid in range(0, 1024, 4):  # those that Wine gives out first
        (shell.directory / f"ready.{pid}").touch()
    ready = 'ready = { file = "${config_dir}/ready.${pid}", timeout = 0.1 }'
    file = write(shell, f'library = "{DLL}"\nclsid = "{CLSID}"\n{ready}')
    ran = shell.run("--config", file, *OS, shell.check("Throws", EXERCISED))
    assert (ran.status, "did not write again its readiness file" in ran.out) == (2, True), ran


@pytest.mark.parametrize(
    ("name", "value", "given"),
    [
        ("AGENT_LOG", "/tmp/é/agent.log", "Z:\\tmp\\é\\agent.log"),
        ("AGENT_ROUTE", "/health/live", "/health/live"),
        ("AGENT_SWITCH", "/tmp", "/tmp"),
        ("AGENT_LIST", "/tmp/a:/tmp/b", "/tmp/a:/tmp/b"),
        ("INHERITED", "/tmp/own", "/tmp/own"),
        ("DOTNET_NOTIFICATION_PROFILERS", "/a/b={1};./c={2};", "Z:\\a\\b={1};./c={2};"),
    ],
)
def test_which_variables_are_paths(name, value, given):
    assert windows.variables(WINDOWS_X64, {name: value}, {"INHERITED": "/tmp/own"}) == {name: given}
    assert windows.variables(LINUX_X64, {name: value}, {}) == {name: value}


def test_output_in_either_encoding_becomes_utf8(tmp_path):
    (file := tmp_path / "output").write_bytes("café\r\n".encode("cp1252") + "漢\r\n".encode())
    windows.recode(WINDOWS_X64, file)
    assert files.last_lines(file).split("\n") == ["café", "漢"]


def test_a_path_comes_back_as_it_is_spelled_here(tmp_path):
    (file := tmp_path / "Agent.dll").touch()
    for written in (paths.of_host(file), "\\\\?\\" + paths.of_host(file).upper()):
        assert paths.on_host(written) == str(file)
    assert paths.on_host("Harness.Throws::Run") == "Harness.Throws::Run"
