"""An installed corcheck, as an ordinary user meets it. ci/package prepares INSTALLED_IN."""

import os
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import static_cxx
from corcheck.checks import filecheck
from corcheck.model.cell import LINUX_ARM64, MUSL_X64, WINDOWS_X64
from corcheck.product import catalogue, layout
from corcheck.runtimes import packs
from corcheck.system import binaries, elf, host

WORK = Path(os.environ["INSTALLED_IN"])
EXAMPLE = WORK / "home/vendor-tests"


def start(shell, *command, cwd=None):
    return shell.finish(shell.start(command, cwd=cwd or shell.directory))


def run(shell, *arguments):
    return start(shell, "corcheck", "run", "--json", "report.json", *arguments)


def example(shell, *arguments):
    words = ["-p", "no:cacheprovider", f"--json={shell.directory}/report.json", *arguments]
    return start(shell, sys.executable, "-m", "pytest", "-W", "error", *words, cwd=EXAMPLE)


def passed(ran):
    return {each["id"] for each in ran.json["scenarios"] if each["outcome"] == "passed"}


@pytest.mark.both
def test_these_are_a_users_circumstances():
    assert os.geteuid() != 0
    assert layout.ROOT.is_relative_to(sys.prefix)
    assert not [path for path in Path(sys.prefix).glob("lib/**/*") if os.access(path, os.W_OK)]
    assert not (WORK / "source").exists()
    assert shutil.which("corcheck") == f"{sys.prefix}/bin/corcheck"
    assert Path(filecheck.find()).is_relative_to(WORK / "conda")


@pytest.mark.both
def test_the_suite_passes(shell):
    ran = run(shell)
    assert (ran.status, ran.err) == (0, ""), ran.out
    assert len(passed(ran)) >= 290
    assert ran.json["coverage"]["checked"] >= 66


def test_the_wheels_contents():
    (wheel,) = (WORK / "dist").iterdir()
    assert "-py3-none-linux_" in wheel.name
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        assert not [name for name in names if bytes(WORK) in archive.read(name)]
    assert all(name.startswith(("corcheck/", "corcheck-")) for name in names)
    assert {"corcheck/py.typed", "corcheck/data/apps/corpus/Corpus.Size63.pdb"} <= set(names)
    unwanted = ("test_", "libsubject_", "il-survey", "libcorcheck_empty_", "CMakeLists")
    assert not [name for name in names if Path(name).name.startswith(unwanted)]
    for fault in catalogue.faults().values():
        assert fault.needs_fuzz or (layout.CHECKS / f"{fault.scenario}.check").is_file()
        assert (
            not fault.library
            or fault.rule.id == "load.missing-file"
            or (layout.LAYER.with_name(fault.library).is_file())
        )


@pytest.mark.skipif(
    host.arch() != "x64" or not shutil.which("aarch64-linux-gnu-g++"), reason="no cross compiler"
)
def test_the_wheel_has_an_arm64_twin_of_each_library():
    for native in (*layout.LAYER.parent.iterdir(), layout.HOST):
        if elf.arch_of(native) == "x64":
            assert elf.arch_of(layout.for_platform(native, LINUX_ARM64)) == "arm64"
    twin = layout.for_platform(layout.HOST, LINUX_ARM64)
    assert elf.read(twin).needed[:6] == elf.read(layout.HOST).needed[:6]


@pytest.mark.skipif(host.arch() != "x64", reason="corcheck runs musl on x64 only")
def test_the_wheel_has_what_musl_needs():
    for native in (layout.HOST, layout.REFERENCE.library, layout.LAYER, layout.WATCH):
        assert elf.platform_of(layout.for_platform(native, MUSL_X64)) == MUSL_X64
    assert layout.shim(MUSL_X64).is_file()


@pytest.mark.skipif(host.arch() != "x64", reason="Wine needs an x64 machine")
def test_windows_runs_under_the_wine_on_path(shell):
    for native in (
        layout.HOST,
        layout.STAND_IN,
        layout.RELAY,
        layout.REFERENCE.library,
        layout.LAYER,
    ):
        assert binaries.platform_of(layout.for_platform(native, WINDOWS_X64)) == WINDOWS_X64
    assert not layout.PRIVATE_WINE.exists()
    ran = run(shell, "checks/threads/life.check", "--os=windows", "--fault=use-destroyed-thread")
    assert (ran.status, ran.rules, ran.scenario["os"]) == (1, ["id.dead"], "windows"), ran
    assert not (Path.home() / ".wine").exists()
    assert not list(shell.temporary.glob("corcheck-wine-*"))


def test_a_fetched_runtime_looks_like_an_installed_one(shell):
    library = static_cxx.build(shell.directory, host.arch())
    real = static_cxx.facts(shell, library)
    fetched = static_cxx.facts(
        shell, library, "--runtime", packs.get("8", host.platform()).framework
    )
    assert static_cxx.linking(fetched) == static_cxx.linking(real)
    assert 'program "dotnet"' in fetched


def test_a_finding_has_its_source_line_and_a_command_that_works_elsewhere(shell):
    ran = run(shell, "checks/threads/life.check", "--fault", "use-destroyed-thread")
    assert (ran.status, ran.rules) == (1, ["id.dead"])
    site = ran.json["findings"][0]["site"]
    assert (site["file"].endswith("profiler/faults/id_dead.c"), site["line"] > 0) == (True, True)
    (line,) = (line for line in ran.out.splitlines() if "reproduce: " in line)
    words = shlex.split(line.partition("reproduce: ")[2])
    assert words[:3] == ["corcheck", "run", "checks/threads/life.check"]
    again = start(shell, *words, cwd="/")
    assert (again.status, "error: id.dead" in again.out) == (1, True)


def test_the_users_own_checks_directory_comes_first(shell):
    own = shell.check("Throws", "CHECK: never", name="checks/threads/life")
    ran = run(shell, "checks")
    assert (ran.status, ran.scenario["path"]) == (1, str(own))
    assert f"reproduce: corcheck run {own}\n" in ran.out


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--help", "usage: corcheck"),
        ("rules id.dead", "id.dead"),
        ("faults", "crash-in-callback"),
        ("targets", "Rewrite."),
        ("targets System.Collections", "LinkedList"),
        ("explore System.Collections.NonGeneric", "1 passed"),
        ("fuzz --programs 1 --seed 1 --timeout 300", "1 passed"),
        ("repro", "gc-overload"),
        (f"doctor --profiler {layout.REFERENCE.library} --clsid {layout.REFERENCE.clsid}", "load"),
        ("run -k loader/startup --inject", "survived"),
    ],
)
def test_commands(shell, words, said):
    ran = start(shell, "corcheck", *words.split())
    assert (ran.status, said in ran.out) == (0, True), ran
    assert "ci/" not in (ran.out + ran.err).replace(str(WORK), "")


def test_record_show_and_exec(shell):
    app = ["--", "dotnet", "exec", "--roll-forward", "Major", EXAMPLE / "build/app/Shop.dll", "7"]
    assert start(shell, "corcheck", "record", "-o", "trace", *app).out == "total 7\n"
    assert "Shop.Program::Main(string[])" in start(shell, "corcheck", "show", "trace").out
    ran = start(shell, "corcheck", "exec", "--config", EXAMPLE / "corcheck.toml", *app)
    assert (ran.status, ran.out) == (0, "total 7\n")


def test_the_server_runs(shell):
    small = ["--gc=workstation", "--objects=50000", "--seconds=8", "--rate=100"]
    ran = start(shell, "corcheck", "repro", "gc-overload", *small, "--json=report.json")
    assert ran.status == 0, ran
    assert ran.json["variants"]


def test_overhead_on_the_server(shell):
    small = ["--rounds=2", "--seconds=0.02", "--json=report.json", "--html=page.html"]
    ran = start(shell, "corcheck", "overhead", "--fault=decline-gc-reports", *small)
    assert ran.status == 0, ran
    assert {"startup", "throughput", "gc_pause"} <= set(ran.json["figures"])


@pytest.mark.git
def test_what_was_left_out_says_how_to_get_it(shell):
    ran = start(shell, "corcheck", "repro", "gc-overload")
    ran.assert_refused("is not in this installation; install corcheck again, built where NuGet")
    if host.arch() == "x64":
        ran = run(shell, "--os=windows")
        ran.assert_refused("install corcheck again, built where g++-mingw-w64-x86-64-win32 is")


def test_the_example_project_with_the_suite(shell):
    ran = example(shell, "-n2")
    assert ran.status == 0, ran.out
    assert ran.json["findings"] == []
    assert len(ran.json["scenarios"]) >= 290
    own = {name for name in passed(ran) if name.startswith("tests/test_inventory.py::")}
    assert (len(own), {"shop/discounts", "loader/startup"} <= passed(ran)) == (4, True)


@pytest.mark.git
def test_the_example_projects_own_tests(shell):
    ran = example(shell, "tests", "checks")
    assert (ran.status, len(passed(ran)), len(ran.json["scenarios"])) == (0, 5, 5), ran.out


def test_the_examples_check_file_passes_on_the_reference(shell):
    assert passed(run(shell, EXAMPLE / "checks")) == {"shop/discounts"}


def test_a_profiler_builds_against_the_installed_c_parts(shell):
    prefix, built = WORK / "prefix", shell.directory / "built"
    source = ["-S", WORK / "home/call-counts", f"-DCMAKE_PREFIX_PATH={prefix}"]
    subprocess.run(["cmake", *source, "-B", built], check=True)
    subprocess.run(["cmake", "--build", built], check=True)
    subject = ["--profiler", built / "libcall_counts.so", "--clsid"]
    ran = run(shell, *subject, "8D3C5E71-4B2A-4F96-A1C7-C0C4EC000101", "-k", "hooks/recursion")
    assert (ran.status, passed(ran)) == (0, {"hooks/recursion"})


def test_the_installed_c_parts_work_with_no_python(shell):
    variables = {
        "CORECLR_ENABLE_PROFILING": "1",
        "CORECLR_PROFILER": layout.REFERENCE.clsid,
        "CORECLR_PROFILER_PATH": str(WORK / "prefix/lib/corcheck/libcorcheck_reference.so"),
        "CORCHECK_TRACE": str(shell.directory / "trace"),
        "CORCHECK_MASK": "0x4",
    }
    app = ["dotnet", "exec", "--roll-forward", "Major", EXAMPLE / "build/app/Shop.dll"]
    assert shell.finish(shell.start(app, variables)).status == 0
    shown = start(shell, WORK / "prefix/bin/corcheck-trace", "text", "trace")
    assert "ModuleLoadFinished module=Shop.dll" in shown.out
