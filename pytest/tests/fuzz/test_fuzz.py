"""`corcheck fuzz`, on the reference, on a fault, and on a third party's rewriter."""

import dataclasses
import functools
import os
import shlex
import signal
from pathlib import Path

import pytest
from fuzzing import fuzz, runner_for

from aiming import aimed
from corcheck.fuzz import generator
from corcheck.model.result import Result
from corcheck.model.rule import NEAR_MISS
from corcheck.product import layout
from support import CORCHECK, wait_until

UNIT = "Fuzz3.dll"
FAULT = "--fault=long-constant-sign-extended"


@functools.cache
def tokens():
    rows = (layout.GENERATOR.parent / "fuzz/plan.tsv").read_text("utf-8").splitlines()
    return [int(row.split("\t")[2]) for row in rows if row.split("\t")[1] == UNIT]


@pytest.mark.parametrize("rewriter", ["CORCHECK_REWRITE", "CORCHECK_WRAP"])
def test_the_reference_survives(shell, rewriter):
    ran = fuzz(shell, f"--env={rewriter}=Fuzz.*", "--env=CORCHECK_REJIT_WAIT=20")
    assert (ran.status, ran.errors, ran.scenario["outcome"]) == (0, [], "passed"), ran.out
    fuzzed = ran.json["fuzz"]
    assert fuzzed["rewritten"] > 0.9 * fuzzed["generated"] > 900
    assert len(fuzzed["coverage"]["opcodes"]["missing"]) < 10
    assert "/218 opcodes" in ran.out
    assert not (shell.directory / "fuzz-failures").exists()


def test_a_failure_is_shrunk_saved_and_replayed(shell):
    ran = fuzz(shell, FAULT, "-o", "found é")
    (finding,) = (each for each in ran.json["findings"] if each["severity"] == "error")
    (failure,) = ran.json["fuzz"]["failures"]
    assert (ran.status, finding["rule"]) == (1, "app.wrong-result"), ran.out
    assert finding["count"] == ran.json["fuzz"]["failed"] > 10
    assert failure["instructions"] <= 6
    assert failure["feature"].startswith("the operand of ldc.i8 = ")
    (check,) = (shell.directory / "found é").glob("*.check")
    assert check == Path(failure["path"])
    for part in ("--seed 1", "with no profiler: ", "with the profiler: ", "IL before", "IL after"):
        assert part in check.read_text()
    assert "conv.i8" in finding["history"].partition("IL after")[2]

    words = shlex.split(ran.out.partition("reproduce: ")[2].partition("\n")[0])[2:]
    replayed = shell.run(*words)
    assert (replayed.status, replayed.errors) == (1, ["app.wrong-result"]), replayed.out
    assert shell.run(*words, "--env=" + "=".join(NEAR_MISS)).scenario["outcome"] == "passed"
    assert shell.run(check).scenario["outcome"] == "passed"


def test_a_runtime_async_failure_is_shrunk_and_saved_for_net11_alone(shell):
    fault = "--fault=await-options-taken-for-bool"
    ran = fuzz(shell, fault, "--runtime=11", "--env=CORCHECK_REWRITE=Fuzz.Async.*")
    (failure,) = ran.json["fuzz"]["failures"]
    assert (ran.status, ran.errors) == (1, ["app.wrong-result"]), ran.out
    assert failure["instructions"] <= 10
    assert failure["feature"] == "configure await with options"
    assert ran.json["fuzz"]["coverage"]["awaiting"]["missing"] == []

    assert shell.run(failure["path"], fault, "--runtime=11").errors == ["app.wrong-result"]
    cells = shell.run(failure["path"], "--runtime=10,11").json["scenarios"]
    assert [each["outcome"] for each in cells] == ["skipped", "passed"]


def test_a_crash_and_a_rejected_body_are_two_causes_and_lose_no_other_method(shell):
    subject = aimed(shell, "jit", module=f"/{UNIT}", crash=tokens()[2:3], unresolved=tokens()[5:8])
    ran = fuzz(shell, subject)
    assert (ran.status, sorted(ran.errors)) == (1, ["app.crash", "il.missing-type"]), ran.out
    fuzzed = ran.json["fuzz"]
    assert (fuzzed["rewritten"], fuzzed["failed"]) == (
        len(tokens()) - 1,
        4,
    )  # it crashed before one rewrite
    for failure in fuzzed["failures"]:
        assert shell.run(failure["path"], subject).errors == [failure["rule"]]


@pytest.mark.parametrize("when", ["load", "rejit"])
def test_a_set_up_command_aims_it(shell, when):
    ran = fuzz(shell, aimed(shell, when, module=f"/{UNIT}"), "--env=CORCHECK_REJIT_WAIT=3")
    assert (ran.status, ran.json["fuzz"]["rewritten"]) == (0, len(tokens())), ran.out


def test_a_failure_that_a_control_run_has_too_accuses_no_profiler():
    """The expected result is made wrong here, as a bug in the JIT would make it."""
    with runner_for(FAULT.partition("=")[2]) as runner:
        plan = generator.alone(1, [0, 1], runner.directory())
        first, second = runner.learn(plan.samples, 1).samples
        samples = [dataclasses.replace(first, expected=["0=0"]), second]
        assert runner.unstable(samples) == {0}
        # Nor is the optimiser blamed for what fails without it, or for what does not fail again.
        assert runner.needing_optimiser(samples) == set()


def test_methods_that_keep_crashing_with_no_profiler_are_dropped(monkeypatch):
    with runner_for() as runner:
        samples = generator.alone(1, range(20), runner.directory()).samples

        def crashing(_app, given, *_):
            return Result("crashed"), [["calling", str(given[0].number)]]

        monkeypatch.setattr(runner, "_run", crashing)
        learnt = runner.learn(samples, 1)
    assert (learnt.samples, learnt.refused) == ([], 20)


def test_nothing_rewritten_is_no_pass_and_ends_the_run(shell):
    ran = fuzz(shell, aimed(shell, "jit", setup=False), "--programs=1000", "--jobs=1")
    # The second program may have begun before the first was judged.
    assert (ran.status, ran.json["counts"]["not-exercised"]) in ((3, 1), (3, 2)), ran.out
    assert "it has no set-up command" in ran.out


def test_a_profiler_that_does_not_load_is_no_pass(shell):
    ran = fuzz(shell, "--profiler=absent.so", "--clsid=0a1b2c3d-0000-4000-8000-00000000abcd")
    assert (ran.status, [rule.partition(".")[0] for rule in ran.errors]) == (3, ["load"]), ran.out


def test_an_interrupt_keeps_what_was_found(shell, as_a_job):
    words = [
        *CORCHECK,
        "fuzz",
        FAULT,
        "--seed=1",
        "--seconds=1000",
        "--jobs=1",
        "--json=report.json",
    ]
    process = shell.start(words, **as_a_job)
    wait_until(lambda: any("choices.json" in names for _, _, names in os.walk(shell.temporary)))
    os.killpg(process.pid, signal.SIGINT)
    ran = shell.finish(process)
    assert (ran.status, ran.json["interrupted"], ran.errors) == (130, True, ["app.wrong-result"])
    assert "reproduce: " in ran.out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["-o", "file/below"], "cannot save failures in file/below: Not a directory"),
        (["--seconds=0"], "expected seconds above 0"),
        (["--seed=-1"], "expected a whole number"),
        (["--runtime=8,10"], "--programs must be at least 2"),
    ],
)
def test_bad_usage(shell, words, cause):
    (shell.directory / "file").touch()
    fuzz(shell, *words).assert_refused(cause)
