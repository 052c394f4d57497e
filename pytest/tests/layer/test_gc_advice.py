"""The cost rules advise the flag that skips ObjectsAllocatedByClass only where it would help."""

import pytest

import launching
from corcheck.product import api, layout
from corcheck.session import preflight

SKIP = "HIGH_MONITOR_GC_SKIP_ALLOCATED_BY_CLASS_STATISTIC"
UNUSED, IDLE = "cost.unused-gc-events", "cost.idle-class-count"
FINALIZING, COMPACTING = "gc/basic-loses-finalizers", "gc/compacting"
QUIET, ATTACHING = "gc/generations", "attach/heap-walk"


@pytest.mark.parametrize(
    ("fault", "scenario", "major", "skips", "expected"),
    [
        ("decline-gc-reports", FINALIZING, 10, False, {UNUSED: ""}),
        ("decline-gc-reports", FINALIZING, 10, True, {UNUSED: "has no effect before .NET 11"}),
        ("decline-gc-reports", FINALIZING, 11, False, {UNUSED: "at less cost, add"}),
        ("decline-gc-reports", FINALIZING, 11, True, {}),
        ("decline-gc-reports", COMPACTING, 11, True, {UNUSED: ""}),
        ("decline-gc-reports", QUIET, 11, False, {}),  # it may yet use the moves, or nothing
        ("decline-class-counts", QUIET, 10, False, {}),
        ("decline-class-counts", ATTACHING, 11, False, {}),
    ],
)
def test_advice(tmp_path, fault, scenario, major, skips, expected):
    runtime, mask = preflight.one_runtime(str(major)), api.load().flags[SKIP] * skips
    settings = [("CORCHECK_FAULT", fault), ("CORCHECK_MASK", hex(mask))]
    check, directory = launching.scenario(scenario, runtime), tmp_path / "run"
    run = launching.run(layout.MISBEHAVING, check, directory, settings, layered=True, on=runtime)
    assert run.summary.tally.checks[UNUSED] > 0
    found = {rule: message for rule, message in run.findings if rule in (UNUSED, IDLE)}
    assert set(found) == set(expected)
    for rule, words in expected.items():
        assert words in found[rule]
        assert (SKIP in found[rule]) == bool(words)
