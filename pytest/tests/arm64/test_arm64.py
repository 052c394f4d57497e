"""The faults that only arm64 has, and a third party's profiler there."""

import pytest

import launching
from corcheck.model.rule import NEAR_MISS
from corcheck.product import catalogue, layout
from on_arm64 import ARCH, misbehave, runtime

OWN_FAULTS = {name: fault for name, fault in catalogue.faults().items() if fault.arch == ARCH}


@pytest.mark.parametrize("near_miss", [False, True], ids=["fault", "near-miss"])
@pytest.mark.parametrize("fault", OWN_FAULTS.values(), ids=OWN_FAULTS)
def test_a_fault_of_arm64_trips_its_rule_and_its_near_miss_does_not(tmp_path, fault, near_miss):
    settings = [("CORCHECK_FAULT", fault.name), *[NEAR_MISS] * near_miss]
    check = launching.scenario(fault.scenario, runtime())
    run = misbehave(tmp_path, check, settings, layer=True)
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


def test_a_third_partys_library_is_validated(shell):
    examples = "arm64-examples" if runtime().emulated else "examples"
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
