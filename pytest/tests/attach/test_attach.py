"""Attach, detach and notification-only profilers, as a vendor meets them."""

import pytest

import launching
from corcheck.base.errors import SetupError
from corcheck.launch import attacher, launcher
from corcheck.launch.request import Assembly, Launch, Scenario
from corcheck.model.evidence import Profiling
from corcheck.product import layout
from corcheck.subjects import naming
from corcheck.subjects.trial import Trial
from support import PATIENCE, app_command, runtime

ATTACH, NOTIFICATION = layout.CHECKS / "attach", layout.CHECKS / "notification"
THROWS = layout.CHECKS / "exceptions/catch-in-caller.check"
VISITOR, QUIET = launching.subject("visitor"), launching.subject("quiet")


def named(profiler):
    return ["--profiler", profiler.library, "--clsid", profiler.clsid]


def configured(shell, attach):
    path = shell.directory / "visitor.toml"
    path.write_text(
        f"library = '{VISITOR.library}'\nclsid = '{VISITOR.clsid}'\n[attach]\n{attach}\n"
    )
    return ["--config", path]


def outcomes(ran):
    return {each["id"]: each["outcome"] for each in ran.json["scenarios"]}


def written(shell, lines):
    path = shell.directory / "area/name.check"
    path.parent.mkdir()
    path.write_text(f"FORMAT: 1\n{lines}\n")
    return path


def test_the_layer_unloads_the_reference_twenty_times_and_nothing_is_left(shell):
    mask = "MONITOR_THREADS | MONITOR_SUSPENDS | MONITOR_GC | MONITOR_JIT_COMPILATION"
    check = written(
        shell,
        f"APP: Attach.Repeatedly\nATTACHES: 20\nMASK: {mask}\n"
        "ENV: CORCHECK_DETACH_LEAVES_NOTHING=1\n"
        "EXERCISES: SubjectUnloaded detach=20 still_mapped=false\nCHECK: unused",
    )
    ran = shell.run(check, *named(layout.REFERENCE), "--attach")
    assert (ran.status, ran.errors) == (0, []), ran.out
    assert "life.still-mapped" not in ran.rules
    checked = {rule["id"]: rule["checked"] for rule in ran.json["rules"]}
    assert checked["life.thread-at-unload"] == checked["life.still-mapped"] == 20


@pytest.mark.parametrize(
    "attach",
    [
        "detach = 'call:visitor_leave'",
        "data = '${scenario_dir}/stop'\ndetach = 'file:${scenario_dir}/stop'",
        "data_file = 'now.bin'\ndetach = 'self'",
    ],
    ids=["call", "file", "self"],
)
def test_a_subject_is_asked_to_detach_in_its_own_way(shell, attach):
    (shell.directory / "now.bin").write_bytes(b"now")
    check = written(
        shell,
        "APP: Attach.Detach\nATTACHES: 1\nMASK: NONE\nEXERCISES: SubjectUnloaded\nCHECK: unused\n"
        "SUBJECT: SubjectUnloaded detach=1 still_mapped=false",
    )
    ran = shell.run(check, *configured(shell, attach), "--attach")
    assert (ran.status, ran.rules) == (0, []), ran.out


def test_a_subject_that_cannot_be_asked_passes_no_detach(shell):
    ran = shell.run(ATTACH, THROWS, *named(VISITOR), "--attach")
    passed = {name for name, outcome in outcomes(ran).items() if outcome == "passed"}
    assert passed == {"attach/catch-up", "exceptions/catch-in-caller"}, ran.out
    assert set(outcomes(ran).values()) == {"passed", "not-exercised"}
    assert (ran.status, ran.rules) == (0, [])
    reasons = {each["id"]: each["reason"] for each in ran.json["scenarios"]}
    assert "attach.detach in a config" in reasons["attach/twenty-times"]


def test_a_subject_that_ignores_the_request_passes_no_detach(shell):
    subject = configured(shell, "detach = 'file:${scenario_dir}/unwatched'\ndetach_timeout = 0.1")
    ran = shell.run(ATTACH / "detach.check", *subject, "--attach")
    assert (ran.status, ran.rules) == (3, [])
    assert "did not detach within 0.1 s" in ran.scenario["reason"]


def test_a_stub_for_attach_passes_nothing(shell):
    ran = shell.run(ATTACH, THROWS, *named(QUIET), "--attach")
    assert (ran.status, ran.rules, set(outcomes(ran).values())) == (3, [], {"not-exercised"})


def test_without_the_option_nothing_is_attached(shell):
    ran = shell.run(ATTACH, "--fault", "initialize-declines", "--env", "CORCHECK_NEAR_MISS=1")
    assert (ran.status, ran.errors, set(outcomes(ran).values())) == (3, [], {"not-exercised"})
    assert "the scenario needs --attach" in ran.out


def test_a_subject_without_the_interface_is_not_attachable(shell):
    ran = shell.run(THROWS, *named(VISITOR), "--attach", "--env", "VISITOR=old")
    assert (ran.status, ran.rules) == (3, ["load.not-attachable"])
    assert "no ICorProfilerCallback3" in ran.out


def test_the_layer_adds_nothing_that_blocks_a_detach_after_start_up(tmp_path):
    check, directory = launching.scenario("attach/detach-after-start-up"), tmp_path / "layered"
    settings = {
        "CORCHECK_MASK": hex(check.mask),
        "CORCHECK_DETACH": "call:corcheck_detach",
        "CORCHECK_DETACH_TIMEOUT": str(PATIENCE),
        "CORCHECK_DETACH_LEAVES_NOTHING": "1",
        "CORCHECK_LAYER_NEWS": f"{directory}/news",
    }
    # A scenario's launch would not ask a subject that was there from the start to go.
    app, trial = Assembly(layout.RUNNER, [check.app], runtime()), Trial(naming.reference())
    launch = Launch(app, Profiling.LAYERED, trial, [*settings.items()], PATIENCE)
    run = launching.Run(launcher.run(launch, directory))
    assert (run.status, run.findings) == (0, [])
    assert run.summary.events["SubjectUnloaded"] == 1

    alone = Launch(Scenario(check, runtime()), Profiling.REFERENCE, timeout=PATIENCE)
    expected = launching.Run(launcher.run(alone, tmp_path / "alone")).view("canonical", "trace")
    assert "ProfilerDetachSucceeded" in expected
    assert run.view("canonical", "trace") == expected


@pytest.mark.parametrize("attach", [[], ["--attach"]], ids=["start-up", "attach"])
@pytest.mark.parametrize(("role", "beside_main"), [("listener", "passed"), ("", "not-exercised")])
def test_only_a_listener_runs_beside_a_main_profiler(shell, attach, role, beside_main):
    ran = shell.run(NOTIFICATION, *named(VISITOR), *attach, f"--env=VISITOR={role}")
    assert outcomes(ran) == {
        "notification/beside-a-listener": "passed",
        "notification/beside-a-main-profiler": beside_main,
    }, ran.out
    assert (ran.status, ran.rules) == (0, [])


def test_the_reference_takes_its_settings_from_the_attach(shell):
    data = "CORCHECK_ATTACH_DATA=CORCHECK_MASK=0x40"
    check = written(
        shell,
        f"APP: Attach.Detach\nATTACHES: 1\nMASK: NONE\nENV: {data}\n"
        "CHECK: ExceptionThrown object=Attach.Activity+Failure",
    )
    assert shell.run(check).status == 0
    ran = shell.run(check, "--env", "CORCHECK_ATTACH_DATA=verbose")
    assert (ran.status, ran.rules) == (3, ["load.not-loaded"])
    assert "not lines of CORCHECK_NAME=VALUE" in ran.out


def test_the_companions_trace_is_checked_too(shell):
    check = written(
        shell,
        "APP: Notification.Everything\nCOMPANION: notification-only\nMASK: NONE\n"
        "CHECK: Initialize\nOTHER: LoadAsNotificationOnly notification_only=false",
    )
    ran = shell.run(check)
    assert ran.status == 1
    assert "the companion: " in ran.scenario["reason"]


def test_an_attach_too_few_fails(shell):
    check = written(shell, "APP: Attach.CatchUp\nATTACHES: 2\nMASK: NONE\nCHECK: Shutdown")
    ran = shell.run(check)
    assert (ran.status, ran.scenario["reason"]) == (1, "the profiler attached 1 time, not 2")


def awaiting(shell, visits, *parent):
    settings = {"VISITS": visits, "VISITOR_LIBRARY": VISITOR.library}
    settings["VISITOR_FILE"] = shell.directory / "stop"
    return [
        *(f"--env={name}={value}" for name, value in settings.items()),
        "--",
        *parent,
        *runtime().command(layout.RUNNER, "Attach.Awaited"),
    ]


def test_exec_attaches_to_a_child_again_after_each_detach(shell):
    subject = configured(shell, "data = '${config_dir}/stop'\ntimes = 3")
    subject += ["--timeout", "120"]
    ran = shell.exec(*subject, "--attach", *awaiting(shell, 3, "sh", "-c", '"$@"; exit', "sh"))
    assert (ran.status, ran.rules, ran.json["app_exit"]) == (0, [], 0), ran.err
    calls = {row["name"]: row["calls"] for row in ran.json["cost"]}
    assert calls["InitializeForAttach"] == calls["ProfilerDetachSucceeded"] == 3
    assert "Initialize" not in calls


def test_exec_sees_a_child_die_in_its_detach(shell):
    subject = [*configured(shell, "data = '${config_dir}/stop'"), "--env", "VISITOR=crash"]
    command = awaiting(shell, 2, "sh", "-c", '"$@"; exit', "sh")
    ran = shell.exec(*subject, "--timeout", "120", "--attach", *command)
    assert (ran.status, ran.json["app_exit"]) == (1, 134), ran.err
    assert "app.crash" in ran.rules


def test_the_layer_asks_nothing_about_an_old_list(shell):
    subject = [*configured(shell, "detach = 'call:visitor_leave'"), "--env", "VISITOR=lister"]
    ran = shell.run(ATTACH / "twenty-times.check", *subject, "--attach")
    assert (ran.status, ran.errors) == (0, []), ran.out


def test_a_subject_that_detaches_only_once_fails(shell):
    subject = configured(shell, "detach = 'call:visitor_leave'\ndetach_timeout = 12")
    ran = shell.run(ATTACH / "reused-ids.check", *subject, "--env", "VISITOR=once", "--attach")
    assert (ran.status, ran.scenario["outcome"]) == (1, "failed")
    assert "though it had done so after an earlier attach" in ran.out


def test_exec_says_that_an_app_ended_too_soon(shell):
    subject = configured(shell, "delay = 1000")
    ran = shell.exec(*subject, "--attach", *awaiting(shell, 0))
    assert (ran.status, ran.rules) == (3, ["load.not-loaded"])


def test_exec_is_no_pass_if_the_command_loads_the_profiler_at_start_up(shell):
    profiler = layout.REFERENCE
    loading = ["env", "CORECLR_ENABLE_PROFILING=1", f"CORECLR_PROFILER={profiler.clsid}"]
    loading += [f"CORECLR_PROFILER_PATH={profiler.library}", "CORCHECK_MASK=0x40"]
    command = ["--", *loading, *app_command("Throws")]
    assert shell.exec(*named(profiler), *command).status == 0
    ran = shell.exec(*named(profiler), "--attach", *command)
    assert (ran.status, ran.scenario["outcome"]) == (3, "not-exercised"), ran.err
    assert "no attach was tested" in ran.err


def test_the_request_is_refused_when_it_is_too_large():
    assert len(attacher.request(VISITOR.clsid, "a", b"xyz")) == 20 + 4 + 16 + 4 + 4 + 4 + 3
    with pytest.raises(SetupError, match="65536 bytes of data"):
        attacher.request(VISITOR.clsid, "a", bytes(1 << 16))


@pytest.mark.parametrize(
    ("attach", "cause"),
    [
        ("detach = 'signal'", "attach.detach: expected self, file:PATH or call:NAME"),
        ("times = 0", "attach.times: expected a whole number above 0"),
        ("data = 'a'\ndata_file = 'b'", "either data or data_file"),
        ("detatch = 'self'", "did you mean"),
    ],
)
def test_a_bad_table_is_refused(shell, attach, cause):
    shell.run(THROWS, *configured(shell, attach), "--attach").assert_refused(cause)


def test_bad_usage_is_refused(shell):
    shell.run("--attach").assert_refused("--attach needs a profiler")
    without_layer = ["--attach", "--no-layer", "--", "true"]
    shell.exec(*named(VISITOR), *without_layer).assert_refused("--attach needs the layer")
    subject = configured(shell, "data_file = 'absent'")
    shell.exec(*subject, "--attach", "--", "true").assert_refused("absent: No such file")


@pytest.mark.parametrize(
    ("attach", "cause"),
    [
        ("detach = 'call:absent'", "does not export absent"),
        ("detach = 'file:absent/stop'", "cannot ask for a detach"),
        ("data_file = 'absent'", "absent"),
    ],
)
def test_what_the_app_cannot_do_as_configured_is_an_error(shell, attach, cause):
    ran = shell.run(ATTACH / "detach.check", *configured(shell, attach), "--attach")
    assert (ran.status, ran.scenario["outcome"]) == (2, "error")
    assert cause in ran.scenario["reason"]


def test_the_layer_starts_afresh_at_each_attach(shell):
    compiled = "SUBJECT-DAG: JITCompilationStarted function={}.Greeter::Answer() safe_to_block=true"
    check = written(
        shell,
        "APP: Attach.ReusedIds\nATTACHES: 4\nMASK: NONE\nENV: DOTNET_EnableWriteXorExecute=0\n"
        "EXERCISES: SubjectUnloaded detach=4\nCHECK: unused\n"
        + "\n".join(compiled.format(name) for name in ("Plugin", "Second", "Third0", "Fourth")),
    )
    ran = shell.run(check, *configured(shell, "detach = 'call:visitor_leave'"), "--attach")
    assert (ran.status, ran.rules) == (0, []), ran.out
