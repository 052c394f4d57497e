"""With --runtime, a user's command runs on the runtime that corcheck puts on PATH."""

import json
import re
import shlex
import shutil

import whole_suite
from corcheck.product import layout
from corcheck.runtimes import apps, stand_in
from corcheck.system import host
from support import DEFAULT, NEWEST, runtime

APP = (layout.RUNNER, "Harness.Throws")


def test_the_app_runs_on_the_version_that_was_asked_for(shell):
    ran = shell.exec(*whole_suite.REFERENCE, "--runtime", NEWEST, "--", "dotnet", *APP)
    assert (ran.status, ran.scenario["runtime"], ran.scenario["app_exit"]) == (0, int(NEWEST), 0)


def test_an_app_that_goes_to_another_version_does_not_pass(shell):
    command = ["--runtime", NEWEST, "--", "env", *runtime(DEFAULT).command(*APP)]
    for ran in (
        shell.exec(*whole_suite.REFERENCE, *command),
        shell.exec(*whole_suite.REFERENCE, "--no-layer", *command),
        shell.record(*command),
    ):
        assert ran.status == 2, ran
        assert f"not on .NET {NEWEST}." in ran.err


def test_only_the_process_on_another_version_is_named(shell):
    script = f'dotnet "$@" && {shlex.quote(str(runtime(DEFAULT).host))} "$@"'
    ran = shell.exec(
        *whole_suite.REFERENCE, "--runtime", NEWEST, "--", "sh", "-c", script, "-", *APP
    )
    (stray,) = (each for each in ran.json["scenarios"] if each["runtime"] == int(DEFAULT))
    assert ran.status == 0, ran
    assert re.findall(r"process (\d+) .* ran on \.NET (\d+),", ran.err) == [
        (str(stray["pid"]), DEFAULT)
    ]


def test_a_self_contained_app_gives_its_version_and_needs_no_framework(tmp_path):
    (app := tmp_path / "App").touch()
    names = ("Microsoft.NETCore.App", "Microsoft.AspNetCore.App")
    frameworks = [{"name": name, "version": "8.0.5"} for name in names]
    config = tmp_path / "App.runtimeconfig.json"
    for key, needs_web in (("frameworks", True), ("includedFrameworks", False)):
        config.write_text(json.dumps({"runtimeOptions": {key: frameworks}}))
        found = apps.app_in([str(app)])
        assert (found.major, found.needs_web) == (8, needs_web)
    config.write_bytes(b'{"comment": "caf\xe9"}')  # not UTF-8, which is for the host to refuse
    assert apps.app_in([str(app)]).major is None


def test_an_installations_newest_resolver_is_lent(tmp_path, monkeypatch):
    monkeypatch.setenv("CORCHECK_CACHE", str(tmp_path / "cache"))
    for version in ("9.0.3", "11.0.1"):
        (tmp_path / stand_in.RESOLVERS / version).mkdir(parents=True)
    program = stand_in.with_only([], tmp_path, "10.0.2", host.platform())
    assert [each.name for each in (program.parent / stand_in.RESOLVERS).iterdir()] == ["11.0.1"]


def test_an_app_for_a_version_that_is_not_installed_is_told_so(shell):
    shutil.copy(layout.RUNNER, shell.directory / "App.dll")
    options = {"framework": {"name": "Microsoft.NETCore.App", "version": "99.0.0"}}
    (shell.directory / "App.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": options}))
    command = ["--", runtime(DEFAULT).host, "App.dll"]
    ran = shell.exec(*whole_suite.REFERENCE, *command)
    assert "fix: Give --runtime" in ran.err
    for each in (ran, shell.record(*command)):
        assert (each.status, each.rules) == (3, ["load.not-loaded"]), each
        assert "missing .NET framework" in each.err
