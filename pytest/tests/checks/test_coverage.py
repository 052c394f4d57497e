"""When a callback counts as checked."""

import pytest

from corcheck.checks import pinning
from corcheck.checks.filecheck import Match
from corcheck.model.check import Directive
from corcheck.model.result import Outcome, ReferenceDetails, Result
from corcheck.product.api import Callback
from corcheck.reports import coverage
from support import THROWN

LINE = "JITInlining caller=A::F(int32, bool) callee=A::G()"


def checked_by(pattern, line=LINE, prefix="CHECK", literal=False):
    return pinning.event_checked_by(Match(Directive(1, prefix, "", pattern, literal), line))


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
    reasons = {"A": None, "B": None, "C": None, "D": "no call", "E": "no call"}
    callbacks = [Callback(name, "I", reason) for name, reason in reasons.items()]

    def result(name, outcome, provoked, checked):
        details = ReferenceDetails(frozenset(provoked), frozenset(checked))
        return Result(name, outcome=outcome, details=details)

    results = [
        result("x/second", Outcome.PASSED, "A", "A"),
        result("x/first", Outcome.PASSED, "AE", "A"),
        result("x/failed", Outcome.FAILED, "B", "B"),
    ]
    rows = coverage.table(callbacks, results)
    assert [(row.status, row.scenario) for row in rows] == [
        ("checked", "x/first"),
        ("provoked, not checked", "x/failed"),
        ("not yet provoked", None),
        ("never issued", None),
        ("provoked, not checked", "x/first"),
    ]
    assert coverage.summary(rows).endswith("issued, though listed as never issued: E")
    assert "| D | I | never issued | no call |" in coverage.markdown(rows)


def test_coverage_of_a_real_run(shell):
    lines = f"CHECK: {THROWN}\nCHECK: ExceptionCatcherEnter {{{{.*}}}}\nTEXT: t1 Shutdown"
    ran = shell.run(shell.check("Throws", lines), "--coverage", "page.md")
    status = {row["callback"]: row["status"] for row in ran.json["coverage"]["callbacks"]}
    assert {name for name in status if status[name] == "checked"} == {"ExceptionThrown", "Shutdown"}
    assert status["ExceptionCatcherEnter"] == "provoked, not checked"
    assert status["GarbageCollectionStarted"] == "not yet provoked"
    assert status["RemotingClientInvocationStarted"] == "never issued on Linux"
    assert status["COMClassicVTableCreated"] == "never issued on Linux"
    assert "coverage: 2 of 95 callbacks checked" in ran.out
    assert "| checked | `area/name` |" in (shell.directory / "page.md").read_text()
