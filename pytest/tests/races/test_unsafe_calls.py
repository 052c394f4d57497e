"""Calls that the runtime accepts where they are not safe, place by place."""

import pytest

import launching
import support

UNGATED = ("CreateHandle", "EnumerateObjectReferences", "GetObjectGeneration")
CLASS_LOOKUPS = ("GetClassFromToken", "GetClassFromTokenAndTypeArgs")
SEARCH = "ExceptionSearchCatcherFound"


@pytest.fixture(scope="module", params=support.MAJORS)
def runtime(request):
    return support.runtime(request.param)


@pytest.fixture
def findings_of(tmp_path, runtime):
    def run(subject, orders, proof, scenario="exceptions/catch-in-caller", **settings):
        ran = launching.run(
            launching.subject(subject),
            launching.scenario(scenario, runtime),
            tmp_path / "run",
            [(subject.upper(), orders), ("DOTNET_gcForceCompact", "1"), *settings.items()],
            layered=True,
            on=runtime,
        )
        assert ran.status == 0, ran.lines
        assert proof in ran.lines
        return {
            (each.rule.id, each.severity, each.message.split()[0].rpartition(":")[2])
            for each in ran.summary.findings
            if each.rule.family != "cost"
        }

    return run


def each_of(rule, severity, methods):
    return {(rule, severity, method) for method in methods}


RACING = each_of("call.gc-race", "error", UNGATED)
PLACES = {
    "ExceptionThrown": set(),
    "ExceptionCatcherLeave": set(),
    "hook": set(),
    "GarbageCollectionStarted": set(),
    "GarbageCollectionFinished": set(),
    # The callback waits for the worker, and no object moves until it returns.
    "ExceptionThrown worker": set(),
    "GarbageCollectionFinished worker": set(),
    f"{SEARCH} worker suspended": set(),
    f"{SEARCH} worker pinned": set(),
    f"{SEARCH} worker frozen": set(),
    SEARCH: RACING,
    "Shutdown": RACING,
    f"{SEARCH} worker": RACING,
    f"{SEARCH} worker forced": RACING,
    f"{SEARCH} worker resumed": RACING,
    f"{SEARCH} worker unpinned": RACING,
    f"{SEARCH} worker listening": each_of("call.gc-race", "warning", UNGATED),
    f"{SEARCH} worker unseen": {("call.gc-race", "warning", "GetObjectGeneration")},
    f"{SEARCH} worker unseen then-seen": {("call.gc-race", "error", "GetObjectGeneration")},
}


@pytest.mark.parametrize("place", PLACES)
def test_object_is_safe_only_where_the_collector_cannot_move_it(findings_of, place):
    assert findings_of("racer", place, "racer used the object") == PLACES[place]


def test_gated_method_races_once_a_collection_has_opened_its_gate(findings_of):
    found = findings_of("racer", f"{SEARCH} worker listening collecting", "racer used the object")
    assert ("call.gc-race", "error", "GetClassFromObject") in found


CLASSES = {
    "System.Int32[]": "warning",
    "Entry[]": "warning",  # a Dictionary's structs
    "System.String": "warning",
    "System.String[]": "error",
    "System.Object": "error",
}


@pytest.mark.parametrize("name", CLASSES)
def test_object_of_a_kind_that_apps_pin_gets_the_benefit_of_the_doubt(findings_of, name):
    found = findings_of("racer", f"{SEARCH} worker", "racer used the object", RACER_CLASS=name)
    assert found == each_of("call.gc-race", CLASSES[name], UNGATED)


def test_there_is_no_such_doubt_during_a_collection(findings_of):
    orders = f"{SEARCH} worker listening collecting"
    found = findings_of("racer", orders, "racer used the object", RACER_CLASS="System.Int32[]")
    assert ("call.gc-race", "error", "GetClassFromObject") in found


STALE = {("id.object-stale", "warning", "GetObjectGeneration")}
QUESTIONS = {
    "ModuleLoadStarted": each_of("call.type-load", "error", CLASS_LOOKUPS),
    "ModuleLoadFinished": each_of("call.type-load", "warning", CLASS_LOOKUPS),
    "JITCompilationStarted": set(),
    "known": set(),
    "generation": STALE,
    "generation monitoring": STALE,
    "generation monitoring unwalked": STALE,
    "generation monitoring following": set(),
    "generation monitoring following unwalked": set(),
    "generation refreshed": set(),
    "generation pinned": set(),
}


@pytest.mark.parametrize("question", QUESTIONS)
def test_question_is_judged_by_when_it_is_asked(findings_of, question):
    assert findings_of("asker", question, "asked") == QUESTIONS[question]


@pytest.mark.parametrize("callback", ["ModuleLoadStarted", "ModuleLoadFinished"])
def test_type_load_that_the_runtime_refuses_at_start_up_is_harmless(findings_of, callback):
    found = findings_of("asker", f"{callback} start-up", "asked")
    assert [each for each in found if each[0] == "call.type-load"] == []


def test_thread_static_can_move_outside_cooperative_mode(findings_of):
    found = findings_of("asker", "static-in-search", "asked", "exceptions/on-worker")
    assert found == {("call.gc-race", "warning", "GetThreadStaticAddress")}


def test_thread_static_stays_put_in_cooperative_mode(findings_of):
    assert findings_of("asker", "static-in-thrown", "asked", "exceptions/on-worker") == set()
