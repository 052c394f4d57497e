"""--inject gives a call only what the real runtime could give it, there and then."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from corcheck.base.errors import SetupError
from corcheck.inject import replay_key
from corcheck.model.plan import Plan
from corcheck.product import api, layout
from support import EXERCISED, NEWEST, Unruly, runtime

DATA = Path(__file__).parents[1] / "data"


class Witness(Unruly):
    """It aborts at an answer that cannot be true."""

    SOURCE = DATA / "witness.c"

    def __call__(self, topic):
        return [f"--profiler={self.library}", f"--clsid={self.CLSID}", f"--env=WITNESS={topic}"]


@pytest.fixture(scope="module")
def witness(tmp_path_factory):
    return Witness(tmp_path_factory.mktemp("witness") / "witness.so")


def struck(ran, kind):
    """The arguments of the plans that struck, all of which must have been survived."""
    runs = [run for run in ran.json["injection"]["runs"] if run["fired"]]
    assert [run["description"] for run in runs if run["outcome"] != "passed"] == [], ran.out
    return [run["arguments"] for run in runs if run["kind"] == kind]


def failures(ran):
    return {(each["api"].partition("::")[2], each["result"]) for each in struck(ran, "failure")}


def test_what_a_profiler_knows_is_not_contradicted(shell, witness):
    """The core library is not being unloaded in its own ModuleLoadFinished, and so on."""
    checks = [shell.check("Throws", f"ENV: DOTNET_TieredCompilation=1\n{EXERCISED}")]
    checks.append(layout.CHECKS / "gc/generations.check")
    ran = shell.run(*checks, *witness("known"), "--inject")
    assert failures(ran) == {
        ("GetModuleMetaData", "E_OUTOFMEMORY"),
        ("EnumTypeDefs", "E_OUTOFMEMORY"),
        ("DefineTypeRefByName", "E_OUTOFMEMORY"),
        ("GetTokenFromSig", "E_OUTOFMEMORY"),
        ("GetGenerationBounds", "E_FAIL"),
        ("DoStackSnapshot", "E_FAIL"),
    }
    kinds = {run["kind"] for run in ran.json["injection"]["runs"]}
    assert kinds.isdisjoint({"growth", "s-false", "slow-start", "detach"})
    assert ran.status == 0


def test_a_call_that_the_runtime_refuses_keeps_its_refusal(shell, witness):
    ran = shell.run(shell.check("Throws", EXERCISED), *witness("refused"), "--inject")
    assert ran.json["injection"]["injected"] > 0
    assert failures(ran) == set()


@pytest.mark.parametrize(("scenario", "in_background"), [("heap-walk", True), ("catch-up", False)])
def test_an_attach_times_out_only_with_background_collection(
    shell, witness, scenario, in_background
):
    check = layout.CHECKS / f"attach/{scenario}.check"
    ran = shell.run(check, *witness("nothing"), "--attach", "--inject")
    assert ran.json["injection"]["injected"] > 0
    timeout = ("SetEventMask", "CORPROF_E_TIMEOUT_WAITING_FOR_CONCURRENT_GC")
    assert failures(ran) == ({timeout} if in_background else set())


def test_memory_is_not_short_for_ever(shell, witness):
    ran = shell.run(shell.check("Throws", EXERCISED), *witness("insistent"), "--inject")
    assert {each["call"] for each in struck(ran, "failure")} == {"1", "all"}


def test_a_failure_before_the_strike_is_not_laid_to_the_plan(shell, witness):
    ran = shell.run(shell.check("Throws", EXERCISED), *witness("unlucky"), "--inject")
    assert ran.status == 1
    assert "the run failed before its `older-info` plan had struck" in ran.out
    assert "had only the interfaces" not in ran.out


@pytest.mark.parametrize(("tiering", "more"), [(0, []), (1, ["GetNativeCodeStartAddresses"])])
def test_a_list_grows_as_the_runtimes_would(shell, witness, tiering, more):
    check = shell.check("Throws", f"ENV: DOTNET_TieredCompilation={tiering}\n{EXERCISED}")
    ran = shell.run(check, *witness("lists"), "--inject")
    grown = {each["method"] for each in struck(ran, "growth")}
    assert grown == {"GetGenerationBounds", "GetNonGCHeapBounds", *more}


def test_a_pinvoke_never_tiers_up(shell, witness):
    """It is the first frame that the scenario's exception searches."""
    cell = ["--runtime", NEWEST, "--env=DOTNET_TieredCompilation=1"]
    check, kinds = layout.CHECKS / "interop/compiled.check", {"CORCHECK_INJECT_KINDS": "growth"}
    ran = shell.run(check, *cell, *witness("lists"), "--inject", env=kinds)
    assert "GetNativeCodeStartAddresses" in {each["method"] for each in struck(ran, "growth")}


@pytest.mark.skipif(runtime().major >= 11, reason="the list is empty until the first ReJIT")
def test_a_rejit_begins_between_two_calls(shell, witness):
    (shell.directory / "runs").write_text("x")
    plan = Plan("growth", {"method": "GetReJITIDs"})
    words = [*witness("versions"), f"--env=HARNESS_FILE={shell.directory}/runs"]
    words += ["--replay", replay_key.write(plan, "area/name", witness.library)]
    ran = shell.run(shell.check("ThrowsMoreEachRun", EXERCISED), *words)
    assert struck(ran, "growth") == [plan.arguments]


def test_an_injected_result_is_no_refusal_to_the_rules(shell, witness):
    check = shell.check("Throws", EXERCISED)
    natural = set(shell.run(check, *witness("known")).rules)
    ran = shell.run(check, *witness("known"), "--inject")
    assert ("DoStackSnapshot", "E_FAIL") in failures(ran)
    assert {rule for rule in ran.rules if rule.startswith("call.")} <= natural


def test_a_key_of_the_first_release_is_replayed_or_told_why_not(shell):
    stored = json.loads((DATA / "stored/report-1-inject.json").read_text())
    library = layout.MISBEHAVING.library
    build = replay_key.write(Plan("junk", {}), "any", library).rpartition("=")[2]
    refusals = {}
    for run in stored["injection"]["runs"]:
        key = f"{run['key'].rpartition('=')[0]}={build}"
        try:
            assert replay_key.read(key, library)[0].arguments == run["arguments"]
        except SetupError as refusal:
            refusals[key] = str(refusal)
    assert 0 < len(refusals) < len(stored["injection"]["runs"])
    assert [said for said in refusals.values() if "is no longer made to give" not in said] == []
    key = next(key for key in refusals if "GetModuleMetaData" in key)
    ran = shell.run("--fault=ignored-hresult", "--replay", key)
    ran.assert_refused("the runtime answers for a module until its ModuleUnloadFinished")


def test_a_replay_whose_cause_cannot_hold_says_so(shell, witness):
    plan = Plan("s-false", {"method": "EnumTypeDefs"})
    key = replay_key.write(plan, "area/name", witness.library)
    ran = shell.run(shell.check("Throws", EXERCISED), *witness("known"), "--replay", key)
    assert ran.status == 3
    assert "the profiler made the call, but the profiler could know" in ran.out


def test_a_test_may_still_name_a_method_alone():
    """Such a method has gained ways to fail, which must not make `Failure(METHOD)` ambiguous."""
    for method in ("GetModuleMetaData", "DoStackSnapshot", "SetEventMask2", "ForceGC"):
        assert len([each for each in api.load().failures if each.method == method]) == 1
        assert len([each for each in api.load().nameable if each.method == method]) > 1


@pytest.mark.parametrize("ending", ["", " when ", " when asked"])
def test_the_generator_refuses_a_row_with_no_condition(tmp_path, ending):
    copy = shutil.copytree(layout.ROOT / "profiler/api", tmp_path / "api")
    with (copy / "failures.api").open("a") as table:
        table.write(f'failures ICorProfilerInfo15 "who knows"\n    GetThreadInfo: E_FAIL{ending}\n')
    command = [sys.executable, "-B", copy / "generate.py", tmp_path / "build"]
    made = subprocess.run(command, capture_output=True, text=True, check=False)
    assert made.returncode == 1
    assert "a failure needs a condition, after `when`: GetThreadInfo" in made.stderr
