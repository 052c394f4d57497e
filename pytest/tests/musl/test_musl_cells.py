"""The operating system as an axis of the matrix, on a glibc machine and on a musl one."""

import json
import shlex
import shutil
from xml.etree import ElementTree

import pytest

from corcheck.base.errors import SetupError
from corcheck.model.cell import LINUX_X64, MUSL_X64
from corcheck.product import layout
from corcheck.runtimes import dotnet, matrix, packs, stand_in
from corcheck.session import lent_runtime, preflight
from corcheck.session.options import Options
from corcheck.system import host, musl
from on_musl import OS, x64_only
from support import EXERCISED, THROWN

pytestmark = x64_only


def labels(systems, arches=None, runtimes="10"):
    return [each.label for each in matrix.choices(runtimes, arches, "default", systems)]


def test_lists_give_the_pairs_that_exist():
    assert labels("linux,linux-musl", "x64,arm64") == ["net10-x64", "net10-arm64", "net10-musl-x64"]
    for systems, arches, cause in (
        ("linux-musl", "arm64", "linux-musl on x64 only"),
        ("linux-musl", "x64,arm64", "linux-musl on x64 only"),
        ("win", None, "corcheck calls it windows"),
        ("alpine", None, ".NET calls it linux-musl"),
        ("linux,", None, "commas"),
    ):
        with pytest.raises(SetupError, match=cause):
            labels(systems, arches)


def test_a_runtime_that_is_given_by_path_brings_its_system():
    fetched = packs.get("10", MUSL_X64)
    assert labels(None, runtimes=str(fetched.framework)) == [f"net{fetched.version}-musl-x64"]
    with pytest.raises(SetupError, match="is for linux-musl; add that to --os"):
        labels("linux", runtimes=str(fetched.framework))


def test_one_config_and_one_check_file_serve_both_systems(shell):
    for platform in (LINUX_X64, MUSL_X64):
        (home := shell.directory / platform.rid).mkdir()
        shutil.copy(layout.for_platform(layout.REFERENCE.library, platform), home / "agent.so")
    config = shell.directory / "agent.toml"
    config.write_text(
        f'library = "${{rid}}/agent.so"\nclsid = "{layout.REFERENCE.clsid}"\n'
        '[check]\ncommand = ["touch", "ran-on-${os}"]\n'
    )
    only_musl = f"DIFFERS: A test.\n{EXERCISED}\n[linux-musl] SUBJECT-NOT: {THROWN}"
    run = [shell.check("Throws", only_musl), "--config", config]
    ran = shell.run(*run, "--os", "linux,linux-musl")
    found = {each["cell"]: (each["os"], each["outcome"]) for each in ran.json["scenarios"]}
    assert found == {
        "net10-x64": ("linux", "passed"),
        "net10-musl-x64": ("linux-musl", "failed"),
    }, ran
    assert (shell.directory / "ran-on-linux").exists()
    again = next(line for line in ran.out.splitlines() if "reproduce:" in line)
    assert shlex.split(again)[-2:] == list(OS)

    # A baseline from before there were systems is about glibc alone.
    old = {"id": "area/name", "runtime": 10, "arch": "x64", "mode": "default", "attach": False}
    old |= {"loaded": True, "exercised": True}
    known = shell.directory / "known.json"
    known.write_text(json.dumps({"schema": 1, "scenarios": [old], "findings": []}))
    shell.check("Throws", f"EXERCISES: ExceptionThrown object=Never\nCHECK: {THROWN}")
    ran = shell.run(*run, "--os", "linux,linux-musl", "--baseline", known)
    found = {each["os"]: each["outcome"] for each in ran.json["scenarios"]}
    assert found == {"linux": "failed", "linux-musl": "not-exercised"}, ran
    assert not (shell.directory / "ran-on-${os}").exists()


def test_each_report_names_a_lone_cell(shell):
    reports = ["--junit=junit.xml", "--sarif=report.sarif", "--html=report.html"]
    ran = shell.run(shell.check("Throws", "CHECK: Never"), *OS, *reports)
    assert (ran.status, ran.scenario["cell"]) == (1, "net10-musl-x64"), ran
    named = ElementTree.parse(shell.directory / "junit.xml").find(".//property[@name='cells']")
    assert named.get("value") == "net10-musl-x64"
    (result,) = json.loads((shell.directory / "report.sarif").read_text())["runs"][0]["results"]
    assert result["properties"]["cells"] == ["net10-musl-x64"]
    assert ".NET 10 musl-x64" in (shell.directory / "report.html").read_text()


def test_what_is_missing_has_its_fix(monkeypatch, tmp_path):
    options = Options(choices=matrix.choices("10", None, "default", "linux-musl"))
    monkeypatch.setenv("CORCHECK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("CORCHECK_NUGET_SOURCE", str(tmp_path))
    with pytest.raises(SetupError, match=r"folder that has \S+linux-musl-x64, or give --runtime"):
        preflight.runtimes(options)
    monkeypatch.setattr(layout, "twin", lambda product, platform: tmp_path / product.name)
    with pytest.raises(SetupError, match="install musl-tools and run ci/build musl"):
        preflight.runtimes(options)
    monkeypatch.setattr(musl, "LOADER", tmp_path / "absent")
    with pytest.raises(SetupError, match=r"absent, which is missing; install musl$"):
        preflight.runtimes(options)


def test_a_musl_machine_uses_its_own_build_and_its_own_dotnet(monkeypatch, tmp_path):
    (tmp_path / "shared").symlink_to(packs.get("10", MUSL_X64).host.parent / "shared")
    program = tmp_path / "dotnet"
    program.write_text(
        f"#!/bin/sh\necho 'Microsoft.NETCore.App 10.0.0 [{tmp_path}/{dotnet.FRAMEWORKS}]'\n"
    )
    program.chmod(0o755)
    monkeypatch.setattr(dotnet, "hosts", lambda: [str(program)])

    def as_musl_does(name):
        raise OSError(22, "Invalid argument")

    monkeypatch.setattr("os.confstr", as_musl_does)
    monkeypatch.setattr(host, "platform", host.platform.__wrapped__)

    (cell,) = matrix.choices("10", None, "default")
    assert (cell.label, cell.arguments) == ("net10-musl-x64", ())
    assert preflight.runtime_of(cell).command(layout.RUNNER)[0] == str(program)
    assert layout.for_platform(layout.LAYER, MUSL_X64) == layout.LAYER
    assert stand_in.borrowed(MUSL_X64) == []
    assert lent_runtime.of(["dotnet"], {"one_os": "linux-musl", "one_runtime": None}) is None
    with pytest.raises(SetupError, match="needs a glibc machine"):
        preflight.require_platform(LINUX_X64)
