"""On x64 the runtime's own stub damages vectors at a tail call. Nothing of ours may suffer."""

import pytest

import launching
from corcheck.product import layout
from corcheck.system import host
from support import DEFAULT, MAJORS, runtime

pytestmark = pytest.mark.skipif(host.arch() != "x64", reason="only x64's stub loses vectors")

APP, SCENARIO = "Hooks.TailcallVectors", "hooks/tailcall-vectors"
CHECK = layout.CHECKS / f"{SCENARIO}.check"
SUBJECT = launching.subject("stub_tailcall")
NAMING = ["--profiler", SUBJECT.library, "--clsid", SUBJECT.clsid]
OPTIMISED = {"DOTNET_TieredCompilation": "0"}
STUB = "hook.runtime-stub"

each_version = pytest.mark.parametrize("version", ["1", "2", "3WithInfo"])
each_runtime = pytest.mark.parametrize("major", MAJORS)


def run(profiler, directory, settings, major, *, layered):
    on = runtime(major)
    check = launching.scenario(SCENARIO, on)
    return launching.run(profiler, check, directory / "run", settings, layered=layered, on=on)


@each_runtime
@each_version
def test_without_the_layer_the_stub_changes_results(tmp_path, version, major):
    ran = run(SUBJECT, tmp_path, [("SUBJECT_HOOKS", version)], major, layered=False)
    assert any(each.startswith("lane 1 of the Vector128") for each in ran.report.failures)


@each_runtime
@each_version
def test_the_layer_warns_and_keeps_the_results_right(tmp_path, version, major):
    ran = run(SUBJECT, tmp_path, [("SUBJECT_HOOKS", version)], major, layered=True)
    assert (ran.status, ran.report.failures) == (0, ())
    (found,) = [each for each in ran.summary.findings if each.rule.family != "cost"]
    assert (found.rule.id, found.severity, found.contained) == (STUB, "warning", True)


def test_the_advice_to_turn_tail_calls_off_works(tmp_path):
    settings = [("SUBJECT_HOOKS", "3WithInfo"), ("DOTNET_FastTailCalls", "0")]
    ran = run(SUBJECT, tmp_path, settings, DEFAULT, layered=False)
    assert (ran.status, ran.report.failures) == (0, ())


def test_the_subject_passes_and_is_told_whose_bug_it_is(shell):
    ran = shell.run(CHECK, *NAMING, "--env=SUBJECT_HOOKS=3WithInfo")
    assert (ran.status, ran.scenario["outcome"]) == (0, "passed"), ran
    assert set(ran.rules) == {STUB, "cost.no-precompiled-code"}
    assert "a bug in the runtime, not in the profiler" in " ".join(ran.out.split())


def test_exec_keeps_the_results_right_too(shell):
    command = runtime().command(layout.RUNNER, APP)
    ran = shell.exec(*NAMING, "--env=SUBJECT_HOOKS=2", "--", *command, env=OPTIMISED)
    assert (ran.status, ran.json["app_exit"]) == (0, 0), ran
    assert STUB in ran.rules


def test_a_wrong_result_of_the_profilers_own_still_fails(shell):
    fault = ["--fault=valid-but-wrong-il", layout.CHECKS / "rewrite/entry-and-exit.check"]
    mask = "CORCHECK_MASK=0x1020"  # MONITOR_ENTERLEAVE and MONITOR_JIT_COMPILATION
    # With no inlining, the framework's own vectorised code makes tail calls.
    hooks = [f"--env={each}" for each in (mask, "CORCHECK_HOOKS=1", "DOTNET_JitNoInline=1")]
    ran = shell.run(*fault, *hooks)
    assert ran.status == 1, ran
    assert {STUB, "app.wrong-result"} <= set(ran.rules)


@pytest.mark.parametrize("version", ["1", "2"])
def test_the_reference_shields_the_older_hooks(tmp_path, version):
    ran = run(layout.REFERENCE, tmp_path, [("CORCHECK_HOOKS", version)], DEFAULT, layered=False)
    assert (ran.status, ran.report.failures) == (0, ())


@pytest.mark.parametrize(
    ("events", "major"),
    [
        *(("calls,args", major) for major in MAJORS if major != DEFAULT),
        *((events, DEFAULT) for events in ("args,time", "calls,time")),
    ],
)
def test_record_changes_no_result_and_keeps_the_tail_calls(shell, events, major):
    command = runtime(major).command(layout.RUNNER, APP)
    ran = shell.record(f"--events={events}", "--", *command, env=OPTIMISED)
    assert (ran.status, ran.json["app_exit"], ran.json["errors"]) == (0, 0, []), ran
    lines = shell.corcheck("show", "trace", "--format=tree").out.splitlines()
    (place,) = [i for i, line in enumerate(lines) if f"{APP}::Pass256(" in line]
    assert lines[place + 1].strip() == "(tail call)"
