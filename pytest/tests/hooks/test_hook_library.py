"""The installed library of hook stubs, and the two example profilers that link it."""

import shlex
import subprocess

import pytest

from corcheck.product import layout
from corcheck.system import host
from support import PATIENCE, async_runtime, runtime

BUILT = layout.BUILD / "examples"
PREFIX = BUILT / "prefix"
LIBRARIES = {"call-counts": ("libcall_counts.so", "0101"), "call-tree": ("CallTree.so", "0102")}
SCENARIOS = [
    "arguments/structs",
    "hooks/argument-registers",
    "hooks/errno-direct",
    "hooks/return-buffer",
    "hooks/return-registers",
    "hooks/tailcall-registers",
    "hooks/tailcall-vectors",
]

REGISTERS_TWICE = """
#include <corcheck_hooks.h>
#include <errno.h>
#include <stdio.h>

static int calls;
static void count(uintptr_t) { calls++; }

int main()
{
    corcheck_hooks first = {}, second = {};
    printf("%d ", corcheck_hooks_register(count, count, count, nullptr) == EINVAL);
    printf("%d ", corcheck_hooks_register(count, nullptr, count, &first));
    printf("%d ", corcheck_hooks_register(count, count, nullptr, &second) == EBUSY);
    first.enter();
    first.leave();
    first.tailcall();
    printf("%d %d", calls, second.enter == nullptr);
}
"""

HOLDS_A_VECTOR = r"""
#include <corcheck_hooks.h>
#include <stdio.h>

static void clear(uintptr_t) { __asm__ volatile("vzeroall"); }

int main()
{
    corcheck_hooks hooks;
    corcheck_hooks_register(nullptr, nullptr, clear, &hooks);
    static long lanes[] = {1, 2, 3, 4};
    __asm__ volatile("vmovdqu %0, %%ymm1" : : "m"(lanes));
    hooks.tailcall();
    __asm__ volatile("vmovdqu %%ymm1, %0" : "=m"(lanes));
    printf("%ld %ld %ld %ld", lanes[0], lanes[1], lanes[2], lanes[3]);
}
"""


@pytest.fixture(scope="module", autouse=True)
def examples():
    subprocess.run([layout.ROOT / "ci/build", "apps", "examples"], check=True, timeout=PATIENCE)


def printed(shell, example, app, on=runtime):
    """What the example says of an app, with no layer between them."""
    library, number = LIBRARIES[example]
    variables = {
        "CORECLR_ENABLE_PROFILING": "1",
        "CORECLR_PROFILER": f"{{8D3C5E71-4B2A-4F96-A1C7-C0C4EC00{number}}}",
        "CORECLR_PROFILER_PATH": str(BUILT / "lib" / library),
        "DOTNET_TieredCompilation": "0",
    }
    ran = shell.finish(shell.start(on().command(layout.RUNNER, app), variables))
    assert ran.status == 0, ran
    # The runner's own methods; its closures are printed without their enclosing type.
    return [line for line in ran.err.splitlines() if "Corcheck." not in line and "<>c" not in line]


@pytest.mark.parametrize("example", LIBRARIES)
def test_an_example_passes_as_a_subject(shell, example):
    files = [layout.CHECKS / f"{scenario}.check" for scenario in SCENARIOS]
    ran = shell.run("--config", layout.ROOT / "examples" / example / "corcheck.toml", *files)

    assert ran.status == 0, ran
    outcomes = {scenario["id"]: scenario["outcome"] for scenario in ran.json["scenarios"]}
    assert outcomes == dict.fromkeys(SCENARIOS, "passed")
    # The price of any hooks.
    assert set(ran.rules) == {"cost.no-precompiled-code"}


def test_the_c_example_counts_exactly(shell):
    lines = [line.split() for line in printed(shell, "call-counts", "Bench.Calls")]
    assert [str(7_049_155 + 3), "Bench.Calls::Fibonacci"] in lines


def test_the_csharp_example_prints_the_main_threads_tree(shell):
    lines = printed(shell, "call-tree", "Harness.CallTree")
    assert [line.replace("Harness.CallTree::", "") for line in lines] == [
        "  Run",
        "    Forward",
        "    Leaf",
        "    Catch",
        "      CleanUp",
        "        Throw",
        "        Catch",
        "          Throw",
        "        Leaf",
        "    Leaf",
    ]


def test_the_examples_are_not_misled_by_suspensions(shell):
    lines = printed(shell, "call-tree", "Async.Suspension", async_runtime)
    assert [line.replace("Async.Suspension::", "") for line in lines] == [
        "  Run",
        "    Outer",
        "      Outer",
        "        Inner",
        "    Meanwhile",
        "    (resuming)",
        "      Inner",
        "        Meanwhile",
        "      Outer",
        "        Inner",
        "    Meanwhile",
    ]
    lines = printed(shell, "call-counts", "Async.Suspension", async_runtime)
    assert ["4", "Async.Suspension::Outer"] in [line.split() for line in lines]
    assert "each resumption count" in lines[-1]


def output_of(shell, source):
    search = {"PKG_CONFIG_PATH": str(PREFIX / "lib/pkgconfig")}
    flags = shell.finish(
        shell.start(["pkg-config", "--cflags", "--libs", "corcheck_hooks"], search)
    )
    assert flags.status == 0, flags
    (shell.directory / "main.cpp").write_text(source)
    built = shell.finish(shell.start(["c++", "main.cpp", *shlex.split(flags.out), "-o", "main"]))
    assert (built.status, built.err) == (0, "")
    return shell.finish(shell.start(["./main"])).out


def test_pkg_config_and_the_header_serve_a_cpp_program(shell):
    assert output_of(shell, REGISTERS_TWICE) == "1 0 1 2 1"


@pytest.mark.skipif(host.arch() != "x64", reason="only x64 has wider registers")
def test_the_installed_library_finds_the_processors_width_by_itself(shell):
    assert output_of(shell, HOLDS_A_VECTOR) == "1 2 3 4"


@pytest.mark.parametrize("example", LIBRARIES)
def test_a_profiler_exports_none_of_the_library(example):
    library = BUILT / "lib" / LIBRARIES[example][0]
    exported = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    assert "DllGetClassObject" in exported
    assert "hook" not in exported
    assert "_stub" not in exported
