"""The faults that only --inject exposes."""

import re
import shlex

import pytest

from corcheck.inject import kinds
from support import consequences
from sweeping import HIDDEN, errors, run_fault

# test_shortages.py has the one that is only a warning.
FATAL = {name: fault for name, fault in HIDDEN.items() if fault.severity == "error"}
each_hidden = pytest.mark.parametrize("fault", FATAL.values(), ids=FATAL)


def test_every_kind_of_injection_has_a_fault():
    assert {fault.inject for fault in HIDDEN.values()} == set(kinds.by_name())


@each_hidden
def test_only_injection_exposes_it_and_the_printed_command_replays_it(shell, fault):
    assert run_fault(shell, fault).status == 0
    ran = run_fault(shell, fault, "--inject")
    assert (ran.status, errors(ran, injected=False)) == (1, []), ran.out
    expected = {fault.rule.id, *consequences(fault)}
    assert {each["rule"] for each in errors(ran, injected=True)} == expected
    facts = ran.json["injection"]
    exposing = {run["kind"] for run in facts["runs"] if run["outcome"] == "failed"}
    # A delay is any race's second chance.
    assert exposing - {"delay"} <= {fault.inject} <= exposing
    assert facts["survived"] < facts["injected"]

    printed = next(line for line in ran.out.split("\n") if line.startswith("  replay: "))
    again = shell.finish(shell.start(shlex.split(printed.removeprefix("  replay: "))))
    assert again.status == 1, again.out
    assert re.search(
        rf"^ *(error: )?{fault.rule.id}: ", again.out, re.M
    )  # perhaps as a consequence
