"""The commands other than a plain `run`, on the musl runtime."""

import shutil

import pytest

import tiny
import whole_suite
from corcheck.model.cell import LINUX_X64, MUSL_X64
from corcheck.product import layout
from on_musl import OS, build_tiny, named, x64_only
from support import app_command, runtime

pytestmark = x64_only

APP = ("dotnet", layout.RUNNER, "Harness.Throws")


def test_exec_through_glibc_programs_and_past_one_that_escapes(shell):
    script = f'/bin/true && "$@" && {runtime().host} "$2" "$3"'
    ran = shell.exec(
        *whole_suite.REFERENCE, *OS, "--runtime=10", "--", "sh", "-c", script, "-", *APP
    )
    found = ran.scenario
    assert (ran.status, found["os"], found["runtime"], found["app_exit"]) == (0, OS[1], 10, 0), ran
    assert "did not run on the musl runtime" in ran.err
    assert "`dotnet` in the command is .NET 10." in ran.err
    assert "ld.so" not in ran.err


def test_an_app_that_stays_on_glibc_does_not_pass(shell):
    command = app_command("Throws")
    shell.exec(*whole_suite.REFERENCE, *OS, "--", *command).assert_refused("write plain `dotnet`")
    shell.record(*OS, "--", "dotnet", "test").assert_refused("needs an SDK")
    for layer in ([], ["--no-layer"]):
        native = named(tiny.build(shell.directory / "libtiny.so"))
        ran = shell.exec(*native, *layer, *OS, "--runtime=10", "--", "env", *command)
        assert (ran.status, ran.rules) == (3, ["load.not-loaded"]), ran
        assert "did not run on the musl runtime" in ran.err


def test_an_apps_own_executable_must_be_for_the_system(shell):
    for platform, options, cause in (
        (MUSL_X64, [], "add --os linux-musl"),
        (LINUX_X64, OS, "publish it with -r linux-musl-x64"),
    ):
        shutil.copy(layout.for_platform(layout.HOST, platform), shell.directory / "App")
        (shell.directory / "App.runtimeconfig.json").write_text("{}")
        shell.record(*options, "--", "./App").assert_refused(cause)


def test_record_gives_a_web_app_its_framework(shell):
    server = ["env", "CORCHECK_RESULT=result", "dotnet", layout.SERVER, "0"]
    ran = shell.record(*OS, "--runtime=10", "--", *server)
    assert (ran.status, ran.json["app_exit"], ran.json["finished"]) == (0, 0, True), ran
    trace = shell.corcheck("show", "trace").out
    assert "Microsoft.AspNetCore.Server.Kestrel.Core.dll" in trace


@pytest.mark.parametrize(("flags", "status"), [([], 0), (["-DON_INITIALIZE=return 0x80004005"], 3)])
def test_with_no_layer_only_a_profiler_that_loaded_can_pass(shell, flags, status):
    subject = [*named(build_tiny(shell.directory / "libtiny.so", *flags)), *OS, "--no-layer"]
    for ran in (
        shell.run(shell.check("Throws"), *subject),
        shell.exec(*subject, "--runtime=10", "--", *APP),
    ):
        assert ran.status == status, ran


def test_init_finds_the_clsid_of_a_musl_build(shell):
    library = build_tiny(shell.directory / "libtiny.so")
    ran = shell.corcheck("init", library, *OS, "--json", "report.json")
    # It compares only the first field.
    assert (ran.status, ran.json["clsid"][:10]) == (0, tiny.CLSID[:10]), ran
    assert ran.out.rstrip().endswith("run --config corcheck.toml --os linux-musl")


def test_measuring_is_refused(shell):
    shell.corcheck("repro", "gc-overload", *OS).assert_refused("on a musl machine")
    shell.corcheck("overhead", *whole_suite.REFERENCE, *OS).assert_refused("on a musl machine")
