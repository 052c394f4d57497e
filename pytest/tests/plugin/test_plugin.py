"""The plugin in another project's pytest: asleep until asked for, and a good neighbour then."""

import json

import pytest

from corcheck.product import layout
from project import REFERENCE
from support import EXERCISED

OK, FAILED = pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED
ONE = ("-k", "exceptions/catch-in-caller")
RIVAL_OPTIONS = """
    def pytest_addoption(parser):
        for name in "timeout env config json html runtime repeat inject replay".split():
            parser.addoption(f"--{name}")
"""
RUNS = """
    def test_runs(corcheck):
        assert corcheck.run(RUNNER, "Harness.Throws").trace.events("ExceptionThrown")
"""


def test_a_run_that_does_not_ask_is_untouched(project):
    project.pytester.makefile(".check", strangers="not ours")
    project.pytester.makeconftest(RIVAL_OPTIONS)
    project.pytester.makepyfile(
        test_theirs="""
        import os, sys

        def test_theirs(pytestconfig):
            ours = {name for name in sys.modules if name.startswith("corcheck")}
            assert ours == {"corcheck", "corcheck.dormant"}
            assert not [name for name in os.listdir(os.environ["TMPDIR"]) if "corcheck" in name]
            assert pytestconfig.getoption("config") == "theirs"
        """,
    )
    ran = project.pytest("-q", "--config=theirs", "--json=report.json", "--runtime=7")
    assert (ran.status, ran.json, ran.err) == (OK, None, ""), ran.out
    progress, total = ran.out.splitlines()
    assert progress.split()[0] == "."
    assert total.startswith("1 passed in ")


def test_plain_options_are_unknown_until_it_is_asked_for(project):
    ran = project.pytest("--fault=crash-in-callback")
    assert ran.status == pytest.ExitCode.USAGE_ERROR
    assert "unrecognized arguments: --fault" in ran.err


def test_the_fixture_says_how_to_ask(project):
    project.tests(RUNS)
    ran = project.pytest()
    assert ran.status == FAILED
    assert "corcheck is not turned on: pass --corcheck" in ran.out


@pytest.mark.parametrize("way", ["option", "ini", "conftest"])
def test_asked_for_it_takes_the_commands_options(project, way):
    project.shell.check("Throws", EXERCISED)
    project.ini("corcheck = true" * (way == "ini"))
    project.pytester.makeconftest('pytest_plugins = ["corcheck.plugin"]' * (way == "conftest"))
    words = [*REFERENCE, "--repeat", "2", "--mode=no-r2r", "--env=A=b c", "--json=report.json"]
    ran = project.pytest(*["--corcheck"] * (way == "option"), *words)
    assert ran.status == OK, ran
    facts = [ran.scenario[key] for key in ("id", "outcome", "runs", "mode", "loaded")]
    assert facts == ["area/name", "passed", 2, "no-r2r", True]
    assert "libcorcheck_reference.so on .NET " in ran.out


def test_an_option_that_another_has_stays_theirs(project):
    project.pytester.makeconftest(RIVAL_OPTIONS)
    # pytest reads this one only during the collection.
    late = "def pytest_addoption(parser): parser.addoption('--mode')"
    theirs = """
        def test_theirs(pytestconfig):
            assert [pytestconfig.getoption(n) for n in ("repeat", "env")] == ["often", "a b"]
    """
    project.pytester.makepyfile(**{"deep/conftest": late, "deep/test_theirs": theirs})
    project.shell.check("Throws", EXERCISED)
    theirs = ["--repeat=often", "--env=a b", "--config=theirs", "--inject=yes", "--replay=that"]
    ran = project.pytest(*theirs, "--corcheck-repeat=2", "--corcheck-json=report.json")
    assert (ran.status, ran.scenario["runs"], ran.json["subject"]) == (OK, 2, None), ran
    ran.assert_outcomes(passed=2)
    assert "corcheck: the reference profiler on " in ran.out


def test_the_suite_runs_beside_their_tests_with_the_ini_files_profiler(project, monkeypatch):
    project.config()
    project.ini("corcheck_suite = true\ncorcheck_config = corcheck.toml")
    project.tests(RUNS)
    project.shell.check("Throws", EXERCISED)
    chosen = ["-k", f"{ONE[1]} or test_runs or area/name", f"--json={project.root}/report.json"]
    ran = project.pytest(*chosen, "-n2")
    assert (ran.status, ran.json["subject"]["library"]) == (OK, str(layout.REFERENCE.library)), ran
    passed = [each["id"] for each in ran.json["scenarios"] if each["outcome"] == "passed"]
    assert passed == ["area/name", ONE[1], "test_own.py::test_runs"]

    # Tests that are named run alone, and the profiler is found from any directory.
    monkeypatch.chdir("area")
    ran = project.pytest("../test_own.py", *chosen)
    assert (ran.status, ran.scenario["id"]) == (OK, "test_own.py::test_runs")


def test_the_suite_option_collects_every_check_in_every_cell(project):
    ran = project.pytest("--corcheck-suite", "--collect-only", "-q", "--runtime=8,9")
    listed = set(ran.out.splitlines())
    files = list(layout.CHECKS.glob("*/*.check"))
    assert len(files) > 100
    for file in files:
        for major in (8, 9):
            name = f"corcheck-suite::{file.parent.name}/{file.stem}[net{major}-"
            assert {f"{name}x64]", f"{name}arm64]"} & listed


def test_bad_options_are_usage_errors_in_a_collection_too(project):
    ran = project.pytest("--corcheck-suite", "--collect-only", "--mode=fast")
    assert ran.status == pytest.ExitCode.USAGE_ERROR
    assert "unknown mode 'fast'" in ran.err


def set_up_with(project, script):
    project.pytester.makefile(".sh", setup=script)
    return project.config('[setup]\ncommand = ["sh", "setup.sh"]\n')


def elsewhere(project, *names):
    """Workers that, like those on other hosts, have a temporary directory of their own."""
    for name in names:
        (project.root / f"tmp-{name}").mkdir()
    return ["--dist=each", *(f"--tx=popen//env:TMPDIR={project.root}/tmp-{n}" for n in names)]


def test_local_workers_share_one_set_up(project):
    config = set_up_with(project, "echo ran >>set-ups")
    project.tests(RUNS)
    assert project.pytest("--corcheck", f"--config={config}", "-n2").status == OK
    assert (project.root / "set-ups").read_text() == "ran\n"


def test_workers_elsewhere_use_none_of_the_controllers_files(project):
    config = set_up_with(project, 'echo "MADE=$CORCHECK_SESSION_DIR" >"$CORCHECK_VARIABLES"')
    project.shell.check("Throws", EXERCISED)
    project.pytester.makeconftest(
        """
        import pytest, shutil, pathlib, tempfile

        @pytest.hookimpl(trylast=True)
        def pytest_configure_node(node):
            for ours in pathlib.Path(tempfile.gettempdir()).glob("corcheck-*"):
                shutil.rmtree(ours)
        """,
    )
    project.tests(
        """
        import os

        def test_set_up_here(corcheck, tmp_path):
            file = tmp_path / "environment"
            corcheck.run(RUNNER, "Harness.WritesEnvironment", env={"HARNESS_FILE": str(file)})
            assert f"\\0MADE={os.environ['TMPDIR']}/corcheck-" in file.read_text()
        """
    )
    # The report replaces the baseline before any worker starts.
    project.pytester.makefile(
        ".json", report=json.dumps({"schema": 1, "scenarios": [], "findings": []})
    )
    files = [f"--config={config}", "--baseline=report.json", "--json=report.json"]
    chosen = ["-k", f"{ONE[1]} or set_up_here or area/name"]
    ran = project.pytest("--corcheck-suite", *files, *chosen, *elsewhere(project, "a", "b"))
    assert (ran.status, ran.json["counts"]["passed"]) == (OK, 6), ran.out
    assert not list(project.root.glob("tmp*/corcheck-*"))


def test_a_worker_that_cannot_get_ready_fails_its_tests_with_the_cause(project):
    config = set_up_with(project, 'case $TMPDIR in *-b) echo "no agent here"; exit 1; esac')
    project.tests(RUNS)
    project.shell.check("Throws", EXERCISED)
    ran = project.pytest("--corcheck", f"--config={config}", *elsewhere(project, "a", "b"))
    assert ran.status == FAILED
    ran.assert_outcomes(failed=1, passed=2, errors=1)
    assert "worker gw1 on " in ran.out
    assert "its output: no agent here" in ran.out


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "there is no assembly"), ("text", "is not a .NET assembly")]
)
def test_a_check_file_with_a_bad_assembly(project, content, cause):
    if content:
        project.pytester.makefile(".dll", Own=content)
    project.shell.check("Throws", f"ASSEMBLY: ../Own.dll\n{EXERCISED}")
    ran = project.pytest("--corcheck")
    assert ran.status == FAILED
    assert "area/name.check:4: " in ran.out
    assert cause in ran.out


def test_a_check_files_assembly_replaces_ours(project):
    project.shell.check("Throws", f"ASSEMBLY: {layout.RUNNER.with_name('Plugin.dll')}\n{EXERCISED}")
    ran = project.pytest("--corcheck")
    assert ran.status == FAILED
    assert "no class Harness.Throws" in ran.out
