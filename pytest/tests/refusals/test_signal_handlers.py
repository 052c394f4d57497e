"""A call that fails in a signal handler is judged and reported without libc's heap."""

import re

import pytest
from scripting import TABLE

import launching

CALLS = {
    "walk": ("CORPROF_E_INCONSISTENT_WITH_FLAGS", ["call.missing-flag"]),
    "walk own-thread": ("CORPROF_E_INCONSISTENT_WITH_FLAGS", ["call.missing-flag"]),
    "walk flagged": ("CORPROF_E_STACKSNAPSHOT_ABORTED", []),
    "native-address": ("E_FAIL", []),
    "wild-id": ("E_INVALIDARG", ["id.invalid"]),
}


def interrupt(directory, orders, app="Harness.Observed"):
    """The answer, the handler's uses of the heap, and the rules that were broken."""
    subject = launching.subject("interrupter")
    settings = [("INTERRUPTER", orders), ("LD_PRELOAD", str(subject.library))]
    run = launching.run(subject, launching.app(app), directory, settings, layered=True)
    assert run.status == 0, run.lines
    ((answer, uses),) = re.findall(r"answer (\w+), heap uses (\d+)", "\n".join(run.lines))
    findings = [each for each in run.summary.findings if each.rule.family != "cost"]
    assert not any(each.method for each in findings), "the runtime was asked for a name"
    return int(answer, 0), int(uses), [each.rule.id for each in findings]


@pytest.mark.parametrize("call", CALLS)
def test_failure_in_a_handler_leaves_the_heap_alone(tmp_path, call):
    result, rules = CALLS[call]
    assert interrupt(tmp_path / "run", call) == (TABLE.results[result], 0, rules)


def test_an_id_of_a_collectible_module_is_not_named_in_a_handler(tmp_path):
    assert interrupt(tmp_path / "run", "collectible", "Signals.FromCollectible") == (0, 0, [])


def test_the_subject_sees_another_library_use_the_heap(tmp_path):
    assert interrupt(tmp_path / "run", "libc")[1] >= 2
