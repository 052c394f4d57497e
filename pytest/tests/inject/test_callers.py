"""One stub makes all of a profiler's calls, so sites are told apart by their callers."""

import re
import shutil
import subprocess

import pytest

from corcheck.inject import replay_key
from corcheck.product import layout
from sweeping import CATCHES, WRAPPED, errors, run_wrapped

FAILURES = ("--inject", "--inject-kinds=failure")


def outcomes(ran):
    """Of the plans that fail one call, by the functions that led there."""
    return {
        tuple(frame["symbol"] for frame in run["site"])[3:5]: run["outcome"]
        for run in ran.json["injection"]["runs"]
        if run["arguments"]["call"] == "1"
    }


def test_only_the_second_caller_is_blamed_and_a_recursion_counts_once(shell):
    ran = run_wrapped(shell, "crashes,recurses", *FAILURES)
    assert outcomes(ran) == {
        ("first_caller", "run_engine"): "passed",
        ("second_caller", "run_engine"): "failed",
        ("recurse", "run_engine"): "passed",
        ("recurse", "recurse"): "passed",
    }
    facts = ran.json["injection"]
    assert [facts[f"sites_{each}"] for each in ("that_can_fail", "injected", "survived")] == [
        4,
        4,
        3,
    ]
    assert (facts["sites_left_out"], facts["sites_with_unknown_callers"]) == (0, 0)
    assert (ran.status, ran.out.count("INJECTED")) == (1, 1)


@pytest.mark.parametrize("watch", ["all", "none"])
def test_a_key_names_callers_in_a_stripped_library_behind_a_loader(shell, watch):
    engine = shell.directory / "en gine+,1.0.so"
    subprocess.run(["strip", "-o", engine, WRAPPED], check=True)
    words = [f"--env=WRAPPED_ENGINE={engine}", f"--watch={watch}"]
    ran = run_wrapped(shell, "crashes", *FAILURES, *words)
    once = [run for run in ran.json["injection"]["runs"] if run["arguments"]["call"] == "1"]
    assert sorted(run["outcome"] for run in once) == ["failed", "passed"]
    (failed,) = (run for run in once if run["outcome"] == "failed")
    assert [frame["library"] for frame in failed["site"]][1:5] == [str(engine)] * 4

    again = run_wrapped(shell, "crashes", "--replay", failed["key"], *words)
    assert [each["replay_key"] for each in errors(again, injected=True)] == [failed["key"]]
    with engine.open("ab") as stream:
        stream.write(b"\0")
    run_wrapped(shell, "crashes", "--replay", failed["key"], *words).assert_refused("another build")


def test_a_key_with_no_callers_fails_the_first_call_from_any(shell):
    ran = run_wrapped(shell, "", *FAILURES, "--inject-budget=1e-9")
    key = re.sub("callers=[^,]*,", "", ran.json["injection"]["runs"][0]["key"])
    assert "callers" not in replay_key.read(key, WRAPPED)[0].arguments
    assert run_wrapped(shell, "crashes", "--replay", key).json["injection"]["survived"] == 1


def test_a_sweep_of_too_many_callers_is_small_and_says_that_it_is_not_complete(shell):
    ran = run_wrapped(shell, "branches", *FAILURES, "--inject-budget=1e-9", "--verbose")
    facts = ran.json["injection"]
    assert len(facts["runs"]) < 50
    assert ("second_caller", "run_engine") in outcomes(ran)
    assert (facts["sites_left_out"] > 100, facts["sites_with_unknown_callers"]) == (True, 1)
    assert f"not injected: {facts['sites_left_out']} call sites" in ran.out
    assert "not covered: some callers of 1 call site" in ran.out


def test_a_stub_with_no_unwind_tables_is_swept_but_not_called_complete(shell):
    library = shell.directory / WRAPPED.name
    shutil.copy(WRAPPED, library)
    subprocess.run(["objcopy", "-R", ".eh_frame", "-R", ".eh_frame_hdr", library], check=True)
    named = ["--profiler", library, "--clsid", layout.REFERENCE.clsid]
    facts = shell.run(CATCHES, *named, *FAILURES).json["injection"]
    assert (facts["survived"], facts["sites_with_unknown_callers"]) == (2, 1)
