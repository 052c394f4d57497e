"""ci/setup and ci/build, on a copy of the scripts with a tiny project of its own."""

import shutil
import sys

import pytest

from corcheck.product import layout

PROJECT = """cmake_minimum_required(VERSION 3.18)
project(tiny C)
file(GLOB sources CONFIGURE_DEPENDS profiler/*.c)
add_executable(tiny ${sources})
set_target_properties(tiny PROPERTIES RUNTIME_OUTPUT_DIRECTORY bin)
"""


@pytest.fixture
def checkout(shell):
    root = shell.directory / "a checkout"
    shutil.copytree(layout.ROOT / "ci", root / "ci")
    return root


def test_build_notices_every_kind_of_change(shell, checkout):
    def build():
        return shell.finish(shell.start([checkout / "ci/build", "native"]))

    (checkout / "CMakeLists.txt").write_text(PROJECT)
    (checkout / "profiler").mkdir()
    (checkout / "profiler/main.c").write_text("int answer(void); int main() { return answer(); }")
    (checkout / "profiler/answer.c").write_text("int answer(void) { return 42; }")
    program = checkout / "build/native/bin/tiny"

    first, fresh = build(), build()
    assert (first.status, first.out, first.err) == (0, "", "corcheck: building native\n")
    assert (fresh.status, fresh.out, fresh.err) == (0, "", "")
    program.unlink()
    assert build().status == 0
    assert shell.finish(shell.start([program])).status == 42

    (checkout / "profiler/answer.c").unlink()
    for broken in (build(), build()):
        assert (broken.status, broken.out) == (2, "")
        assert "answer" in broken.err


@pytest.fixture
def no_dotnet(shell):
    """An environment whose PATH has the scripts' basic tools alone."""
    tools = shell.directory / "bin"
    tools.mkdir()
    for name in ("bash", "dirname", "readlink", "mkdir", "flock"):
        (tools / name).symlink_to(shutil.which(name))
    return {"PATH": str(tools), "DOTNET_ROOT": "", "FILECHECK": shutil.which("true")}


def test_setup_names_the_missing_sdk(shell, checkout, no_dotnet):
    ran = shell.finish(shell.start([checkout / "ci/setup", "suite"], no_dotnet))
    ran.assert_refused("dotnet-sdk-10.0")


def test_setup_names_the_missing_packages(shell, checkout, no_dotnet):
    ran = shell.finish(shell.start([checkout / "ci/setup", "native"], no_dotnet))
    ran.assert_refused("cmake gcc g++ make")


def test_run_names_the_missing_runtime(shell, checkout, no_dotnet):
    shutil.copytree(layout.ROOT / "pytest/corcheck", checkout / "pytest/corcheck")
    shutil.copytree(layout.CHECKS / "gc", checkout / "checks/gc")
    command = [sys.executable, "-c", "from corcheck.commands.cli import main; exit(main())", "run"]
    env = no_dotnet | {
        "PYTHONPATH": str(checkout / "pytest"),
        "CORCHECK_CACHE": str(shell.temporary),
        "CORCHECK_NUGET_SOURCE": str(shell.temporary),  # so that none can be fetched either
    }
    shell.finish(shell.start(command, env)).assert_refused("dotnet-runtime-10.0")
