"""The guarded heap, on C++ profilers that corcheck has not built."""

import subprocess
from pathlib import Path

import pytest

import tiny
from corcheck.model.cell import MACHINES
from corcheck.product import layout
from corcheck.system import host
from support import PLATFORM, Shell

HERE = Path(__file__).parent
STARTUP = layout.CHECKS / "loader/startup.check"

# The functions of heap_bugs.cpp at which each rule must report, once.
BUGS = {
    "mem.overrun": """write_into_guard read_into_guard write_into_padding overrun_and_never_free
        write_to_empty_block overrun_huge_block overrun_aligned_block overrun_from_libc
        overrun_after_shrinking overrun_new_array copy_one_too_many measure_unterminated
        print_too_much overrun_by_varying_amounts read_far_past_end kernel_writes_past_end
        overrun_with_signals_blocked overrun_under_crash_handler fill_crowd
        long_name_after_crowd""",
    "mem.underrun": "write_before_start read_before_start read_before_growing_names",
    "mem.use-after-free": """kernel_reads_freed read_freed write_freed use_after_realloc
        use_after_growth write_freed_unguarded follow_freed_unguarded copy_freed_unguarded
        first_block_after_crowd""",
    "mem.double-free": "free_twice realloc_freed free_again_at_exit",
    "mem.invalid-free": "free_middle free_local free_static free_unset_pointer delete_array_as_one",
    "mem.use-after-destructor": """look_up_destroyed_map count_in_destroyed_object
        lock_destroyed_object""",
}
EXPECTED = sorted((rule, name) for rule, names in BUGS.items() for name in names.split())

# As a kernel before 6.13 answers.
NO_GUARD_REGIONS = """
#include <errno.h>
#include <sys/syscall.h>
int madvise(void *start, long size, int advice)
{ return advice >= 102 ? errno = EINVAL, -1 : syscall(SYS_madvise, start, size, advice); }
"""
# Its blocks have a header of their own, so either allocator crashes on the other's.
OTHER_ALLOCATOR = """
#include <errno.h>
#include <string.h>
void *__libc_memalign(size_t, size_t), __libc_free(void *);
void *memalign(size_t unit, size_t size)
{
    unit = unit < 16 ? 16 : unit;
    char *whole = size >> 60 ? 0 : __libc_memalign(unit, size + unit);
    if (!whole)
        return errno = ENOMEM, (void *)0;
    size_t *block = (size_t *)(whole + unit);
    block[-1] = size, block[-2] = unit;
    return block;
}
void *aligned_alloc(size_t unit, size_t size) { return memalign(unit, size); }
int posix_memalign(void **block, size_t unit, size_t size)
{ return unit & (unit - 1) ? EINVAL : (*block = memalign(unit, size), 0); }
void *valloc(size_t size) { return memalign(4096, size); }
void *pvalloc(size_t size) { return valloc(size + 4095); }
void *malloc(size_t size) { return memalign(16, size); }
void *calloc(size_t count, size_t size)
{ return count >> 60 ? 0 : memset(memalign(16, count * size), 0, count * size); }
size_t malloc_usable_size(size_t *block) { return block[-1]; }
void free(size_t *block) { if (block) __libc_free((char *)block - block[-2]); }
void *realloc(size_t *old, size_t size)
{
    void *block = memalign(16, size);
    if (block && old)
        memcpy(block, old, size < old[-1] ? size : old[-1]), free(old);
    return block;
}
"""


def build(source, library, *flags):
    compiler = "c++" if host.arch() == PLATFORM.arch else f"{MACHINES[PLATFORM.arch]}-linux-gnu-g++"
    c_half = library.with_suffix(".o")
    as_c = ["-c", "-w", "-DON_INITIALIZE=elsewhere()", "-x", "c", tiny.SOURCE]
    subprocess.run([compiler, "-fPIC", *as_c, "-o", c_half], check=True)
    common = ["-std=c++17", "-w", "-g", "-O1", "-shared", "-fPIC", "-pthread"]
    subprocess.run([compiler, *common, source, c_half, *flags, "-ldl", "-o", library], check=True)
    return library


def run(shell, library, *arguments):
    subject = ["--profiler", library, "--clsid", tiny.CLSID]
    return shell.run(STARTUP, *subject, *arguments)


def preloading(shell, text):
    library = tiny.compile_text(shell.directory / "preload.so", text, "-shared", "-fno-builtin")
    return f"--env=LD_PRELOAD={library}"


def sites(ran):
    return sorted(
        (each["rule"], (each["site"] or {}).get("symbol")) for each in ran.json["findings"]
    )


def unwatched(ran, words):
    """The counts of the notes that have these words."""
    notes = [each for each in ran.json["unwatched"] if each["family"] == "mem"]
    return [each["count"] for each in notes if words in each["what"]]


@pytest.fixture(scope="module")
def buggy(tmp_path_factory):
    return build(HERE / "heap_bugs.cpp", tmp_path_factory.mktemp("buggy") / "bugs.so")


@pytest.fixture(scope="module")
def legal(tmp_path_factory):
    library = tmp_path_factory.mktemp("legal") / "legal.so"
    return build(HERE / "legal_heap.cpp", library, "-static-libstdc++", "-Wl,--exclude-libs,ALL")


@pytest.fixture(scope="module")
def all_bugs(buggy, tmp_path_factory):
    """With no limit of time, which blocks go unguarded does not depend on the machine's speed."""
    shell = Shell(tmp_path_factory.mktemp("run"))
    return run(shell, buggy, "--watch=mem", "--env=CORCHECK_GUARD_ALL=1")


def finding_at(ran, function):
    (found,) = [each for each in ran.json["findings"] if each["site"]["symbol"] == function]
    return found


def test_one_run_finds_each_bug_once(all_bugs):
    assert sites(all_bugs) == EXPECTED, all_bugs.out
    assert (all_bugs.status, all_bugs.scenario["app_exit"]) == (1, 0)


def test_a_finding_shows_the_access_the_free_and_the_allocation(all_bugs):
    found = finding_at(all_bugs, "read_freed")
    source = (HERE / "heap_bugs.cpp").read_text().splitlines()
    stacks = {"access": found["stack"]} | {
        each["title"]: each["stack"] for each in found["related"]
    }
    lines = {title: source[stack[0]["line"] - 1] for title, stack in stacks.items()}
    assert list(lines) == ["access", "freed at", "allocated at"]
    assert "!= 42" in lines["access"]
    assert "free(" in lines["freed at"]
    assert "BLOCK(16)" in lines["allocated at"]


def test_unguarded_blocks_are_counted(all_bugs):
    (count,) = unwatched(all_bugs, "too many were live")
    assert 10_000 < count < 42_000


def test_without_guard_regions_the_same_bugs_are_found_within_a_budget(shell, buggy):
    old_kernel = preloading(shell, NO_GUARD_REGIONS)
    ran = run(shell, buggy, "--watch=mem", "--env=CORCHECK_GUARD_ALL=1", old_kernel)
    assert sites(ran) == EXPECTED, ran.out
    assert len(unwatched(ran, "vm.max_map_count")) == 1


def test_abort_on_finding_stops_at_the_first_fault(shell, buggy):
    ran = run(shell, buggy, "--abort-on-finding")
    of_mem = [each for each in sites(ran) if each[0].startswith("mem.")]
    assert of_mem == [("mem.overrun", "write_into_guard")], ran.out


def test_legal_code_draws_nothing(shell, legal):
    ran = run(shell, legal, "--watch=mem")
    assert (ran.rules, ran.scenario["app_exit"]) == ([], 0), ran.out
    assert unwatched(ran, "too large") == [1]
    assert unwatched(ran, "of its own") == []


def test_an_app_keeps_the_allocator_that_it_preloads(shell, legal):
    other = preloading(shell, OTHER_ALLOCATOR)
    ran = run(shell, legal, "--watch=mem", other, "--env=OTHER_ALLOCATOR=1")
    assert (ran.rules, ran.scenario["app_exit"]) == ([], 0), ran.out
    assert unwatched(ran, "the app's malloc is that of preload.so") == [0]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["-DOWN_MALLOC"], "an allocator of its own (malloc)"),
        ([], "an allocator of its own (operator new)"),
        (["-DMAPPED", "-s"], "maps for itself"),
    ],
    ids=["malloc", "new", "stripped"],
)
def test_an_allocator_of_its_own_is_reported_and_not_accused(shell, flags, words):
    ran = run(shell, build(HERE / "own_allocator.cpp", shell.directory / "own.so", *flags))
    assert (ran.rules, ran.scenario["app_exit"]) == ([], 0), ran.out
    assert len(unwatched(ran, words)) == 1
    assert "not watched:" in ran.out
