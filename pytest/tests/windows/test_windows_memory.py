"""The `mem`, `leak` and `fd` rules, and shortages, on a third party's DLL."""

import subprocess
from pathlib import Path

import pytest

import tiny
from corcheck.inject.kinds import shortages
from corcheck.model.cell import WINDOWS_X64
from corcheck.product import layout
from on_windows import OS, app
from support import PATIENCE, Shell, Unruly, compiler
from sweeping import only

DATA = Path(__file__).parents[1] / "data/windows_memory"
THROWS = layout.CHECKS / "exceptions/catch-in-caller.check"
SOAK = (layout.CHECKS / "soak/exceptions.check", f"--timeout={PATIENCE}")

# The functions of bugs.c at which each rule must report, once.
BUGS = {
    "mem.overrun": """overrun_heap_block overrun_into_padding overrun_copy overrun_after_recalloc
        overrun_aligned_block overrun_private_block overrun_local_block overrun_task_block
        overrun_from_lookup windows_writes_past_end overrun_under_crash_handler""",
    "mem.underrun": "write_before_start",
    "mem.use-after-free": "read_freed use_after_growth use_after_heap_is_destroyed write_out_freed",
    "mem.double-free": "free_twice free_local_twice",
    "mem.invalid-free": """free_aligned_plainly free_in_other_heap free_in_other_runtime
        free_local_variable free_static_variable""",
    "fd.double-close": "close_event_twice close_key_twice close_socket_twice close_under_stream",
    "fd.foreign-close": "close_standard_output close_runtimes_thread",
}


@pytest.fixture(scope="module")
def strangers(tmp_path_factory):
    """The arguments that name each build. They import ucrtbase, and delay-load ole32."""
    build = tmp_path_factory.mktemp("strangers")

    def run(*command):
        subprocess.run(command, cwd=build, check=True)

    tasks = ("CoTaskMemAlloc", "CoTaskMemRealloc", "CoTaskMemFree", "StringFromCLSID")
    (build / "ole32.def").write_text("\n".join(["LIBRARY ole32.dll", "EXPORTS", *tasks]))
    run("x86_64-w64-mingw32-dlltool", "-d", "ole32.def", "-y", "delayed.a")
    headers = [f"-I{layout.ROOT}/profiler", f"-I{layout.BUILD}/windows/generated"]
    cc = [*compiler(WINDOWS_X64), "-g", "-w", "-fno-builtin", "-D_UCRT", *headers]
    names = ("bugs", "legal", "hoarder")
    shared = [DATA / "stranger.c", layout.ROOT / "profiler/minimal/subject.c"]
    run(*cc, "-c", *shared, *(DATA / f"{name}.c" for name in names))
    libraries = ("mingwex", "gcc", "ucrt", "kernel32", "advapi32", "oleaut32", "ws2_32", "ntdll")
    link = ["-shared", "-nostdlib", "-Wl,-e,start_runtime", "stranger.o", "subject.o"]
    for name in names:
        run(*cc, *link, f"{name}.o", "delayed.a", *(f"-l{x}" for x in libraries), f"-o{name}.dll")
    return {
        name: [*OS, f"--profiler={build / name}.dll", f"--clsid={Unruly.CLSID}"] for name in names
    }


def sites(ran):
    found = [each for each in ran.json["findings"] if not each["rule"].startswith("cost.")]
    return sorted((each["rule"], (each["site"] or {}).get("symbol")) for each in found)


def unwatched(ran):
    return [f"{each['family']}: {each['what']}" for each in ran.json["unwatched"]]


def test_one_run_finds_each_bug_once(shell, strangers):
    ran = shell.run(THROWS, *strangers["bugs"], "--env=CORCHECK_GUARD_ALL=1")
    expected = sorted((rule, name) for rule, names in BUGS.items() for name in names.split())
    assert sites(ran) == expected, ran.out
    assert (ran.status, ran.scenario["app_exit"]) == (1, 0)


@pytest.fixture(scope="module")
def legal_run(strangers, tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("legal"))
    return shell.run(THROWS, *strangers["legal"], "--verbose")


def test_blocks_and_handles_may_cross_between_dlls(legal_run):
    assert (legal_run.status, sites(legal_run)) == (0, []), legal_run.out


@pytest.mark.parametrize(
    ("family", "words"),
    [
        ("mem", "SysAllocString"),
        ("mem", "private heaps that are executable"),
        ("mem", "private heaps beyond"),
        ("mem", "mimalloc"),
        ("leak", "mimalloc"),
        ("leak", "NtOpenDirectoryObject"),
    ],
)
def test_what_is_not_watched_is_said(legal_run, family, words):
    assert [note for note in unwatched(legal_run) if note.startswith(family) and words in note]
    assert words in " ".join(legal_run.out.split())


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("WindowsBlocks", []),
        ("Descriptors", []),
        ("SharedDescriptors", ["fd.double-close", "fd.foreign-close"]),
    ],
)
def test_what_crosses_to_managed_code(shell, strangers, name, rules):
    options = ["--runtime=10", "--watch=all", "--env=STRANGER=soak"]
    ran = shell.exec(*strangers["legal"], *options, "--", *app(name))
    assert sites(ran) == [(rule, "hoarder_close") for rule in rules], ran.err
    assert ran.scenario["app_exit"] == 0


def test_a_rule_that_windows_lacks_cannot_be_required(shell, strangers):
    lacking = ("mem.use-after-destructor", "signal.errno", "san.address")
    _, _, library, clsid = (word.partition("=")[2] for word in strangers["legal"])
    (shell.directory / "a.toml").write_text(
        f"library = '{library}'\nclsid = '{clsid}'\n[require]\nrules = {[*lacking, 'mem.overrun']}"
    )
    ran = shell.run(THROWS, *OS, "--config=a.toml")
    said = " ".join(ran.out.split())
    assert ran.status == 1
    assert [rule for rule in (*lacking, "mem.overrun") if f"{rule} was not checked" in said] == [
        *lacking
    ]


def test_a_block_that_is_freed_past_the_watch_is_no_finding(shell, strangers):
    ran = shell.run(THROWS, *strangers["legal"], "--env=STRANGER=past")
    assert (ran.status, sites(ran)) == (0, []), ran.out
    assert [note for note in unwatched(ran) if "had reached Windows' heap" in note]


def test_a_hook_may_pass_the_runtimes_closes_on(shell, strangers):
    ran = shell.run(THROWS, *strangers["legal"], "--env=STRANGER=hook")
    assert (ran.status, sites(ran)) == (0, []), ran.out
    assert [note for note in unwatched(ran) if "the profiler has hooked" in note]


@pytest.mark.parametrize("watch", ["all", "leak"])
def test_what_is_released_is_no_leak(shell, strangers, watch):
    ran = shell.run(*SOAK, *strangers["legal"], "--env=STRANGER=soak", f"--watch={watch}")
    assert (ran.scenario["outcome"], sites(ran)) == ("passed", []), ran.out


def test_the_thread_pool_gets_the_time_to_flush(shell, strangers):
    ran = shell.run(*SOAK, *strangers["legal"], "--env=STRANGER=pool")
    assert (ran.scenario["outcome"], sites(ran)) == ("passed", []), ran.out


HELPER = """#include <stdlib.h>
void help(void) { void *volatile block = malloc(1); free(block); free(block); }
"""


def test_a_dll_is_the_profilers_however_its_path_is_spelt(shell, strangers):
    tiny.compile_text(shell.directory / "helper.dll", HELPER, "-shared", "-g", platform=WINDOWS_X64)
    ran = shell.run(THROWS, *strangers["legal"], f"--env=STRANGER=Z:{shell.directory}\\helper")
    assert sites(ran) == [("mem.double-free", "help")], ran.out


@pytest.mark.parametrize(
    ("kept", "leaks"),
    [
        ("strings", [("leak.mapping", "keep_view"), ("leak.memory", "keep_string")]),
        ("handles", [("leak.descriptor", "keep_event"), ("leak.timer", "keep_waitable_timer")]),
    ],
)
def test_what_windows_gives_is_counted(shell, strangers, kept, leaks):
    ran = shell.run(*SOAK, *strangers["hoarder"], f"--env=STRANGER={kept}")
    assert sites(ran) == leaks, ran.out


def test_shortages(shell, strangers):
    subject = [*strangers["hoarder"], "--env=STRANGER=short"]
    ran = shell.run(THROWS, *subject, "--inject", env=only(*shortages.NAMES))
    seen = {
        (run["site"][0]["symbol"], run["kind"]): run["outcome"]
        for run in ran.json["injection"]["runs"]
    }
    assert seen == {
        ("trust_malloc", "malloc"): "failed",
        ("trust_heap", "malloc"): "failed",
        ("test_stream", "open"): "passed",
        ("trust_thread", "thread"): "failed",
    }, ran.out
