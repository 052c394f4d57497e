"""The lock rules, on a stranger's profiler in C++."""

import re
import subprocess
from pathlib import Path

import pytest

import tiny
from corcheck.product import layout
from support import HANG_LIMIT, app_command
from sweeping import errors, only

HERE = Path(__file__).parent
SCENARIO = layout.CHECKS / "exceptions/catch-in-caller.check"
ORDER, RUNTIME_WAIT = "lock.order", "lock.runtime-wait"
ENDED = "the deadlock really happened, so corcheck ended the app"


def cases_in(source):
    return re.findall(r"^(?:CASE|BOTH_ORDERS)\((\w+)", (HERE / source).read_text(), re.MULTILINE)


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    """The cases are not optimised, so each one has a frame of its own."""
    directory = tmp_path_factory.mktemp("locks")
    headers = [f"-I{layout.ROOT}/profiler", f"-I{layout.BUILD}/native/generated"]
    shell = [HERE / "stage.c", layout.ROOT / "profiler/minimal/subject.c"]
    subprocess.run(["cc", "-c", "-O2", "-fPIC", *headers, *shell], cwd=directory, check=True)

    def built(name):
        library = directory / f"{name}.so"
        if not library.exists():
            sources = [HERE / f"{name}.cpp", *directory.glob("*.o")]
            flags = ["-std=c++17", "-shared", "-fPIC", "-g1", "-o", library]
            subprocess.run(["c++", *flags, *sources], check=True)
        return library

    return built


@pytest.fixture
def run(shell, build):
    def run(name, cases, *more):
        subject = ["--profiler", build(name), "--clsid", tiny.CLSID, f"--env=LOCK_CASES={cases}"]
        return shell.run(SCENARIO, *subject, "--watch=lock", *more)

    return run


def of_locks(ran):
    return [each for each in ran.json["findings"] if each["rule"].startswith("lock.")]


def functions_of(finding):
    stacks = [finding["stack"], *(each["stack"] for each in finding["related"])]
    return " ".join(frame["symbol"] or "" for stack in stacks for frame in stack)


def test_legal_uses_are_silent(run):
    ran = run("legal", "all")
    assert (ran.status, of_locks(ran), ran.json["unwatched"]) == (0, [], []), ran.out


def test_each_possible_deadlock_is_one_finding(run):
    ran = run("wrong", "all")
    found = {
        case: [each["rule"] for each in of_locks(ran) if case in functions_of(each)]
        for case in cases_in("wrong.cpp")
    }
    waits = ("across_", "kept_")
    assert found == {case: [RUNTIME_WAIT if case.startswith(waits) else ORDER] for case in found}
    assert (ran.scenario["app_exit"], len(ran.errors)) == (0, len(found)), ran.out


def test_a_cycle_shows_every_stack_and_has_one_key_whichever_edge_comes_last(run, shell):
    case = "two_callbacks_on_one_thread"
    ran = run("wrong", case)
    (finding,) = of_locks(ran)
    titles = [each["title"] for each in finding["related"] if each["stack"]]
    assert titles == [
        "mutex 1 was taken in ModuleLoadFinished, at",
        "and then mutex 2 was taken in ModuleLoadFinished, at",
        "mutex 2 was taken in ExceptionSearchCatcherFound, at",
        "and then mutex 1 was taken in ExceptionSearchCatcherFound, at",
    ]
    swapped = run("wrong", case, "--env=LOCK_SWAPPED=1")
    assert [each["site"] for each in of_locks(swapped)] == [finding["site"]]


STUCK = {
    "two_locks": ORDER,
    "wait_for_a_condition": ORDER,
    "suspension": RUNTIME_WAIT,
    "collection": RUNTIME_WAIT,
    "rejit": RUNTIME_WAIT,
    "stopped_holder": RUNTIME_WAIT,
}


@pytest.mark.parametrize("case", STUCK)
def test_a_real_deadlock_ends_the_app_and_is_its_only_error(run, case):
    ran = run("stuck", case)
    assert (ran.status, ran.errors) == (1, [STUCK[case]]), ran.out
    assert ENDED in ran.out


def test_a_deadlock_that_is_suppressed_is_no_pass(run, shell):
    baseline = shell.directory / "baseline.json"
    run("stuck", "two_locks", "--json", baseline)
    ran = run("stuck", "two_locks", "--baseline", baseline)
    assert ran.scenario["outcome"] == "error"
    assert ENDED in ran.out


def test_a_lock_that_a_callback_left_explains_the_hang(run):
    ran = run("stuck", "callback_returns_with_lock", "--timeout", HANG_LIMIT)
    assert sorted(ran.errors) == ["app.hang", "lock.abandoned"], ran.out
    assert "ExceptionSearchCatcherFound returned and left a mutex locked" in ran.out
    (hang,) = (each for each in ran.json["findings"] if each["rule"] == "app.hang")
    held = [
        frame["line"]
        for each in hang["related"]
        if "holds the lock" in each["title"]
        for frame in each["stack"]
        if "await_a_condition" in (frame["symbol"] or "")
    ]
    source = (HERE / "stuck.cpp").read_text().splitlines()
    assert [source[line - 1].strip() for line in held] == ["Guard kept(b);"]


def test_a_million_locks_leave_room_for_the_rest(run):
    ran = run("stuck", "many_locks")
    assert ran.errors == [ORDER], ran.out
    (note,) = ran.json["unwatched"]
    assert "the first 1,024 pairs" in note["what"]


def test_exec_guards_the_heap_for_a_pause_after_a_release(shell):
    faulty = f"--profiler={layout.MISBEHAVING.library}", f"--clsid={layout.MISBEHAVING.clsid}"
    words = ["--env=CORCHECK_FAULT=use-after-unlock", "--inject", "--", *app_command("Throws")]
    ran = shell.exec(*faulty, *words, env=only("unlock"))
    assert [each["rule"] for each in errors(ran, injected=True)] == ["mem.use-after-free"], ran.err
