"""Each fault of the misbehaving profiler trips its rule, and its legal twin does not."""

import os
from pathlib import Path

import pytest

import layered
from corcheck import api, arches, checkfile, layout
from corcheck.faults import FAULTS, NEAR_MISS
from corcheck.rules import RULES
from support import HANG_LIMIT

# These are about the whole process, and the harness judges them.
FAMILIES_WITHOUT_SITE = {"app", "load"}

# With no call site, the report has to explain these in some other way.
EXPLANATIONS = {
    "valid-but-wrong-il": "expected 5",
    "crash-in-callback": "ExceptionThrown",
    "hang-in-callback": "ModuleUnloadStarted",
}

# ci/matrix runs this file in the other cells too.
RUNTIME, ARCH = os.environ.get("FAULTS_RUNTIME", "10"), os.environ.get("FAULTS_ARCH", arches.host())
PLAIN = {
    name: fault for name, fault in FAULTS.items() if not fault.inject and fault.exists_on(ARCH)
}
each_fault = pytest.mark.parametrize("fault", PLAIN.values(), ids=PLAIN)


def run_fault(shell, fault, *arguments):
    check = layout.CHECKS / f"{fault.scenario}.check"
    return shell.run(check, "--fault", fault.name, "--runtime", RUNTIME, "--arch", ARCH, *arguments)


def errors_in(ran):
    return {each["rule"] for each in ran.json["findings"] if each["severity"] == "error"}


def status_for(errors):
    """A profiler that merely does not load has not been tested, so it has not failed."""
    never_loaded = {rule for rule in errors if RULES[rule].family == "load"}
    if errors - (never_loaded - {"load.initialize-crashed"}):
        return 1
    return 3 if never_loaded else 0


@each_fault
def test_fault_trips_its_rule(shell, fault):
    hangs = "app.hang" in {fault.rule.id, *fault.also}
    limit = int(HANG_LIMIT) * (1 if arches.host() == ARCH else 4)
    ran = run_fault(shell, fault, *(["--timeout", limit] if hangs else []))
    assert fault.rule.id in ran.rules, ran.out
    errors = fault.also | ({fault.rule.id} if fault.rule.severity == "error" else set())
    assert (errors_in(ran), ran.status) == (errors, status_for(errors)), ran.out
    assert fault.rule.id in ran.out

    if fault.rule.family == "app":
        assert EXPLANATIONS.get(fault.name, "") in ran.out
        assert "the profiler is at fault" in ran.out
    if fault.rule.family not in FAMILIES_WITHOUT_SITE:
        sites = [each["site"] for each in ran.json["findings"] if each["rule"] == fault.rule.id]
        assert all(sites), ran.out
        assert {Path(site["library"]).name for site in sites} == {layout.MISBEHAVING.library.name}


@each_fault
def test_near_miss_is_clean(shell, fault):
    ran = run_fault(shell, fault, "--env", NEAR_MISS)
    assert fault.rule.id not in ran.rules, ran.out
    errors = fault.near_miss_also
    assert (errors_in(ran), ran.status) == (errors, status_for(errors)), ran.out
    # A pass means that the near miss struck, and that the app ran and was judged.
    if not errors:
        assert ran.scenario["outcome"] == "passed"
    if fault.rule.family not in FAMILIES_WITHOUT_SITE:
        checked = {rule["id"]: rule["checked"] for rule in ran.json["rules"]}
        assert checked[fault.rule.id] > 0


def test_fault_that_never_fires_is_no_pass(shell):
    check = layout.CHECKS / "exceptions/catch-in-caller.check"
    ran = shell.run(check, "--fault", "hang-in-callback")
    assert (ran.status, ran.scenario["outcome"]) == (3, "not-exercised")
    assert "the fault never fired here" in ran.out


IN_IL = {name: fault for name, fault in PLAIN.items() if fault.rule.family == "il"}


@pytest.mark.parametrize("fault", IN_IL.values(), ids=IN_IL)
def test_catalogue_says_what_the_jit_does_unchecked(tmp_path, fault):
    check = checkfile.parse(layout.CHECKS / f"{fault.scenario}.check", api.load().flags)
    settings = [*check.settings, ("CORCHECK_FAULT", fault.name)]
    ran = layered.run(layout.MISBEHAVING, check.app, tmp_path / "run", settings, layered=False)
    assert "FaultFired" in layered.view("text", tmp_path / "run/trace")
    assert fault.jit == ("accepts" if ran.status == 0 else "rejects")
