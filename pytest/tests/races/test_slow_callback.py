"""`cost.slow-callback` counts running and blocking, and not waiting for a core.

A `crowded` subject shares one core with sixteen spinning threads until its callback returns.
"""

import pytest

import launching

LIMIT_MILLISECONDS = 200


def slow_callbacks(directory, orders):
    check = launching.scenario("exceptions/catch-in-caller")
    subject = launching.subject("slow")
    ran = launching.run(subject, check, directory / "run", [("SLOW", orders)], layered=True)
    assert ran.status == 0
    (taken,) = (int(line.split()[-1]) for line in ran.lines if line.startswith("slow for "))
    assert taken > LIMIT_MILLISECONDS
    return [message.split()[0] for rule, message in ran.findings if rule == "cost.slow-callback"]


@pytest.mark.parametrize("orders", ["burn", "sleep", "slices", "lock", "pipe", "crowded sleep"])
def test_running_and_blocking_count(tmp_path, orders):
    assert slow_callbacks(tmp_path, orders) == ["ExceptionThrown"]


@pytest.mark.parametrize("orders", ["crowded queue", "crowded blink queue"])
def test_waiting_for_a_core_does_not_count(tmp_path, orders):
    assert slow_callbacks(tmp_path, orders) == []


def test_time_in_a_call_to_the_runtime_is_not_the_callers(tmp_path):
    assert slow_callbacks(tmp_path, "nested") == ["StackSnapshotCallback"]
