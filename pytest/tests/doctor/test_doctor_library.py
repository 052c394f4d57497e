"""Doctor on libraries: each flaw, and its legal near miss."""

import os
import struct
from pathlib import Path

import pytest

import tiny
from corcheck.subjects.fit import library_file
from support import HANG_LIMIT, PLATFORM

NEVER = 'if (getenv("NEVER_SET")) '
DEPENDENCY = "int elsewhere(void) { return 0; }"


@pytest.fixture
def path(shell):
    return shell.directory / "odd päth" / "libtiny.so"


def doctor(shell, library, *more):
    subject = ["--profiler", library, "--clsid", tiny.CLSID]
    return shell.corcheck("doctor", "--json", "report.json", *subject, *more)


def assert_not_loaded(shell, library, rule, *named, status=3):
    ran = doctor(shell, library)
    assert (ran.status, ran.json["loaded"], set(ran.rules)) == (status, False, {rule}), ran
    assert all(name in ran.out for name in named), ran
    assert not tiny.really_loads(tiny.activation(library), shell.directory)


def assert_healthy(shell, library):
    ran = doctor(shell, library)
    assert (ran.status, ran.json["loaded"], ran.rules) == (0, True, []), ran
    assert tiny.really_loads(tiny.activation(library), shell.directory)


def dependency(path, name, *flags):
    tiny.compile_text(path.with_name(name), DEPENDENCY, "-shared", f"-Wl,-soname,{name}", *flags)
    return ["-Wl,--no-as-needed", path.with_name(name)]


def test_missing_files(shell, path):
    assert_not_loaded(shell, path, "load.missing-file", "does not exist")
    path.parent.mkdir()
    assert_not_loaded(shell, path.parent, "load.missing-file", "a directory")
    path.symlink_to("libtiny.so.1")
    assert_not_loaded(shell, path, "load.missing-file", "link to libtiny.so.1")
    tiny.build(path.with_name("libtiny.so.1"))
    assert_healthy(shell, path)


def test_an_unreadable_file():
    # Nobody may read this one, not even root.
    cause = library_file.examine(Path("/proc/sys/vm/drop_caches"), "", PLATFORM)
    assert cause.rule == "load.missing-file"


def patched(offset, data):
    return lambda image: image[:offset] + data + image[offset + len(data) :]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (patched(18, struct.pack("<H", 243)), "riscv"),
        (patched(4, b"\1"), "32-bit"),
        (patched(0, b"MZ\x90\0"), "Windows"),
        (patched(0, b"\xcf\xfa\xed\xfe"), "Mach-O"),
        (lambda _: b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (lambda _: b"", "empty"),
        (lambda _: b"<html>", "not an ELF"),
        (lambda image: image[:5000], "truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_foreign_files(shell, path, change, named):
    path.write_bytes(change(tiny.build(path).read_bytes()))
    assert_not_loaded(shell, path, "load.wrong-architecture", named)


@pytest.mark.parametrize(
    ("flag", "named"), [("-pie", "executable"), ("-no-pie", "executable"), ("-c", "object file")]
)
def test_other_link_products(shell, path, flag, named):
    tiny.compile_text(path, "int main(void) { return 0; }", flag)
    assert_not_loaded(shell, path, "load.wrong-architecture", named)


@pytest.mark.parametrize(
    "change",
    [
        lambda image: patched(60, bytes(4))(patched(40, bytes(8))(image)),
        lambda image: image[:-700],
        patched(62, b"\xf0\x7f"),
    ],
    ids=["none", "cut short", "no names"],
)
def test_the_loader_needs_no_section_headers(shell, path, change):
    path.write_bytes(change(tiny.build(path).read_bytes()))
    assert_healthy(shell, path)


def test_a_musl_build(shell, path):
    tiny.build(path, *dependency(path, "libc.musl-test.so.1"))
    assert_not_loaded(shell, path, "load.wrong-architecture", "musl")


def test_every_missing_dependency_is_named(shell, path):
    linked = [*dependency(path, "libone.so"), *dependency(path, "libtwo.so")]
    tiny.build(path, "-DON_INITIALIZE=elsewhere()", *linked)
    assert_not_loaded(shell, path, "load.missing-dependency", "libone.so", "libtwo.so")
    assert_healthy(shell, tiny.build(path, *linked, "-Wl,-rpath,$ORIGIN"))


def test_a_glibc_that_is_too_new(shell, path):
    script = shell.directory / "versions"
    script.write_text("GLIBC_2.999 { global: elsewhere; };")
    linked = dependency(path, "libm.so.6", f"-Wl,--version-script={script}")
    tiny.build(path, "-DON_INITIALIZE=elsewhere()", *linked)
    here = os.confstr("CS_GNU_LIBC_VERSION")
    assert_not_loaded(shell, path, "load.missing-dependency", "GLIBC_2.999", here)


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ([f"-DON_INITIALIZE={NEVER} return datum"], ["datum"]),
        (
            [f"-DON_INITIALIZE={NEVER} elsewhere(), elsewhere_too()", "-Wl,-z,now"],
            ["elsewhere,", "elsewhere_too"],
        ),
        (["-DON_INITIALIZE=elsewhere()", "-Wl,-z,lazy"], ["elsewhere"]),
    ],
)
def test_unresolved_symbols(shell, path, flags, named):
    assert_not_loaded(shell, tiny.build(path, *flags), "load.unresolved-symbol", *named)


def test_a_lazy_symbol_that_is_never_called_is_a_note(shell, path):
    ran = doctor(shell, tiny.build(path, f"-DON_INITIALIZE={NEVER} elsewhere()", "-Wl,-z,lazy"))
    (finding,) = ran.json["findings"]
    assert (ran.status, ran.json["loaded"], finding["severity"]) == (0, True, "warning")
    assert "elsewhere" in finding["message"]


def test_a_symbol_that_the_host_provides(shell, path):
    in_libstdcxx = "-Delsewhere=__cxa_get_globals"
    assert_healthy(shell, tiny.build(path, in_libstdcxx, "-DON_INITIALIZE=elsewhere()"))


@pytest.mark.parametrize(
    ("flag", "named"),
    [
        ("-DENTRY=Other", "DllGetClassObject"),
        ("-DENTRY=_Z17DllGetClassObjectRK4GUIDS1_PPv", "mangled"),
        ("-fvisibility=hidden", "hidden"),
    ],
)
def test_no_entry_point(shell, path, flag, named):
    assert_not_loaded(shell, tiny.build(path, flag), "load.no-entry-point", named)


def test_an_entry_point_in_a_dependency(shell, path):
    real = tiny.build(path.with_name("libreal.so"))
    assert_healthy(
        shell, tiny.compile_text(path, "", "-shared", "-xnone", "-Wl,--no-as-needed", real)
    )


def test_problems_past_the_first_are_named(shell, path):
    tiny.build(path, "-DENTRY=Other", *dependency(path, "libone.so"))
    assert doctor(shell, path).rules == ["load.missing-dependency", "load.no-entry-point"]


@pytest.mark.parametrize(
    ("flag", "rule", "status"),
    [
        ("-DON_CREATE=return 0x8007000E", "load.creation-failed", 3),
        ("-DON_INITIALIZE=return 0x80004005", "load.initialize-failed", 3),
        ("-DON_INITIALIZE=return 0x80131375", "load.declined", 3),
        ("-DON_INITIALIZE=raise(SIGKILL)", "load.initialize-crashed", 1),
        ("-DON_CREATE=exit(0)", "load.initialize-crashed", 1),
    ],
)
def test_start_up(shell, path, flag, rule, status):
    assert_not_loaded(shell, tiny.build(path, flag), rule, status=status)


def test_a_factory_that_would_crash_the_runtime(shell, path):
    tiny.build(path, "-DON_CREATE=*object = self; return 0x80004005")
    assert_not_loaded(shell, path, "com.query-interface", status=1)


def test_initialize_may_return_another_success(shell, path):
    ran = doctor(shell, tiny.build(path, "-DON_INITIALIZE=return 1"))
    assert (ran.status, ran.json["loaded"], ran.rules) == (0, True, [])


def test_initialize_hangs(shell, path):
    ran = doctor(
        shell, tiny.build(path, "-DON_INITIALIZE=for (;;) pause()"), "--timeout", HANG_LIMIT
    )
    assert (ran.status, ran.rules) == (1, ["load.initialize-crashed"])
    assert "Initialize on thread" in ran.out


def test_a_crash_after_the_load(shell, path):
    ran = doctor(shell, tiny.build(path, "-DON_SHUTDOWN=abort()"))
    assert (ran.status, ran.json["loaded"], ran.rules) == (1, True, ["app.crash"])
