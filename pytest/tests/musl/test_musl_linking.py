"""Libraries that do not suit the C library: each flaw, and its legal near miss."""

import shutil

import pytest

import tiny
from corcheck.model import opening
from corcheck.model.cell import MUSL_X64
from corcheck.product import layout
from corcheck.subjects.fit import libc
from on_musl import OS, build_tiny, compile_text, named, x64_only
from support import EXERCISED

pytestmark = x64_only

NEVER = '-DON_INITIALIZE=if (getenv("NEVER_SET")) '
STORAGE = '_Thread_local int mine __attribute__((tls_model("{}")));\n'


@pytest.fixture
def path(shell):
    return shell.directory / "odd päth" / "libtiny.so"


def doctor(shell, library, *more):
    return shell.corcheck("doctor", "--json", "report.json", *named(library), *more)


def said(ran):
    return {each["rule"]: (each["severity"], each["message"]) for each in ran.json["findings"]}


def flaws(library, **variables):
    return {each.rule: each.message for each in libc.fit(library, MUSL_X64, variables).if_refused}


def test_each_build_on_each_system(shell, path):
    of_musl, of_glibc = build_tiny(path), tiny.build(path.with_name("libglibc.so"))
    ran = doctor(shell, of_musl, "--os", "linux,linux-musl")
    assert (ran.status, ran.json["loaded"]) == (3, False), ran
    assert [(each["os"], each["rule"]) for each in ran.json["findings"]] == [
        ("linux", "load.wrong-architecture")
    ]
    assert [each["loaded"] for each in ran.json["cells"]] == [False, True]
    ran = shell.run(shell.check("Throws"), *named(of_musl))
    assert (ran.status, ran.rules) == (3, ["load.wrong-architecture"]), ran
    assert "built for musl" in ran.out
    assert "fix: Add --os linux-musl" in ran.out

    # It uses nothing that musl lacks.
    ran = doctor(shell, of_glibc, *OS)
    assert (ran.status, said(ran)["load.glibc-build"][0], len(ran.rules)) == (0, "warning", 1), ran

    shutil.copy(layout.REFERENCE.library, of_glibc)
    ran = doctor(shell, of_glibc, *OS)
    assert (ran.status, said(ran)["load.glibc-build"][0]) == (3, "error"), ran


def test_a_glibc_symbol_is_an_error_though_the_library_loads(shell, path):
    # The shim has this one.
    helper = compile_text(
        path.with_name("libhelper.so"), "int elsewhere() { return arc4random(); }"
    )
    build_tiny(path, f"{NEVER}elsewhere()", f"-L{helper.parent}", "-lhelper", "-Wl,-rpath,$ORIGIN")
    check = shell.check("Throws", EXERCISED)
    for ran in (doctor(shell, path, *OS), shell.run(check, *named(path), *OS)):
        assert (ran.status, ran.errors) == (1, ["load.glibc-symbol"]), ran
        assert "libhelper.so uses arc4random" in said(ran)["load.glibc-symbol"][1]
    assert ran.scenario["loaded"]


def test_the_symbols_that_musl_lacks_are_told_apart(path):
    uses = "void f() { open64(); getrandom(); %s }"
    assert flaws(compile_text(path, uses % "")) == {}
    found = flaws(compile_text(path.with_name("a.so"), uses % "__fdelt_chk(); nowhere();"))
    assert "uses __fdelt_chk, which musl lacks" in found["load.glibc-symbol"]
    assert "uses nowhere, which nothing defines" in found["load.unresolved-symbol"]
    assert "load.glibc-symbol" not in flaws(compile_text(path.with_name("b.so"), uses % "statx();"))


def test_a_later_cxx_library_may_be_supplied(shell, path):
    library = compile_text(path, "void f() { _ZSt5laterv(); }")
    assert "this machine's libstdc++ lacks" in flaws(library)["load.unresolved-symbol"]
    compile_text(shell.directory / "libstdc++.so.6", "void _ZSt5laterv() {}")
    assert flaws(library, LD_LIBRARY_PATH=str(shell.directory)) == {}


def test_only_initial_exec_storage_is_refused(shell, path):
    use = "-DON_INITIALIZE=mine++"
    build_tiny(path, use, before=STORAGE.format("initial-exec"))
    ran = doctor(shell, path, *OS)
    assert (ran.status, ran.rules) == (3, ["load.initial-exec-tls"]), ran
    # musl crashes over this library's static variable.
    fault = layout.for_platform(layout.library("corcheck_fault_thread_storage"), MUSL_X64)
    for ran in (doctor(shell, fault, *OS), shell.run(shell.check("Throws"), *named(fault), *OS)):
        assert (ran.status, ran.rules) == (3, ["load.initial-exec-tls"]), ran
    dynamic = STORAGE.format("global-dynamic")
    assert (
        flaws(build_tiny(path.with_name("a.so"), use, "-mtls-dialect=gnu2", before=dynamic)) == {}
    )
    # The program has this variable's library from its start.
    of_program = "extern " + STORAGE.format("initial-exec").replace("mine", "_ZSt11__once_call")
    use = "-DON_INITIALIZE=_ZSt11__once_call++"
    assert flaws(build_tiny(path.with_name("b.so"), use, before=of_program)) == {}


@pytest.mark.parametrize(
    ("flaw", "seen", "was_refused"),
    [
        ("load.initial-exec-tls", [], True),
        ("load.initial-exec-tls", ["load.initialize-crashed"], True),
        ("load.initial-exec-tls", ["load.wrong-clsid"], False),
        ("load.glibc-symbol", ["load.not-loaded"], True),
        ("load.glibc-symbol", ["load.initialize-crashed"], False),
    ],
)
def test_a_flaw_explains_only_the_loaders_own_failures(flaw, seen, was_refused):
    assert bool(opening.symptoms([flaw], seen)) == was_refused


def test_dependencies_are_sought_as_musl_seeks_them(shell, path):
    def needing(name, library):
        stub = compile_text(shell.directory / name, "", "-nostdlib", f"-Wl,-soname,{name}")
        return build_tiny(path.with_name(library), "-Wl,--no-as-needed", stub)

    assert flaws(needing("libc.musl-x86_64.so.1", "alpine.so")) == {}
    library = needing("libz.so.1", "libtiny.so")  # this machine has one for glibc
    ran = doctor(shell, library, *OS)
    assert (ran.status, ran.rules) == (3, ["load.missing-dependency"]), ran
    assert "needs libz.so.1" in ran.out
    assert flaws(library, LD_LIBRARY_PATH=str(shell.directory)) == {}
    of_glibc = flaws(library, LD_LIBRARY_PATH="/usr/lib/x86_64-linux-gnu")["load.glibc-build"]
    assert "dependency /usr/lib/x86_64-linux-gnu/libz.so.1" in of_glibc


def test_a_sanitizers_build_is_refused(shell, path):
    build_tiny(path, "-DON_INITIALIZE=__asan_init()")
    ran = shell.run(shell.check("Throws"), *named(path), *OS)
    ran.assert_refused("a sanitizer's build cannot be tested on linux-musl")
