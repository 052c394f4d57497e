"""Failures of the subject's own malloc, open and thread creation."""

import subprocess

import pytest

from corcheck.inject.kinds import shortages
from corcheck.model.tally import Opening, Tally
from corcheck.product import layout
from support import Shell, Unruly, app_command
from sweeping import HIDDEN, only, run_fault

THROWS = layout.CHECKS / "exceptions/catch-in-caller.check"
ALL = only(*shortages.NAMES)


@pytest.fixture(scope="module")
def greedy(tmp_path_factory):
    data, library = Unruly.SOURCE.parent, tmp_path_factory.mktemp("greedy") / "gre edy+.so"
    sources = [data / "greedy.c", layout.ROOT / "profiler/minimal/subject.c", data / "greedy.cpp"]
    headers = [f"-I{layout.ROOT}/profiler", f"-I{layout.BUILD}/native/generated"]
    flags = ["-shared", "-fPIC", "-g", *headers]
    subprocess.run(["cc", *flags, *sources, "-lstdc++", "-o", library], check=True)
    return ["--profiler", library, "--clsid", Unruly.CLSID]


@pytest.fixture(scope="module")
def swept(tmp_path_factory, greedy):
    shell = Shell(tmp_path_factory.mktemp("swept"))
    ran = shell.run(THROWS, *greedy, "--inject", "-v", "--html", "report.html", env=ALL)
    return ran, (shell.directory / "report.html").read_text()


def way_of(run):
    """The function of greedy.cpp that meet_every_shortage called."""
    symbols = [frame["symbol"] for frame in run["site"]]
    return symbols[symbols.index("meet_every_shortage") - 1]


def test_only_real_harm_is_an_error(swept):
    ran, _ = swept
    rules = {run["key"]: set() for run in ran.json["injection"]["runs"]}
    for each in ran.json["findings"]:
        if each["injected"] and (each["severity"] == "error" or "memory" in each["rule"]):
            rules[each["replay_key"]].add(each["rule"])
    seen = {
        (way_of(run), run["kind"]): (run["outcome"], rules[run["key"]])
        for run in ran.json["injection"]["runs"]
    }
    gave_up, survived = ("passed", {"life.out-of-memory"}), ("passed", set())
    assert seen.pop(("frees_twice", "malloc"))[0] == "failed"
    outcome, thread_rules = seen.pop(("trusts_its_thread", "thread"))
    assert (outcome, "life.exception-escaped" in thread_rules) == ("failed", True)
    assert seen == {
        ("lets_bad_alloc_escape", "malloc"): gave_up,
        ("catches_bad_alloc", "malloc"): survived,
        ("terminates", "malloc"): gave_up,
        ("asserts", "malloc"): gave_up,
        ("exits", "malloc"): gave_up,
        ("trusts_strdup", "malloc"): ("failed", {"app.crash"}),
        ("trusts_nothrow", "malloc"): ("failed", {"app.crash"}),
        ("tests_its_stream", "malloc"): survived,
        ("tests_its_stream", "open"): survived,
        ("trusts_its_thread", "malloc"): gave_up,
    }
    assert ran.status == 1


def test_they_are_reported_apart_from_the_api(swept):
    ran, page = swept
    facts = ran.json["injection"]
    own = {row.pop("kind"): row for row in facts["own_calls"]}
    assert (facts["sites_injected"], facts["sites_that_can_fail"]) == (0, 0)
    assert {kind: (row["injected"], row["survived"]) for kind, row in own.items()} == {
        "malloc": (11, 8),
        "open": (1, 1),
        "thread": (1, 0),
    }
    assert (facts["injected"], facts["survived"], own["malloc"]["gave_up"]) == (13, 9, 5)
    assert "survived 8 of 11, though it ended the app on purpose at 5" in ran.out
    assert "Ended the app on purpose" in page


def test_a_key_replays_and_a_damaged_one_is_refused(shell, greedy, swept):
    (run,) = (run for run in swept[0].json["injection"]["runs"] if way_of(run) == "trusts_strdup")
    again = shell.run(*greedy, "--replay", run["key"])
    assert (again.status, again.errors) == (1, ["app.crash"])
    damaged = run["key"].replace("function=malloc", "function=maloc")
    shell.run(*greedy, "--replay", damaged).assert_refused("did you mean malloc?")


def test_exec_fails_them_too_though_mem_is_not_watched(shell, greedy):
    ran = shell.exec(*greedy, "--inject", "--", *app_command("Throws"), env=only("malloc"))
    row = ran.json["injection"]["own_calls"][0]
    assert (ran.status, row["injected"], row["survived"], row["gave_up"]) == (1, 11, 8, 5), ran.err


def test_an_abort_is_only_a_warning(shell):
    ran = run_fault(shell, HIDDEN["abort-when-memory-is-short"], "--inject")
    assert (ran.status, ran.rules) == (0, ["life.out-of-memory"]), ran.out


def test_kinds_that_are_left_out_are_named_with_the_cause(shell, greedy):
    ran = shell.run(THROWS, *greedy, "--inject", "--watch=lock", "-v", env=only("open", "unlock"))
    left_out = ran.json["injection"]["kinds_left_out"]
    assert ("open" in left_out, "malloc" in left_out, ran.status) == (False, True, 0)
    assert f"not injected: `unlock`, since {left_out['unlock']}" in ran.out
    assert ("--watch" in left_out["unlock"], "INJECT_KINDS" in left_out["malloc"]) == (True, True)


def test_an_unknown_kind_is_refused(shell):
    shell.run(THROWS, "--inject", env=only("maloc")).assert_refused("did you mean malloc?")


class Calls:
    """Stands for a Reach."""

    def __init__(self, *details):
        self.tally = Tally(openings={Opening("malloc", each, "/a.so"): 1 for each in details})


def test_plans_are_bounded_and_a_plain_site_is_not_crowded_out():
    wrapped = [f"malloc - a.so+0x10 20.{caller:x}" for caller in range(1000)]
    thrown = [f"malloc _Znwm a.so+{site:#x} -" for site in range(0x100, 0x500)]
    plain = "calloc - a.so+0x9000 -", "malloc _ZnwmRKSt9nothrow_t a.so+0x9100 -"
    found = shortages.survey("malloc", [Calls(*wrapped, *thrown, *plain)])
    assert len(found.chosen) == 3 + shortages.MOST_FURTHER_STACKS + shortages.MOST_THROWING
    assert {0x9000, 0x9100} < {call.frames[0] for call in found.chosen}
    assert found.stacks_left_out == 1000 + 0x400 + 2 - len(found.chosen)
    assert found.sites_left_out == 0x400 - shortages.MOST_THROWING
