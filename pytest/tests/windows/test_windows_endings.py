"""How Windows processes end: whole exit codes, what is a crash, and stacks of crashes and hangs.

One profiler is built twice: by MinGW with DWARF, and for MSVC's ABI with only a PDB.
"""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from corcheck.base import statuses
from corcheck.model.cell import WINDOWS_X64
from corcheck.product import catalogue, layout
from on_windows import LENT, OS, app, compile_program
from support import CORCHECK, HANG_LIMIT, Unruly, compiler, wait_until

DATA = Path(__file__).parents[1] / "data/windows_endings"
SOURCE = DATA / "doomed.c"
FAIL_FAST, OVERFLOW = 0xC0000602, 0xC00000FD
ESCAPED, CXX = "life.structured-exception", "life.exception-escaped"
THROWER = "Harness.Probe::ThrowAndCatch()"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("döomed dir")
    llvm, mingw = Path(shutil.which("lld-link")).resolve().parent, compiler(WINDOWS_X64)
    common = ["-w", "-g", "-O1", SOURCE, layout.ROOT / "profiler/minimal/subject.c"]
    common += [f"-I{layout.ROOT}/profiler", f"-I{layout.BUILD}/windows/generated"]
    as_msvc = ["--target=x86_64-pc-windows-msvc", "-idirafter/usr/x86_64-w64-mingw32/include"]
    imports = [f"/usr/x86_64-w64-mingw32/lib/lib{name}.a" for name in ("kernel32", "ntdllcrt")]
    link = [llvm / "lld-link", "/dll", "/entry:DllMain", "/nodefaultlib", "doomed.o", "subject.o"]
    for command in (
        [*mingw, "-shared", *common, "-o", "mingw.dll"],
        [
            llvm / "clang",
            *as_msvc,
            "-gcodeview",
            f"-fdebug-prefix-map={DATA}=C:\\src",
            "-c",
            *common,
        ],
        [*link, *imports, "/debug", "/out:msvc.dll"],
        [*link, *imports, "/out:bare.dll"],
    ):
        subprocess.run(command, cwd=folder, check=True)
    compile_program(folder / "own.exe", (DATA / "own_host.c").read_text())
    return folder


@pytest.fixture
def doomed(shell, built):
    def run(wish, *options, library="msvc", command=None, env=None):
        subject = ["--profiler", built / f"{library}.dll", "--clsid", Unruly.CLSID]
        start = ["exec", "--json=report.json", *LENT, *subject, f"--env=DOOMED={wish}", *options]
        return shell.corcheck(*start, "--", *(command or app("Throws")), env=env)

    return run


def found(ran, rule):
    (only,) = (each for each in ran.json["findings"] if each["rule"] == rule)
    return only


def names(stack):
    return [frame["symbol"] for frame in stack]


@pytest.mark.parametrize(
    ("wish", "code", "function", "words", "also"),
    [
        ("write@callback", FAIL_FAST, "write_nowhere", "0xC0000005 (access violation)", [ESCAPED]),
        ("write@hook", FAIL_FAST, "write_nowhere", "0xC0000602 (fail-fast exception)", [ESCAPED]),
        ("write@thread", 0xC0000005, "write_nowhere", "died of 0xC0000005", []),
        ("call@thread", 0xC0000005, "call_nowhere", "died of 0xC0000005", []),
        ("fastfail@callback", 0xC0000409, "fail_fast", "the stack protector failed", []),
        ("failfast@callback", FAIL_FAST, "do_deed", "died of 0xC0000602", []),
        ("abort@callback", 3, "give_up", "died of abort (status 3)", []),
        ("old-abort@unload", 3, "give_up", "after Shutdown", []),
        ("throw@thread", 0xE06D7363, "throw_as_msvc", "MSVC C++ exception", []),
        ("recurse@callback", OVERFLOW, "recurse", "it was a stack overflow", []),
        ("uncaught-recurse@thread", OVERFLOW, "recurse", "it was a stack overflow", []),
        ("write@unload", 0, "write_nowhere", "Windows' loader hid it", []),
    ],
)
def test_a_crash_has_its_whole_code_and_its_stack(doomed, wish, code, function, words, also):
    ran = doomed(wish)
    crash = found(ran, "app.crash")
    assert (ran.status, ran.json["app_exit"], ran.errors) == (1, code, [*also, "app.crash"]), ran
    assert words in crash["message"]
    assert crash["stack"][0]["symbol"] == function
    assert crash["stack"][0]["file"].endswith("C:/src/doomed.c")
    assert not wish.endswith("callback") or THROWER in names(crash["stack"])


@pytest.mark.parametrize("library", ["mingw", "msvc", "bare"])
def test_each_kind_of_symbols_gives_what_it_has(doomed, shell, built, library):
    shutil.copy(SOURCE, shell.directory)
    ran = doomed("write@callback", "--sarif=report.sarif", library=library)
    site, escape = found(ran, "app.crash")["stack"][0], found(ran, ESCAPED)["stack"][0]
    assert site == escape
    assert (site["library"], site["offset"] > 0) == (str(built / f"{library}.dll"), True)
    assert "likely consequences" in ran.err
    line = SOURCE.read_text().partition("/* line: write */")[0].count("\n") + 1
    if library == "bare":  # the nearest export is not the function
        assert (site["symbol"], site["line"], bool(site["build"])) == (None, None, True)
    else:
        assert (site["symbol"], site["line"]) == ("write_nowhere", line)
        results = json.loads((shell.directory / "report.sarif").read_text())["runs"][0]["results"]
        assert results[0]["locations"][0]["physicalLocation"]["region"]["startLine"] == line


def test_a_baseline_tells_one_crash_from_another(doomed, shell):
    (shell.directory / "known.json").write_text(json.dumps(doomed("write@thread").json))
    assert doomed("write@thread", "--baseline=known.json").status == 0
    assert doomed("call@thread", "--baseline=known.json").status == 1


@pytest.mark.parametrize("wish", ["write@load", "write@initialize"])
def test_a_crash_at_the_start_is_a_failed_load(doomed, wish):
    ran = doomed(wish)
    assert (ran.status, set(ran.errors) - {ESCAPED}) == (1, {"load.initialize-crashed"}), ran
    assert names(ran.json["findings"][0]["stack"])[0] == "write_nowhere"


@pytest.mark.parametrize("wish", ["write@initialize", "fastfail@thread"])
def test_a_crash_is_seen_with_no_layer(doomed, wish):
    ran = doomed(wish, "--no-layer")
    assert (ran.status, ran.errors) == (1, ["app.crash"]), ran


def test_a_handler_that_exits_well_does_not_hide_the_crash(doomed):
    ran = doomed("filtered@thread")
    (finding,) = ran.json["findings"]
    assert (ran.status, ran.json["app_exit"]) == (1, 0)
    assert "a crash handler ended it, on 0xC0000005" in finding["message"]
    assert names(finding["stack"])[0] == "write_nowhere"


@pytest.mark.parametrize(
    ("wish", "rule", "severity"),
    [
        ("raise@callback", ESCAPED, "error"),
        ("throw@callback", CXX, "error"),
        ("raise@shutdown", ESCAPED, "warning"),
    ],
)
def test_an_exception_that_the_runtime_takes_is_reported_where_it_began(
    doomed, wish, rule, severity
):
    (finding,) = doomed(wish).json["findings"]
    assert (finding["rule"], finding["severity"]) == (rule, severity)
    assert names(finding["stack"])[0] in ("raise_code", "throw_as_msvc")


@pytest.mark.parametrize("wish", ["write@callback", "throw@callback", "recurse@thread"])
def test_what_the_profiler_handles_itself_is_no_finding(doomed, wish):
    ran = doomed(f"caught-{wish}")
    assert (ran.status, ran.json["app_exit"], ran.errors) == (0, 0, []), ran
    assert ESCAPED not in ran.rules


def test_the_apps_own_faults_are_no_finding(doomed):
    ran = doomed("none@none", command=app("CatchesHardwareFaults"))
    assert (ran.status, ran.json["app_exit"], ran.rules) == (0, 0, []), ran


@pytest.mark.parametrize(("name", "code"), [("FailsFast", FAIL_FAST), ("OverflowsStack", OVERFLOW)])
def test_a_control_run_sees_the_apps_own_crash(doomed, name, code):
    ran = doomed("none@none", "--control", command=app(name))
    assert (ran.status, ran.json["app_exit"]) == (2, code), ran
    assert "It fails with no profiler too" in ran.err


@pytest.mark.parametrize("code", [3, 256, 70000, 0xC0000005])
def test_an_own_program_may_end_with_any_code(doomed, built, code):
    command = [built / "own.exe", *app("Throws")[1:]]
    ran = doomed(
        "none@none", f"--expect-exit={code}", command=command, env={"EXIT_CODE": str(code)}
    )
    assert (ran.status, ran.json["app_exit"], ran.scenario["app_exit"]) == (0, code, code), ran
    assert f"the command ended with status {code}" in ran.err


def test_a_crash_in_an_own_program_has_its_stack(doomed, built):
    ran = doomed("fastfail@callback", "--no-layer", command=[built / "own.exe", *app("Throws")[1:]])
    assert (ran.json["app_exit"], ran.scenario["outcome"]) == (0xC0000409, "failed")
    assert names(found(ran, "app.crash")["stack"])[0] == "fail_fast"


def test_a_batch_file_has_its_own_code_and_its_child_the_crash(doomed, shell):
    line = subprocess.list2cmdline(map(str, app("Throws")))
    (shell.directory / "both.cmd").write_text(f"@{line}\r\n@exit 512\r\n")
    ran = doomed("abort@callback", command=["./both.cmd"])
    assert (ran.status, ran.json["app_exit"], ran.errors) == (1, 512, ["app.crash"]), ran


def test_a_child_stays_under_the_layer(doomed):
    ran = doomed("none@none", command=app("StartsDotnetChild"))
    assert [each["outcome"] for each in ran.json["scenarios"]] == ["passed"] * 2, ran


def test_a_child_that_its_parent_kills_has_not_crashed(doomed):
    ran = doomed("none@none", command=app("KillsItsChild"))
    assert [each["outcome"] for each in ran.json["scenarios"]] == ["passed"] * 2, ran
    assert "stopped by TerminateProcess" in ran.json["scenarios"][1]["reason"]


@pytest.mark.parametrize("name", ["Serves", "Idles"])
def test_a_script_stops_its_own_program_with_ctrl_c(doomed, shell, built, name):
    script = 'wine "$@" & until [ -e ready ]; do sleep 0.1; done; kill -INT $!; wait $!; true'
    ran = doomed("none@none", command=["sh", "-c", script, "sh", built / "own.exe", *app(name)[1:]])
    assert (ran.status, ran.rules) == (0, []), ran
    assert (shell.directory / "drained").exists() == (name == "Serves")


def test_a_server_is_stopped_with_ctrl_c(shell, built):
    subject = ["--profiler", built / "msvc.dll", "--clsid", Unruly.CLSID]
    command = [*CORCHECK, "exec", "--json=report.json", *LENT, *subject, "--", *app("Serves")]
    corcheck = shell.start(command)
    wait_until((shell.directory / "ready").exists)
    corcheck.terminate()
    ran = shell.finish(corcheck)
    assert (ran.json["app_exit"], ran.scenario["outcome"], ran.rules) == (0, "passed", []), ran
    assert (shell.directory / "drained").exists()


def test_a_hang_shows_every_thread_in_the_profiler(doomed):
    ran = doomed("deadlock@callback", f"--timeout={HANG_LIMIT}", "--watch=none")
    hang = found(ran, "app.hang")
    callback, own = (names(each["stack"]) for each in hang["related"])
    assert {"RtlAcquireSRWLockExclusive", "deadlock", THROWER} <= set(callback)
    assert "lock_in_other_order" in own
    assert "the profiler is at fault" in ran.err


def test_a_deadlock_that_the_layer_ends_shows_who_holds_each_lock(doomed):
    ran = doomed("deadlock@callback")
    assert (ran.status, {rule.partition(".")[0] for rule in ran.errors}) == (1, {"lock"}), ran
    titles = [each["title"] for finding in ran.json["findings"] for each in finding["related"]]
    assert sum("holds the lock" in title for title in titles) == 2
    assert sum("held by thread" in title for title in titles) == 2


def test_a_crash_under_injection_shows_the_injected_call(shell):
    fault = catalogue.faults()["ignored-hresult"]
    options = ["--fault", fault.name, "--inject", "--inject-kinds", fault.inject]
    ran = shell.corcheck("run", "--json=report.json", *OS, *options, "-k", fault.scenario)
    crash = next(each for each in ran.json["findings"] if each["rule"] == "app.crash")
    (injected,) = (each for each in crash["related"] if each["title"] == "the injected call")
    assert Path(injected["stack"][0]["file"]).parent.name == "faults"


def test_a_hang_with_the_heap_locked_is_described(doomed):
    hang = found(doomed("hog@callback", f"--timeout={HANG_LIMIT}", "--watch=none"), "app.hang")
    assert "sleep_with_heap_locked" in names(hang["stack"])


def test_a_hang_in_dllmain_at_exit_says_so(doomed):
    hang = found(doomed("sleep@unload", f"--timeout={HANG_LIMIT}"), "app.hang")
    assert names(hang["stack"])[-1] == "DllMain"


@pytest.mark.parametrize(("name", "code"), [("FailsFast", FAIL_FAST), ("ExitsWithThree", 3)])
def test_record_reports_the_whole_code_and_succeeds(shell, name, code):
    ran = shell.record(*LENT, "--", *app(name))
    assert (ran.status, ran.json["app_exit"]) == (0, code), ran
    assert re.search(r"the app ended with (0xC0000602 \(fail-fast|status 3\n)", ran.err)


def test_a_crash_and_an_exit_with_one_code_differ():
    crash = statuses.crashed(0xC0000005)
    assert statuses.reported(crash) == statuses.reported(0xC0000005) == 0xC0000005
    assert statuses.describe_exit(crash) == "0xC0000005 (access violation)"
    assert statuses.describe_exit(0xC0000005).startswith("status 3221225477")
