"""The types and members that a new body refers to. The runtime is the oracle for every case."""

import pytest
from editing import CALL, FIVE, INT32, KEEP, LDSFLD, NUMBER, OPEN, POP, RET, SHARED, STATIC, Edits
from member_cases import CASES

TOGETHER = [name for name, case in CASES.items() if not case.alone]


def play(directory, names):
    """A method that the profiler defines has no earlier body, so the layer contains nothing."""
    edits, steps = Edits(), []
    for name in names:
        outer, _, inner = CASES[name].user.partition("+")
        user = edits.own(inner, edits.own(outer)) if inner else edits.own(outer)
        edits.new_method(user, name, [*CASES[name].write(edits), *FIVE])
        steps.append(f"Harness.{CASES[name].user}::{name}")
    edits.steps = " ".join(steps)
    return edits.play(directory)


@pytest.mark.parametrize(
    "names",
    [TOGETHER, *([name] for name in CASES if name not in TOGETHER)],
    ids=lambda names: "together" if names is TOGETHER else names[0],
)
def test_a_reference_is_reported_if_the_runtime_refuses_it(tmp_path, names):
    played = play(tmp_path, names)
    assert dict(zip(names, played.outcomes, strict=True)) == {n: CASES[n].outcome for n in names}
    errors = [each for each in played.findings if each.method and each.severity == "error"]
    found = sorted((each.method.split("::")[1].rstrip("()"), each.rule.id) for each in errors)
    assert found == sorted((name, CASES[name].rule) for name in names if CASES[name].rule)


@pytest.mark.parametrize("place", ["load:Scenarios.dll", "jit:Add", "rejit:Add"])
def test_the_method_keeps_its_last_good_body(tmp_path, place):
    edits = Edits("jitted:Early")
    if place == "rejit:Add":
        edits.rejit("Add")
    edits.place = place
    edits.body([CALL, edits.member(edits.own("Loaded"), "Open", [STATIC, 0, 0x0A]), POP, *FIVE])
    played = edits.play(tmp_path)
    assert (played.outcomes, played.verdicts) == (["5"], ["error il.missing-member"])
    assert played.rejections == ["il.missing-member"]
    (finding,) = played.findings
    assert finding.contained
    assert all(part in finding.message for part in ("int64", "int32", '"Open"'))
    assert "=> IL_0000: call" in finding.history


def test_a_member_may_be_defined_after_the_body_that_uses_it(tmp_path):
    edits = Edits()
    edits.body([CALL, edits.member(edits.own("Fresh"), "Probe", NUMBER), RET])
    edits.place = "jit:Early"
    edits.new_method(edits.own("Fresh"), "Probe", [0x1C, RET])
    edits.apply()
    played = edits.play(tmp_path)
    assert (played.outcomes, played.verdicts) == (["6"], [])


def test_a_rejit_may_open_a_member_after_it_has_set_the_body(tmp_path):
    edits = Edits("jitted:Early")
    edits.rejit("Add")
    edits.place = "rejit:Add"
    closed = edits.method(edits.own("Heir"), "Opened")
    edits.body([CALL, closed, RET])
    edits.call("SetMethodProps", closed, OPEN | SHARED, KEEP, KEEP)
    played = edits.play(tmp_path)
    assert (played.outcomes, played.verdicts) == (["0"], [])


def test_a_body_that_is_never_compiled_is_judged_at_the_end(tmp_path):
    edits = Edits()
    edits.steps = "Signal"
    edits.body([CALL, edits.member(edits.core("System.Math"), "Absent", NUMBER), RET])
    assert edits.play(tmp_path).verdicts == ["error il.missing-member"]


def test_access_is_judged_once_the_jit_has_loaded_the_assembly(tmp_path):
    edits = Edits()
    owner = edits.reference(edits.assembly("System.Web.HttpUtility"), "System.Web.Util.HttpEncoder")
    edits.body([0x17, 0x8D, owner, POP, *FIVE])
    played = edits.play(tmp_path)
    assert (played.outcomes, played.verdicts) == (
        ["TypeAccessException"],
        ["error il.inaccessible"],
    )
    assert not played.findings[0].contained


def test_a_later_version_than_the_loaded_one_is_not_looked_into(tmp_path):
    edits = Edits()
    edits.steps = "Signal"
    owner = edits.reference(edits.assembly("System.Runtime", (99, 0, 0, 0)), "System.Future")
    edits.body([CALL, edits.member(owner, "Probe", [STATIC, 0, INT32]), RET])
    assert edits.play(tmp_path).verdicts == []


def test_the_core_library_is_held_to_access_too(tmp_path):
    edits = Edits("load:System.Private.CoreLib.dll")
    edits.steps, edits.settings = "Core", {"DOTNET_ReadyToRun": "0"}
    field = edits.field(edits.own("System.Environment", namespace=""), "s_processId")
    getter = edits.method(edits.own("System.GC", namespace=""), "get_MaxGeneration")
    edits.body([LDSFLD, field, RET], getter)
    assert edits.play(tmp_path, layered=False).outcomes == ["FieldAccessException"]
    assert edits.play(tmp_path).verdicts == ["error il.inaccessible"]
