"""The parser of check files."""

import signal
from pathlib import Path

import pytest

from corcheck.checks import checkfile
from corcheck.model.cell import LINUX_ARM64, LINUX_X64
from corcheck.model.check import MalformedCheck
from corcheck.runtimes.dotnet import Runtime

FLAGS = {"MONITOR_GC": 0x80, "MONITOR_THREADS": 0x200, "HIGH_BASIC_GC": 0x10 << 32}
HEADER = "FORMAT: 1\nAPP: A.B\nMASK: NONE\n"


@pytest.fixture
def parse(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def parse(content, runtime=None):
        path = tmp_path / "a.check"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return checkfile.parse(path, FLAGS, runtime)

    return parse


def test_header(parse):
    check = parse(
        "# intent\nFORMAT: 1\nAPP: A.B\nMASK: MONITOR_GC | HIGH_BASIC_GC\nMASK: MONITOR_THREADS\n"
        "ENV: A=b=c d\nENV: GONE=\nEXIT: SIGABRT\n\nCHECK: x\n"
    )
    assert check.app == "A.B"
    assert check.mask == 0x10_0000_0280
    assert check.settings == (("A", "b=c d"), ("GONE", ""))
    assert check.exit_status == -signal.SIGABRT


def test_pattern_lists_add_up(parse):
    check = parse(HEADER + "ENV: CORCHECK_INCLUDE=A::*\nENV: CORCHECK_INCLUDE=B::*\nCHECK: x")
    assert dict(check.settings) == {"CORCHECK_INCLUDE": "A::*\nB::*"}


def test_directives_keep_their_lines(parse):
    lines = ["CHECK: a", "TEXT-COUNT-12: b", "CHECK-NEXT{LITERAL}: [[c]]", "CHECK-EMPTY:"]
    check = parse(HEADER + "\n".join(lines))
    assert [(d.line, str(d)) for d in check.directives] == list(enumerate(lines, 4))


def test_bom_and_crlf(parse):
    plain = HEADER + "CHECK: é\n"
    assert parse("\ufeff" + plain.replace("\n", "\r\n")) == parse(plain)


@pytest.mark.parametrize(
    ("requirement", "unmet"),
    [
        ("x64", None),
        ("arm64", "requires arm64"),
        ("runtime>=10", None),
        ("runtime>=11", "requires runtime>=11"),
    ],
)
def test_requirements(parse, requirement, unmet):
    check = parse(f"{HEADER}REQUIRES: {requirement}\nCHECK: x")
    assert checkfile.unmet_requirement(check, Runtime(Path("dotnet"), "10.0.0", LINUX_X64)) == unmet


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("CHECK-NXET: x", "did you mean CHECK-NEXT?"),
        ("CHECK_NEXT: x", "did you mean CHECK-NEXT?"),
        ("check: x", "did you mean CHECK?"),
        ("CHECK x", "expected ':' directly after CHECK"),
        ("CHECK : x", "expected ':' directly after CHECK"),
        ("// CHECK: x", "unknown header or directive '//'"),
        ("CHECK-COUNT-0: x", "did you mean CHECK-COUNT-n?"),
        ("CHECK-DAG-NOT: x", "unknown header or directive"),
        ("CHECK-SAME: x", "can never match"),
        ("CHECK-NOT:", "nothing follows CHECK-NOT:"),
        ("CHECK: a\0b", "control character"),
        ("CHECK: a\rCHECK-NOT: b", "control character"),
        ("MAKS: NONE", "did you mean MASK?"),
        ("MASK: MONITOR_THREAD", "did you mean MONITOR_THREADS?"),
        ("MASK: MONITOR_GC |", "unknown flag ''"),
        ("APP: C.D", "a second APP: line; the first is line 2"),
        ("FORMAT: 1", "a second FORMAT: line"),
        ("ENV: NAME", "expected NAME=VALUE"),
        ("ENV: A B=c", "expected NAME=VALUE"),
        ("EXIT: 256", "from 0 to 255"),
        ("EXIT: SIGABORT", "did you mean SIGABRT?"),
        ("REQUIRES: x86", "unknown requirement 'x86'"),
        ("REQUIRES: x64, arm64", "no machine is both"),
    ],
)
def test_malformed_line(parse, line, cause):
    with pytest.raises(MalformedCheck) as error:
        parse(f"{HEADER}{line}\nCHECK: x\n")
    assert str(error.value).startswith("a.check:4: ")
    assert cause in str(error.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", ":1: the FORMAT: line is missing"),
        ("FORMAT: 1\nMASK: NONE\nCHECK: x", ":1: the APP: line is missing"),
        ("FORMAT: 1\nAPP: A\nCHECK: x", ":1: the MASK: line is missing"),
        ("NEW: header\nFORMAT: 2", ":2: format 2 needs a newer corcheck"),
        ("FORMAT: one", ":1: expected FORMAT: 1"),
        (HEADER + "ENV: A=1\nENV: A=2", ":5: A is set twice"),
        (HEADER, ":1: no CHECK: or TEXT: line"),
        (HEADER + "CHECK-NOT: x\nTEXT-ONLY: y", ":1: no CHECK: or TEXT: line"),
        (HEADER.encode() + b"CHECK: \xff", ":4: not UTF-8"),
        pytest.param(HEADER + "CHECK: x\n" * 200_000, ":1: larger than 1 MiB", id="huge"),
    ],
)
def test_malformed_file(parse, content, message):
    with pytest.raises(MalformedCheck, match=message):
        parse(content)


@pytest.mark.parametrize(
    ("prefix", "holds"),
    [
        ("net9", True),
        ("net8 net10", False),
        ("net8 net9 arm64", True),
        ("net9 x64", False),
        ("net9+", True),
        ("net10+", False),
        ("net9.0.10+", True),
        ("net9.0.11+", False),
        ("net8+ !net9.0.2+", False),
        ("segments no-r2r", True),
        ("!server-gc", False),
        ("default", False),
    ],
)
def test_prefix(parse, prefix, holds):
    cell = Runtime(Path("dotnet"), "9.0.10", LINUX_ARM64, "server-gc+segments")
    check = parse(f"{HEADER}DIFFERS: Why.\nCHECK: a\n[{prefix}] CHECK-NEXT: b", cell)
    assert [d.pattern for d in check.directives] == ["a", "b"][: 1 + holds]


def test_definitions_are_text(parse):
    check = parse(HEADER + "DEFINE: a=t{{[0-9]}}\\1\nDEFINE: none=\nCHECK: %{a}%{none} 100%{{.*}}")
    assert check.directives[0].pattern == "t{{[0-9]}}\\1 100%{{.*}}"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("[net8] CHECK: b", "needs a DIFFERS: line"),
        ("[nte8] CHECK: b", "did you mean net8?"),
        ("[net8 CHECK: b", "expected a prefix"),
        ("[net7] CHECK: b", "holds nowhere"),
        ("[x64 !x64] CHECK: b", "holds nowhere"),
        ("[net8] CHEKC: b", "did you mean CHECK?"),
        ("[net8] APP: C.D", "APP: takes no prefix"),
        ("CHECK: %{gone}", "no DEFINE: line above"),
        ("DEFINE: Name=x", "expected name=TEXT"),
        ("SKIP: always", "SKIP: needs a prefix"),
    ],
)
def test_bad_prefix_or_definition(parse, line, cause):
    with pytest.raises(MalformedCheck) as refusal:
        parse(f"{HEADER}CHECK: a\n{line}")
    assert str(refusal.value).startswith("a.check:5: ")
    assert cause in str(refusal.value)
