"""`run` in several cells: runtimes, architectures, modes and shards."""

import os
import shlex
import shutil
from xml.etree import ElementTree

import pytest

from corcheck.base.errors import SetupError
from corcheck.manual import differences_page
from corcheck.model.cell import ARCHES, Platform
from corcheck.product import layout
from corcheck.runtimes import matrix
from corcheck.session import preflight
from corcheck.session.options import Options
from corcheck.system import host, qemu
from support import EXERCISED, MAJORS, THROWN, runtime

CATCH = layout.CHECKS / "exceptions/catch-in-caller.check"
HOST = host.arch()
on_x64 = pytest.mark.skipif(HOST != "x64", reason="nothing is emulated on arm64")


def outcomes(ran):
    return {(each["runtime"], each["mode"]): each["outcome"] for each in ran.json["scenarios"]}


def test_each_cell_runs_on_its_own_runtime(shell):
    lines = [
        "DIFFERS: The version.",
        *(f"[net{major}] DEFINE: major={major}" for major in MAJORS),
        'TEXT: t1 ProfilerReady runtime="%{major}.0.{{[0-9]+}}" mask=MONITOR_EXCEPTIONS',
    ]
    check = shell.check("Throws", "\n".join(lines))
    one_twice = ",".join([*MAJORS, MAJORS[1]])
    ran = shell.run(check, "--runtime", one_twice, "--junit", "j.xml", "--keep", "logs")
    assert outcomes(ran) == {(int(major), "default"): "passed" for major in MAJORS}, ran.out
    labels = [f"net{major}-{HOST}" for major in MAJORS]
    assert [(c["cell"], c["status"]) for c in ran.json["cells"]] == [(n, 0) for n in labels]
    cases = ElementTree.parse(shell.directory / "j.xml").iter("testcase")
    assert {case.get("name") for case in cases} == {f"name[{label}]" for label in labels}
    assert all((shell.directory / f"logs/{label}/area/name/trace").exists() for label in labels)


def test_a_failure_names_its_cell_and_can_be_reproduced_alone(shell):
    check = shell.check("Throws", f"DIFFERS: No.\nCHECK: {THROWN}\n[net8] CHECK: Never")
    ran = shell.run(check, "--runtime", "8,10")
    assert (ran.status, outcomes(ran)) == (1, {(8, "default"): "failed", (10, "default"): "passed"})
    assert f"FAILED area/name[net8-{HOST}]" in ran.out
    again = shell.run(*shlex.split(ran.out.partition("reproduce: ")[2].partition("\n")[0])[2:])
    assert outcomes(again) == {(8, "default"): "failed"}


def test_a_cell_that_tested_nothing_is_no_pass(shell):
    ran = shell.run(shell.check("Throws", f"REQUIRES: runtime>=9\n{EXERCISED}"), "--runtime=8,10")
    assert (ran.status, outcomes(ran)[10, "default"]) == (3, "passed")
    assert f"nothing was tested in net8-{HOST}" in ran.out


def test_findings_and_injections_name_their_runtime(shell, unruly):
    ran = shell.run(CATCH, "--fault", "crash-in-callback", "--runtime", "8,9")
    assert [(f["rule"], f["runtime"]) for f in ran.json["findings"]] == [
        ("app.crash", 8),
        ("app.crash", 9),
    ]
    swept = shell.run(shell.check("Throws", EXERCISED), *unruly(), "--inject", "--runtime", "8,9")
    runs = swept.json["injection"]["runs"]
    assert {each["runtime"] for each in runs} == {8, 9}
    assert all(f"--runtime {each['runtime']}" in each["replay"] for each in runs)
    replayed = shell.run(*unruly(), "--replay", runs[0]["key"], "--runtime", "8,9")
    replayed.assert_refused("--replay needs the one runtime")


def test_a_baseline_from_another_cell_is_not_called_fixed(shell):
    fault = [CATCH, "--fault", "crash-in-callback"]
    shell.corcheck("run", *fault, "--runtime", "8", "--json", "old.json")
    mended = [*fault, "--env", "CORCHECK_NEAR_MISS=1", "--baseline", "old.json"]
    assert len(shell.run(*mended, "--runtime", "8").json["fixed"]) == 1
    assert shell.run(*mended, "--runtime", "10").json["fixed"] == []


@pytest.mark.parametrize("part", ["root", "host", "framework"])
def test_a_runtime_by_its_path(shell, part):
    here = runtime()
    path = {"root": here.host.parent, "host": here.host, "framework": here.framework}[part]
    ran = shell.run(CATCH, "--runtime", path)
    assert (ran.status, ran.scenario["runtime_version"]) == (0, here.version)


@pytest.mark.parametrize(
    ("mode", "lines"),
    [
        ("server-gc", "HEAP: After {{.*}} 2 heaps, laid out in regions. {{.*}}"),
        ("segments", "HEAP: After {{.*}} 1 heap, laid out in segments. {{.*}}"),
        ("no-r2r", "TEXT: t1 JITCompilationStarted function=System.AppContext::Setup({{.*}}"),
    ],
)
def test_a_mode_takes_effect(shell, mode, lines):
    if mode == "server-gc" and len(os.sched_getaffinity(0)) < 2:
        pytest.skip("server GC needs two processors")
    check = shell.directory / "a.check"
    mask = "MONITOR_GC | MONITOR_JIT_COMPILATION\nENV: CORCHECK_HEAP_MAP=1"
    check.write_text(f"FORMAT: 1\nAPP: Heap.Kinds\nMASK: {mask}\n{lines}\n")
    ran = shell.run(check, "--mode", f"default,{mode}")
    assert outcomes(ran) == {(10, "default"): "failed", (10, mode): "passed"}, ran.out


def test_no_tiering_skips_what_is_about_tiering(shell):
    ran = shell.run(CATCH, layout.CHECKS / "jit/tier-up.check", "--mode", "no-tiering")
    assert [each["outcome"] for each in ran.json["scenarios"]] == ["passed", "skipped"]
    assert "needs its own DOTNET_TieredCompilation" in ran.out


def test_server_gc_on_one_processor_is_refused(shell):
    core = str(min(os.sched_getaffinity(0)))
    command = ["taskset", "-c", core, layout.LAUNCHER, "run", CATCH, "--mode", "server-gc"]
    shell.finish(shell.start(command)).assert_refused("needs two processors")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--runtime", "7"], f"unknown runtime '7'; choose from {', '.join(MAJORS)}, a later"),
        (["--runtime", "8,,9"], "--runtime: expected names with commas"),
        (["--runtime", "./missing"], "no such file or directory"),
        (["--runtime", "./"], "no runtime is there"),
        (["--arch", "aarch64"], ".NET calls it arm64"),
        (["--arch", "sparc"], "unknown architecture 'sparc'"),
        (["--mode", "server_gc"], "did you mean server-gc?"),
        (["--mode", "no-r2r", "--env", "DOTNET_ReadyToRun=1"], "sets DOTNET_ReadyToRun"),
        (["--shard", "0/2"], "expected I/N"),
        (["--shard", "3/2"], "expected I/N"),
    ],
)
def test_bad_usage(shell, arguments, cause):
    shell.run(*arguments).assert_refused(cause)


@on_x64
def test_a_library_for_the_other_architecture(shell, unruly):
    ran = shell.run(*unruly(), "--arch", "x64,arm64")
    ran.assert_refused("is a library for x64, which the arm64 runtime cannot load")
    assert "${arch}" in ran.err
    shell.run("--runtime", runtime().host, "--arch", "arm64").assert_refused("is for x64")


@on_x64
def test_a_library_for_each_architecture(shell):
    for arch in ARCHES:
        (shell.directory / f"linux-{arch}").mkdir()
        library = layout.for_platform(layout.REFERENCE.library, Platform("linux", arch))
        shutil.copy(library, shell.directory / f"linux-{arch}/agent.so")
    config = shell.directory / "agent.toml"
    config.write_text(f'library = "linux-${{arch}}/agent.so"\nclsid = "{layout.REFERENCE.clsid}"\n')
    ran = shell.run(CATCH, "--config", config, "--arch", "x64,arm64")
    found = {each["arch"]: each["outcome"] for each in ran.json["scenarios"]}
    assert found == {"x64": "passed", "arm64": "passed"}, ran.out


@on_x64
@pytest.mark.parametrize(
    ("variable", "cause"),
    [("PATH", "install qemu-user"), ("QEMU_LD_PREFIX", r"install libstdc\+\+6-arm64-cross")],
)
def test_what_emulation_lacks(monkeypatch, tmp_path, variable, cause):
    monkeypatch.setenv(variable, str(tmp_path))
    with pytest.raises(SetupError, match=cause):
        qemu.prefix("arm64")


@on_x64
def test_no_cross_build(monkeypatch, tmp_path):
    monkeypatch.setattr(layout, "twin", lambda product, platform: tmp_path / product.name)
    with pytest.raises(SetupError, match=r"g\+\+-aarch64-linux-gnu"):
        preflight.runtimes(Options(choices=matrix.choices("10", "arm64", "default")))


@on_x64
def test_qemu_fails_skips_only_what_fails_with_no_profiler(shell):
    ran = shell.run(shell.check("Throws", f"QEMU-FAILS: Untrue.\n{EXERCISED}"), "--arch", "arm64")
    assert (ran.scenario["arch"], ran.scenario["outcome"]) == ("arm64", "passed")


def test_shards_part_the_work(shell):
    chosen = [layout.CHECKS / "threads/life.check", layout.CHECKS / "shapes/corpus.check", CATCH]
    chosen += ["-k", "life or catch-in-caller or corpus or shapes/switch", "--runtime", "9,10"]

    def part(*shard):
        ran = shell.run(*chosen, *shard)
        assert ran.status == 0, ran.out
        return [(each["id"], each["runtime"]) for each in ran.json["scenarios"]]

    first, second = part("--shard", "1/2"), part("--shard", "2/2")
    assert sorted(first + second) == sorted(part())
    for shard in (first, second):
        assert {major for _, major in shard} == {9, 10}
        assert len({major for name, major in shard if name.startswith("shapes/")}) == 1
    empty = shell.run(CATCH, "--shard", "2/2")
    assert (empty.status, "in this shard" in empty.err) == (3, True)


def test_plain_pytest_takes_the_matrix_and_shards(shell):
    chosen = ["-k", "exceptions/catch-in-caller", "--runtime", "8,9,10"]
    parts = [shell.pytest(*chosen, f"--shard={n}/2", "-n2").json["scenarios"] for n in (1, 2)]
    assert [sorted(each["runtime"] for each in part) for part in parts] == [[9, 10], [8]]


def test_differences_page_is_current():
    page = differences_page.page(layout.CHECKS.glob("*/*.check"))
    assert "123351" in page
    fix = "PYTHONPATH=pytest python3 -m corcheck.manual.differences_page >docs/differences.md"
    assert (layout.ROOT / "docs/differences.md").read_text() == page, fix
