"""`run --no-layer`, and paths of the suite's own check files."""

import pytest

import launching
import tiny
from support import EXERCISED, app_command

SCENARIO = "checks/rewrite/entry-and-exit.check"  # relative to no directory of the test's


def test_nothing_of_ours_is_in_the_process_and_no_rule_is_checked(shell):
    library = tiny.build(
        shell.directory / "libtiny.so", '-DON_SHUTDOWN=system("cat /proc/$PPID/maps >maps")'
    )
    (shell.directory / "c.toml").write_text(
        f'library = "{library}"\nclsid = "{tiny.CLSID}"\n[require]\nrewritten_methods = 1\n'
    )
    shape = "checks/shapes/corpus.check::size-63"
    ran = shell.run("--config=c.toml", "--no-layer", "--keep=kept", SCENARIO, shape)

    assert (ran.status, len(ran.json["scenarios"])) == (0, 2), ran
    assert "no rule" in ran.out
    maps = (shell.directory / "kept/rewrite/entry-and-exit/maps").read_text()
    assert "libtiny.so" in maps
    assert "libcorcheck" not in maps


def test_a_crash_is_confirmed_as_its_report_advises(shell, unruly):
    check = shell.check("Throws", EXERCISED)
    assert "add --no-layer" in shell.run(*unruly("crash"), check).out

    ran = shell.run(*unruly("crash"), check, "--no-layer")
    assert (ran.status, ran.rules) == (1, ["app.crash"]), ran
    assert any("reproduce:" in line and "--no-layer" in line for line in ran.out.splitlines())
    assert shell.run(*unruly("under-layer", "crash"), check, "--no-layer").status == 0


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        (["-DON_INITIALIZE=return -1"], 3),  # with no ICorProfilerCallback3, it is never unloaded
        (["-DON_CREATE=return -1", "-Wl,-z,nodelete"], 3),
        (["-Wl,-z,nodelete"], 0),
    ],
)
def test_only_a_profiler_that_loaded_can_pass(shell, flags, status):
    library = tiny.build(shell.directory / "libtiny.so", *flags)
    ran = shell.run("--profiler", library, "--clsid", tiny.CLSID, "--no-layer", SCENARIO)
    assert ran.status == status, ran


def test_a_profiler_that_declines_is_unloaded_and_does_not_pass(shell, unruly):
    ran = shell.run(*unruly(), "--env=UNRULY_DECLINES=Rewrite", "--no-layer", SCENARIO)
    assert (ran.status, ran.rules) == (3, ["load.not-loaded"]), ran


@pytest.mark.parametrize("option", ["--inject", "--attach", "--watch=all"])
def test_what_needs_the_layer_is_refused(shell, unruly, option):
    shell.run(*unruly(), "--no-layer", option, SCENARIO).assert_refused("needs the layer")


def test_it_needs_a_profiler(shell):
    shell.run("--no-layer", SCENARIO).assert_refused("--no-layer needs a profiler")


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        (["-DON_INITIALIZE=return -1"], 3),
        (["-DON_CREATE=return -1", "-Wl,-z,nodelete"], 3),
        (['-DON_INITIALIZE=if (!getenv("CHOSEN")) return -1', "-Wl,-z,nodelete"], 0),
    ],
)
def test_exec_counts_only_the_processes_in_which_the_profiler_is_active(shell, flags, status):
    library = tiny.build(shell.directory / "libtiny.so", *flags)
    script = 'echo >>runs; "$@"; CHOSEN=1 "$@"'
    command = ["sh", "-c", script, "sh", *app_command("Throws")]
    ran = shell.exec("--profiler", library, "--clsid", tiny.CLSID, "--no-layer", "--", *command)

    second = "not-exercised" if status else "passed"
    assert [each["outcome"] for each in ran.json["scenarios"]] == ["not-exercised", second], ran
    assert (ran.status, ran.rules) == (status, ["load.not-loaded"] * bool(status))
    assert (shell.directory / "runs").read_text() == "\n"


@pytest.mark.parametrize(("is_pinned", "status"), [(False, 0), (True, 3)])
def test_exec_with_a_profiler_that_takes_no_main_slot(shell, is_pinned, status):
    library = launching.subject("visitor").library
    listener = ["--profiler", library, "--clsid", tiny.CLSID, "--env=VISITOR=listener"]
    pinning = [f"--env=LD_PRELOAD={library}"] * is_pinned
    ran = shell.exec(*listener, *pinning, "--no-layer", "--", *app_command("Throws"))
    assert (ran.status, ran.rules) == (status, []), ran
    assert ("cannot tell" in ran.json["scenarios"][0]["reason"]) == is_pinned
