"""The hook contract of arm64, on the real runtime; under QEMU unless this is such a machine.

A process costs seconds there, so the misbehaving profiler changes another register in each call.
"""

import re
import subprocess

import pytest

import launching
from corcheck.model.rule import NEAR_MISS
from corcheck.product import api, catalogue, layout
from corcheck.runtimes import dotnet, packs

ARCH = "arm64"
OWN_FAULTS = {name: fault for name, fault in catalogue.faults().items() if fault.arch == ARCH}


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


@pytest.fixture(scope="module")
def runtime():
    subprocess.run([layout.ROOT / "ci/setup", ARCH], check=True)
    subprocess.run([layout.ROOT / "ci/build", ARCH, "arm64-examples"], check=True)
    wanted = str(dotnet.DEFAULT_MAJOR)
    return dotnet.installed(wanted, ARCH) or packs.get(wanted, ARCH)


def misbehave(runtime, directory, check, settings, *, layer):
    """`corcheck run` would start a second process, to prove the cell."""
    run = launching.run(
        layout.MISBEHAVING, check, directory / "run", settings, layered=layer, on=runtime
    )
    assert run.report.expectations is not None
    assert run.fault_fired
    return run


def clobber(runtime, directory, hooks, methods, registers, *, layer):
    settings = [
        ("CORCHECK_INCLUDE", "\n".join(methods)),
        ("CORCHECK_FAULT", "clobber-argument-register"),
        ("CORCHECK_FAULT_REGISTER", ",".join(registers)),
        ("CORCHECK_FAULT_HOOKS", ",".join(hooks)),
    ]
    check = launching.app("Hooks.Rounds", api.load().flags["MONITOR_ENTERLEAVE"])
    return misbehave(runtime, directory, check, settings, layer=layer)


def in_words(register):
    name, _, upper = register.partition("-")
    return f"the upper half of {name}" if upper else name


@pytest.mark.parametrize("hooks", [["enter"], ["leave", "tailcall"]], ids=" ".join)
def test_each_register_is_flagged_in_just_the_hooks_that_must_keep_it(runtime, tmp_path, hooks):
    contract = {hook: CONTRACT[hook] for hook in hooks}
    # The layer drops warnings that come after many errors: hence two runs, and this order.
    in_turn = sorted(
        EVERY_REGISTER, key=lambda each: all(kept.get(each) != SPARE for kept in contract.values())
    )
    run = clobber(runtime, tmp_path, hooks, [PASS, RETURNS], in_turn, layer=True)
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
    runtime, tmp_path, hook, methods, calls_in_a_round, live
):
    by_round = [each for each in EVERY_REGISTER if each not in CALLEE_SAVED]
    by_call = [each for each in by_round for _ in range(calls_in_a_round)]
    wrong = clobber(runtime, tmp_path, [hook], [methods], by_call, layer=False).report.failures
    first_pass = [each for each in wrong if int(each.split()[0]) < len(by_round)]
    assert first_pass == [f"{by_round.index(each)} {each}" for each in live]


@pytest.mark.parametrize("near_miss", [False, True], ids=["fault", "near-miss"])
@pytest.mark.parametrize("fault", OWN_FAULTS.values(), ids=OWN_FAULTS)
def test_a_fault_of_arm64_trips_its_rule_and_its_near_miss_does_not(
    runtime, tmp_path, fault, near_miss
):
    settings = [("CORCHECK_FAULT", fault.name), *[NEAR_MISS] * near_miss]
    check = launching.scenario(fault.scenario, runtime)
    run = misbehave(runtime, tmp_path, check, settings, layer=True)
    assert run.report.failures == ()
    expected = set() if near_miss else {fault.rule.id}
    assert {rule for rule, _ in run.findings if not rule.startswith("cost.")} == expected
    assert "HookChecked hook=LEAVE" in run.view("text")


@pytest.mark.parametrize(
    ("fault", "arch"), [("hook-sets-direction-flag", "arm64"), ("clobber-spare-register", "x64")]
)
def test_a_fault_of_the_other_architecture_is_refused(shell, fault, arch):
    ran = shell.run("--fault", fault, "--arch", arch)
    ran.assert_refused(f"{fault} exists only on {catalogue.faults()[fault].arch}")


def test_a_third_partys_library_is_validated(runtime, shell):
    examples = "arm64-examples" if runtime.emulated else "examples"
    library = layout.BUILD / examples / "lib/libcall_counts.so"
    subject = ["--profiler", library, "--clsid", "8D3C5E71-4B2A-4F96-A1C7-C0C4EC000101"]
    ran = shell.run(layout.CHECKS / "hooks/aggregate-registers.check", "--arch", ARCH, *subject)
    assert (ran.status, ran.scenario["outcome"], ran.scenario["arch"]) == (0, "passed", ARCH), (
        ran.out
    )
    assert ran.rules == ["cost.no-precompiled-code"]
    checked = {rule["id"]: rule["checked"] for rule in ran.json["rules"]}
    assert all(checked[rule] > 0 for rule in ("hook.register", "hook.spare-register", "hook.fpcr"))
    assert checked["hook.mxcsr"] == checked["hook.direction-flag"] == 0
