"""Subjects that gcc and clang have built with sanitizers, under each command."""

import functools
import json
import subprocess
from pathlib import Path

import pytest

import tiny
from corcheck.product import layout
from dying import in_shell
from support import app_command, runtime
from sweeping import only

HERE = Path(__file__).parent
SOURCES = [HERE / "subject.c", layout.ROOT / "profiler/minimal/subject.c"]
FLAGS = ["-shared", "-fPIC", "-g", "-O1", "-w", f"-I{layout.ROOT}/profiler"]
FLAGS.append(f"-I{layout.BUILD}/native/generated")
HOOKS = layout.BUILD / "native/profiler/hooks/libcorcheck_hooks.a"
THROWS = layout.CHECKS / "exceptions/catch-in-caller.check"
BOTH = "-fsanitize=address,undefined"
THREAD = "-fsanitize=thread"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The arguments that name a build."""

    @functools.cache
    def build(compiler, *flags, dependency=HERE / "dependency.c"):
        library = tmp_path_factory.mktemp("build") / "sani tized.so"
        command = [compiler, *FLAGS, *flags, *SOURCES, dependency, HOOKS, "-o", library]
        subprocess.run(command, check=True)
        return f"--profiler={library}", f"--clsid={tiny.CLSID}"

    return build


def sites(ran):
    """Each error's rule, with the function in which it is."""
    errors = (each for each in ran.json["findings"] if each["severity"] == "error")
    return sorted((each["rule"], each["stack"][0]["symbol"]) for each in errors)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_each_report_is_one_finding_with_its_stacks(shell, built, compiler):
    ran = shell.run(THROWS, *built(compiler, BOTH), "--env=BUGS=copy,add,shift,freed", "-v")
    assert ran.status == 1
    assert sites(ran) == [
        ("san.address", "copy_name"),
        ("san.address", "read_name"),
        ("san.undefined", "calculate"),
        ("san.undefined", "calculate"),
    ]
    (freed,) = (each for each in ran.json["findings"] if "use-after-free" in each["message"])
    related = {each["title"]: each["stack"][0]["symbol"] for each in freed["related"]}
    assert (freed["during"], related["allocated at"]) == ("ExceptionThrown", "make_name")
    assert related["freed at"] in ("drop_name", "provoke")  # its call of free may be a jump
    assert "mem: corcheck's own watch stands aside for a build with ASan and UBSan" in ran.out


@pytest.mark.parametrize(
    "build",
    [
        ("gcc", BOTH),
        ("clang", BOTH),
        ("clang", "-fsanitize=address", "-shared-libsan"),
        ("clang", "-fsanitize=undefined"),
        ("gcc", THREAD),
        ("clang", THREAD),
    ],
    ids=" ".join,
)
def test_correct_subject_passes(shell, built, build):
    """These take the runtime's signals, and start a thread through a P/Invoke."""
    chosen = "exceptions/null-dereference or gc/busy-threads or threads/native-thread"
    ran = shell.run("-k", chosen, *built(*build), "--env=COUNT_ALLOCATIONS=1")
    assert (ran.status, ran.errors) == (0, []), ran.out
    checked = {each["id"] for each in ran.json["rules"] if each["checked"]}
    named = build[1].partition("=")[2].split(",")
    assert {rule for rule in checked if rule.startswith("san.")} == {f"san.{n}" for n in named}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_race_between_callbacks_that_never_overlap(shell, built, compiler):
    """The threads take turns, so the layer's locks and the runtime's would each order them."""
    turns = layout.CHECKS / "threads/taking-turns.check"
    ran = shell.run(turns, *built(compiler, THREAD), "--env=BUGS=unlocked,order")
    assert sites(ran) == [("san.thread", "nest"), ("san.thread", "on_exception")], ran.out
    assert "the other thread made a " in ran.out


def test_direct_hook_comes_after_its_mapper(shell, built):
    ran = shell.exec(*built("gcc", THREAD), "--env=BUGS=hooks", "--", *app("Threads.Workers"))
    assert (ran.status, ran.errors) == (0, []), ran.err


def app(name):
    return runtime().command(layout.RUNNER, name)


@pytest.mark.parametrize(
    ("bugs", "expected"),
    [
        ("null", ["san.undefined"]),  # it is reported, and then it crashes
        ("early,freed", ["san.address"]),
        ("add,abort", ["app.crash", "san.undefined"]),
        ("add,wild", ["app.crash", "san.undefined"]),  # in one function
    ],
)
def test_crash_is_a_finding_only_if_it_has_another_cause(shell, built, bugs, expected):
    ran = shell.run(THROWS, *built("gcc", BOTH), f"--env=BUGS={bugs}")
    assert (ran.status, sorted(ran.errors)) == (1, expected)


def test_runtime_that_is_linked_in_ends_the_app(shell, built):
    flags = "-fsanitize=undefined", "-fno-sanitize-recover=all", "-static-libubsan"
    ran = shell.run(THROWS, *built("gcc", *flags), "--env=BUGS=add")
    assert (ran.status, ran.errors) == (1, ["san.undefined"])


def test_baseline_outlasts_a_rebuild_and_covers_one_kind(shell, built):
    known = shell.run(THROWS, *built("gcc", BOTH), "--env=BUGS=add,freed").json
    (shell.directory / "known.json").write_text(json.dumps(known))
    rebuilt = [THROWS, *built("clang", BOTH), "--baseline=known.json"]
    ran = shell.run(*rebuilt, "--env=BUGS=add,shift,freed")
    new = [
        each
        for each in ran.json["findings"]
        if each["rule"][:3] == "san" and not each["suppressed"]
    ]
    assert [each["message"].split()[0] for each in new] == ["shift"]
    assert shell.run(*rebuilt, "--env=BUGS=add,freed").status == 0


def test_known_finding_does_not_excuse_an_end_at_another_report(shell, built):
    subject = [THROWS, *built("gcc", BOTH)]
    known = shell.run(*subject, "--env=BUGS=add").json
    (shell.directory / "known.json").write_text(json.dumps(known))
    subject += ["--baseline=known.json", "--env=BUGS=add,foreign"]
    assert shell.run(*subject).status == 0  # ASan goes on after a bad free
    ran = shell.run(*subject, "--env=ASAN_OPTIONS=halt_on_error=1")
    assert (ran.status, ran.scenario["outcome"]) == (2, "error")
    assert "at a report that is not about the profiler: attempting free" in ran.scenario["reason"]


def test_only_a_dependency_is_sanitized(shell, built):
    needed = shell.directory / "libneeded.so"
    command = ["gcc", *FLAGS, "-fsanitize=address", HERE / "dependency.c", "-o", needed]
    subprocess.run(command, check=True)
    ran = shell.run(THROWS, *built("gcc", dependency=needed), "--env=BUGS=freed")
    assert sites(ran) == [("san.address", "read_name")]


def test_users_options_count_unless_they_would_hide_reports(shell, built):
    (shell.directory / "known").write_text("interceptor_via_fun:copy_name\n")
    options = "suppressions=known:log_path=stdout:detect_leaks=1:stack_trace_format=none"
    ran = shell.run(
        THROWS, *built("gcc", BOTH), "--env=BUGS=copy,freed", env={"ASAN_OPTIONS": options}
    )
    assert sites(ran) == [("san.address", "read_name")]


@pytest.mark.parametrize("way", [[], ["--no-layer"], ["--control"]], ids=str)
def test_exec_reports_a_child_once_and_keeps_the_streams(shell, built, way):
    command = in_shell('"$@"; status=$?; echo after; exit $status', "Throws")
    ran = shell.exec(*built("gcc", BOTH), *way, "--env=BUGS=add,freed", "--", *command)
    assert (ran.status, sorted(ran.errors)) == (1, ["san.address", "san.undefined"]), ran.err
    assert ran.out == "after\n" + "finished 1\nafter\n" * (way == ["--control"])
    assert "runtime error" not in ran.err


def test_only_dotnet_gets_the_runtime(shell, built):
    """bash crashes with TSan's runtime in it."""
    command = ["bash", "-c", '"$@"; cat /proc/self/maps', "-", *app_command("StartsDotnetChild")]
    ran = shell.exec(*built("gcc", THREAD), "--", *command)
    assert (ran.status, [each["outcome"] for each in ran.json["scenarios"]]) == (0, ["passed"] * 2)
    assert "libcorcheck_sanitizing" in ran.out
    assert "libtsan" not in ran.out


def test_attach(shell, built):
    ran = shell.run(THROWS, *built("gcc", BOTH), "--attach", "--env=BUGS=freed")
    assert sites(ran) == [("san.address", "read_name")]


def test_plugin(shell, built):
    ran = shell.pytest(THROWS, *built("gcc", BOTH), "--env=BUGS=freed")
    assert (ran.status, ran.errors) == (1, ["san.address"])


@pytest.mark.parametrize(("bugs", "status"), [("", 0), ("early,freed", 1)])
def test_doctor(shell, built, bugs, status):
    ran = shell.corcheck(
        "doctor", "--json=report.json", *built("clang", BOTH), f"--env=BUGS={bugs}"
    )
    assert (ran.status, ran.errors) == (status, ["san.address"] * status)
    assert "set LD_PRELOAD=" in ran.out
    assert "unresolved" not in ran.out


@pytest.mark.parametrize(
    ("symbol", "cause"),
    [
        ("__asan_init_of_a_future_compiler", "needs the runtime of ASan"),
        ("__msan_init", "MemorySanitizer needs every library"),
    ],
)
def test_build_that_cannot_run_is_refused(shell, symbol, cause):
    library = tiny.build(shell.directory / "tiny.so", f"-DON_INITIALIZE={symbol}()")
    shell.run(THROWS, f"--profiler={library}", f"--clsid={tiny.CLSID}").assert_refused(cause)


def test_sanitizer_that_cannot_start_is_no_verdict(shell, built):
    (shell.directory / "known").write_text("no such kind:x\n")
    ran = shell.run(THROWS, *built("gcc", THREAD), "--env=TSAN_OPTIONS=suppressions=known")
    assert (ran.status, ran.rules, ran.scenario["outcome"]) == (2, [], "error")
    assert "TSan could not run" in ran.out


def test_injection_says_what_the_sanitizer_rules_out(shell, built):
    ran = shell.run(THROWS, *built("gcc", BOTH), "--inject", "-v", env=only("buffers", "open"))
    assert "not injected: `open`, since the profiler is a sanitizer build" in ran.out


def test_child_with_asan_starts(shell, unruly):
    """Each has one of the two things that would override our option."""
    plain = '#include <stdlib.h>\nint main() { free(malloc(1)); return puts("ran") < 0; }\n'
    defaults = 'const char *__asan_default_options() { return "verbosity=0"; }'
    tiny.compile_text(shell.directory / "one", plain, "-fsanitize=address")
    tiny.compile_text(shell.directory / "two", plain + defaults, "-fsanitize=address")
    command = in_shell('ASAN_OPTIONS=verbosity=0 ./one && ./two && "$@"', "Throws")
    ran = shell.exec(*unruly(), "--watch=all", "--", *command)
    assert (ran.status, ran.out.count("ran\n")) == (0, 2), ran.err
