"""mem.stack-use, and the stack that the cost table shows for each callback."""

import subprocess
from pathlib import Path

import pytest

import tiny
from corcheck.product import layout
from support import compiler

WORKERS = layout.CHECKS / "threads/workers.check"
KB = 1024


@pytest.fixture(scope="module")
def subject(tmp_path_factory):
    library = tmp_path_factory.mktemp("build") / "stack.so"
    sources = [Path(__file__).with_name("stack_user.c"), layout.ROOT / "profiler/minimal/subject.c"]
    headers = [f"-I{layout.ROOT}/profiler", f"-I{layout.BUILD}/native/generated"]
    flags = ["-shared", "-fPIC", "-g", "-Wl,-z,now"]
    subprocess.run([*compiler(), *flags, *headers, *sources, "-o", library], check=True)
    return f"--profiler={library}", f"--clsid={tiny.CLSID}"


def used(ran):
    return {each["name"]: each["stack_bytes"] for each in ran.json["cost"]}


def test_each_deep_function_is_one_finding(shell, subject):
    ran = shell.run(WORKERS, *subject, "--env=STACK=recursion,untouched,rare")
    errors = [each for each in ran.json["findings"] if each["severity"] == "error"]
    assert sorted((each["rule"], each["stack"][0]["symbol"]) for each in errors) == [
        ("mem.stack-use", name) for name in ("ask_with_buffer", "fill_little", "recurse")
    ]
    assert 1024 * KB < used(ran)["ExceptionThrown"] < 1032 * KB


def test_modest_callbacks_and_a_deep_initialize_pass(shell, subject):
    ran = shell.run(WORKERS, *subject, "--env=STACK=modest", "--verbose")
    assert (ran.status, ran.errors) == (0, [])
    assert 100 * KB < used(ran)["ThreadCreated"] < 108 * KB
    assert 300 * KB < used(ran)["Initialize"] < 308 * KB
    assert 0 < used(ran)["JITCompilationStarted"] < 2 * KB
    assert used(ran)["ICorProfilerInfo::GetFunctionInfo"] is None
    assert " KB\n" in ran.out


def test_it_is_off_unless_mem_is_watched(shell, subject):
    ran = shell.run(WORKERS, *subject, "--env=STACK=untouched", "--watch=fd")
    assert (ran.status, set(used(ran).values())) == (0, {None})
