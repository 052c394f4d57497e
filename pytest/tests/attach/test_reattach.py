"""The layer stays loaded when its subject goes, and must not hold one stay against the next.

The subject is profiler/tests/subjects/returning.c.
"""

import dataclasses

import launching
from corcheck.product import layout

RETURNING = launching.subject("returning")
# This app attaches through its own diagnostics port, and again whenever the profiler goes.
ATTACHING = dataclasses.replace(launching.app("Attach.ReusedIds"), attaches=2)


def run(directory, check, variant, *settings):
    settings = [("RETURNING", variant), *settings]
    ran = launching.run(RETURNING, check, directory / "run", settings, layered=True)
    assert ran.status == 0, ran.lines
    return ran


def places_of(text, ran):
    return [place for place, line in enumerate(ran.view("text").splitlines()) if text in line]


def test_a_rewrite_starts_from_its_first_stage_in_each_attachment(tmp_path):
    ran = run(tmp_path, ATTACHING, "body")
    first, second = places_of(" InitializeForAttach info=", ran)
    rewritten = places_of('RewriteReached stage="rewritten"', ran)
    assert [place > second for place in rewritten] == [False, True]
    assert rewritten[0] > first


def test_an_overrun_block_is_reported_by_the_attachment_that_allocated_it(tmp_path):
    ran = run(tmp_path, ATTACHING, "block", ("CORCHECK_DETACH", "call:returning_leave"))
    calls = ran.summary.tally.calls("callback")
    assert (calls["InitializeForAttach"], calls["Shutdown"]) == (2, 1)
    (finding,) = places_of('rule="il.block-overrun"', ran)
    (unloaded,) = places_of("SubjectUnloaded detach=1 still_mapped=false", ran)
    assert finding < unloaded
    # The first block at the detach; the second when it is set, and again at Shutdown.
    assert ran.summary.tally.checks["il.block-overrun"] == 3


def test_the_mapper_of_a_failed_start_is_not_called_in_the_next(tmp_path):
    """The runtime allows no hooks after an attach. But when the main profiler fails at start-up,
    it goes on to the list of notification profilers, whose entry may then take the main place."""
    (tmp_path / "layer.so").symlink_to(layout.LAYER)  # that list cannot quote a path
    listed = [
        ("CORECLR_ENABLE_NOTIFICATION_PROFILERS", "1"),
        ("CORECLR_NOTIFICATION_PROFILERS", f"../layer.so={RETURNING.clsid};"),
    ]
    ran = run(tmp_path, launching.app("Exceptions.CatchInCaller"), "hooks", *listed)
    calls = ran.summary.tally.calls("callback")
    assert (calls["Initialize"], ran.lines) == (2, [])
    assert calls["FunctionHookWithInfo"] > 0
