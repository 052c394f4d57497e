"""Each way in which the real runtime refuses a call gives one finding, which names the cause.

Its severity follows the harm, and an ordinary answer gives no finding at all.
"""

import pytest
from scripting import PLACES, TABLE, mask, play

from corcheck.model.cell import WINDOWS
from corcheck.model.plan import Plan
from corcheck.product import catalogue
from support import PLATFORM

ERROR, WARNING = "error", "warning"
SNAPSHOTS, REJIT, GC = ["ENABLE_STACK_SNAPSHOT"], ["ENABLE_REJIT"], ["HIGH_BASIC_GC"]
HOOKS = "Initialize: SetEnterLeaveFunctionHooks3WithInfo(hook)"
HOOKED_FOR = {
    what: ["MONITOR_ENTERLEAVE", f"ENABLE_{what}"]
    for what in ("FUNCTION_ARGS", "FUNCTION_RETVAL", "FRAME_INFO")
}
REQUEST = "1, &module, &method"
FALLBACK = [
    f"own-thread: RequestReJITWithInliners(0, {REQUEST})",
    f"own-thread: RequestReJIT({REQUEST})",
]
WALK = "DoStackSnapshot(thread, go_on)"
SUSPENDED_WALK = [f"own-thread: {call}" for call in ("SuspendRuntime()", WALK, "ResumeRuntime()")]
# ForceGC makes the thread known to the runtime. On any other, the second call would never return.
NESTED_SUSPENSION = [
    f"own-thread: {name}()"
    for name in ("ForceGC", "SuspendRuntime", "SuspendRuntime", "ResumeRuntime")
]
DETACHABLE = "MONITOR_MODULE_LOADS|MONITOR_EXCEPTIONS"
SKIP = "HIGH_MONITOR_GC_SKIP_ALLOCATED_BY_CLASS_STATISTIC"
IMMUTABLE = mask("ENABLE_OBJECT_ALLOCATED")


def where_it_applies(rule):
    applies = catalogue.rules()[rule].applies_under([PLATFORM.os])
    return pytest.mark.skipif(not applies, reason=f"{rule} is another system's")


def case(name, steps, *expected, flags=(), **settings):
    steps = [steps] if isinstance(steps, str) else steps
    return pytest.param(
        steps, flags, settings, expected, id=name, marks=where_it_applies(expected[0])
    )


# fmt: off
REFUSED = [
    case("walk without the flag", "ExceptionThrown: DoStackSnapshot(0, go_on)",
         "call.missing-flag", ERROR, "lacks COR_PRF_ENABLE_STACK_SNAPSHOT"),
    case("walk without a suspension", f"own-thread: {WALK}",
         "call.not-suspended", ERROR, "had not suspended", flags=SNAPSHOTS),
    case("walk with a flag for x86", "ExceptionThrown: DoStackSnapshot(0, go_on, 2)",
         "call.bad-argument", ERROR, "`flags` is 0x2", flags=SNAPSHOTS),
    case("walk in Initialize", "Initialize: DoStackSnapshot(0, go_on)",
         "call.not-yet", WARNING, "has not started", flags=SNAPSHOTS),
    case("arguments", [HOOKS, "hook: GetFunctionEnter3Info(function, hook_info, out, out, out)"],
         "call.missing-flag", ERROR, "ENABLE_FUNCTION_ARGS", flags=HOOKED_FOR["FUNCTION_RETVAL"]),
    case("result", [HOOKS, "hook: GetFunctionLeave3Info(function, hook_info, out, out)"],
         "call.missing-flag", ERROR, "ENABLE_FUNCTION_RETVAL", flags=HOOKED_FOR["FUNCTION_ARGS"]),
    case("tail call", [HOOKS, "hook: GetFunctionTailcall3Info(function, hook_info, out)"],
         "call.missing-flag", ERROR, "ENABLE_FRAME_INFO", flags=HOOKED_FOR["FUNCTION_ARGS"]),
    case("no frame", [HOOKS, "hook: GetFunctionEnter3Info(function, hook_info, 0, out, out)"],
         "call.null-argument", ERROR, "`frame`", flags=HOOKED_FOR["FRAME_INFO"]),
    case("bounds without a flag", "ExceptionThrown: GetGenerationBounds(0, out)",
         "call.missing-flag", ERROR, "COR_PRF_HIGH_BASIC_GC"),
    case("bounds in Initialize", "Initialize: GetGenerationBounds(0, out)",
         "call.not-yet", WARNING, "not recorded", flags=GC),

    case("rejit without Callback4", f"own-thread: RequestReJIT({REQUEST})",
         "rejit.refused", ERROR, "no ICorProfilerCallback4", flags=REJIT, SCRIPT_VERSION="3"),
    case("rejit with no flags", f"own-thread: RequestReJITWithInliners(0, {REQUEST})",
         "rejit.refused", ERROR, "lacks COR_PRF_REJIT_BLOCK_INLINING", flags=REJIT),
    case("revert without the flag", f"own-thread: RequestRevert({REQUEST})",
         "rejit.not-enabled", ERROR, "COR_PRF_ENABLE_REJIT"),
    case("rejit of nothing", "own-thread: RequestReJIT(0, &module, &method)",
         "call.bad-argument", WARNING, "empty", flags=REJIT),
    case("rejit with no list", "own-thread: RequestReJIT(1, &module, 0)",
         "call.null-argument", ERROR, "`methods`", flags=REJIT),
    case("rejit of a type", "own-thread: RequestReJIT(1, &module, &0x02000001)",
         "rejit.refused", ERROR, "token 0x02000001", flags=REJIT),
    case("rejit of a missing row", "own-thread: RequestReJIT(1, &module, &0x06ffffff)",
         "rejit.refused", WARNING, "token 0x06ffffff", flags=REJIT),

    case("immutable flag", f"ExceptionThrown: SetEventMask2({IMMUTABLE})",
         "call.mask-refused", ERROR, "can change COR_PRF_ENABLE_OBJECT_ALLOCATED,"),
    case("high word cleared", f"ExceptionThrown: SetEventMask({mask().split(',')[0]})",
         "call.mask-refused", ERROR, "can change COR_PRF_HIGH_DISABLE_TIERED_COMPILATION,",
         flags=["HIGH_DISABLE_TIERED_COMPILATION"]),
    case("late GC events", f"ExceptionThrown: SetEventMask2({mask('MONITOR_GC')})",
         "call.mask-refused", ERROR, "concurrent collection", DOTNET_gcConcurrent="1"),
    case("GC events while starting", f"ModuleLoadFinished: SetEventMask2({mask('MONITOR_GC')})",
         "call.mask-refused", WARNING, "is starting"),
    case("no events in Shutdown", "Shutdown: SetEventMask(0)",
         "call.mask-refused", WARNING, "events go on"),
    case("flag without its interface",
         f"ExceptionThrown: SetEventMask2({mask('HIGH_IN_MEMORY_SYMBOLS_UPDATED')})",
         "call.mask-refused", ERROR, "ICorProfilerCallback7", SCRIPT_VERSION="6"),
    case("mask against the hooks", [HOOKS, f"Initialize: SetEventMask2({mask()})"],
         "call.mask-refused", ERROR, "does not fit the hooks", flags=HOOKED_FOR["FRAME_INFO"]),
    case("listener's flag", f"Initialize: SetEventMask2({mask('ENABLE_REJIT')})",
         "call.mask-refused", ERROR, "may not set COR_PRF_ENABLE_REJIT,", SCRIPT_LISTENS="1"),
    case("listener's flag of .NET 11", f"Initialize: SetEventMask2({mask(SKIP)})",
         "call.mask-refused", ERROR, f"may not set COR_PRF_{SKIP},", SCRIPT_LISTENS="1"),
    case("listener's mapper", "Initialize: SetFunctionIDMapper(go_on)",
         "call.main-only", ERROR, "notification-only", SCRIPT_LISTENS="1"),
    case("no hooks", "Initialize: SetEnterLeaveFunctionHooks2()",
         "call.null-argument", WARNING, "all three hooks"),
    case("hooks again", [HOOKS, HOOKS.replace("Initialize", "ExceptionThrown")],
         "call.initialize-only", WARNING, "stay", flags=HOOKED_FOR["FRAME_INFO"]),

    case("query in a collection", "GarbageCollectionFinished: EnumModules(out)",
         "call.context", WARNING, "not allowed in GarbageCollectionFinished", flags=GC),
    case("edit in a collection", "GarbageCollectionFinished: ApplyMetaData(module)",
         "call.context", ERROR, "not allowed in GarbageCollectionFinished", flags=GC),
    case("query in own suspension",
         [SUSPENDED_WALK[0], "own-thread: EnumModules(out)", SUSPENDED_WALK[-1]],
         "call.context", WARNING, "has the runtime suspended"),
    case("nested suspension",
         NESTED_SUSPENSION,
         "call.context", WARNING, "do not nest"),
    case("clause on own thread", "own-thread: GetNotifiedExceptionClauseInfo(out)",
         "call.context", WARNING, "does not know"),
    case("object in preemptive mode", "ExceptionSearchCatcherFound: GetObjectSize2(object, out)",
         "call.object-access", WARNING, "could move"),
    case("suspension in Initialize", "Initialize: SuspendRuntime()",
         "call.not-yet", WARNING, "CORPROF_E_RUNTIME_UNINITIALIZED"),
    case("detach with an immutable flag", "own-thread: RequestProfilerDetach(1)",
         "life.detach-refused", ERROR, "only Initialize can set"),
    case("detach in Shutdown", "Shutdown: RequestProfilerDetach(1)",
         "life.detach-refused", WARNING, "ending anyway"),
    case("detach in Initialize", "Initialize: RequestProfilerDetach(1)",
         "call.not-yet", WARNING, "not finished starting"),

    case("metadata flags", "ModuleLoadFinished: GetModuleMetaData(module, 0x10, import, out)",
         "call.bad-argument", ERROR, "`open_flags` is 0x10"),
    case("metadata interface", "ModuleLoadFinished: GetModuleMetaData(module, 0, out, out)",
         "call.bad-argument", WARNING, "`iid`"),
    case("body for a type", "ModuleLoadFinished: SetILFunctionBody(module, 0x02000001, body)",
         "call.bad-argument", ERROR, "0x2000001"),
    case("no body", "ModuleLoadFinished: SetILFunctionBody(module, 0x06000001, 0)",
         "call.null-argument", ERROR, "`body`"),
    case("second ID",
         "ExceptionThrown: GetFunctionFromTokenAndTypeArgs(module, method, 0, 0, 0, out)",
         "call.null-id", WARNING, "`class`"),
    case("static of another thread", "own-thread: GetThreadStaticAddress(class, 0, thread, out)",
         "call.bad-argument", WARNING, "GetThreadStaticAddress2"),
    case("no providers", "ExceptionThrown: EventPipeStartSession(0, out, 0, out)",
         "call.bad-argument", ERROR, "empty"),
    case("enumerator", "ExceptionThrown: ICorProfilerModuleEnum::Next(2, out, 0)",
         "call.null-argument", WARNING, "`count`"),
    case("empty rejit body",
         ["own-thread: RequestReJIT(1, &module, &method)",
          "GetReJITParameters: ICorProfilerFunctionControl::SetILFunctionBody(0, body)"],
         "call.bad-argument", ERROR, "`size` is 0", flags=REJIT),
    case("merge", "ModuleLoadFinished#2: IMetaDataEmit2::MergeEnd()",
         "call.not-implemented", ERROR, "metadata is unchanged"),
    case("edit with a bad token",
         "ModuleLoadFinished#2: IMetaDataEmit2::DefineCustomAttribute(0x02000002, 0, 0, 0, out)",
         "call.bad-argument", WARNING, "a token is nil"),
    case("unimplemented query", "ExceptionThrown: GetInprocInspectionInterface(out)",
         "call.not-implemented", WARNING, "does not implement"),
    case("a failure in no row", "ModuleLoadFinished#2: IMetaDataImport2::GetUserString(0x06000000)",
         "call.failed", WARNING, "CLDB_E_FILE_CORRUPT"),

    case("uncounted release", [*["ExceptionThrown: Release()"] * 2],
         "com.over-release", WARNING, "holds no reference"),
    case("query while loading", "ModuleLoadStarted#2: GetModuleMetaData(module, 1, import, 0)",
         "id.early", WARNING, "not finished loading"),
    case("edit while loading", "ModuleLoadStarted#2: ApplyMetaData(module)",
         "id.early", ERROR, "not finished loading"),
]

LATER = [
    case("suspension after all", [f"own-thread: {WALK}", *SUSPENDED_WALK],
         "call.not-suspended", WARNING, flags=SNAPSHOTS),
    case("own stack is no substitute", [f"own-thread: {WALK}", f"ExceptionThrown#2: {WALK}"],
         "call.not-suspended", ERROR, flags=SNAPSHOTS),
    case("falls back every time", [f"own-thread: {WALK}", *SUSPENDED_WALK, f"own-thread#2: {WALK}"],
         "call.not-suspended", WARNING, flags=SNAPSHOTS),
    case("flag added",
         [f"ExceptionThrown: {WALK}", f"ExceptionThrown: SetEventMask2({mask(*SNAPSHOTS)})",
          f"ExceptionThrown#2: {WALK}"],
         "call.missing-flag", WARNING),
    case("plain rejit instead", FALLBACK, "rejit.refused", WARNING, flags=REJIT),
    case("rejit of another method", [f"own-thread: RequestReJITWithInliners(0, {REQUEST})",
                                     "own-thread: RequestReJIT(1, &module, &0x06000001)"],
         "rejit.refused", ERROR, flags=REJIT),
    case("one of two methods", ["own-thread: RequestReJITWithInliners(0, 1, &module, &0x06000001)",
                                f"own-thread: RequestReJITWithInliners(0, {REQUEST})",
                                f"own-thread: RequestReJIT({REQUEST})"],
         "rejit.refused", ERROR, flags=REJIT),
    case("other hooks instead", ["Initialize: SetEnterLeaveFunctionHooks3(hook)", HOOKS],
         "call.hook-flags", WARNING, flags=HOOKED_FOR["FRAME_INFO"]),
    case("smaller mask at once",
         [f"ExceptionThrown: SetEventMask2({each})" for each in (IMMUTABLE, mask())],
         "call.mask-refused", WARNING),
    case("part of the mask later",
         [f"ExceptionThrown: SetEventMask2({mask('ENABLE_OBJECT_ALLOCATED', 'MONITOR_THREADS')})",
          f"ExceptionThrown#2: SetEventMask2({mask('MONITOR_THREADS')})"],
         "call.mask-refused", WARNING),
    case("unrelated mask later", [f"ExceptionThrown: SetEventMask2({IMMUTABLE})",
                                  f"ExceptionThrown#2: SetEventMask2({mask('MONITOR_THREADS')})"],
         "call.mask-refused", ERROR),
]

FLAGS_OFF = f"ExceptionThrown: SetEventMask2({mask()})"
GIVEN_UP = [
    case("walk after its flag is removed", [FLAGS_OFF, f"ExceptionThrown#2: {WALK}"],
         "call.missing-flag", WARNING, "has removed", flags=SNAPSHOTS),
    case("another flag is removed", [FLAGS_OFF, f"ExceptionThrown#2: {WALK}"],
         "call.missing-flag", ERROR, flags=GC),
    case("rejit after its flag is removed", [FLAGS_OFF, f"own-thread: RequestReJIT({REQUEST})"],
         "rejit.not-enabled", WARNING, "has removed", flags=REJIT),
    case("bounds after their flag is removed",
         [f"Initialize: SetEventMask2({mask()})", "ExceptionThrown: GetGenerationBounds(0, out)"],
         "call.missing-flag", WARNING, "has removed", flags=GC),
    case("walk in Shutdown", "Shutdown: DoStackSnapshot(0, go_on)", "call.missing-flag", WARNING),
    case("change in Shutdown", "Shutdown: SetFunctionReJIT(function)",
         "call.not-implemented", WARNING),
    case("walk before Shutdown too",
         [f"{place}: DoStackSnapshot(0, go_on)" for place in ("ExceptionThrown", "Shutdown")],
         "call.missing-flag", ERROR),
]
# fmt: on

ANSWERED = {
    "GetFunctionFromIP(8, out)": "E_FAIL",
    "GetModuleInfo(module, out, 1, out, out, out)": "E_INSUFFICIENT_BUFFER",
    "GetArrayObjectInfo(object, 1, out, out, out)": "E_INVALIDARG",
    "GetDynamicFunctionInfo(function, out)": "E_INVALIDARG",
    "GetStaticFieldInfo(class, 0x04ffffff, out)": "E_INVALIDARG",
    "GetThreadStaticAddress(class, 0x04ffffff, 0, out)": "E_INVALIDARG",
    "GetFunctionFromToken(module, 0x06ffffff, out)": "E_INVALIDARG",
    "GetILFunctionBody(module, 0x06000000, out, out)": "E_INVALIDARG",
    "GetILFunctionBody(module, 0x06ffffff, out, out)": "CLDB_E_INDEX_NOTFOUND",
    "GetCodeInfo4(8, 0, out)": "CORPROF_E_FUNCTION_NOT_COMPILED",
    "ReadInMemorySymbols(module, 0, out, 1, out)": "E_INVALIDARG",
    "GetEnvironmentVariable(text, 0, out)": "E_ENVVAR_NOT_FOUND",
    "SetEnvironmentVariable(text, 0)": "E_ENVVAR_NOT_FOUND",
    "DoStackSnapshot(0, stop)": "CORPROF_E_STACKSNAPSHOT_ABORTED",
    "QueryInterface(import, out)": "E_NOINTERFACE",
    "IMetaDataImport2::FindTypeDefByName(text, 0, out)": "CLDB_E_RECORD_NOTFOUND",
    "IMetaDataImport2::GetMethodProps(0x06000000)": "CLDB_E_INDEX_NOTFOUND",
    "IMetaDataImport2::GetNestedClassProps(0x01000001, out)": "META_E_INVALID_TOKEN_TYPE",
}
if PLATFORM.os == WINDOWS:  # removing a variable that is not set succeeds there
    del ANSWERED["SetEnvironmentVariable(text, 0)"]


def findings_of(played):
    return [each for each in played.findings if each.rule.family != "cost"]


@pytest.mark.parametrize(("steps", "flags", "settings", "expected"), REFUSED + LATER + GIVEN_UP)
def test_refusal_is_one_finding(tmp_path, steps, flags, settings, expected):
    played = play(tmp_path / "run", steps, flags, **settings)
    assert (played.run.status, played.answers.count(None)) == (0, 0), played.run.lines
    found = findings_of(played)
    assert [(each.rule.id, each.severity) for each in found] == [expected[:2]], played.run.findings
    assert all(words in found[0].message for words in expected[2:]), found[0].message


@pytest.mark.parametrize(("base", "severity"), [(DETACHABLE, WARNING), (PLACES, ERROR)])
def test_refusal_is_a_warning_once_a_detach_is_granted(tmp_path, base, severity):
    calls = [
        "IMetaDataEmit2::AddRef()",
        "RequestProfilerDetach(60000)",
        "IMetaDataEmit2::MergeEnd()",
    ]
    played = play(tmp_path / "run", [f"own-thread: {call}" for call in calls], base=base)
    assert (played.answers[1] == 0) == (base == DETACHABLE)
    found = [each.severity for each in played.findings if each.rule.id == "call.not-implemented"]
    assert found == [severity]


def test_ordinary_answers_are_no_findings(tmp_path):
    steps = [f"ExceptionThrown: {call}" for call in ANSWERED]
    played = play(tmp_path / "run", [*steps, "own-thread: GetCurrentThreadID(out)"], SNAPSHOTS)
    expected = [*ANSWERED.values(), "CORPROF_E_NOT_MANAGED_THREAD"]
    assert played.answers == [TABLE.results[name] for name in expected]
    assert findings_of(played) == []


def test_waiting_for_the_runtime_is_no_finding(tmp_path):
    played = play(tmp_path / "run", ["Initialize: SuspendRuntime()", *SUSPENDED_WALK], SNAPSHOTS)
    assert played.answers == [TABLE.results["CORPROF_E_RUNTIME_UNINITIALIZED"], 0, 0, 0]
    assert findings_of(played) == []


@where_it_applies("call.not-suspended")
def test_a_walk_after_a_failed_suspension_is_a_warning(tmp_path):
    """A sampler that never looks at that result loses a sample now and then, and no more."""
    played = play(tmp_path / "run", [*NESTED_SUSPENSION, f"own-thread: {WALK}"], SNAPSHOTS)
    last = findings_of(played)[-1]
    assert (last.rule.id, last.severity) == ("call.not-suspended", WARNING)
    assert "SuspendRuntime had failed" in last.message


@pytest.mark.parametrize(
    ("steps", "method", "result", "rule"),
    [
        pytest.param(
            SUSPENDED_WALK[:2],
            "SuspendRuntime",
            "CORPROF_E_SUSPENSION_IN_PROGRESS",
            "call.not-suspended",
            marks=where_it_applies("call.not-suspended"),
        ),
        (FALLBACK, "RequestReJIT", "E_OUTOFMEMORY", "rejit.refused"),
    ],
    ids=["a refusal follows from it", "it spoils the fallback"],
)
def test_an_injected_failure_makes_no_error(tmp_path, steps, method, result, rule):
    plan = Plan(
        "failure",
        {"api": f"ICorProfilerInfo::{method}", "result": result, "site": "*", "call": "all"},
    )
    played = play(tmp_path / "run", steps, SNAPSHOTS + REJIT, **plan.variables())
    assert TABLE.results[result] in played.answers
    assert [(each.rule.id, each.severity) for each in findings_of(played)] == [(rule, WARNING)]
