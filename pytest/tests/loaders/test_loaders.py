"""Behind a loader, findings and costs name the library that did the work."""

import shutil
import subprocess
from pathlib import Path

import pytest

from corcheck.product import layout
from support import EXERCISED, PLATFORM, Unruly, build_subject

HERE = Path(__file__).parent
MILLISECOND = 1_000_000


def build(home, platform):
    """FIRST.so has its symbols, and SECOND.so is a stripped copy. A DLL may have any name."""
    common = [HERE / "exceptions.cpp", layout.ROOT / "profiler/minimal/subject.c", "-lstdc++"]
    for name, source, *own in (
        ("loader.so", "loader.c", "-DDllGetClassObject=get_own_factory"),
        ("FIRST.so", "inner.c"),
    ):
        words = ["-O2", "-w", *own, HERE / source, *common]
        build_subject(home / name, words, platform, on_linux=["-Wl,-Bsymbolic"])
    subprocess.run(["strip", shutil.copy(home / "FIRST.so", home / "SECOND.so")], check=True)
    return home


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build(tmp_path_factory.mktemp("loader"), PLATFORM)


@pytest.fixture
def run(shell, built):
    def run(*words, check=None, **told):
        told["INNERS"] = f"{built}/FIRST.so:{built}/SECOND.so"
        settings = [f"--env={name}={value}" for name, value in told.items()]
        subject = [f"--profiler={built}/loader.so", f"--clsid={Unruly.CLSID}", *settings]
        return shell.run(check or shell.check("Throws", EXERCISED), *subject, *words)

    return run


def of(ran, rule):
    return [each for each in ran.json["findings"] if each["rule"] == rule]


def blamed(ran, rule):
    return sorted(Path(each["site"]["library"]).name for each in of(ran, rule))


def line(file, text):
    return (HERE / file).read_text().partition(text)[0].count("\n") + 1


def shares(ran, name):
    (cost,) = (each for each in ran.json["cost"] if each["name"] == name)
    return cost, {each["library"]: each for each in cost["libraries"]}


@pytest.mark.parametrize("loader", ["plain", "proxy"])
def test_a_call_and_a_flag_are_the_inner_librarys(run, loader):
    ran = run(LOADER=loader, FIRST="bad-id,gc", SECOND="tail")
    first, second = sorted(of(ran, "id.invalid"), key=lambda each: each["library"])
    assert (first["library"], second["library"]) == ("FIRST.so", "SECOND.so")
    assert first["cause"] != second["cause"], "each library has a bug of its own, with one ID"
    assert first["site"]["line"] == line("inner.c", "a bad ID")
    passed_on = [each["stack"][0]["line"] for each in first["related"]]
    assert passed_on == [line("loader.c", "/* passed on")] * (loader == "proxy")
    (walk,) = of(ran, "cost.heap-walk")
    assert (walk["library"], walk["site"]["line"]) == ("FIRST.so", line("inner.c", "/* asks"))
    assert "SECOND.so" in ran.out


def test_a_proxys_own_call_and_the_loaders_own_time_are_the_loaders(run):
    ran = run(LOADER="proxy,meddle,sleep,gc", FIRST="bad-id")
    assert blamed(ran, "id.invalid") == ["FIRST.so", "loader.so"]
    assert blamed(ran, "cost.slow-callback") == ["loader.so"]
    assert "cannot tell" not in of(ran, "cost.slow-callback")[0]["history"]
    (walk,) = of(ran, "cost.heap-walk")
    assert walk["library"] == "loader.so"
    assert "cannot tell" in walk["history"]


@pytest.mark.parametrize("watch", ["all", "none"])
def test_time_is_divided_among_the_libraries(shell, run, watch):
    ran = run(f"--watch={watch}", "--verbose", "--html=page.html", SECOND="sleep")
    assert blamed(ran, "cost.slow-callback") == ["SECOND.so"]
    whole, by_library = shares(ran, "ExceptionThrown")
    assert set(by_library) == {"loader.so", "FIRST.so", "SECOND.so"}
    assert by_library["SECOND.so"]["total_ns"] >= 300 * MILLISECOND
    assert sum(each["total_ns"] for each in by_library.values()) == whole["total_ns"]
    assert {each["calls"] for each in by_library.values()} == {whole["calls"]}
    assert "  in FIRST.so" in ran.out
    assert "<code>FIRST.so</code>" in (shell.directory / "page.html").read_text()


def test_each_library_has_its_own_slowness_and_stack(run):
    ran = run(FIRST="swap", SECOND="sleep,stack")  # the first sleeps in a vtable of its own making
    assert blamed(ran, "cost.slow-callback") == ["FIRST.so", "SECOND.so"]
    assert blamed(ran, "mem.stack-use") == ["SECOND.so"]
    _, by_library = shares(ran, "ExceptionThrown")
    assert by_library["FIRST.so"]["stack_bytes"] < 100_000 < by_library["SECOND.so"]["stack_bytes"]


def test_libraries_that_are_slow_together_are_reported(run):
    assert "loader.so" not in (
        named := blamed(run(FIRST="nap", SECOND="nap"), "cost.slow-callback")
    )
    assert named


def test_a_failed_initialize_is_the_inner_librarys(run):
    passed_on, swallowed = run(LOADER="strict", SECOND="fail"), run(SECOND="fail")
    for ran in passed_on, swallowed:
        assert blamed(ran, "load.initialize-failed") == ["SECOND.so"]
    assert (passed_on.status, swallowed.status, swallowed.errors) == (3, 0, [])


def test_a_library_that_the_loader_could_not_create_is_a_warning(run):
    ran = run(LOADER="picky")
    assert (ran.status, blamed(ran, "load.creation-failed")) == (0, ["FIRST.so", "SECOND.so"])


def test_an_exception_is_its_throwers_unless_the_loader_catches_it(run):
    assert blamed(run(SECOND="throw"), "life.exception-escaped") == ["SECOND.so"]
    caught = run(LOADER="catch,sleep", FIRST="throw", SECOND="throw")
    assert (caught.status, blamed(caught, "cost.slow-callback")) == (0, ["loader.so"])


def test_a_crash_that_left_no_frame_is_the_inner_librarys(run):
    assert blamed(run(SECOND="crash"), "app.crash") == ["SECOND.so"]


def test_a_hook_is_its_librarys(run):
    ran = run(SECOND="hook")
    assert blamed(ran, "cost.no-precompiled-code") == ["SECOND.so"]
    whole, by_library = shares(ran, "FunctionHookWithInfo")
    assert {name: each["calls"] for name, each in by_library.items()} == {
        "SECOND.so": whole["calls"]
    }


def test_an_idle_heap_walk_is_that_of_the_library_that_asked_for_it(run):
    ran = run(check=layout.CHECKS / "gc/sweeping.check", SECOND="gc")
    assert blamed(ran, "cost.idle-heap-walk") == ["SECOND.so"]


def test_it_says_when_it_cannot_tell(run):
    ran = run("--verbose", LOADER="private", FIRST="bad-id", SECOND="sleep")
    assert blamed(ran, "id.invalid") == ["FIRST.so"]
    (slow,) = of(ran, "cost.slow-callback")
    assert "library" not in slow
    assert "cannot tell" in slow["history"]
    assert "SECOND.so" in slow["history"]
    assert ran.json["cost_undivided"] == ["FIRST.so", "SECOND.so"]


def test_it_cannot_tell_whom_a_callback_waits_for_on_another_thread(run):
    (slow,) = of(run(LOADER="thread", SECOND="sleep"), "cost.slow-callback")
    assert "cannot tell" in slow["history"]


def test_a_loader_may_give_the_runtime_an_inner_librarys_own_object(run):
    ran = run(LOADER="choose", FIRST="sleep,tail")
    assert blamed(ran, "cost.slow-callback") == blamed(ran, "id.invalid") == ["FIRST.so"]
    assert list(shares(ran, "ExceptionThrown")[1]) == ["FIRST.so"]


def test_a_baseline_of_one_library_does_not_cover_another(shell, run):
    run("--json=known.json", FIRST="bad-id")
    assert run("--baseline=known.json", FIRST="bad-id").status == 0
    assert run("--baseline=known.json", SECOND="bad-id").status == 1


def test_one_library_gets_no_word_of_this(shell, unruly):
    ran = shell.run(shell.check("Throws", EXERCISED), *unruly("null-output"))
    assert ran.json["findings"]
    assert not any("library" in each for each in ran.json["findings"])
    assert not any("libraries" in each for each in ran.json["cost"])
    assert "cost_undivided" not in ran.json
