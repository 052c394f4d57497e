"""One self-test for each register, both ways, on the real runtime for x64."""

import re

import pytest

import launching
from corcheck.product import layout
from corcheck.system import host

pytestmark = pytest.mark.skipif(host.arch() != "x64", reason="test_arm64.py has these for arm64")

VECTORS = [f"xmm{n}" for n in range(16)]
INTEGERS = ["rax", "rbx", "rcx", "rdx", "rsi", "rdi", "rbp", *(f"r{n}" for n in range(8, 16))]
UPPER_HALVES = [f"{name}-upper" for name in [*VECTORS, "ymm0", "ymm1", "ymm2", "ymm15"]]
EVERY_REGISTER = [*INTEGERS, *VECTORS, *UPPER_HALVES, "flags"]

ARGUMENTS = ["rdi", "rsi", "rdx", "rcx", "r8", "r9", *VECTORS[:8]]
RESULTS = ["rax", "rdx", "xmm0", "xmm1"]
WIDE = ["xmm0-upper", "xmm1-upper", "ymm0-upper", "ymm1-upper"]
CALLEE_SAVED = dict.fromkeys(["rbx", "rbp", "r12", "r13", "r14", "r15"], "hook.callee-saved")
AT_EXIT = CALLEE_SAVED | dict.fromkeys(RESULTS, "hook.register")
CONTRACT = {
    "enter": CALLEE_SAVED
    | dict.fromkeys(ARGUMENTS, "hook.register")
    | dict.fromkeys(["r14", "r15"], "hook.id-register"),
    "leave": AT_EXIT,
    "tailcall": AT_EXIT | dict.fromkeys(WIDE, "hook.register"),
}


def clobber(directory, scenario, register, hooks, layer):
    settings = [
        ("CORCHECK_FAULT", "clobber-argument-register"),
        ("CORCHECK_FAULT_REGISTER", register),
        ("CORCHECK_FAULT_HOOKS", ",".join(hooks)),
    ]
    check = launching.scenario(f"hooks/{scenario}")
    run = launching.run(layout.MISBEHAVING, check, directory / "run", settings, layered=layer)
    assert run.fault_fired
    return run


@pytest.mark.parametrize("register", EVERY_REGISTER)
def test_a_register_is_flagged_in_just_the_hooks_that_must_keep_it(tmp_path, register):
    ran = clobber(tmp_path, "tailcall-registers", register, CONTRACT, layer=True)
    assert (ran.status, ran.report.failures) == (0, ())  # the layer repairs it

    assert set(ran.summary.tally.calls("hook")) == {f"direct {hook}" for hook in CONTRACT}
    flagged = []
    for rule, message in ran.findings:
        if not rule.startswith("cost."):
            hook, upper, name = re.fullmatch(
                r"the (\w+) hook changed (the upper half of )?(\w+)", message
            ).groups()
            assert name + "-upper" * bool(upper) == register
            flagged.append((hook, rule))
    expected = [(hook, kept[register]) for hook, kept in CONTRACT.items() if register in kept]
    assert sorted(flagged) == expected


@pytest.mark.parametrize(
    ("scenario", "hook", "register"),
    [
        *(("argument-registers", "enter", register) for register in ARGUMENTS),
        *(("return-registers", "leave", register) for register in RESULTS),
        *(("tailcall-registers", "tailcall", register) for register in RESULTS),
        *(("tailcall-vectors", "tailcall", register) for register in WIDE),
    ],
)
def test_without_the_layer_the_app_notices(tmp_path, scenario, hook, register):
    ran = clobber(tmp_path, scenario, register, [hook], layer=False)
    assert ran.report.failures


def test_a_hook_with_info_may_overwrite_all_that_c_may(shell):
    check = layout.CHECKS / "hooks/version-3-with-info.check"
    reference = ["--profiler", layout.REFERENCE.library, "--clsid", layout.REFERENCE.clsid]
    ran = shell.run(check, *reference, "--env", "CORCHECK_DIRTY_REGISTERS=1")
    assert (ran.status, ran.scenario["outcome"]) == (0, "passed"), ran.out
    assert [rule for rule in ran.rules if rule.startswith("hook.")] == []
    assert {rule["id"]: rule["checked"] for rule in ran.json["rules"]}["hook.errno"] > 0
