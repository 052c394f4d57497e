"""What is quoted of an app's output: the exception and its innermost frames."""

import html
from xml.etree import ElementTree

import pytest

from corcheck.base import last_words
from corcheck.system.capture import KEPT_BYTES, Tail
from support import EXERCISED

ROOT = ["FormatException: the root cause", "DiesNoisily.Innermost()", "the wrapper"]
DEATHS = {
    "inner": ["Unhandled exception. System.InvalidOperationException", *ROOT],
    "aggregate": ["System.AggregateException", *ROOT, "TimeoutException: the second"],
    "escaped": ROOT,
    "overflow": ["Stack overflow.", "DiesNoisily.Descend("],
    "failfast": ["Process terminated.", "on purpose", "<Run>b__", "DiesNoisily.Descend("],
}
NOISE = "some other output\n"
FRAMES = "".join(f"   at App.Step{number}()\n" for number in range(500))


def test_each_report_quotes_each_kind_of_death(shell):
    for death in DEATHS:
        lines = f"ENV: HARNESS_DEATH={death}\nENV: HARNESS_NOISE=20000\n{EXERCISED}"
        shell.check("DiesNoisily", lines, name=f"area/{death}")
    ran = shell.run("area", "--junit=junit.xml", "--html=page.html", "--verbose")
    page = html.unescape((shell.directory / "page.html").read_text())
    cases = ElementTree.parse(shell.directory / "junit.xml").iter("testcase")
    junit = {case.get("name"): case[0].text for case in cases}
    for death, phrases in DEATHS.items():
        entry = ran.out.partition(f" area/{death}\n")[2].partition("trace and logs")[0]
        for text in entry, junit[death], page:
            assert [phrase for phrase in phrases if phrase not in text] == [], text
        assert entry.count("\n") < 30


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        (f"Unhandled exception. A.BException: why\n{FRAMES}", ["A.BException: why", "Step0("]),
        (f"A.BException: caught\n ---> A.CException: why\n{FRAMES}", ["caught", "why", "Step0("]),
        (f"Fatal error. System.AccessViolationException\n{FRAMES}", ["Violation", "Step9("]),
        (
            "terminate called after throwing an instance of 'std::bad_alloc'\n  what():  no room\n",
            ["std::bad_alloc", "no room"],
        ),
        (
            "Unhandled exception. Outermost\n"
            + "".join(f" ---> Wrapper{number}\n" for number in range(200))
            + f" ---> Innermost\n{FRAMES}",
            ["Outermost", "Innermost", "Step0("],
        ),
        (
            f"{'x' * 5000}Unhandled exception. {NOISE * 50}A.BException: why\n"
            + FRAMES.replace("\n", f"\n{NOISE}"),
            ["Unhandled exception", "A.BException: why", "Step0(", "Step9("],
        ),
        (
            f"Unhandled exception. A child's\n{FRAMES}{NOISE * 99}Stack overflow.\n   at Own()\n",
            ["A child's", "Stack overflow.\n   at Own()"],
        ),
    ],
    ids=["deep", "caught", "fatal", "terminate", "chain", "interleaved", "two"],
)
def test_the_exception_stays_amid_other_output(said, kept):
    quoted = last_words.of(f"{NOISE * 1000}{said}{NOISE * 1000}the end\n")
    assert [phrase for phrase in kept if phrase not in quoted] == [], quoted
    assert quoted.endswith("output\nthe end")
    assert quoted.count("\n") < 50


def test_a_message_ends_where_other_output_begins():
    quoted = last_words.of(f"Fatal error. Why\n{NOISE * 9}later\n{NOISE * 9}")
    assert "later" not in quoted


def test_other_output_is_cut_to_its_last_lines():
    assert last_words.of("".join(f"{n}\n" for n in range(99))) == "93\n94\n95\n96\n97\n98"
    assert last_words.of("") == ""


@pytest.mark.parametrize("size", [101, 4096, 1 << 20])
def test_a_flood_does_not_push_the_exception_out(size):
    flood = NOISE * (KEPT_BYTES // len(NOISE) + 5000)
    deaths = [f"Unhandled exception. Number{number}\n{FRAMES}" for number in range(3)]
    whole = flood.join(["", *deaths, "the end"]).encode()
    tail = Tail()
    for start in range(0, len(whole), size):
        tail.add(whole[start : start + size])
    kept = tail.contents().decode()
    assert [death in kept for death in deaths] == [True, False, True]
    assert kept.endswith(whole[-KEPT_BYTES:].decode())
    assert len(kept) < 2 * KEPT_BYTES


def test_an_exception_at_the_edge_of_what_is_kept_comes_once():
    said = f"Unhandled exception. Why\n{FRAMES}".ljust(KEPT_BYTES + 10, ".").encode()
    tail = Tail()
    tail.add(b"abc" + said)
    assert tail.contents() == b"[corcheck dropped the first 3 bytes]\n" + said
