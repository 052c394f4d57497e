"""A body that the JIT rejects is reported, though the app catches the exception."""

import shutil

import pytest
from editing import (
    CALL,
    FIVE,
    GENERIC,
    INT32,
    LDC_0,
    LDTOKEN,
    POP,
    RET,
    STATIC,
    STRING,
    VALUETYPE,
    Edits,
)

import launching
from corcheck.product import layout
from support import app_command

REJECTED = ["error il.jit-rejected"]
TIERING = {
    "DOTNET_TieredCompilation": "1",
    "DOTNET_TieredPGO": "0",
    "DOTNET_TC_CallCountThreshold": "2",
    "DOTNET_TC_CallCountingDelayMs": "0",
}


def call_into(edits, assembly, name="Answer"):
    owner = edits.reference(edits.assembly(assembly), "Plugin.Greeter")
    code = [CALL, edits.member(owner, name, [STATIC, 0, INT32]), POP]
    edits.apply()
    return code


@pytest.mark.parametrize("place", ["load:Scenarios.dll", "jit:Add", "rejit:Add"])
def test_the_finding_has_the_exception_the_listings_and_the_call_site(tmp_path, place):
    edits = Edits()
    edits.steps = "Add Add"
    if place == "rejit:Add":
        edits.place = "jitted:Early"
        edits.rejit("Add")
    edits.place = place
    edits.body([*call_into(edits, "Absent"), *FIVE])
    played = edits.play(tmp_path)
    assert played.outcomes == ["FileNotFoundException"] * 2
    assert played.verdicts == REJECTED
    assert played.rejections == ["il.jit-rejected"]
    (finding,) = played.findings
    assert "System.IO.FileNotFoundException" in finding.message
    assert "Absent" in finding.message
    assert (finding.count, finding.method) == (2, "Harness.Edited::EditedAdd(int32, int32)")
    assert "IL before" in finding.history
    assert "=> IL_0000: call Plugin.Greeter::Answer()" in finding.history
    assert "libsubject_editing" in finding.stack[0].library


def test_exec_fails_although_the_app_ends_well(shell):
    edits = Edits()
    edits.body([*call_into(edits, "Absent"), *FIVE])
    subject = launching.subject("editing")
    named = [f"--profiler={subject.library}", f"--clsid={subject.clsid}"]
    ran = shell.exec(*named, "--", *app_command("Edited"), env={"EDITS": "\n".join(edits.lines)})
    assert (ran.status, ran.scenario["app_exit"], ran.errors) == (1, 0, ["il.jit-rejected"])


@pytest.mark.parametrize(("step", "severity"), [("Add", "error"), ("Dependent", "warning")])
def test_an_exception_that_names_nothing_needs_a_known_original(tmp_path, step, severity):
    edits = Edits(f"jit:{step}")
    edits.steps = step
    against_constraint = [GENERIC, VALUETYPE, edits.core("System.Nullable`1"), 1, STRING]
    edits.body([LDTOKEN, edits.spec(against_constraint), POP, *FIVE])
    played = edits.play(tmp_path)
    assert played.outcomes == ["TypeLoadException"]
    assert played.verdicts == [f"{severity} il.jit-rejected"]
    assert len(played.rejections) == (severity == "error")


def test_an_invalid_program_that_the_verifier_passes(tmp_path):
    edits = Edits()
    edits.body([0xFE, 0x00, POP, *FIVE])  # arglist, with no varargs
    played = edits.play(tmp_path)
    assert (played.outcomes, played.verdicts) == (["InvalidProgramException"], REJECTED)
    assert "System.InvalidProgramException" in played.findings[0].message


@pytest.mark.parametrize(
    ("name", "outcome", "verdicts"),
    [("Answer", "5", []), ("Question", "MissingMethodException", REJECTED)],
)
def test_an_exception_inside_the_jit_is_not_its_failure(tmp_path, name, outcome, verdicts):
    edits = Edits()
    edits.steps = "Resolver Add"
    edits.body([*call_into(edits, "Plugin", name), *FIVE])
    played = edits.play(tmp_path)
    assert (played.outcomes, played.verdicts) == (["0", outcome], verdicts)
    assert all(f"Plugin.Greeter.{name}()" in each.message for each in played.findings)


@pytest.mark.parametrize(("method", "step"), [("Add", "Hot"), ("Loop", "Loop")])
def test_a_failure_at_tier_up_or_in_mid_loop(tmp_path, method, step):
    edits = Edits(f"again:{method}")
    edits.steps, edits.settings = step, TIERING
    # At on-stack replacement the JIT starts in mid-method, at an offset of the old body.
    edits.body([*[0] * 32, *call_into(edits, "Absent"), *FIVE])
    played = edits.play(tmp_path)
    assert played.verdicts == [*REJECTED, "warning il.rewritten-late"]
    assert played.rejections == ["il.jit-rejected"]


def app_copy(directory, change=lambda image: image):
    """It lacks its helper assembly."""
    copy = shutil.copy(layout.RUNNER.with_name("Scenarios.dll"), directory / "Scenarios.dll")
    copy.write_bytes(change(copy.read_bytes()))
    return {"CORCHECK_ASSEMBLY": str(copy)}


def keep_first_call(edits, step, owner, callee, arguments=()):
    edits.steps = step
    method = edits.method(edits.own("Edited"), f"Edited{step}")
    edits.body([0, *arguments, CALL, callee(owner), RET], method)


def test_a_missing_dependency_of_the_app_is_not_the_profilers(tmp_path):
    edits = Edits()
    edits.settings = app_copy(tmp_path)
    helper = edits.reference(edits.assembly("Corcheck.Helper"), "Corcheck.Wrapping")
    keep_first_call(
        edits, "Dependent", helper, lambda it: edits.member(it, "get_IsActive", [STATIC, 0, 2])
    )
    played = edits.play(tmp_path)
    assert (played.outcomes, played.verdicts) == (["FileNotFoundException"], [])
    assert played.run.summary.tally.checks["il.jit-rejected"] == 1


def test_an_original_that_the_platform_cannot_compile_is_not_the_profilers(tmp_path):
    edits = Edits()
    keep_first_call(
        edits, "Vararg", edits.own("Edited"), lambda it: edits.method(it, "Variadic"), [LDC_0]
    )
    played = edits.play(tmp_path)
    assert (played.outcomes, played.verdicts) == (["InvalidProgramException"], [])


def test_an_invalid_original_is_not_the_profilers(tmp_path):
    constant = bytes([0x20, 0xED, 0x5E, 0, 0, RET])
    edits = Edits("jit:Dependent")
    edits.steps = "Dependent"
    edits.settings = app_copy(tmp_path, lambda it: it.replace(constant, bytes([POP] * 5 + [RET])))
    edits.body([0xFE, 0x00, POP, *FIVE])
    played = edits.play(tmp_path)
    assert (played.outcomes, played.verdicts) == (["InvalidProgramException"], [])
