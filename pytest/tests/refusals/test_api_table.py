"""The API table's marks agree with the real runtime, method by method."""

import re

import pytest
from scripting import INFO, TABLE, play

from corcheck.model.cell import WINDOWS
from support import PLATFORM

INVALID = TABLE.results["E_INVALIDARG"]
METHODS = [each for each in TABLE.interfaces[INFO].methods if each.owner != "IUnknown"]
GOOD = {
    "AssemblyID": "assembly",
    "ModuleID": "module",
    "ClassID": "class",
    "FunctionID": "function",
    "ThreadID": "thread",
    "ObjectID": "object",
    "mdMethodDef": "method",
    "const GUID*": "import",
    "const WCHAR*": "text",
    "StackSnapshotCallback*": "go_on",
    "ObjectReferenceCallback*": "go_on",
}
TOKENS = {"type": "0x02000001", "method": "method", "field": "0x04000001"}
# The scripted profiler has no good value for these.
OUT_OF_REACH = {"AppDomainID", "ContextID", "HookInfo", "ObjectHandleID", "ProviderID"}
FLAGS = ["MONITOR_ASSEMBLY_LOADS", "HIGH_BASIC_GC", "ENABLE_STACK_SNAPSHOT"]


def good_value(parameter):
    if parameter.is_output:
        return "out"
    if parameter.type == "mdToken":
        return TOKENS[parameter.name]
    return "4" if parameter.name in ("room", "rank") else GOOD.get(parameter.type, "0")


def step(method, null=None):
    values = ("0" if each is null else good_value(each) for each in method.parameters)
    return f"ExceptionThrown: {method.name}({', '.join(values)})"


OUTPUTS = [
    (method, parameter)
    for method in METHODS
    if not method.goal and not any(each.type in OUT_OF_REACH for each in method.parameters)
    for parameter in method.parameters
    if parameter.is_output
]
# The runtime needs these only beside a buffer, which these calls have.
NEEDED_WITH_BUFFER = re.compile(r"GetILToNativeMapping\d? count|GetRuntimeInformation length")


def is_tested(method, parameter):
    return parameter.tested or NEEDED_WITH_BUFFER.fullmatch(f"{method.name} {parameter.name}")


def null_findings(played):
    return [each for each in played.findings if each.rule.id == "call.null-argument"]


def test_an_output_with_no_mark_may_be_null(tmp_path):
    optional = [pair for pair in OUTPUTS if not pair[1].required and not is_tested(*pair)]
    assert len(optional) > 70
    steps = [step(*pair) for pair in optional]
    whole = play(tmp_path / "whole", [step(m) for m, _ in optional], FLAGS, layered=False)
    played = play(tmp_path / "null", steps, FLAGS)
    assert None not in played.answers
    answers = zip(steps, played.answers, whole.answers, strict=True)
    assert [call for call, null, good in answers if null == INVALID != good] == []
    assert null_findings(played) == []
    assert [each.message for each in played.findings if each.severity == "error"] == []


def test_an_output_that_the_runtime_tests_is_a_warning(tmp_path):
    tested = {
        method.name: step(method, each) for method, each in OUTPUTS if is_tested(method, each)
    }
    played = play(tmp_path / "run", tested.values(), FLAGS)
    assert dict(zip(tested, played.answers, strict=True)) == dict.fromkeys(tested, INVALID)
    found = {
        re.match(r"\w+::(\w+)", each.message)[1]: each.severity for each in null_findings(played)
    }
    assert found == dict.fromkeys(tested, "warning")


REQUIRED = {method.name: step(method, each) for method, each in OUTPUTS if each.required}


@pytest.mark.parametrize("call", REQUIRED.values(), ids=REQUIRED)
def test_a_required_output_really_crashes(tmp_path, call):
    assert play(tmp_path / "bare", [call], layered=False).answers == [None]
    played = play(tmp_path / "layered", [call])
    assert (played.run.status, [each.severity for each in null_findings(played)]) == (0, ["error"])


def test_no_method_fails_in_silence_for_arguments_that_are_all_zero(tmp_path):
    """In two runs, since the layer keeps only so many warnings."""
    # These end the script's callbacks, stop the app, or wait for it.
    left_out = re.compile(r"SetEventMask2?|RequestProfilerDetach|SuspendRuntime")
    methods = [each for each in METHODS if not left_out.fullmatch(each.name)]
    if PLATFORM.os == WINDOWS:  # its structure goes by address there, so zeros cannot stand for it
        methods = [each for each in methods if each.name != "EventPipeAddProviderToSession"]
    silent = []
    for number, half in enumerate((methods[::2], methods[1::2])):
        played = play(tmp_path / str(number), [f"ExceptionThrown: {m.name}()" for m in half], FLAGS)
        named = {re.match(r"(\w+::)?(\w+)", each.message)[2] for each in played.findings}
        answers = zip(half, played.answers, strict=True)
        silent += [m.name for m, answer in answers if answer >> 31 and m.name not in named]
    # Address 0 is in no method.
    assert sorted(silent) == [
        "GetCodeInfo4",
        "GetFunctionFromIP",
        "GetFunctionFromIP2",
        "GetFunctionFromIP3",
        "GetILToNativeMapping3",
    ]
