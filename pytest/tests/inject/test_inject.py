"""--inject and --replay, for run and exec."""

import json
import os
import shlex
import shutil
import signal

import pytest

from corcheck.product import api, catalogue, layout
from corcheck.system.procfs import is_running
from support import EXERCISED, Shell, app_command, wait_until
from sweeping import CATCHES, HIDDEN, NEAR_MISS, errors, run_fault, wrapped

STARTUP = layout.CHECKS / "loader/startup.check"


def first_key(ran):
    return errors(ran, injected=True)[0]["replay_key"]


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("swept"))
    return run_fault(shell, HIDDEN["ignored-hresult"], "--inject")


def test_a_failure_names_the_site_and_the_result(swept):
    assert "ICorProfilerInfo::GetModuleMetaData gave E_OUTOFMEMORY once" in swept.out
    assert "error_path.c" in swept.out
    facts = swept.json["injection"]
    assert (
        "sites found: {sites}; plans injected: {injected}, survived: {survived}".format_map(facts)
        in swept.out
    )
    assert facts["sites_survived"] == facts["sites_injected"] - 1
    failures = [run["arguments"] for run in facts["runs"] if run["kind"] == "failure"]
    assert {each["call"] for each in failures} == {"1", "all"}
    possible = {(each.api, each.result) for each in api.load().injected_by("failure")}
    assert {(each["api"], each["result"]) for each in failures} <= possible


def test_a_natural_error_is_not_laid_to_injection(shell):
    ran = run_fault(shell, catalogue.faults()["truncate-id"], "--inject")
    assert ran.status == 1
    assert {each["rule"] for each in errors(ran, injected=False)} == {"id.truncated"}
    assert errors(ran, injected=True) == []
    assert ran.json["injection"]["injected"] > 0


@pytest.mark.parametrize("command", ["run", "exec"])
def test_an_incomplete_trace_is_never_survived(shell, unruly, command):
    """The profiler has an error of its own too, which must not hide that the trace is short."""
    words = [command, "--json=report.json", *unruly("full-disk", "null-output"), "--inject"]
    words += (
        [shell.check("Throws", EXERCISED)] if command == "run" else ["--", *app_command("Throws")]
    )
    ran = shell.corcheck(*words)
    delays = [run for run in ran.json["injection"]["runs"] if run["kind"] == "delay"]
    assert [(run["outcome"], run["fired"] > 0) for run in delays] == [("error", True)] * 2
    assert all("the trace is incomplete" in run["reason"] for run in delays)
    assert ran.status == (2 if command == "run" else 1)


def test_a_run_that_was_aborted_is_not_swept(shell, unruly):
    words = [*unruly("null-output"), "--abort-on-finding", "--inject"]
    ran = shell.run(shell.check("Throws", EXERCISED), *words)
    assert (ran.status, ran.rules, ran.json["injection"]["runs"]) == (1, ["call.null-argument"], [])


def test_a_sweep_that_injects_nothing_is_no_pass(shell):
    ran = run_fault(shell, catalogue.faults()["initialize-declines"], "--inject")
    assert (ran.status, ran.json["injection"]["injected"]) == (3, 0)
    assert "nothing was injected" in ran.out


def test_the_seed_chooses_the_delays(shell):
    ran = shell.run(STARTUP, "--inject", "--seed", "7")
    runs = ran.json["injection"]["runs"]
    assert {run["arguments"]["seed"] for run in runs if run["kind"] == "delay"} == {"14", "15"}


def test_a_baseline_accepts_an_injected_failure(shell, swept):
    fault = HIDDEN["ignored-hresult"]
    (shell.directory / "known.json").write_text(json.dumps(swept.json))
    assert run_fault(shell, fault, "--inject", "--baseline", "known.json").status == 0


# With module loads alone, the profiler has fewer call sites to sweep.
FEW_EVENTS = ["--env", "CORCHECK_MASK=0x4", "--"]


def test_exec_sweeps_the_users_command(shell):
    command = [*FEW_EVENTS, *app_command("Throws")]
    assert shell.exec("--fault", "ignored-hresult", *command).status == 0
    ran = shell.exec("--fault", "ignored-hresult", "--inject", *command)
    assert (ran.status, {each["rule"] for each in errors(ran, injected=True)}) == (1, {"app.crash"})
    words = shlex.split(errors(ran, injected=True)[0]["replay"])
    assert "--inject" not in words
    assert shell.finish(shell.start(words)).status == 1


def test_exec_passes_a_profiler_that_survives(shell):
    command = [*FEW_EVENTS, *app_command("Throws")]
    sound = shell.exec("--fault", "ignored-hresult", "--env", NEAR_MISS, "--inject", *command)
    assert sound.status == 0, sound.err
    assert sound.json["injection"]["survived"] == sound.json["injection"]["injected"] > 3


def test_exec_injects_nothing_into_a_command_that_cannot_be_repeated(shell):
    script = ["sh", "-c", '"$@"; read line', "sh", *app_command("Throws")]
    ran = shell.exec("--fault", "unset-output", "--inject", "--", *script, stdin="a line\n")
    assert (ran.status, ran.json["injection"]["injected"]) == (3, 0)
    assert "run again with no input and nothing injected" in ran.err


def test_held_time_is_no_cost(shell):
    ran = shell.run(layout.CHECKS / "threads/taking-turns.check", "--inject")
    assert "barrier" in {run["kind"] for run in ran.json["injection"]["runs"] if run["fired"]}
    assert (ran.status, ran.rules) == (0, [])


def test_a_key_alone_finds_its_scenario_and_is_for_one_build(shell):
    library = shell.directory / "my, agent.so"
    shutil.copy(layout.MISBEHAVING.library, library)
    subject = ["--profiler", library, "--clsid", layout.MISBEHAVING.clsid]
    subject += ["--env", "CORCHECK_FAULT=ignored-hresult"]
    key = first_key(shell.run(STARTUP, *subject, "--inject"))
    ran = shell.run(*subject, "--replay", key)
    assert (ran.status, ran.scenario["id"]) == (1, "loader/startup")

    for old, new, cause in [
        ("failure,", "falure,", "did you mean failure?"),
        (
            "GetModuleMetaData",
            "GetModuleMetadta",
            "did you mean ICorProfilerInfo::GetModuleMetaData?",
        ),
        ("OUTOFMEMORY", "OUT_OF_MEMORY", "did you mean E_OUTOFMEMORY?"),
        (",call=", ",cal=", "did you mean call?"),
        ("in=loader/startup", "in=loader/startpu", "did you mean loader/startup?"),
        (",in=loader/startup", "", "lacks in="),
        ("+0x", "+", "is no value for site"),
        (",build=", ",format=2,build=", "needs a newer corcheck"),
    ]:
        shell.run(*subject, "--replay", key.replace(old, new)).assert_refused(cause)
    with library.open("ab") as stream:
        stream.write(b"\0")
    shell.run(*subject, "--replay", key).assert_refused("from another build")


def test_a_replay_that_never_strikes_is_no_pass(shell, swept):
    fault, key = HIDDEN["ignored-hresult"], first_key(swept)
    assert run_fault(shell, fault, "--replay", key.replace("+0x", "+0xf")).status == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "--seed", "1"], "--seed needs --inject"),
        (["run", "--inject", "--seed", "x"], "--seed"),
        (["run", "--replay", ""], "unknown kind of injection"),
        (["run", "--replay", "delay," * 5000], "at most 8192"),
        (["exec", "--inject", "--", "true"], "needs a profiler"),
        (
            ["exec", "--fault=unset-output", "--inject", "--no-layer", "--", "true"],
            "needs the layer",
        ),
        (["faults", "unset-ouput"], "did you mean unset-output?"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_usage(shell, arguments, cause):
    shell.corcheck(*arguments).assert_refused(cause)


def failing_for_every_caller(directory):
    """The apps of this test that are running with that plan."""
    wanted = [b"CORCHECK_INJECT_call=all", os.fsencode(directory)]
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{pid}/environ", "rb") as stream:
                variables = stream.read()
        except OSError:
            continue
        if all(each in variables for each in wanted) and b"INJECT_callers" not in variables:
            yield int(pid)


@pytest.mark.parametrize("command", ["run", "exec"])
def test_ctrl_c_keeps_the_results_so_far_and_leaves_no_process(shell, as_a_job, command):
    words = [layout.LAUNCHER, command, *wrapped("retries,polls"), "--inject", "--timeout=200"]
    words += ["--json", "partial.json", "--env", f"MARK={shell.directory}"]
    words += [CATCHES, "--jobs=2"] if command == "run" else ["--", *app_command("Throws")]
    process = shell.start(words, **as_a_job)
    seen = []
    wait_until(lambda: seen.extend(failing_for_every_caller(shell.directory)) or seen)
    os.killpg(process.pid, signal.SIGINT)
    assert shell.finish(process).status == 130
    assert not any(map(is_running, seen))
    assert list(failing_for_every_caller(shell.directory)) == []
    report = json.loads((shell.directory / "partial.json").read_text())
    assert (report["status"], report["interrupted"]) == (130, True)
    assert [each["outcome"] for each in report["scenarios"]] == ["passed"]
    assert report["injection"]["survived"] > 0
    assert not report["injection"]["complete"]
