"""What the threads of a hang prove, and that the frames which only illustrate change no key."""

import dataclasses

import pytest

from corcheck.judge import endings, hangs
from corcheck.judge.gate.key import Key
from corcheck.model.cell import Cell
from corcheck.model.ending import Ending, Lock, Place, Thread
from corcheck.model.finding import Frame
from corcheck.model.result import Result
from corcheck.model.summary import Call
from corcheck.model.tally import Activity
from corcheck.reports.json_report import finding_alone

SECOND = 10**9
NOW = 100 * SECOND
NATIVE = Frame("/libagent.so", 16, "add_module")


def thread(number, holds=(), awaits=None, *, is_locking=False):
    held = tuple(Lock(address, ()) for address in holds)
    awaited = awaits and Lock(awaits, ())
    return Thread(number, "", number, "ModuleLoadFinished", (NATIVE,), held, awaited, is_locking)


def judged(threads, seconds):
    """Thread 1 has been in its callback for SECONDS."""
    call = Call("t1:main", Activity("callback", "ModuleLoadFinished"), 1, NOW - seconds * SECOND)
    return hangs.with_threads(endings.hang(20), Ending(at_ns=NOW, threads=tuple(threads)), [call])


@pytest.mark.parametrize(
    ("threads", "seconds", "is_proven"),
    [
        ([thread(2, [1], 2), thread(3, [2], 3), thread(4, [3], 1)], 0, True),
        ([thread(2, [1], 1)], 0, True),
        ([thread(1, [], 1)], 10, True),
        ([thread(1, is_locking=True)], 10, True),
        ([thread(1, [1]), thread(2, [], 1)], 10, True),
        ([thread(1, [1], 2), thread(2, [2], 3), thread(3, [3])], 1, False),
        ([thread(1, [1]), thread(2, [2])], 10, False),
        ([thread(1), thread(2, [], 1), thread(3, [1])], 10, False),
    ],
)
def test_only_an_endless_wait_for_a_lock_blames_the_profiler(threads, seconds, is_proven):
    assert hangs.is_profilers_deadlock(judged(threads, seconds)) == is_proven


def test_threads_in_one_place_are_shown_once():
    (group,) = judged([thread(number) for number in range(2, 300)], 0).related
    assert group.title.startswith("threads 2 ")


def test_frames_that_vary_from_run_to_run_are_no_part_of_a_key():
    def keys(found):
        found = dataclasses.replace(found, message="the app died of SIGSEGV")
        stored = Key.of_record(finding_alone(found) | {"scenario": "a/b"})
        return Key.of(found, Result("a/b", Cell(runtime=10), None)), stored

    crash, run = endings.crash(-11), Frame("", 0, "App::Run()", managed=True)
    plain = endings.with_stack(crash, Place(stack=(NATIVE,)))
    assert keys(endings.with_stack(crash, Place(stack=(NATIVE, run)))) == keys(plain)
    in_runtime = Place(stack=(Frame("/libcoreclr.so", 32, "walk"),) * 2, in_profiler=False)
    assert keys(endings.with_stack(crash, in_runtime)) == keys(crash) != keys(plain)
    assert keys(judged([thread(1)], 0)) == keys(endings.hang(20))
