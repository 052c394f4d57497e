"""The metadata that a profiler defines. The runtime is the oracle for every case."""

import pytest
from definition_cases import FLAWED, LEGAL, OF_INSTANCE, Definer
from editing import (
    CALL,
    CALLVIRT,
    FIVE,
    INT32,
    KEEP,
    LDSTR,
    LOAD,
    NUMBER,
    OBJECT,
    OPEN,
    OUT,
    RET,
    Edits,
    Word,
)

from support import runtime


def play_all(directory, writers, place=LOAD):
    edits = Edits(place)
    for name, write in writers.items():
        write(Definer(edits, name))
    edits.apply()
    edits.steps = " ".join(writers)
    return edits.play(directory)


@pytest.mark.parametrize("place", [LOAD, "jit:Early"])
def test_what_the_runtime_loads_is_clean(tmp_path, place):
    played = play_all(tmp_path, LEGAL, place)
    assert dict(zip(LEGAL, played.outcomes, strict=True)) == dict.fromkeys(LEGAL, "5")
    assert [each.message for each in played.findings] == []
    assert played.run.summary.tally.checks["il.definition"] > len(LEGAL)


def test_what_the_runtime_refuses_is_an_error(tmp_path):
    played = play_all(tmp_path, {f"Case{n}_": case[1] for n, case in enumerate(FLAWED)})
    found = [each.message for each in played.findings if each.rule.id == "il.definition"]
    wrong = [
        (words, outcome)
        for n, ((words, _, *thrown), outcome) in enumerate(
            zip(FLAWED, played.outcomes, strict=True)
        )
        if outcome != (*thrown, "TypeLoadException")[0]
        or not any(f"Case{n}_" in each and words in each for each in found)
    ]
    assert wrong == []
    assert len(found) == len(FLAWED)


def late(edits, owner):
    edits.place = "jit:Add"
    return edits.new_method(edits.own(owner), "Probe")


def use(edits, method):
    edits.body([CALL, method, RET])


def text_length(edits, text, length):
    getter = edits.member(edits.core("System.String"), "get_Length", OF_INSTANCE)
    edits.body([LDSTR, edits.call("DefineUserString", text, length, OUT), CALLVIRT, getter, RET])


def finished_later(edits):
    added = Definer(edits, "Added").type(base=0)
    edits.place = "jit:Early"
    edits.call("SetTypeDefProps", added, KEEP, edits.core("System.Object"), 0)
    edits.steps = "Added"


def body_at_first_call(edits):
    use(edits, edits.new_method(edits.own("Fresh"), "EditedLazy", None))
    edits.place = "jit:Lazy"
    edits.body(FIVE)


def found_by_name(edits, *, applied):
    edits.place = "jit:Add"
    Definer(edits, "Added").method()
    use(edits, edits.member(edits.reference(edits.assembly("Scenarios"), "Added"), "Probe", NUMBER))
    if applied:
        edits.apply()


def change_add(edits, flags, rva):
    edits.call("SetMethodProps", edits.method(edits.own("Edited"), "EditedAdd"), flags, rva, KEEP)


def nest(edits, flags):
    base = edits.core("System.Object")
    edits.call("DefineNestedType", "Added", flags, base, 0, edits.own("Fresh"), OUT)
    edits.steps = "Harness.Fresh+Added"


LATE, TEXT = "warning il.defined-late", "warning il.emit-text"
# What the app's call gives without the layer, and the findings with it.
SINGLES = {
    "finished in a later callback": (finished_later, "5", []),
    "body at the first call": (body_at_first_call, "5", []),
    "no body": (
        lambda e: use(e, e.new_method(e.own("Fresh"), "Probe", None)),
        "BadImageFormatException",
        ["error il.no-body"],
    ),
    "no body and no call": (
        lambda e: e.new_method(e.own("Fresh"), "Probe", None),
        "5",
        ["warning il.no-body"],
    ),
    "RVA cleared": (
        lambda e: change_add(e, KEEP, 0),
        "BadImageFormatException",
        ["error il.no-body"],
    ),
    "RVA outside the image": (
        lambda e: change_add(e, KEEP, 0x7000000),
        "BadImageFormatException",
        ["error il.no-body"],
    ),
    "static flag lost": (lambda e: change_add(e, OPEN, KEEP), "crash", ["error il.definition"]),
    "global of an instance": (
        lambda e: e.new_method(0, "Probe", flags=OPEN, signature=OF_INSTANCE),
        "crash",
        ["error il.definition"],
    ),
    "nested": (lambda e: nest(e, 2), "5", []),
    "nested as top-level": (
        lambda e: nest(e, 1),
        "BadImageFormatException",
        ["error il.definition"],
    ),
    "late, type not loaded": (lambda e: use(e, late(e, "Fresh")), "5", []),
    "late and unused": (lambda e: late(e, "Edited"), "5", [LATE]),
    "late and used": (
        lambda e: use(e, late(e, "Loaded")),
        "MissingMethodException",
        ["error il.missing-member", LATE],
    ),
    "applied": (lambda e: found_by_name(e, applied=True), "5", []),
    "not applied": (
        lambda e: found_by_name(e, applied=False),
        "TypeLoadException",
        ["error il.jit-rejected"],
    ),
    "the app's own name": (
        lambda e: Definer(e, "Harness.Fresh").type(),
        "5",
        ["warning il.duplicate"],
    ),
    "parent is a TypeRef": (
        lambda e: e.new_method(e.core("System.Math"), "Probe", None),
        "5",
        ["error il.emit-token"],
    ),
    "base is an assembly": (
        lambda e: Definer(e, "Added").type(base=e.assembly("System.Runtime")),
        "5",
        ["error il.emit-token"],
    ),
    "interface of no row": (
        lambda e: e.call("DefineTypeDef", "Added", 1, 0, Word("#00800001"), OUT),
        "5",
        ["error il.emit-token"],
    ),
    "reference in a TypeDef": (
        lambda e: e.reference(e.own("Heir"), "Inner"),
        "5",
        ["warning il.emit-token"],
    ),
    "string with a zero inside": (lambda e: text_length(e, "abc\0d", 5), "5", []),
    "string with its terminator": (lambda e: text_length(e, "abc", 4), "4", [TEXT]),
    "string in bytes": (lambda e: text_length(e, "abc", 6), "6", [TEXT]),
    "string of wchar_t": (lambda e: text_length(e, "a\0b\0c\0", 5), "5", [TEXT]),
    "string of length -1": (
        lambda e: e.call("DefineUserString", "abc", KEEP, OUT),
        "crash",
        ["error il.emit-text"],
    ),
    "assembly by its file": (lambda e: e.assembly("Vendor.Agent.dll"), "5", [TEXT]),
}


@pytest.mark.parametrize(("write", "outcome", "verdicts"), SINGLES.values(), ids=SINGLES)
def test_single_edit(tmp_path, write, outcome, verdicts):
    edits = Edits()
    write(edits)
    played = edits.play(tmp_path)
    assert played.verdicts == verdicts
    if any(each.contained for each in played.findings):
        assert played.outcomes == ["5"]
        played = edits.play(tmp_path, layered=False)
    assert played.outcomes == [outcome]


def test_a_type_that_was_never_applied_gets_that_advice(tmp_path):
    edits = Edits()
    found_by_name(edits, applied=False)
    assert "ApplyMetaData" in edits.play(tmp_path).findings[0].message


@pytest.mark.parametrize("of", [INT32, OBJECT])
def test_a_static_field_in_one_of_the_apps_types(tmp_path, of):
    edits = Edits()
    edits.steps = "Fresh"
    edits.new_field(edits.own("Fresh"), [of])
    played = edits.play(tmp_path)
    too_late = (["BadImageFormatException"], ["error il.defined-late"])
    assert (played.outcomes, played.verdicts) == (too_late if runtime().major == 8 else (["7"], []))
