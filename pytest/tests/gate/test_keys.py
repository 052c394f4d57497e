"""What makes two findings the same, and when a known one counts as fixed."""

import dataclasses

import pytest

from corcheck.judge.gate.baseline import Baseline
from corcheck.judge.gate.key import Key
from corcheck.model.finding import Finding, Frame
from corcheck.model.result import Outcome, Result, SubjectDetails
from corcheck.product import catalogue

SITE = {"library": "/a/lib.so", "symbol": "enter", "file": "/a/x.c", "line": 3, "offset": 16}
STRIPPED = SITE | {"symbol": None}
OF_FIRST_RELEASE = {
    "rule": "hook.register",
    "severity": "error",
    "scenario": "hooks/a",
    "method": "A::M()",
    "message": "changed rdi and xmm0 from 0x10",
    "site": SITE,
}
KNOWN = OF_FIRST_RELEASE | {"signal": None}


def knows(known, found, **more):
    (answer,) = Baseline([known]).knows([dataclasses.replace(Key.of_record(found), **more)])
    return answer


@pytest.mark.parametrize(
    ("change", "same"),
    [
        ({"site": SITE | {"library": "/b/lib.so.2", "file": "y.c", "line": 9, "offset": 1}}, True),
        ({"site": SITE | {"symbol": "enter.constprop.0.cold"}}, True),
        ({"site": STRIPPED}, True),
        ({"message": "changed rdi from 0x20", "count": 7}, True),
        ({"message": "changed ymm0"}, True),
        ({"message": "changed rdi and xmm1"}, False),
        ({"message": "changed zmm1"}, False),
        ({"site": SITE | {"symbol": "leave"}}, False),
        ({"rule": "hook.errno"}, False),
        ({"scenario": "hooks/b"}, False),
        ({"method": "A::N()"}, True),
    ],
)
def test_identity(change, same):
    assert knows(KNOWN, KNOWN | change) == same


def test_another_api_in_the_same_function():
    old = KNOWN | {"rule": "id.dead", "message": "ICorProfilerInfo::GetModuleInfo was given 0x10"}
    assert knows(old, old | {"message": "ICorProfilerInfo::GetModuleInfo was given 0x20"})
    assert not knows(old, old | {"message": "ICorProfilerInfo3::GetModuleInfo2"})


@pytest.mark.parametrize(("recorded", "same"), [("A::M()", True), ("A::N()", False), ("", True)])
def test_a_body_is_known_by_its_method(recorded, same):
    found = KNOWN | {"rule": "il.stack-underflow"}
    assert knows(found | {"method": recorded}, found, of_one_method=True) == same


def test_a_warning_excuses_no_error_unless_the_first_release_recorded_it():
    assert not knows(KNOWN | {"severity": "warning"}, KNOWN)
    assert knows(KNOWN, KNOWN | {"severity": "warning"})
    assert knows(OF_FIRST_RELEASE | {"severity": "warning"}, KNOWN)


def test_a_type_load_that_the_first_release_called_early():
    known = OF_FIRST_RELEASE | {
        "rule": "id.early",
        "message": "ICorProfilerInfo::GetClassFromToken",
    }
    assert knows(known, known | {"rule": "call.type-load"})


def test_a_stripped_build_may_move_its_sites_but_not_add_one():
    def at(*offsets):
        return [KNOWN | {"site": STRIPPED | {"offset": offset}} for offset in offsets]

    known = Baseline(at(16, 32))
    assert known.knows([*map(Key.of_record, at(48, 64))]) == [True, True]
    assert known.knows([*map(Key.of_record, at(16, 32, 48))]) == [True, True, False]


def called_by(symbol):
    return {"stack": [SITE, SITE | {"symbol": symbol}]}


def crash(signal="SIGSEGV", during="ThreadCreated", others="", site=SITE):
    calls = ", ".join(f"{name} on thread t1:a, b" for name in (others, during) if name)
    where = f"in progress: {calls}" if calls else "no callback was in progress"
    message = f"the app died of {signal}; {where}"
    return KNOWN | {"rule": "app.crash", "message": message, "during": during, "site": site}


@pytest.mark.parametrize(
    ("known", "found", "same"),
    [
        (crash(), crash(others="ClassLoadFinished"), True),
        (crash(), crash(during="ThreadDestroyed"), False),
        (crash() | called_by("a"), crash() | called_by("a.cold"), True),
        (crash() | called_by("a"), crash() | called_by("b"), False),
        (crash(site=None) | {"program": "a.dll"}, crash(site=None) | {"program": "a.dll"}, True),
        (crash(site=None) | {"program": "a.dll"}, crash(site=None) | {"program": "b.dll"}, False),
        (crash(), crash() | {"rule": "load.initialize-crashed"}, True),
        (crash(), crash("SIGABRT"), False),
        (crash(), crash(site=SITE | {"symbol": "other"}), False),
        (crash(site=STRIPPED), crash(site=STRIPPED | {"offset": 99}), True),
        (crash(site=STRIPPED), crash(site=STRIPPED, during="ThreadDestroyed"), False),
        (crash(during="", site=None), crash(during=""), False),
    ],
)
def test_a_crash_is_known_by_its_signal_and_place(known, found, same):
    assert knows(known, found) == same


@pytest.mark.parametrize(
    ("found", "same"),
    [
        (crash(others="ClassLoadFinished"), True),
        (crash(during=""), True),
        (crash("SIGABRT"), False),
        (crash(during="ThreadDestroyed"), False),
    ],
)
def test_a_crash_that_the_first_release_recorded(found, same):
    known = OF_FIRST_RELEASE | {"rule": "app.crash", "message": crash()["message"], "site": None}
    assert knows(known, found) == same


EXITED = "the app ended with status 0 inside the profiler"


@pytest.mark.parametrize(
    ("recorded", "found", "same"),
    [
        ("the process had no Shutdown, and the command's status 139 means SIGSEGV", crash(), True),
        ("the command's status 134 means SIGABRT", crash(), False),
        ("the process died inside the profiler", crash(), True),
        (
            "the process died inside the profiler",
            {"rule": "app.wrong-result", "message": EXITED},
            True,
        ),
    ],
)
def test_a_childs_death_that_the_first_release_guessed_at(recorded, found, same):
    message = f"{recorded}; in progress: ThreadCreated on thread t1"
    known = OF_FIRST_RELEASE | {"rule": "app.crash", "message": message, "site": None}
    assert knows(known, crash() | found) == same


@pytest.mark.parametrize(
    ("rule", "known", "found", "same"),
    [
        ("app.hang", "; in progress: A on thread t1", "; in progress: B > A on thread t2", True),
        ("app.hang", "; in progress: A on thread t1", "; in progress: B on thread t1", False),
        ("app.hang", "; no callback was in progress", "; in progress: B on thread t1", False),
        ("app.wrong-result", "Add(1) is 5, expected 3", "Add(1) is 77, expected 3", True),
        ("app.wrong-result", "Add(1) is 5, expected 3", "Name() is x, expected y", False),
    ],
)
def test_other_endings(rule, known, found, same):
    ending = KNOWN | {"rule": rule, "site": None}
    assert knows(ending | {"message": known}, ending | {"message": found}) == same


def ran(scenario="hooks/a", *findings, outcome=Outcome.PASSED, **details):
    details = SubjectDetails(**{"loaded": True, "exercised": True} | details)
    return Result(scenario, outcome=outcome, findings=findings, details=details)


AGAIN = Finding(catalogue.rules()[KNOWN["rule"]], KNOWN["message"], stack=(Frame(**SITE),))


@pytest.mark.parametrize(
    ("result", "state"),
    [
        (ran(), "fixed"),
        (ran("hooks/a", AGAIN), "seen"),
        (ran("hooks/b"), "carried"),
        (ran(loaded=False), "carried"),
        (ran(outcome=Outcome.ERROR), "carried"),
        (ran("hooks/a", catalogue.finding("app.hang", "")), "carried"),
        (ran(exercised=False), "carried"),
        (ran(races=True), "carried"),
        (ran(aborted=True), "carried"),
    ],
)
def test_fixed_needs_the_scenario_to_have_run_whole(result, state):
    known = Baseline([KNOWN], [{"id": "hooks/a", "attach": False}])
    fixed = known.fixed([result], swept=False)
    assert fixed == [KNOWN] * (state == "fixed")
    assert known.unsettled([result], fixed) == [KNOWN] * (state == "carried")


@pytest.mark.parametrize("swept", [False, True])
def test_only_a_sweep_fixes_an_injected_finding(swept):
    injected = KNOWN | {"injected": True}
    assert Baseline([injected]).fixed([ran()], swept=swept) == [injected] * swept
