"""What the directives mean, on the real FileCheck."""

from pathlib import Path

import pytest

from corcheck.checks import checkfile, filecheck
from corcheck.model.cell import LINUX_ARM64, LINUX_X64
from corcheck.model.check import CANONICAL, MalformedCheck
from corcheck.product import api, layout
from corcheck.runtimes.dotnet import Runtime


@pytest.fixture
def verify(tmp_path):
    def verify(directives, log):
        path, log_path = tmp_path / "a.check", tmp_path / "canonical.log"
        path.write_text(f"FORMAT: 1\nAPP: A\nMASK: NONE\n{directives}\n")
        log_path.write_text(log)
        check = checkfile.parse(path, {})
        filecheck.validate(check, tmp_path)
        matches = filecheck.verify(check, CANONICAL, log_path)
        return sorted((match.directive.line, match.line) for match in matches)

    return verify


def test_matches_name_the_directive_and_the_line(verify):
    directives = "CHECK-COUNT-2: a{{.}}\nTEXT: another view\nCHECK-DAG: é\nCHECK-DAG: b"
    assert verify(directives, "a1\na2\nb\né\n") == [(4, "a1"), (4, "a2"), (6, "é"), (7, "b")]


@pytest.mark.parametrize(
    ("directives", "log", "line"),
    [
        ("CHECK: a", "ab\n", 4),
        ("CHECK: a", "", 4),
        ("CHECK: b\nCHECK: a", "a\nb\n", 5),
        ("CHECK: a\nCHECK-NEXT: c", "a\nb\nc\n", 5),
        ("CHECK: a\nCHECK-NOT: b", "a\nb\n", 5),
        ("CHECK-COUNT-3: a", "a\na\n", 4),
        ("CHECK{LITERAL}: {{.}}", "a\n", 4),
        ("CHECK: a=[[V:.]]\nCHECK: b=[[V]]", "a=1\nb=2\n", 5),
    ],
)
def test_mismatch_names_the_directive(verify, directives, log, line):
    with pytest.raises(filecheck.Mismatch, match=rf"a\.check:{line}: "):
        verify(directives, log)


def test_mismatch_shows_a_short_excerpt(verify):
    log = "".join(f"line {number}\n" for number in range(1, 1000))
    with pytest.raises(filecheck.Mismatch) as error:
        verify("CHECK: line 500\nCHECK-NEXT: line 502", log)
    assert "CHECK-NEXT: line 502" in str(error.value)
    assert "501 | line 501" in str(error.value)
    assert len(str(error.value).splitlines()) < 20


@pytest.mark.parametrize("log", ["x9\nx1\nx2\n", "x1\nx9\nx2\n", "x1\nx2\nx9\n", "x1\nx2\nx2\n"])
@pytest.mark.parametrize("suffix", ["", "-DAG"])
def test_only_finds_an_unlisted_line_anywhere(verify, log, suffix):
    directives = f"CHECK-ONLY: x\nCHECK{suffix}: x1\nCHECK{suffix}: x2"
    assert len(verify(directives, "y\nx1\ny\nx2\ny\n")) == 2
    with pytest.raises(filecheck.Mismatch, match=r"a\.check:4: .*no directive lists it"):
        verify(directives, log)


@pytest.mark.parametrize(
    ("directives", "cause"),
    [
        ("CHECK: {{(}}", ":4: invalid regex"),
        ("CHECK: a\nTEXT-ONLY: {{(}}", ":5: invalid regex"),
        ("CHECK: {{a", ":4: found start of regex"),
        ("CHECK-NEXT: a", ":4: .*without previous"),
        ("TEXT: a\nCHECK-NEXT: a", ":5: .*without previous"),
        ("CHECK: a\nCHECK-NOT: [[NAME]]", ":5: undefined variable: NAME"),
    ],
)
def test_what_filecheck_rejects_is_malformed(verify, directives, cause):
    with pytest.raises(MalformedCheck, match=cause):
        verify(directives, "a\n")


def test_callers_options_are_ignored(verify, monkeypatch):
    monkeypatch.setenv("FILECHECK_OPTS", "--ignore-case")
    with pytest.raises(filecheck.Mismatch):
        verify("CHECK: a", "A\n")


def test_filecheck_can_parse_every_line_of_the_suite(tmp_path):
    """A run leaves this out for the suite's own files, to save a process for each."""
    plain = Runtime(Path("dotnet"), "10.0.12", LINUX_X64)
    other = Runtime(Path("dotnet"), "8.0.0", LINUX_ARM64, "server-gc+segments+no-r2r")
    files = list(layout.CHECKS.glob("*/*.check"))
    assert files
    for file in files:
        usual, unusual = (checkfile.parse(file, api.load().flags, cell) for cell in (plain, other))
        for check in [usual] if usual == unusual else [usual, unusual]:
            filecheck.validate(check, tmp_path)
