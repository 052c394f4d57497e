"""A process may end during a detach. That is stuck only if a callback had held it up for long."""

import signal
from dataclasses import replace
from types import SimpleNamespace

import pytest

from corcheck.judge import layered
from corcheck.model.ending import Ending
from corcheck.model.evidence import Exit, Process
from corcheck.model.summary import Call
from corcheck.model.tally import Activity
from corcheck.product import catalogue

SECOND = 10**9
REQUESTED, REAPED = 100 * SECOND, 110 * SECOND
CRASH = -signal.SIGSEGV
PENDING = replace(catalogue.finding("life.detach-stuck", "it never happened"), since_ns=REQUESTED)


@pytest.mark.parametrize(
    ("callback", "began", "ending", "is_stuck"),
    [
        ("ExceptionThrown", REQUESTED - SECOND, Ending(0), True),
        ("ProfilerDetachSucceeded", REQUESTED + SECOND, Ending(0), True),
        ("ProfilerDetachSucceeded", REAPED - SECOND, Ending(0), False),
        # The rest of the time went on the crash dump.
        ("ExceptionThrown", REQUESTED - SECOND, Ending(CRASH, REQUESTED + SECOND), False),
        ("ExceptionThrown", REQUESTED - SECOND, Ending(CRASH, REAPED - SECOND), True),
    ],
)
def test_only_the_time_in_which_a_callback_held_it_up_counts(callback, began, ending, is_stuck):
    running = Call("t1:main", Activity("callback", callback), since_ns=began)
    summary = SimpleNamespace(
        findings=[PENDING], in_progress=[running], describe_in_progress=lambda: callback
    )
    found = layered.findings_of(
        Process(1, summary=summary, ending=ending), Exit(ending.status, 1, REAPED)
    )
    assert len(found) == is_stuck
