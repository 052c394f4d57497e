"""Call traces of runtime-async methods: a call counts once, and a suspension ends its frame."""

import json
import re
import shutil

import pytest

from call_traces import counts
from corcheck.product import events, layout
from corcheck.runtimes import environment
from support import async_runtime

STORED = layout.ROOT / "profiler/tests/data/format-3-async.trace"
TRACED = "Async.RandomCalls+Traced::"
WITH_HELPERS = ("Async.*", "System.Runtime.CompilerServices.*", "System.Threading.Tasks.*")
STATE_OFFSET, HAS_ROLES = 20, 4  # in cc_trace_header

SUSPENSION = """\
[thread main]
Outer
  Inner
    (suspended)
  (suspended)
Meanwhile
Inner (resumed)
  Meanwhile
Outer (resumed)
  Inner
    (suspended)
  (suspended)
Meanwhile
[thread resumer]
Inner (resumed)
  Meanwhile
Outer (resumed)
"""


def record(shell, app, *options, env=None):
    command = async_runtime().command(layout.RUNNER, f"Async.{app}")
    ran = shell.record(*options, "--", *command, env=env)
    assert (ran.status, ran.json["app_exit"], ran.json["errors"]) == (0, 0, []), ran
    return ran


def shown(shell, view):
    """With no doubt about it."""
    ran = shell.corcheck("show", "trace", "--format", view)
    assert (ran.status, ran.err) == (0, "")
    return ran.out


def short(text):
    return re.sub(r"\S+::(\w+)(<.*?>)?\(.*?\)|t\d+:", r"\1", text)


def stacks_at_marks(tree):
    """Of the traced class's methods alone."""
    stack = []
    for indent, depth, name in re.findall(r"^( *)(?:\[(\d+)\] )?(\w.*)", tree, re.M):
        stack[int(depth or len(indent) // 2) :] = [name]
        if name == f"{TRACED}Mark()":
            yield [short(each).split()[0] for each in stack if each.startswith(TRACED)]


@pytest.mark.parametrize(
    ("options", "left_out"),
    [
        (["--deterministic", *(f"--include={each}" for each in WITH_HELPERS)], None),
        (["--include", f"{TRACED}*", "--exclude", "*::Catching(*"], "Catching"),
    ],
    ids=["with the framework", "chosen methods"],
)
def test_random_calls_give_the_stacks_and_counts_that_the_app_saw(shell, options, left_out):
    said = record(shell, "RandomCalls", "--events", "calls", *options).out
    stacks = [line.split() for line in re.findall(r"^stack (.*)", said, re.M)]
    assert len(stacks) > 500
    tree = shown(shell, "tree")
    assert list(stacks_at_marks(tree)) == [[m for m in each if m != left_out] for each in stacks]
    assert "(not ended)" not in tree

    expected = {name: int(count) for count, name in re.findall(r"^count (\d+) (.*)", said, re.M)}
    assert min(expected[f"{name} (resumed)"] for name in ("First", "Catching", "Generic")) > 10
    called = counts(shown(shell, "counts"))
    traced = {short(name): count for name, count in called.items() if name.startswith(TRACED)}
    # Only the JIT knows whether it has made the ordinary method's last call a tail call.
    traced.pop("Ordinary (resumed)", None)
    assert traced == {name: n for name, n in expected.items() if name.split()[0] != left_out}
    if left_out:
        assert all(name.startswith(TRACED) for name in called)
        assert not re.search(
            r"Function(Enter|Leave)3 .*(Catching|System\.\S*::)", shown(shell, "text")
        )


@pytest.mark.parametrize(
    ("helpers", "env"),
    [([], {"DOTNET_JITMinOpts": "1"}), (["--include", "*::CreateRuntimeAsync*"], None)],
    ids=["as in a debug build", "chosen"],
)
def test_a_suspension_is_no_unwind_if_the_task_is_made_out_of_line(shell, helpers, env):
    record(shell, "Forms", "--events", "calls", "--include", "Async.*", *helpers, env=env)
    assert re.findall(r"^ *\((?!tail)(.*)\)$", shown(shell, "tree"), re.M) == ["suspended"] * 8


@pytest.mark.parametrize(("method", "is_told"), [("Inner", True), ("Run", False)])
def test_a_log_says_that_a_resumption_has_no_real_arguments(shell, method, is_told):
    chosen = ["--include", f"Async.Suspension::{method}(*", "--include", "Corcheck.Gate*::Open*"]
    record(shell, "Suspension", "--events", "calls,args", *chosen)
    for view in "text", "canonical":
        ran = shell.corcheck("show", "trace", "--format", view)
        assert (ran.status, "zero or null in place of each" in ran.err) == (0, is_told)
    assert " Argument " in shell.corcheck("show", "trace").out


@pytest.mark.parametrize(("app", "is_told"), [("ExitInFirst", True), ("ExitInSecond", False)])
def test_a_trace_that_ends_in_a_first_suspension_says_so(shell, app, is_told):
    record(shell, app, "--events", "calls", "--include", "Async.*::Wait(*")
    ran = shell.corcheck("show", "trace", "--format", "tree")
    assert (ran.status, "during a method's first suspension" in ran.err) == (0, is_told)
    assert ran.out.endswith("(not ended)\n")


def test_a_stored_trace_shows_suspensions_in_each_view(shell):
    shutil.copy(STORED, shell.directory / "trace")
    assert short(shown(shell, "tree")) == SUSPENSION
    assert counts(short(shown(shell, "counts"))) == {
        "Meanwhile": 4,
        "Inner": 2,
        "Inner (resumed)": 2,
        "Outer (resumed)": 2,
        "Outer": 1,
    }
    frames = re.findall(r"^ *(\w.*)", SUSPENSION, re.M)
    steps = json.loads(shown(shell, "chrome"))["traceEvents"]
    assert [short(each["name"]) for each in steps if each["ph"] == "B"] == frames
    document = json.loads(shown(shell, "speedscope"))
    names = [short(each["name"]) for each in document["shared"]["frames"]]
    steps = [each for profile in document["profiles"] for each in profile["events"]]
    assert [names[each["frame"]] for each in steps if each["type"] == "O"] == frames

    # The first Inner ends as it suspends, which is before Outer's thunk has made its task.
    inner_begins, inner_ends, outer_ends, next_begins = (each["at"] for each in steps[1:5])
    assert inner_begins < inner_ends < outer_ends < next_begins


def test_a_trace_from_before_roles_says_that_it_may_be_wrong(shell):
    data = bytearray(STORED.read_bytes())
    data[STATE_OFFSET] &= ~HAS_ROLES
    (shell.directory / "trace").write_bytes(data)
    ran = shell.corcheck("show", "trace", "--format", "counts")
    assert ran.status == 0
    assert "may be wrong: an older corcheck recorded it" in ran.err


def test_a_frame_that_ends_unexplained_is_told_of(shell):
    """Without `record`, which would add the exceptions."""
    trace, mask = shell.directory / "trace", events.mask(["calls"])
    env = environment.of_our_profiler(layout.REFERENCE, trace, mask)
    env["CORCHECK_INCLUDE"] = "Async.Exceptions::*"
    command = async_runtime().command(layout.RUNNER, "Async.Exceptions")
    assert shell.finish(shell.start(command, env)).status == 0
    ran = shell.corcheck("show", "trace", "--format", "tree")
    assert ran.status == 0
    assert "may be wrong: frames that return a task ended with no hook" in ran.err
