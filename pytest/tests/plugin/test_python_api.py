"""corcheck.testing and the `corcheck` fixture, as another project's tests use them."""

import json
import shlex
from xml.etree import ElementTree

import pytest

from corcheck import testing
from project import REFERENCE
from support import HANG_LIMIT

OK, FAILED = pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED
THROWS = 'RUNNER, "Harness.Throws"'


def run(project, tests, *options):
    """Also gives what each test failed with, or None if it passed."""
    project.tests(tests)
    ran = project.pytest("--corcheck", "--junitxml=junit.xml", "--json=report.json", *options)
    said = {}
    for case in ElementTree.parse(project.root / "junit.xml").iter("testcase"):
        problems = [f"{each.tag}: {each.text}" for each in case]
        said[case.get("name")] = "\n".join(problems) or None
    return ran, said


def test_the_public_names():
    """They are kept for ever, so a change here is a decision."""
    assert testing.__all__ == ["Event", "Failure", "Finding", "Harness", "Run", "Trace"]
    members = {
        name: sorted({*dir(kind), *getattr(kind, "__dataclass_fields__", ())})
        for name, kind in vars(testing).items()
        if name in testing.__all__
    }
    public = {name: " ".join(m for m in all if m[0] != "_") for name, all in members.items()}
    assert public == {
        "Event": "fields name thread",
        "Failure": "call method result",
        "Finding": "count message method rule severity suppressed",
        "Harness": "arch mode os run runtime",
        "Run": "findings output status trace",
        "Trace": "events filecheck path",
    }


def test_events_and_filecheck(project):
    ran, said = run(
        project,
        f"""
        def test_events(corcheck):
            run = corcheck.run({THROWS})
            assert (run.status, run.findings(), run.output) == (0, [], "finished 1\\n")
            (thrown,) = run.trace.events("ExceptionThrown")
            assert thrown.thread == "t1"
            assert thrown.fields["object"].startswith("Harness.Marker@0x")
            jitted = [e.fields["function"] for e in run.trace.events("JITCompilationStarted")]
            assert "Corcheck.Expect::True(bool, string)" in jitted
            (ready,) = Trace(run.trace.path).events("ProfilerReady")
            assert ready.fields["runtime"].startswith(f"{{corcheck.runtime}}.")
            names = [event.name for event in run.trace.events()]
            at = names.index
            assert at("Initialize") < at("ExceptionThrown") < at("Shutdown")

        def test_odd_names(corcheck):
            run = corcheck.run(RUNNER, "Classes.UnprintableNames")
            loaded = [event.fields["class"] for event in run.trace.events("ClassLoadFinished")]
            assert any("\\n" in name for name in loaded)

        def test_filecheck(corcheck):
            trace = corcheck.run({THROWS}).trace
            trace.filecheck('''
                # Both views.
                CHECK:      ExceptionThrown object=Harness.Marker
                CHECK-NEXT: ExceptionSearchFunctionEnter function=Harness.Probe::ThrowAndCatch()
                TEXT:       t1 Shutdown
            ''')
            with pytest.raises(AssertionError, match="<directives>:2: expected string not found"):
                trace.filecheck("TEXT: t1 Shutdown\\nCHECK: ExceptionThrown object=Other")
            for bad, cause in [
                ("", "an empty log would pass"),
                ("CHECK-NOT: Shutdown", "an empty log would pass"),
                ("\\nCHECK-NXT: Shutdown", "<directives>:2: unknown header or directive"),
                ("CHEK: Shutdown", "expected a CHECK or TEXT directive"),
                ("ENV: A=b\\nCHECK: Shutdown", "expected a CHECK or TEXT directive"),
                ("CHECK: {{{{(}}}}", "<directives>:1: invalid regex"),
            ]:
                with pytest.raises(ValueError, match=cause):
                    trace.filecheck(bad)

        def test_a_misspelt_name_is_not_an_empty_list(corcheck):
            run = corcheck.run({THROWS})
            with pytest.raises(ValueError, match="did you mean ExceptionThrown"):
                run.trace.events("ExceptionThrow")
            with pytest.raises(ValueError, match="did you mean id.dead"):
                run.findings("id.daed")
            with pytest.raises(ValueError, match="not a.* trace"):
                Trace(__file__)
        """,
        *REFERENCE,
    )
    assert (ran.status, list(said.values())) == (OK, [None] * 4), ran.out
    assert not list(project.shell.temporary.glob("corcheck-*"))


def test_findings(project):
    ran, said = run(
        project,
        """
        def test_checked(corcheck):
            corcheck.run(RUNNER, "Threads.Life")

        def test_examined(corcheck):
            run = corcheck.run(RUNNER, "Threads.Life", check=False)
            (found,) = run.findings("id.dead")
            assert (found.severity, found.suppressed) == ("error", False)
            assert "ThreadID" in found.message
            assert run.findings("app.crash") == []
        """,
        "--fault=use-destroyed-thread",
        "--html=report.html",
    )
    assert "test_own.py::test_checked" in (project.root / "report.html").read_text()
    assert (ran.status, said["test_examined"]) == (FAILED, None), ran.out
    assert "error: id.dead" in said["test_checked"]
    by_test = {each["scenario"]: each["suppressed"] for each in ran.json["findings"]}
    assert by_test == {"test_own.py::test_checked": False, "test_own.py::test_examined": True}
    (kept,) = project.shell.temporary.glob("corcheck-*/tests/*/1/text.log")
    assert f"trace and logs: {kept.parents[1]}" in ran.out

    line = next(line for line in said["test_checked"].split("\n") if "reproduce: " in line)
    program, *words = shlex.split(line.partition("reproduce: ")[2])
    again = project.pytest(*words)
    assert (program, again.status) == ("pytest", FAILED)
    assert "error: id.dead" in again.out
    again.assert_outcomes(failed=1)


def test_a_baseline_goes_by_the_tests_name(project):
    tests = """
        def test_known(corcheck):
            assert corcheck.run(RUNNER, "Threads.Life").findings("id.dead")[0].suppressed
    """
    first, _ = run(project, tests, "--fault=use-destroyed-thread")
    project.pytester.makefile(".json", known=json.dumps(first.json))
    ran, _ = run(project, tests, "--fault=use-destroyed-thread", "--baseline=known.json")
    assert (first.status, ran.status) == (FAILED, OK)


def test_endings(project):
    _, said = run(
        project,
        f"""
        def test_status(corcheck):
            assert corcheck.run(RUNNER, "Harness.ExitsWithThree", check=False).status == 3

        def test_checked_status(corcheck):
            corcheck.run(RUNNER, "Harness.ExitsWithThree")

        def test_hang(corcheck, tmp_path):
            env = {{"HARNESS_FILE": str(tmp_path / "pids")}}
            app = RUNNER, "Harness.HangsWithChildren"
            run = corcheck.run(*app, env=env, timeout={HANG_LIMIT}, check=False)
            assert (run.status, [each.rule for each in run.findings()]) == (None, ["app.hang"])
        """,
        *REFERENCE,
    )
    assert (said["test_status"], said["test_hang"]) == (None, None)
    assert "the app's ending: status 3" in said["test_checked_status"]


def test_a_test_with_several_runs_reports_the_last_ending_and_every_finding(project):
    tests = """
        def test_runs(corcheck):
            for app in ("Threads.Life", "Threads.Life", "Harness.ExitsWithThree"):
                corcheck.run(RUNNER, app, check=False)
    """
    ran, _ = run(project, tests, "--fault=use-destroyed-thread")
    assert (ran.status, ran.scenario["app_exit"], ran.rules) == (OK, 3, ["id.dead"] * 2)


def test_a_finding_in_a_child_process_counts(project):
    tests = """
        def test_child(corcheck):
            run = corcheck.run(RUNNER, "Harness.StartsDotnetChild", check=False)
            assert run.findings("id.dead") and not run.trace.events("ExceptionThrown")
    """
    ran, _ = run(project, tests, "--fault=use-destroyed-handle")
    assert ran.status == OK, ran.out


def test_injection(project):
    ran, said = run(
        project,
        f"""
        FAILURE = Failure("GetModuleMetaData", "CORPROF_E_DATAINCOMPLETE")

        def test_undisturbed(corcheck):
            assert corcheck.run({THROWS}, check=False).findings("app.crash") == []

        def test_examined(corcheck):
            assert corcheck.run({THROWS}, inject=FAILURE, check=False).findings("app.crash")

        def test_checked(corcheck):
            corcheck.run({THROWS}, inject=FAILURE)

        def test_giving_up_in_initialize(corcheck):
            run = corcheck.run({THROWS}, inject=Failure("SetEventMask2"), check=False)
            assert (run.status, len(run.findings("load.initialize-failed"))) == (0, 1)
        """,
        "--fault=ignored-hresult",
    )
    assert "error: app.crash" in said.pop("test_checked")
    assert list(said.values()) == [None] * 3, ran.out


EVASIONS = """
    def test_plain(corcheck):
        go(corcheck)

    def test_caught(corcheck):
        with pytest.raises(BaseException):
            go(corcheck)

    @pytest.mark.xfail
    def test_expected_to_fail(corcheck):
        go(corcheck)

    def test_skipped_afterwards(corcheck):
        try:
            go(corcheck)
        finally:
            pytest.skip()

    @pytest.fixture
    def at_the_end(corcheck):
        yield
        with pytest.raises(BaseException):
            go(corcheck)

    def test_in_a_teardown(at_the_end):
        pass
"""


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        (THROWS, ["--fault=missing-library"], "load.missing-file"),
        (THROWS, ["--fault=initialize-declines"], "the profiler did not load"),
        (THROWS, ["--fault=crash-in-initialize"], "the profiler did not load"),
        (f'{THROWS}, env={{"CORECLR_ENABLE_PROFILING": "0"}}', REFERENCE, "load.not-enabled"),
        (f'{THROWS}, inject=Failure("RequestRevert")', REFERENCE, "nothing was injected"),
        (f'{THROWS}, inject=Failure("SetEventMask2", call=99)', REFERENCE, "never made call 99"),
        (THROWS, [], "no profiler is named"),
    ],
)
def test_a_run_that_proves_nothing_is_never_green(project, arguments, options, cause):
    go = f"\n    def go(corcheck):\n        corcheck.run({arguments}, check=False)\n"
    ran, said = run(project, go + EVASIONS, *options)
    assert (ran.status, len(said)) == (FAILED, 5)
    for problem in said.values():
        assert problem.startswith(("failure: ", "error: "))
        assert cause in problem


def test_bad_arguments(project):
    causes = {
        '"absent.dll"': "there is no app absent.dll",
        "__file__": "the profiler did not load",
        f"{THROWS}, timeout=0": "timeout takes seconds above 0",
        f'{THROWS}, inject="GetModuleInfo"': "inject takes a corcheck.testing.Failure",
        f'{THROWS}, inject=Failure("GetModuleInf")': "did you mean GetModuleInfo?",
        f'{THROWS}, inject=Failure("GetModuleInfo", "E_FAIL")': '"CORPROF_E_DATAINCOMPLETE")',
        f'{THROWS}, inject=Failure("SetEventMask2", call=0)': "calls are counted from 1",
        f'{THROWS}, env={{"A": 1}}': "env takes strings",
    }
    tests = [f"def test_{n}(corcheck): corcheck.run({each})\n" for n, each in enumerate(causes)]
    _, said = run(project, "".join(tests), *REFERENCE)
    for problem, cause in zip(said.values(), causes.values(), strict=True):
        assert cause in problem


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_the_fixture_follows_the_matrix(project, workers):
    ran, said = run(
        project,
        """
        @pytest.mark.parametrize("word", ["a"])
        def test_cell(corcheck, word, tmp_path):
            env = {"HARNESS_FILE": str(tmp_path / "environment")}
            corcheck.run(RUNNER, "Harness.WritesEnvironment", env=env)
            is_set = "DOTNET_ReadyToRun=0" in (tmp_path / "environment").read_text()
            assert is_set == (corcheck.mode == "no-r2r")
        """,
        *REFERENCE,
        "--mode=default,no-r2r",
        "--repeat=2",
        workers,
    )
    assert (ran.status, list(said.values())) == (OK, [None] * 4), ran.out
    places = sorted((each["id"], each["mode"]) for each in ran.json["scenarios"])
    name = "test_own.py::test_cell[a]"
    assert places == [(name, "default")] * 2 + [(name, "no-r2r")] * 2
