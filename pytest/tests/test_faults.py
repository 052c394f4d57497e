"""Each fault of the misbehaving profiler fails the suite, and the report says why."""

import pytest

from corcheck import layout
from corcheck.faults import FAULTS
from support import HANG_LIMIT

CAUGHT_BY = {
    "clobber-argument-register": ("hooks/argument-registers", "expected"),
    "clobber-return-register": ("hooks/return-registers", "expected"),
    "invalid-il": ("rewrite/entry-and-exit", "InvalidProgramException"),
    "crash-in-callback": ("exceptions/catch-in-caller", "in progress: ExceptionThrown"),
    "hang-in-callback": ("loader/collectible-unload", "in progress: ModuleUnloadStarted"),
}
ARGUMENT_REGISTERS = ["rdi", "rsi", "rdx", "rcx", "r8", "r9", *(f"xmm{n}" for n in range(8))]
RETURN_REGISTERS = ["rax", "rdx", "xmm0", "xmm1"]


def run_fault(shell, fault, scenario, *arguments):
    return shell.run(layout.CHECKS / f"{scenario}.check", "--fault", fault, *arguments)


@pytest.mark.parametrize("fault", FAULTS)
def test_fault_fails_the_run(shell, fault):
    scenario, explanation = CAUGHT_BY[fault]
    ran = run_fault(shell, fault, scenario, "--timeout", HANG_LIMIT)
    assert (ran.status, ran.rules) == (1, [FAULTS[fault].rule.id])
    assert explanation in ran.out
    assert "the profiler is at fault" in ran.out


@pytest.mark.parametrize(
    ("fault", "scenario", "register"),
    [
        *(("clobber-argument-register", "argument-registers", r) for r in ARGUMENT_REGISTERS),
        *(("clobber-return-register", "return-registers", r) for r in RETURN_REGISTERS),
        *(("clobber-return-register", "tailcall-registers", r) for r in RETURN_REGISTERS),
    ],
)
def test_every_register_is_watched(shell, fault, scenario, register):
    setting = f"--env=CORCHECK_FAULT_REGISTER={register}"
    ran = run_fault(shell, fault, f"hooks/{scenario}", setting)
    assert ran.status == 1, ran.out
    assert "app.wrong-result" in ran.rules


def test_fault_that_never_fires_is_no_pass(shell):
    ran = shell.run(shell.check("Throws"), "--fault", "invalid-il")
    assert (ran.status, ran.scenario["outcome"]) == (3, "not-exercised")
    assert "the fault never fired here" in ran.out


def test_catalogues_agree(shell):
    faults = shell.corcheck("faults", "--json", "report.json")
    rules = shell.corcheck("rules", "--json", "report.json")
    assert [fault["name"] for fault in faults.json["faults"]] == list(CAUGHT_BY)
    severity = {rule["id"]: rule["severity"] for rule in rules.json["rules"]}
    for fault in faults.json["faults"]:
        assert severity[fault["rule"]] == "error"
        assert fault["name"] in faults.out
        assert fault["rule"] in rules.out
