"""The hook contract of arm64, register by register.

An emulated process costs seconds, so the misbehaving profiler changes a new register in each call.
"""

import re

import pytest

import launching
from corcheck.product import api
from on_arm64 import misbehave, runtime


def whole(numbers):
    return [name for n in numbers for name in (f"v{n}", f"v{n}-upper")]


EVERY_REGISTER = [*(f"x{n}" for n in range(30)), *whole(range(32)), "flags"]
ARGUMENTS = [*(f"x{n}" for n in range(9)), *whole(range(8))]
PASSED_ON = [name for name in ARGUMENTS if not name.endswith("-upper")]
RESULTS = ["x0", "x1", *whole(range(4))]
CALLEE_SAVED = [*(f"x{n}" for n in range(19, 30)), *(f"v{n}" for n in range(8, 16))]

SPARE = "hook.spare-register"
PASSING = dict.fromkeys(CALLEE_SAVED, "hook.callee-saved") | dict.fromkeys(
    ARGUMENTS, "hook.register"
)
CONTRACT = {
    "enter": PASSING,
    "leave": PASSING | dict.fromkeys(set(ARGUMENTS) - set(RESULTS), SPARE),
    "tailcall": PASSING | dict.fromkeys(set(ARGUMENTS) - set(PASSED_ON), SPARE),
}
PASS, RETURNS = "Hooks.Rounds::Pass*", "Hooks.Rounds::Return*"


def clobber(directory, hooks, methods, registers, *, layer):
    settings = [
        ("CORCHECK_INCLUDE", "\n".join(methods)),
        ("CORCHECK_FAULT", "clobber-argument-register"),
        ("CORCHECK_FAULT_REGISTER", ",".join(registers)),
        ("CORCHECK_FAULT_HOOKS", ",".join(hooks)),
    ]
    check = launching.app("Hooks.Rounds", api.load().flags["MONITOR_ENTERLEAVE"])
    return misbehave(directory, check, settings, layer=layer)


def in_words(register):
    name, _, upper = register.partition("-")
    return f"the upper half of {name}" if upper else name


@pytest.mark.parametrize("hooks", [["enter"], ["leave", "tailcall"]], ids=" ".join)
def test_each_register_is_flagged_in_just_the_hooks_that_must_keep_it(tmp_path, hooks):
    contract = {hook: CONTRACT[hook] for hook in hooks}
    # The layer drops warnings that come after many errors: hence two runs, and this order.
    in_turn = sorted(
        EVERY_REGISTER, key=lambda each: all(kept.get(each) != SPARE for kept in contract.values())
    )
    run = clobber(tmp_path, hooks, [PASS, RETURNS], in_turn, layer=True)
    assert run.report.failures == ()  # the layer repairs it

    assert {found for found in run.findings if not found[0].startswith("cost.")} == {
        (rule, f"the {hook} hook changed {in_words(register)}")
        for hook, kept in contract.items()
        for register, rule in kept.items()
    }

    # Each call was blamed for its own register alone. The log leaves warnings out.
    log = run.view("text")
    for hook, kept in contract.items():
        calls = re.findall(rf'HookChecked hook={hook.upper()} .* changed="(.*)"', log)
        errors = {register for register, rule in kept.items() if rule != SPARE}
        expected = [in_words(each) if each in errors else "" for each in in_turn]
        assert calls[: len(expected)] == expected


@pytest.mark.parametrize(
    ("hook", "methods", "calls_in_a_round", "live"),
    [
        ("enter", PASS, 1, ARGUMENTS),
        ("leave", RETURNS, 2, RESULTS),
        ("tailcall", PASS, 1, PASSED_ON),
    ],
    ids=["enter", "leave", "tailcall"],
)
def test_without_the_layer_the_app_notices_just_the_errors(
    tmp_path, hook, methods, calls_in_a_round, live
):
    by_round = [each for each in EVERY_REGISTER if each not in CALLEE_SAVED]
    by_call = [each for each in by_round for _ in range(calls_in_a_round)]
    wrong = clobber(tmp_path, [hook], [methods], by_call, layer=False).report.failures
    first_pass = [each for each in wrong if int(each.split()[0]) < len(by_round)]
    assert first_pass == [f"{by_round.index(each)} {each}" for each in live]


@pytest.mark.parametrize(
    ("register", "harms"), [("v0-upper", False), ("v1-upper", False), ("v1", True)]
)
def test_a_computed_vector_needs_only_its_lower_half_kept_at_a_tail_call(tmp_path, register, harms):
    """The JIT saves the upper half itself, which is why changing that is only a warning."""
    settings = [
        ("CORCHECK_FAULT", "clobber-argument-register"),
        ("CORCHECK_FAULT_REGISTER", register),
        ("CORCHECK_FAULT_HOOKS", "tailcall"),
    ]
    check = launching.scenario("hooks/tailcall-vectors", runtime())
    assert bool(misbehave(tmp_path, check, settings, layer=False).report.failures) == harms
