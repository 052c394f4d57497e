"""The near misses of the faults that only --inject exposes survive the whole sweep."""

import pytest

from sweeping import HIDDEN, NEAR_MISS, run_fault

each_hidden = pytest.mark.parametrize("fault", HIDDEN.values(), ids=HIDDEN)


@each_hidden
def test_its_near_miss_survives(shell, fault):
    ran = run_fault(shell, fault, "--inject", "--env", NEAR_MISS)
    assert ran.status == 0, ran.out
    struck = {run["kind"] for run in ran.json["injection"]["runs"] if run["outcome"] == "passed"}
    assert fault.inject in struck
    assert fault.rule.id not in ran.rules
