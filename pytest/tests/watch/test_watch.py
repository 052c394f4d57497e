"""--watch, and which calls of the C library count as the subject's."""

import pytest

import tiny
from corcheck.model.finding import Frame
from corcheck.traces import stacks
from support import app_command

HELPER = """
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
int elsewhere(void) {
    int file = open("/dev/null", O_RDONLY);
    close(file);
    close(file);
    char *block = malloc(8);
    free(block);
    free(block);
    return 0;
}
"""
OPENING = 'ON_INITIALIZE=((int (*)(void))dlsym(dlopen("libhelper.so", RTLD_NOW), "elsewhere"))()'


def subject(directory, *flags):
    """Its helper is found only by its own search path."""
    tiny.compile_text(directory / "own/libhelper.so", HELPER, "-shared", "-g")
    search = [f"-L{directory}/own", "-Wl,--enable-new-dtags,-rpath,$ORIGIN/own"]
    library = tiny.build(directory / "subject.so", "-includedlfcn.h", *search, *flags)
    return [f"--profiler={library}", f"--clsid={tiny.CLSID}"]


@pytest.fixture(scope="module")
def opening(tmp_path_factory):
    return subject(tmp_path_factory.mktemp("opening"), f"-D{OPENING}")


def test_a_library_that_the_subject_needs_is_its_own(shell):
    named = subject(shell.directory, "-DON_INITIALIZE=elsewhere()", "-lhelper")
    ran = shell.run(*named, "-k", "loader/startup", "--html", "report.html")
    assert ran.errors == ["fd.double-close", "mem.double-free"]
    (freed,) = (each for each in ran.json["findings"] if each["rule"] == "mem.double-free")
    assert (freed["site"]["symbol"], freed["site"]["line"]) == ("elsewhere", 11)
    assert [each["stack"][0]["line"] for each in freed["related"]] == [10, 9]
    page = (shell.directory / "report.html").read_text()
    for each in freed["related"]:
        assert each["title"] in ran.out
        assert each["title"] in page


@pytest.mark.parametrize(
    ("options", "errors"),
    [([], ["fd.double-close"]), (["--watch=all"], ["fd.double-close", "mem.double-free"])],
)
def test_exec_watches_the_heap_only_if_asked(shell, opening, options, errors):
    ran = shell.exec(*opening, *options, "--", *app_command("Throws"))
    assert [rule for rule in ran.errors if rule.startswith(("fd.", "mem."))] == errors
    (closed,) = (each for each in ran.json["findings"] if each["rule"] == "fd.double-close")
    assert closed["site"]["library"].endswith("/own/libhelper.so")


def test_a_list_is_kept_in_the_command_that_reproduces(shell, opening):
    ran = shell.run(*opening, "--watch=mem", "-k", "loader/startup")
    assert ran.errors == ["mem.double-free"]
    assert "--watch mem" in ran.out
    checked = {rule["id"] for rule in ran.json["rules"] if rule["checked"]}
    assert not any(rule.startswith(("fd.", "lock.", "leak.", "signal.")) for rule in checked)


@pytest.mark.parametrize(
    ("value", "cause"),
    [("locks", "did you mean lock?"), ("none,mem", "cannot be combined"), ("", "unknown family")],
)
def test_a_bad_list_is_refused(shell, opening, value, cause):
    shell.run(*opening, f"--watch={value}").assert_refused(cause)


def test_watching_needs_a_subject_and_the_layer(shell, opening):
    shell.run("--watch=all").assert_refused("--watch needs a profiler")
    ran = shell.exec(*opening, "--watch=all", "--no-layer", "--", "true")
    ran.assert_refused("--watch needs the layer")


def test_a_stack_starts_past_the_cxx_library():
    own = Frame("a.so", 4, "std::string Cache::add<std::string>(std::string const&)", "cache.h")
    outer = Frame("a.so", 5, "std::thread::_State_impl<Worker>::_M_run()")
    library = (
        Frame("a.so", 1, "operator new(unsigned long)"),
        Frame("a.so", 2, "allocate", "/usr/include/c++/12/bits/new_allocator.h"),
        Frame(
            "a.so", 3, "void std::vector<Entry, std::allocator<Entry> >::_M_insert<Entry>(Entry)"
        ),
    )
    assert stacks.from_own_code((*library, own, outer)) == (own, outer)
    assert stacks.from_own_code(library) == library
