"""Every crash and hang has a stack, wherever it happens and whatever handlers the subject has."""

from pathlib import Path

import pytest

from dying import in_shell, until
from support import EXERCISED, HANG_LIMIT, Unruly, app_command


class Entangled(Unruly):
    SOURCE = Path(__file__).parents[1] / "data/entangled.c"


@pytest.fixture(scope="session")
def entangled(tmp_path_factory):
    return Entangled(tmp_path_factory.mktemp("entangled") / "libentangled.so")


@pytest.fixture
def ending(shell, entangled):
    def of(words, *options, command=None):
        command = command or app_command("Throws")
        ran = shell.exec(*entangled(*words.split()), *(options or ["--watch=lock"]), "--", *command)
        (found,) = (each for each in ran.json["findings"] if each["rule"].startswith("app."))
        assert ran.status == 1
        return found

    return of


def lines(stack):
    return [frame["line"] for frame in stack if frame["library"].endswith("libentangled.so")]


def managed(stack):
    return [frame["symbol"] for frame in stack if frame["managed"]]


def test_managed_frames_follow_the_native_ones(ending, entangled):
    crash = ending("strlen callback")
    assert lines(crash["stack"][:1]) == [entangled.line_of("the null string")]
    assert managed(crash["stack"])[-2:] == [
        "Harness.Throws::Run()",
        "Corcheck.Program::Main(string[])",
    ]
    assert [each["managed"] for each in crash["stack"]] == sorted(
        f["managed"] for f in crash["stack"]
    )
    (inner,) = crash["related"]
    assert "/libc." in inner["stack"][0]["library"]


def test_a_crash_inside_the_runtime_has_the_profilers_call(ending, entangled):
    crash = ending("api callback", "--no-layer")
    assert crash["site"]["line"] == entangled.line_of("the wild ID")
    assert crash["related"][0]["stack"][0]["library"].endswith("/libcoreclr.so")


def test_a_crash_with_no_frame_of_the_profilers_has_a_stack_but_no_site(ending):
    crash = ending("nothing", command=app_command("OverflowsStack"))
    assert "stack overflow" in crash["message"]
    assert crash["site"] is None
    assert managed(crash["stack"])[0].startswith("Harness.OverflowsStack::")


@pytest.mark.parametrize(
    ("words", "mark", "named"),
    [
        ("recurse callback", "the recursion", "a stack overflow"),
        ("recurse thread blocking", "the recursion", "a stack overflow"),
        ("recurse thread handler resets", "the recursion", "a stack overflow"),
        ("recurse callback handler plain", "the recursion", "a stack overflow"),
        ("huge thread", "the huge frame", "a stack overflow"),
        ("smash callback", "the protector", "the stack protector failed"),
        ("overfill callback", "the fortified call", "_FORTIFY_SOURCE"),
        ("write destructor", "the null write", "after Shutdown"),
        ("write thread blocking", "the null write", ""),
        ("twice callback", "the second free", ""),
        ("write sample", "the null write", ""),
    ],
)
def test_a_crash_is_placed_and_named(ending, entangled, words, mark, named):
    crash = ending(words)
    assert (crash["rule"], crash["site"]["line"]) == ("app.crash", entangled.line_of(mark))
    names = ("a stack overflow", "the stack protector failed", "_FORTIFY_SOURCE", "after Shutdown")
    assert "".join(name for name in names if name in crash["message"]) == named
    assert bool(managed(crash["stack"])) == ("callback" in words or "sample" in words)


def test_an_overflow_whose_handler_hangs_is_still_a_crash(ending, entangled):
    crash = ending("recurse callback clogged", f"--timeout={HANG_LIMIT}")
    assert (crash["rule"], crash["site"]["line"]) == (
        "app.crash",
        entangled.line_of("the recursion"),
    )
    assert "hung in the runtime's handler; it was a stack overflow" in crash["message"]


@pytest.mark.parametrize(
    ("then", "rule", "told"),
    [
        ("chains", "app.crash", "died of SIGSEGV"),
        ("resets", "app.crash", "died of SIGSEGV"),
        ("raises", "app.crash", "died of SIGSEGV"),
        ("plain raises", "app.crash", "died of SIGSEGV"),
        ("once", "app.crash", "died of SIGSEGV"),
        ("aborts", "app.crash", "a crash handler ended it, on SIGSEGV"),
        ("exits", "app.wrong-result", "a crash handler ended it, on SIGSEGV"),
    ],
)
def test_the_subjects_crash_handler_runs_and_hides_nothing(
    shell, ending, entangled, then, rule, told
):
    crash = ending(f"write callback handler {then}")
    assert (shell.directory / "handled").exists()
    assert (crash["rule"], crash["site"]["line"]) == (rule, entangled.line_of("the null write"))
    assert told in crash["message"]
    assert "Harness.Throws::Run()" in managed(crash["stack"])


def test_a_crash_that_its_handler_turns_into_success(shell, entangled):
    subject = entangled("write", "destructor", "handler", "exits")
    ran = shell.run(shell.check("Throws", EXERCISED), *subject, "--watch=none")
    (crash,) = ran.json["findings"]
    assert (crash["rule"], crash["signal"], crash["blame"]) == ("app.crash", "SIGSEGV", "subject")


def test_a_handler_of_sigabrt_that_returns(ending, entangled):
    crash = ending("assert callback handler")
    assert crash["site"]["line"] == entangled.line_of("the assertion")
    assert "Assertion `nowhere' failed" in crash["history"]


def test_a_crash_of_the_crash_handler_shows_both(ending, entangled):
    crash = ending("write callback handler falters")
    assert crash["site"]["line"] == entangled.line_of("the handler's own crash")
    assert lines(crash["related"][-1]["stack"])[0] == entangled.line_of("the null write")


def test_a_handler_that_wants_the_threads_own_stack_recovers_there(shell, entangled):
    subject = entangled("probe", "callback", "thread", "handler", "plain")
    ran = shell.exec(*subject, "--watch=none", "--expect-exit=0", "--", *app_command("Throws"))
    assert (ran.status, ran.rules) == (0, [])


def test_a_handler_is_not_run_where_its_signal_is_blocked(ending):
    assert ending("probe thread blocking handler")["signal"] == "SIGSEGV"


def test_a_fault_that_was_recovered_from_is_not_the_place(ending, entangled):
    crash = ending("probe overfill callback handler")
    assert crash["site"]["line"] == entangled.line_of("the fortified call")


def test_the_runtimes_faults_and_the_subjects_recoveries_are_no_crash(shell, entangled):
    subject = entangled("probe", "callback", "thread", "awaited", "handler", "chains")
    command = app_command("CatchesHardwareFaults")
    ran = shell.exec(*subject, "--watch=none", "--expect-exit=0", "--", *command)
    assert (ran.status, ran.rules) == (0, [])
    assert (shell.directory / "handled").exists()


@pytest.mark.parametrize("then", ["true", "sleep 1; kill $!; wait"])
def test_a_deadlocked_server_that_is_left_or_stopped(ending, entangled, then):
    script = f'"$@" & {until("deadlocked")}; {until("ready")}; {then}'
    command = in_shell(script, "Idles")
    hang = ending("deadlock callback", "--grace=0.5", "--watch=none", command=command)
    places = [lines(each["stack"])[0] for each in hang["related"]]
    assert places == [entangled.line_of(f"{who}'s second lock") for who in ("callback", "worker")]
    assert managed(hang["stack"])


def test_a_deadlock_shows_each_thread_with_its_locks(shell, entangled):
    ran = shell.exec(*entangled("deadlock", "callback"), "--", *app_command("Throws"))
    (cycle,) = ran.json["findings"]
    callback, holds, awaits, worker, worker_holds, worker_awaits = cycle["related"][-6:]
    places = [lines(each["stack"])[0] for each in (callback, holds, worker, worker_holds)]
    marks = ("callback's second", "callback's first", "worker's second", "worker's first")
    assert places == [entangled.line_of(f"the {mark} lock") for mark in marks]
    assert "in ExceptionThrown" in callback["title"]
    assert managed(callback["stack"])
    assert '"prober"' in worker["title"]
    assert '"prober"' in awaits["title"]
    assert "held by thread t" in worker_awaits["title"]


def test_a_child_at_the_time_limit_in_a_handler_that_blocks_all(ending, entangled):
    command = in_shell('"$@"; true', "Throws")
    hang = ending("deadlock sample", f"--timeout={HANG_LIMIT}", "--watch=none", command=command)
    callback, worker = hang["related"]
    assert hang["stack"] == callback["stack"]
    assert lines(callback["stack"])[0] == entangled.line_of("the callback's second lock")
    assert lines(callback["stack"])[-1] == entangled.line_of("the sample")
    assert "Harness.Throws::Run()" in managed(callback["stack"])
    assert lines(worker["stack"]) == [entangled.line_of("the worker's second lock")]
