"""The lock rules on Windows, on a stranger's profiler."""

import re
import subprocess
from pathlib import Path

import pytest

import tiny
from corcheck.model.cell import WINDOWS_X64
from corcheck.product import layout
from on_windows import LENT
from support import HANG_LIMIT, PATIENCE, compiler
from sweeping import errors, only

CASES = Path(__file__).parents[1] / "locks/windows"
SCENARIO = layout.CHECKS / "exceptions/catch-in-caller.check"
LOADER, SUSPENDED = "lock.loader", "lock.suspended-thread"
ENDED = "the deadlock really happened, so corcheck ended the app"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The cases are not optimised, so each one has a frame of its own."""
    directory = tmp_path_factory.mktemp("locks")
    headers = [f"-I{layout.ROOT}/profiler", f"-I{layout.BUILD}/windows/generated"]
    shell = [CASES.parent / "stage.c", layout.ROOT / "profiler/minimal/subject.c"]
    gcc = compiler(WINDOWS_X64)
    subprocess.run([*gcc, "-c", "-O2", "-g1", *headers, *shell], cwd=directory, check=True)
    for name in ("legal", "wrong", "stuck"):
        sources = [CASES / f"{name}.c", *directory.glob("*.o"), "-lole32", "-lsynchronization"]
        link = ["-shared", "-g1", *sources, "-static", "-lpthread"]
        subprocess.run([*gcc, *link, "-o", directory / f"{name}.dll"], check=True)
    return directory


@pytest.fixture
def run(shell, built):
    def run(name, cases, *more, watch="lock"):
        subject = ["--profiler", built / f"{name}.dll", "--clsid", tiny.CLSID]
        words = [*LENT, *subject, f"--env=LOCK_CASES={cases}", f"--watch={watch}", *more]
        return shell.corcheck("run", "--json", "report.json", SCENARIO, *words)

    return run


def of_locks(ran):
    return [each for each in ran.json["findings"] if each["rule"].startswith("lock.")]


def functions_in(stack):
    return [frame["symbol"] or "" for frame in stack]


def test_legal_uses_are_silent(run):
    ran = run("legal", "all")
    assert (ran.status, of_locks(ran), ran.json["unwatched"]) == (0, [], []), ran.out


# By the first word of a case's name.
VERDICTS = {
    "order": [("lock.order", "error")],
    "release": [("lock.bad-release", "error")],
    "loader": [(LOADER, "error")],
    "risk": [(LOADER, "warning")],
    "stop": [(SUSPENDED, "error")],
    "unwatched": [],
}


def test_each_possible_deadlock_is_one_finding(run):
    ran = run("wrong", "all")

    def concerns(finding, case):
        stacks = [finding["stack"], *(each["stack"] for each in finding["related"])]
        return any(name.startswith(case) for stack in stacks for name in functions_in(stack))

    cases = re.findall(r"^CASE\((\w+)", (CASES / "wrong.c").read_text(), re.MULTILINE)
    found = {
        case: [(each["rule"], each["severity"]) for each in of_locks(ran) if concerns(each, case)]
        for case in cases
    }
    assert found == {case: VERDICTS[case.partition("_")[0]] for case in cases}, ran.out
    assert (ran.scenario["app_exit"], len(of_locks(ran))) == (0, len(cases) - 1), ran.out
    assert sorted(each["what"] for each in ran.json["unwatched"]) == [
        "kernel mutexes, as from CreateMutex",
        "the locks of a winpthreads that is linked in",
        "the locks that use InitOnceExecuteOnce",
        "the locks that use WaitOnAddress",
    ]


STUCK = {
    "two_locks": "lock.order",
    "constructor_joins_its_thread": LOADER,
    "load_with_a_lock_that_dll_main_awaits": LOADER,
    "exit_kills_the_holder": "lock.abandoned",
}


@pytest.mark.parametrize("case", STUCK)
def test_a_real_deadlock_ends_the_app_and_is_its_only_error(run, case):
    ran = run("stuck", case)
    assert (ran.status, ran.errors) == (1, [STUCK[case]]), ran.out
    assert ENDED in ran.out


def test_a_suspended_holder_is_shown_with_its_sampler(run):
    ran = run("stuck", "suspended_holder")
    assert (ran.errors, ENDED in ran.out) == ([SUSPENDED], True), ran.out
    (finding,) = of_locks(ran)
    shown = {each["title"]: functions_in(each["stack"])[:1] for each in finding["related"]}
    assert shown["a thread was suspended at"] == ["sample_with_lock"]
    assert shown["SRW lock 1 was taken in ExceptionSearchCatcherFound, at"] == ["suspended_holder"]


def test_any_long_wait_in_dll_main_explains_the_hang(run):
    ran = run("stuck", "constructor_awaits_its_thread", "--timeout", HANG_LIMIT)
    (finding,) = of_locks(ran)
    assert finding["rule"] == LOADER
    assert "constructor_awaits_its_thread" in functions_in(finding["stack"])


def test_waits_that_another_thread_could_yet_end_explain_the_hang(run):
    ran = run("stuck", "relock_and_a_callback_that_returns_with_a_lock", "--timeout", HANG_LIMIT)
    assert sorted(ran.errors) == ["app.hang", "lock.abandoned", "lock.relock"], ran.out
    assert "a thread waits for an SRW lock that it holds itself" in ran.out


def test_a_pause_after_a_release_exposes_a_late_use(shell):
    words = ["--fault=use-after-unlock", "--inject", "--json=report.json"]
    ran = shell.corcheck("run", SCENARIO, *LENT, *words, env=only("unlock"))
    assert [each["rule"] for each in errors(ran, injected=True)] == ["mem.use-after-free"], ran.out


def test_once_a_sampler_is_known_to_need_a_lock_no_thread_is_stopped_with_it(run):
    ran = run("stuck", "unlucky_sampler", "--timeout", PATIENCE)
    assert (set(ran.errors), ran.scenario["app_exit"]) == ({SUSPENDED}, 0), ran.out


@pytest.mark.parametrize("watch", ["none", "all"])
def test_no_thread_is_stopped_with_a_lock_of_the_layers(run, watch):
    ran = run(
        "stuck", "correct_sampler_of_a_thread_in_the_layer", "--timeout", PATIENCE, watch=watch
    )
    assert (ran.status, ran.errors) == (0, []), ran.out
