"""When a callback counts as checked."""

import pytest

from corcheck import coverage
from corcheck.api import Callback
from corcheck.check import Directive
from corcheck.filecheck import Match
from corcheck.results import Outcome, Result
from support import THROWN

LINE = "JITInlining caller=A::F(int32, bool) callee=A::G()"


def checked_by(pattern, line=LINE, prefix="CHECK", literal=False):
    return coverage.event_checked_by(Match(Directive(1, prefix, "", pattern, literal), line))


@pytest.mark.parametrize(
    "pattern",
    [
        LINE,
        "JITInlining caller={{.*}} callee=A::G()",
        "JITInlining caller=A::F{{.*}} callee={{.*}}",
        "JITInlining caller=[[SEEN_BEFORE]] callee={{.*}}",
    ],
)
def test_counts(pattern):
    assert checked_by(pattern) == "JITInlining"


@pytest.mark.parametrize(
    "pattern",
    [
        "{{.*}}",
        "JITInlining {{.*}}",
        "JITInlining caller=A::F(int32, bool) {{.*}}",
        "JITInlining caller=A::F(int32, bool) {{ callee=.*}}",
        "JITInlining caller={{.*}} callee={{[A-Z:()]{2,}}}",
        "JITInlining caller={{.*}}::{{.*}} callee=[[NEW:.*]]",
        "JITInlining caller=0x{{.*}} callee=[[#NEW:]]",
        "JIT{{.*}} caller=A::F(int32, bool) callee=A::G()",
        "{{JITInlining}} caller=A::F(int32, bool) callee=A::G()",
    ],
)
def test_does_not_count(pattern):
    assert checked_by(pattern) is None


def test_other_kinds_of_line():
    assert checked_by("Shutdown", "Shutdown") == "Shutdown"
    assert checked_by("{{t[0-9]+}} Shutdown", "t1 Shutdown", prefix="TEXT") == "Shutdown"
    assert checked_by("E a=[[x:y]]", "E a=[[x:y]]", literal=True) == "E"
    assert checked_by("Shutdown", "    Shutdown") is None


def test_table():
    reasons = {"A": None, "B": None, "C": None, "D": "COM only", "E": "COM only"}
    callbacks = [Callback(name, "I", reason) for name, reason in reasons.items()]
    results = [
        Result("x/second", "", Outcome.PASSED, provoked=["A"], checked=["A"]),
        Result("x/first", "", Outcome.PASSED, provoked=["A", "E"], checked=["A"]),
        Result("x/failed", "", Outcome.FAILED, provoked=["B"], checked=["B"]),
    ]
    rows = coverage.table(callbacks, results)
    assert [(row.status, row.scenario) for row in rows] == [
        ("checked", "x/first"),
        ("provoked, not checked", "x/failed"),
        ("not yet provoked", None),
        ("never issued on Linux", None),
        ("provoked, not checked", "x/first"),
    ]
    assert coverage.summary(rows).endswith("issued, though listed as never issued: E")
    assert "| D | I | never issued on Linux | COM only |" in coverage.markdown(rows)


def test_coverage_of_a_real_run(shell):
    lines = f"CHECK: {THROWN}\nCHECK: ExceptionCatcherEnter {{{{.*}}}}\nTEXT: t1 Shutdown"
    ran = shell.run(shell.check("Throws", lines), "--coverage", "page.md")
    status = {row["callback"]: row["status"] for row in ran.json["coverage"]["callbacks"]}
    assert {name for name in status if status[name] == "checked"} == {"ExceptionThrown", "Shutdown"}
    assert status["ExceptionCatcherEnter"] == "provoked, not checked"
    assert status["GarbageCollectionStarted"] == "not yet provoked"
    assert status["RemotingClientInvocationStarted"] == "never issued on Linux"
    assert "coverage: 2 of 95 callbacks checked" in ran.out
    assert "| checked | `area/name` |" in (shell.directory / "page.md").read_text()
