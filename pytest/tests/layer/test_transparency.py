"""A correct profiler sees the same under the layer as without it, and is not accused.

The observer, in profiler/tests/subjects, prints what it sees. Each test compares the two runs, and
then names some lines, so that two runs in which nothing happened do not pass."""

from dataclasses import dataclass

import pytest

import launching
from corcheck.product import api
from support import DEFAULT, NEWEST, runtime

OBSERVER = launching.subject("observer")
FIRST_CALLBACK_SLOT = 3


@dataclass
class Observed:
    lines: list[str]  # without the layer
    under: launching.Run


@pytest.fixture
def observe(tmp_path):
    def both(topic="", app="Harness.Observed", findings=(), log=False, **options):
        settings = [("OBSERVE", topic), ("CORCHECK_LAYER_LOG", "1" if log else "")]
        settings += [(f"OBSERVE_{name.upper()}", str(value)) for name, value in options.items()]
        check = launching.app(app)
        plain = launching.run(OBSERVER, check, tmp_path / "plain", settings, layered=False)
        under = launching.run(OBSERVER, check, tmp_path / "layered", settings, layered=True)
        assert (plain.status, under.status) == (0, 0)
        # That warning depends on what earlier code has left in xmm0, and is not the subject's.
        found = [rule for rule, _ in under.findings if rule != "hook.runtime-stub"]
        assert sorted(found) == sorted(findings), under.findings
        assert comparable(under.lines) == comparable(plain.lines)
        return Observed(plain.lines, under)

    return both


def comparable(lines):
    """Leaves out the two known differences, which have tests of their own."""
    start = next(at for at, line in enumerate(lines) if line.startswith("Initialize"))
    asked = [at for at in range(start) if lines[at].startswith("asked")]
    # The layer's own questions start with one for an interface that does not exist.
    probes = next((at for at in asked if lines[at].startswith("asked version=-1")), start)
    return [line for line in lines[:probes] + lines[start:] if not line.startswith("tables lead")]


def starting(run, *prefixes):
    return [line for line in run.lines if line.startswith(prefixes)]


def test_own_path_clsid_and_life(observe):
    run = observe()
    path = f"CORECLR_PROFILER_PATH={OBSERVER.library}"
    places = [line.split()[0] for line in run.lines if line.endswith(path)]
    assert places == ["constructor", "native", "runtime", "managed"]
    assert f"managed CORECLR_PROFILER={launching.CLSID}" in run.lines
    assert starting(run, "DllMain", "clsid", "Shutdown") == [
        "DllMain reason=1 module=1 reserved=0",
        "clsid 0B5E17E1-2345-6789",
        "Shutdown told_of_threads=1",
    ]
    offered = [f"offered version={version} given=1 same=1" for version in range(16)]
    assert starting(run, "offered") == [*offered, "offered version=16 given=0 same=0"]


@pytest.mark.parametrize(
    ("result", "rule"), [(0x80131375, "load.declined"), (0x80004005, "load.initialize-failed")]
)
def test_refusing_in_initialize_unloads_the_library(observe, result, rule):
    run = observe(result=result, findings=[rule])
    assert starting(run, "DllMain reason=0", "destructor", "managed loaded", "Shutdown") == [
        "DllMain reason=0 module=1 reserved=0",
        "destructor references=0",
        "managed loaded=False",
    ]


@pytest.mark.parametrize("version", [2, 8, 11])
def test_callback_versions(observe, version):
    run = observe("heap", version=version)
    refused = [f"asked version={newer} 0x80004002" for newer in range(11, version, -1)]
    found = [f"asked version={version} 0"] if version > 2 else []
    assert starting(run, "asked")[2:] == refused + found
    assert ("LoadAsNotificationOnly" in run.lines) == (version == 11)
    extra = [line for line in run.under.lines if line.startswith("asked")][
        2 + len(refused + found) :
    ]
    assert extra == [
        "asked version=-1 0x80004002",
        *(f"asked version={older} 0" for older in range(version)),
    ]


def test_notification_only(observe):
    run = observe("enumerators", as_notification=1)
    assert "EnumModules any=1 fetched=1" in run.lines


def test_notification_only_is_refused_what_the_runtime_refuses_it(observe):
    mask = api.load().flags["MONITOR_GC"]
    run = observe(as_notification=1, mask=mask, findings=["call.mask-refused"])
    assert "SetEventMask2 0x80070057" in run.lines


@pytest.mark.parametrize(
    ("flag", "version", "prefixes"),
    [
        (None, 11, ()),
        (None, 2, ()),
        ("MONITOR_MODULE_LOADS", 11, ("Module",)),
        ("MONITOR_ASSEMBLY_LOADS", 11, ("Assembly",)),
        ("MONITOR_CLASS_LOADS", 11, ("Class",)),
        ("MONITOR_THREADS", 11, ("Thread",)),
        ("MONITOR_JIT_COMPILATION", 8, ("JIT", "DynamicMethodJIT")),
        ("HIGH_MONITOR_DYNAMIC_FUNCTION_UNLOADS", 11, ("DynamicMethodUnloaded",)),
        ("HIGH_BASIC_GC", 11, ("GarbageCollection",)),
    ],
)
def test_mask_reads_back_and_brings_only_its_own_events(observe, flag, version, prefixes):
    table = api.load()
    mask = table.flags[flag] if flag else 0
    refused = [] if flag == "HIGH_BASIC_GC" else ["call.missing-flag"]  # GetGenerationBounds
    run = observe("masks", "Harness.ObservedWithUnloads", refused, mask=mask, version=version)
    low, high = (f"{word:#x}" if word else "0" for word in (mask & 0xFFFFFFFF, mask >> 32))
    own = f"mask {low}, or {low} and {high}"
    assert starting(run, "mask") == [
        own,
        "mask 0x200, or 0x200 and 0x10",
        "mask 0x4, or 0x4 and 0",
        own,
    ]
    slots = [int(line.split()[1]) for line in starting(run, "called")]
    called = [table.callbacks[slot - FIRST_CALLBACK_SLOT].name for slot in slots]
    assert [name for name in called if not name.startswith(prefixes)] == []
    assert all(any(name.startswith(prefix) for name in called) for prefix in prefixes)
    bounds = "0" if flag == "HIGH_BASIC_GC" else "0x80004005"
    assert f"GetGenerationBounds {bounds}" in run.lines


def test_metadata(observe):
    run = observe("metadata")
    faces = starting(run, "face")
    assert len(faces) == 7
    assert all("same=7 added=7" in line for line in faces)
    assert starting(run, "imported") == ["imported Harness.Observed", "imported Answer"]
    expected = {"TranslateSigWithScope 0", "tables given=1 same=1", "valid 1", "token matches=1"}
    assert expected <= set(run.lines)
    # An interface that is not in the API table leads to the runtime's own object.
    assert "tables lead back=1" in run.lines
    assert "tables lead back=0" in run.under.lines


def test_enumerators(observe):
    run = observe("enumerators")
    assert sum(line.endswith("any=1 fetched=1") for line in run.lines) == 6
    assert sum(line.endswith("clone apart=1 alike=1") for line in run.lines) == 6
    assert run.under.summary.tally.calls("api")["ICorProfilerMethodEnum::Clone"] == 1


def test_an_id_that_an_enumerator_issues_again_is_alive(observe):
    run = observe("reuse", "Harness.ObservedWithReloads")
    assert "reuse several=1 refused=0" in run.lines


@pytest.mark.parametrize("log", [False, True])
def test_allocator_and_rejit(observe, log):
    run = observe("rejit", log=log)
    assert starting(run, "managed answer") == ["managed answer=2", "managed answer=3"]
    expected = {"errno kept=1", "allocator same=1 empty=1", "control same=1 references=1"}
    assert expected <= set(run.lines)
    assert run.under.summary.tally.calls("api")["IMethodMalloc::Alloc"] == 2


HOOKS = {"enter": 1, "leave": 2, "tailcall": 4}
CALLS = ["enter Forward", "tailcall Forward", "enter Twice", "leave Twice"]
DIRECT, WITH_INFO = 3, 4


# Without a mapper the framework is hooked too, where the runtime's own tailcall stub damages
# vectors that are still in use, so those cases have no tailcall hook.
@pytest.mark.parametrize(
    ("hooks", "mapper", "members"),
    [
        *((hooks, mapper, 7) for hooks in (1, 2, DIRECT, WITH_INFO) for mapper in (1, 2)),
        (1, 0, 1),
        (2, 0, 3),
        (DIRECT, 0, 7),
        (WITH_INFO, 0, 2),
        (DIRECT, 1, 2),
        (DIRECT, 2, 5),
        (2, 2, 4),
    ],
)
def test_hooks(observe, hooks, mapper, members):
    run = observe(
        "hooks",
        hooks=hooks,
        mapper=mapper,
        members=members,
        log=mapper == 1,
        findings=["cost.no-precompiled-code"],
    )
    zero = f" zero={int(mapper == 0)}" if hooks == 2 else ""
    assert starting(run, *HOOKS) == [
        f"{call} mapped={int(mapper != 0)}{zero}"
        for call in CALLS
        if members & HOOKS[call.split()[0]]
    ]
    if hooks in (2, WITH_INFO) and members == 7:
        assert starting(run, "value") == ["value 21", "value 21", "value 42"]


def test_stack_snapshot(observe):
    run = observe("snapshot")
    whole = ["Visit", "Run", "Main", *["CallEntryPoint"] * (runtime().major >= 11)]
    assert [line.split()[1] for line in starting(run, "frame")] == [*whole, "Visit"]
    assert starting(run, "DoStack") == ["DoStackSnapshot 0", "DoStackSnapshot 0x80131361"]


@pytest.mark.parametrize("major", [DEFAULT, NEWEST])
def test_the_original_code_is_among_the_rejit_ids_only_before_net_11(tmp_path, major):
    app, settings = launching.app("Harness.Observed"), [("OBSERVE", "rejit")]
    run = launching.run(OBSERVER, app, tmp_path / "run", settings, layered=True, on=runtime(major))
    (first, *_) = starting(run, "recompiled")
    assert f" version=1 of {1 + (int(major) < 11)} " in first


def test_objects_and_handles(observe):
    run = observe("heap")
    assert "heap found=1 readable=1" in run.lines
    assert starting(run, "reference owner=1")
    assert starting(run, "DestroyHandle") == ["DestroyHandle 0"] * 2


def test_eventpipe(observe):
    run = observe("eventpipe")
    assert "provider enabled=1 level=4 keywords=0x1200000034 filter=1 context=0" in run.lines
    (delivered,) = starting(run, "delivered")
    assert "event=7 version=2" in delivered
    assert "data=payload activities=5,6" in delivered
