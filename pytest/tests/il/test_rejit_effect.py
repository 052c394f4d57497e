"""ReJIT requests that never take effect."""

import pytest
from editing import FIVE, Edits

E_FAIL = 0x80004005


def script(steps, method, at="jit:Signal", request="RequestReJIT", *, with_body=True):
    edits = Edits(at)
    edits.steps = steps
    edits.rejit(method, request)
    if with_body:
        edits.place = f"rejit:{method}"
        edits.body(FIVE)
    return edits


def failing():
    edits = script("Signal Add", "Add")
    edits.answer(E_FAIL)
    return edits


def reverted():
    edits = script("Long", "Long")
    edits.place = "jitted:Signal"
    edits.rejit("Long", "RequestRevert")
    return edits


def only_flags():
    edits = script("Signal Add", "Add", with_body=False)
    edits.place = "rejit:Add"
    edits.call("SetCodegenFlags", 1)
    return edits


def second_attempt():
    """As New Relic's agent does for a generic method."""
    edits = script("Add Signal Add Wait Loop Add", "Add", with_body=False)
    edits.place = "jit:Loop"
    edits.rejit("Add")
    edits.place = "rejit-again:Add"
    edits.body(FIVE)
    return edits


def with_its_inliner():
    edits = script("Inliner Signal LongInliner", "Small")
    edits.place = "jit:Signal"
    edits.rejit("Inliner")
    return edits


LOST = {
    "gave no body": lambda: script("Signal Add", "Add", with_body=False),
    "returned E_FAIL": failing,
    "had already begun": lambda: script("Long", "Long"),
    "inline it into Harness.Edited::EditedInliner": lambda: script(
        "Inliner Signal LongInliner", "Small"
    ),
}
FINE = {
    "takes effect": lambda: script("Signal Add", "Add"),
    "never runs again": lambda: script("Add Signal Wait", "Add"),
    "its inliner never runs again": lambda: script("Inliner Signal Wait", "Small"),
    "is called again": lambda: script("Long Long", "Long"),
    "is reverted": reverted,
    "gets its body at a second attempt": second_attempt,
    "changes only flags": only_flags,
    "with its inliner": with_its_inliner,
    "with all inliners": lambda: script(
        "Inliner Signal LongInliner", "Small", request="RequestReJITWithInliners"
    ),
}


@pytest.mark.parametrize("cause", LOST)
def test_the_warning_says_why(tmp_path, cause):
    played = LOST[cause]().play(tmp_path)
    assert played.verdicts == ["warning rejit.no-effect"]
    assert cause in played.findings[0].message
    assert "libsubject_editing" in played.findings[0].stack[0].library


@pytest.mark.parametrize("case", FINE)
def test_no_warning(tmp_path, case):
    played = FINE[case]().play(tmp_path)
    assert played.verdicts == []
    assert played.run.summary.tally.checks["rejit.no-effect"] > 0
