"""The reference survives every injection that the whole suite leads to."""

import whole_suite
from corcheck.system import host


def test_the_reference_survives(shell):
    # Many plans spend their time holding a thread, which leaves a core idle.
    ran = whole_suite.run(shell, "--inject", "--jobs", 3 * host.cores())
    assert ran.status == 0, ran.out
    facts = ran.json["injection"]
    assert facts["survived"] == facts["injected"] > 150
    assert "slow-start" in {run["kind"] for run in facts["runs"] if run["fired"]}
