"""What makes two findings the same, and which files are no baseline."""

import json

import pytest

from corcheck.base.errors import SetupError
from corcheck.judge.baseline import Baseline, Key
from corcheck.model.finding import Finding, Frame
from corcheck.model.result import Result, SubjectDetails
from corcheck.product import catalogue
from corcheck.subjects import baseline_file

SITE = {"library": "/a/lib.so", "symbol": "enter", "file": "/a/x.c", "line": 3, "offset": 16}
KNOWN = {
    "rule": "hook.register",
    "scenario": "hooks/a",
    "method": "A::M()",
    "message": "changed rdi from 0x10",
    "site": SITE,
}


@pytest.fixture
def known(tmp_path):
    report = {"schema": 1, "scenarios": [], "findings": [KNOWN]}
    (tmp_path / "old.json").write_text(json.dumps(report), "utf-16")
    return Baseline(baseline_file.findings(tmp_path / "old.json"))


@pytest.mark.parametrize(
    ("change", "same"),
    [
        ({"site": SITE | {"library": "/b/lib.so.2", "file": "y.c", "line": 9, "offset": 1}}, True),
        ({"site": SITE | {"symbol": "enter.constprop.0.cold"}}, True),
        ({"site": SITE | {"symbol": None}}, True),
        ({"message": "changed rdi from 0x20", "count": 7}, True),
        ({"message": "changed rdi and xmm1"}, False),
        ({"site": SITE | {"symbol": "leave"}}, False),
        ({"rule": "hook.errno"}, False),
        ({"scenario": "hooks/b"}, False),
        ({"method": "A::N()"}, True),
    ],
)
def test_identity(known, change, same):
    assert known.contains(Key.of_record(KNOWN | change)) == same


@pytest.mark.parametrize(("rule", "same"), [("id.dead", False), ("app.crash", True)])
def test_another_api_in_the_same_function(rule, same):
    old = KNOWN | {"rule": rule, "message": "ICorProfilerInfo::GetModuleInfo was given 0x10"}
    known = Baseline([old])
    assert known.contains(
        Key.of_record(old | {"message": "ICorProfilerInfo::GetModuleInfo was given 0x20"})
    )
    assert (
        known.contains(Key.of_record(old | {"message": "ICorProfilerInfo3::GetModuleInfo2"}))
        == same
    )


def test_fixed_needs_the_scenario_to_have_run(known):
    def ran(scenario, *findings):
        return [Result(scenario, findings=findings, details=SubjectDetails(loaded=True))]

    again = Finding(catalogue.rules()[KNOWN["rule"]], KNOWN["message"], stack=(Frame(**SITE),))
    assert known.fixed(ran("hooks/a")) == [KNOWN]
    assert known.fixed(ran("hooks/b")) == []
    assert known.fixed(ran("hooks/a", again)) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ('{"schema": 1,\n', "2: not JSON"),
        ("[]", "not a baseline"),
        pytest.param("[" * 100_000, "not a baseline", id="deep"),
        ('{"schema": 1, "loaded": true, "findings": []}', "not a baseline"),
        ('{"schema": 2}', "newer corcheck"),
        ('{"schema": 1, "scenarios": [], "findings": [{"rule": 1}]}', "finding 1 is damaged"),
        ('{"schema": 1, "scenarios": [], "findings": [{"rule": "a", "site": 1}]}', "damaged"),
    ],
)
def test_refusals(tmp_path, text, cause):
    (tmp_path / "old.json").write_text(text)
    with pytest.raises(SetupError, match=cause):
        baseline_file.findings(tmp_path / "old.json")
