"""Call traces: exact counts, balanced frames, and nothing lost."""

import json
import re
import shutil
import subprocess

import pytest

from call_traces import counts, record, scenario, shown
from corcheck.product import events, layout
from corcheck.runtimes import environment
from support import app_command, runtime, wait_until

CALLS_IN_A_ROUND = 21_891
FIBONACCI = "Tracing.ManyCalls::Fibonacci(int32)"

ENDINGS = """\
[thread main]
Run
  TailCaller
    (tail call)
  TailCallee
  CountDown
    (tail call)
  CountDown
    (tail call)
  CountDown
  Catcher
    Thrower
      (unwound)
    Leaf
  FailedInitializer
    .cctor
      Thrower
        (unwound)
      (unwound)
    Leaf
  Await
    Continue
      MoveNext
  LeaveAThreadBehind
  (tail call)
Nap
  Sleep
    (tail call)
  Leaf
[thread opener]
MoveNext
  Leaf
[thread stayer]
Stay
  (not ended)
"""


def short_tree(shell):
    return re.sub(r"\S+::([^(]*).*|t\d+:", r"\1", shown(shell, "tree"))


def run_directly(shell, name, env, wrapper=()):
    """Without `record`, which would check every event of a very long trace."""
    mask = events.mask(["calls"])
    env = env | environment.of_our_profiler(layout.REFERENCE, shell.directory / "trace", mask)
    env |= {"CORCHECK_INCLUDE": "Tracing.*", "CORCHECK_EVERY_CALL": "1"}
    ran = shell.finish(shell.start([*wrapper, *scenario(name)], env))
    assert ran.status == 0, ran
    return ran


@pytest.mark.parametrize("groups", ["calls", "calls,time"])
def test_every_way_for_a_frame_to_end(shell, groups):
    record(shell, "Tracing.Endings", groups, "--deterministic", include="Tracing.Endings*")
    assert short_tree(shell) == ENDINGS
    called = counts(shown(shell, "counts"))
    assert called["Tracing.Endings::Leaf()"] == 4
    assert called["Tracing.Endings::CountDown(int32)"] == 3
    assert list(called.values()) == sorted(called.values(), reverse=True)


def test_on_stack_replacement_is_one_frame(shell):
    record(shell, "Hooks.OnStackReplacement", include="Hooks.*")
    assert short_tree(shell) == "[thread main]\nRun\n  SumTo\n    NoteNewCode\n"


@pytest.mark.parametrize(
    ("options", "hide"),
    [([], "0"), (["--exclude", "*Hidden*"], "1"), (["--deterministic"], "0")],
)
def test_random_unwinds_give_the_tree_that_the_app_saw(shell, options, hide):
    env = {"TRACING_ROUNDS": "2000", "TRACING_HIDE": hide}
    ran = record(shell, "Tracing.RandomUnwinds", "calls", *options, include="*::Step*", env=env)
    tree = shown(shell, "tree")
    got = [indent + name for indent, name in re.findall(r"^( *)\S+\+(\w+)>", tree, re.M)]
    assert len(got) > 10_000
    assert got == ran.out.splitlines()[:-1]
    assert "(not ended)" not in tree


def test_tracing_the_framework_too_leaves_the_tree_in_place(shell):
    record(shell, "Hooks.UnwoundFrames", include="*")
    depths = {
        name: len(indent)
        for indent, name in re.findall(
            r"^( *)Hooks.UnwoundFrames::(\w+)", shown(shell, "tree"), re.M
        )
    }
    relative = {name: (depth - depths["Run"]) // 2 for name, depth in depths.items()}
    assert relative == {"Run": 0, "Catch": 1, "PassThrough": 2, "Throw": 3, "CleanUp": 3}


def test_a_hundred_million_calls_on_eight_threads(shell):
    rounds = 572
    run_directly(shell, "Tracing.ManyCalls", {"TRACING_THREADS": "8", "TRACING_ROUNDS": "572"})
    called = counts(shown(shell, "counts"))
    (shell.directory / "trace").unlink()
    assert called[FIBONACCI] == 8 * rounds * CALLS_IN_A_ROUND > 100_000_000


def test_short_lived_threads_leave_nothing_mapped(shell):
    ran = run_directly(shell, "Tracing.ShortThreads", {"TRACING_THREADS": "2000"})
    called = counts(shown(shell, "counts"))
    assert called["Tracing.ShortThreads::One()"] == 40 * 100_000 + 1960 * 10
    # The header, the names, the runtime's own threads, and any that are still ending.
    assert 0 < int(ran.out.split()[0]) < 20


@pytest.mark.parametrize("groups", ["calls", "calls,time"])
@pytest.mark.parametrize(
    "app", ["ArgumentRegisters", "ReturnRegisters", "TailcallRegisters", "Errno", "Framework"]
)
def test_recording_keeps_the_apps_values(shell, groups, app):
    """Each app checks its own results."""
    ran = record(shell, f"Hooks.{app}", groups, "--deterministic", include="*")
    assert ran.json["events"]["FunctionTailcall3"] > 0


def test_a_stored_trace_of_format_2_still_opens(shell):
    shutil.copy(layout.ROOT / "profiler/tests/data/format-2.trace", shell.directory / "trace")
    assert short_tree(shell) == ENDINGS
    assert '"at":' in shown(shell, "speedscope")


def test_a_stored_trace_of_format_3_still_opens(shell):
    """Most of its calls are in packed windows."""
    shutil.copy(layout.ROOT / "profiler/tests/data/format-3.trace", shell.directory / "trace")
    assert counts(shown(shell, "counts"))[FIBONACCI] == 3 * CALLS_IN_A_ROUND
    (profile,) = (
        each
        for each in json.loads(shown(shell, "speedscope"))["profiles"]
        if len(each["events"]) > 1000
    )
    assert profile["endValue"] == 413171896


def assert_incomplete(shell, cause, name="trace"):
    ran = shell.corcheck("show", name, "--format", "counts")
    assert ran.status == 0, ran
    assert 0 < counts(ran.out)[FIBONACCI] < 2 * 100 * CALLS_IN_A_ROUND
    assert "incomplete trace" in ran.err
    assert cause in ran.err


# Without times, these calls pack into too little to fill anything.
BUSY = {"TRACING_THREADS": "2", "TRACING_ROUNDS": "100", "CORCHECK_TIME": "1"}


def test_size_limit(shell):
    ran = record(shell, "Tracing.ManyCalls", "calls,time", "--max-size", "1400K", env=BUSY)
    assert not ran.json["complete"]
    assert "size limit" in ran.err
    assert 1100 << 10 < (shell.directory / "trace").stat().st_size <= 1400 << 10
    assert_incomplete(shell, "size limit")
    assert json.loads(shown(shell, "chrome"))["otherData"] == {"complete": False}


def test_file_size_limit_of_the_process(shell):
    limited = ["bash", "-c", 'ulimit -f 4096; exec "$@"', "bash"]
    # The runtime's own double mapping of code is a file too.
    run_directly(shell, "Tracing.ManyCalls", BUSY | {"DOTNET_EnableWriteXorExecute": "0"}, limited)
    assert_incomplete(shell, "File too large")


def test_full_disk(shell):
    probe = ["unshare", "-rm", "mount", "-t", "tmpfs", "none", shell.temporary]
    if not shutil.which("unshare") or subprocess.run(probe, check=False).returncode != 0:
        pytest.skip("a small file system needs a user namespace")
    (shell.directory / "small").mkdir()
    script = (
        "mount -t tmpfs -o size=3000k none small && "
        'CORCHECK_TRACE=small/trace "$@" && cp small/trace trace'
    )
    run_directly(shell, "Tracing.ManyCalls", BUSY, ["unshare", "-rm", "sh", "-c", script, "sh"])
    assert_incomplete(shell, "No space left on device")


@pytest.mark.parametrize("view", ["tree", "counts"])
def test_odd_names_stay_text(shell, view):
    record(shell, "Tracing.OddNames", include="Emitted.*")
    text = shown(shell, view)
    assert r'Emitted."Quoted"\u000aLine::Escape\u001b[2J\u0009</script>\u202e' in text
    assert all(line.isprintable() for line in text.split("\n"))
    assert len(text.splitlines()) == (2 if view == "tree" else 1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--max-size", "lots"], "--max-size takes"),
        (["--max-size", "-1"], "--max-size takes"),
        (["--max-size", "4K"], "at least 1M"),
        (["--events", "time"], "calls,time"),
    ],
)
def test_bad_options(shell, options, cause):
    shell.record(*options, "--", runtime().host).assert_refused(cause)


def test_views_refuse_a_trace_without_what_they_show(shell):
    shell.record("--", *app_command("Throws"))
    for view, cause in [("tree", "no calls"), ("counts", "no calls"), ("chrome", "no times")]:
        shell.corcheck("show", "trace", "--format", view).assert_refused(cause)


def test_a_trace_can_be_shown_while_it_is_written(shell):
    trace = shell.directory / "trace"
    env = environment.of_our_profiler(layout.REFERENCE, trace, events.mask(["calls"]))
    env |= BUSY | {"CORCHECK_INCLUDE": "Tracing.*", "TRACING_ROUNDS": "500"}
    app = shell.start(scenario("Tracing.ManyCalls"), env)
    seen = []
    try:
        wait_until(lambda: trace.exists() and trace.stat().st_size > 2 << 20)
        while not seen or app.poll() is None:
            output = subprocess.check_output([layout.TRACE_TOOL, "counts", trace], text=True)
            seen.append(counts(output)[FIBONACCI])
    finally:
        assert shell.finish(app).status == 0
    assert max(seen) <= counts(shown(shell, "counts"))[FIBONACCI] == 1000 * CALLS_IN_A_ROUND
    trace.unlink()
