"""When an injected run counts as hung, on a clock and with threads that the test supplies."""

import dataclasses
import math
import types

import pytest

from corcheck.launch import vigil
from corcheck.model.plan import Plan
from corcheck.model.summary import Call
from corcheck.model.tally import Activity
from corcheck.system.procfs import Task

LIMIT, START = 60, 1000.0
BLOCKED = Task(1, "dotnet", b"S", 0, 0.0, math.inf)
FINALIZER = Task(2, ".NET Finalizer", b"S", 0, 0.0, 10.0)


def like(task=BLOCKED, **changes):
    return dataclasses.replace(task, **changes)


def polling(now):
    return [like(turns=int(now * 4), sleep=0.001)]


def spinning(now, share=1.0):
    return [like(state=b"R", turns=int(now * 4), queued=now * (1 - share), sleep=0.0)]


@pytest.fixture
def end_of(monkeypatch):
    def watch(tasks, *, on=1, began=lambda _: 0, natural=0.2, **plan):
        """When the app is ended. Any callback is in progress ON that thread, since it BEGAN."""
        now = 0.0

        def summary(_):
            since = int((START + began(now)) * 1e9)
            call = Call("t2:unnamed", Activity("callback", "X"), 1, since, on)
            return types.SimpleNamespace(in_progress=[] if on is None else [call])

        monkeypatch.setattr(vigil, "time", types.SimpleNamespace(monotonic=lambda: START + now))
        monkeypatch.setattr(vigil.procfs, "tasks_of", lambda _: tasks(now))
        monkeypatch.setattr(vigil.summaries, "read_if_possible", summary)
        planned = Plan("any", {}, natural_seconds=natural, **plan)
        watcher = vigil.Vigil(planned, LIMIT, lambda: ["trace"])
        while not watcher.is_over(lambda: [1]):
            now += 0.25
        return round(now)

    return watch


def test_threads_that_cannot_wake_prove_a_hang(end_of):
    assert end_of(lambda _: [BLOCKED, FINALIZER, like(id=3, sleep=LIMIT + 1)]) == 2
    assert end_of(lambda _: [BLOCKED], is_replay=True) == 2
    assert end_of(lambda _: [BLOCKED], natural=0) == 2


@pytest.mark.parametrize("host", [FINALIZER.id, 0])
def test_a_callback_may_be_sleeping_on_one_of_the_runtimes_threads(end_of, host):
    assert end_of(lambda _: [BLOCKED, FINALIZER], on=host, is_replay=True) == LIMIT


def test_a_stuck_callback_is_measured_by_the_undisturbed_run(end_of):
    assert (end_of(spinning), end_of(polling), end_of(polling, natural=3)) == (6, 14, 32)
    assert end_of(polling, held_seconds=3) == 17
    assert end_of(polling, is_replay=True) == end_of(polling, natural=0) == LIMIT


def test_a_long_sleep_is_waited_for(end_of):
    assert end_of(lambda _: [like(sleep=20.0)]) > 20


def test_an_app_that_goes_on_has_its_whole_time_limit(end_of):
    assert end_of(spinning, began=lambda now: now) == LIMIT


def test_time_without_a_processor_does_not_count(end_of):
    assert end_of(lambda now: spinning(now, 0.25)) == 4 * 6
    assert end_of(lambda now: spinning(now, 0.5), began=lambda now: now) == 2 * LIMIT
    assert end_of(lambda now: spinning(now, 0)) == 5 * LIMIT


def test_a_thread_that_has_inherited_a_name_of_the_runtimes_may_be_the_profilers(end_of):
    """A thread that is started in InitializeForAttach has the name of the diagnostic server's."""
    server = Task(3, ".NET EventPipe", b"S", 0, 0.0, 0.0)
    assert end_of(lambda _: [BLOCKED, server], is_replay=True) == 2
    worker = like(server, id=4, sleep=3.0)
    assert end_of(lambda _: [BLOCKED, server, worker], is_replay=True) == LIMIT


def test_the_apps_own_code_may_be_sleeping_on_the_finalizer_thread(end_of):
    """As in a ProcessExit handler, for which the main thread waits."""
    assert end_of(lambda _: [BLOCKED, FINALIZER], on=None) == LIMIT
    assert end_of(lambda _: [BLOCKED, like(FINALIZER, sleep=math.inf)], on=None) == 2
