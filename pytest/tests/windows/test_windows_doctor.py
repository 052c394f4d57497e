"""Why a DLL does not load: what doctor says, what `run` says, and what the runtime alone does.

Most cases run in this process, and so share one Wine and its registry.
"""

import os
import shutil
import subprocess
import uuid

import pytest

import tiny
from corcheck.doctor.diagnosis import diagnose
from corcheck.doctor.probe import Probe
from corcheck.model.cell import WINDOWS_X64
from corcheck.product import layout
from corcheck.runtimes import registry, windows
from corcheck.session import context, scenarios
from corcheck.session.options import Options
from corcheck.subjects import naming
from on_windows import LENT, OS, app
from support import PATIENCE, RUNTIME, compiler, runtime

ENABLE, CLSID, PATH = "CORECLR_ENABLE_PROFILING", "CORECLR_PROFILER", "CORECLR_PROFILER_PATH"
MACHINE, USER = r"HKEY_LOCAL_MACHINE\Software\Classes", r"HKEY_CURRENT_USER\Software\Classes"
NEVER = 'if (getenv("NEVER_SET")) '
CALLS, MAY_CALL = "-DON_INITIALIZE=elsewhere()", f"-DON_INITIALIZE={NEVER} elsewhere()"
HELPER = "int elsewhere(void) { return 0; }"
REGISTERS = rf"""
#include <windows.h>
extern char __ImageBase;
int DllRegisterServer(void)
{{
    wchar_t path[999];
    DWORD size = 2 + 2 * GetModuleFileNameW((HMODULE)&__ImageBase, path, 999);
    const wchar_t *key = L"CLSID\\{tiny.CLSID}\\InprocServer32";
    return -RegSetKeyValueW(HKEY_CLASSES_ROOT, key, NULL, REG_SZ, path, size);
}}
"""


def on():
    return runtime(RUNTIME, WINDOWS_X64)


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    return tmp_path / "odd päth 日本" / "Tiny.dll"


@pytest.fixture(scope="module", autouse=True)
def wine():
    """Before a test moves the directory for temporary files."""
    windows.running_wine()


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    return build(tmp_path_factory.mktemp("healthy") / "Ägent 日本.dll")


def build(path, *flags):
    return tiny.build(path, *flags, platform=WINDOWS_X64)


def dll(path, text=HELPER, *flags):
    return tiny.compile_text(path, text, "-shared", "-xnone", *flags, platform=WINDOWS_X64)


def imports_from(directory, name, symbol="elsewhere"):
    """An import library, with which `elsewhere` is the SYMBOL of the DLL called NAME."""
    directory.mkdir(exist_ok=True)
    (definition := directory / "imports.def").write_text(
        f'LIBRARY "{name}"\nEXPORTS\nelsewhere == {symbol}\n'
    )
    tool = compiler(WINDOWS_X64)[0].replace("gcc", "dlltool")
    subprocess.run([tool, "-d", definition.name, "-l", "imports.a"], cwd=directory, check=True)
    return directory / "imports.a"


def really_loads(variables, path):
    path.parent.mkdir(exist_ok=True)
    return tiny.really_loads(
        windows.variables(WINDOWS_X64, variables, {}), path.parent.parent, on()
    )


def doctor(variables, path):
    path.parent.mkdir(exist_ok=True)
    return diagnose(os.environ | variables, None, Probe(on(), path.parent, PATIENCE))


def said(diagnosis):
    return [(each.rule, each.severity) for each in diagnosis.causes]


def text_of(diagnosis):
    return "\n".join(f"{each.message}\n{each.fix}" for each in diagnosis.causes)


def run(library, settings=(), identity=tiny.CLSID):
    options = Options(naming.of_library(library, identity), settings, timeout=PATIENCE)
    with context.opened(options, {}) as session:
        result = scenarios.run(session, layout.CHECKS / "loader/load-by-path.check", on())
    return [each for each in result.findings if each.rule.family == "load"]


def assert_found(path, rule, *named, severity="error", loads=False, settings=()):
    """Doctor and `run` give one and the same finding."""
    variables = tiny.activation(path) | dict(settings)
    diagnosis = doctor(variables, path)
    assert (diagnosis.loaded, said(diagnosis)) == (loads, [(rule, severity)]), diagnosis
    assert all(name in text_of(diagnosis) for name in named), diagnosis
    found = [(each.rule.id, each.severity, each.message) for each in run(path, settings)]
    assert found == [(rule, severity, diagnosis.causes[0].message)]
    assert really_loads(variables, path) == loads


def assert_healthy(path, **more):
    diagnosis = doctor(tiny.activation(path) | more, path)
    assert (diagnosis.loaded, diagnosis.causes) == (True, []), diagnosis
    assert diagnosis.activity.threads == []


def with_machine(number):
    return lambda image: image[:0x84] + number.to_bytes(2, "little") + image[0x86:]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (with_machine(0x14C), ["32-bit DLL for x86", f"{PATH}_32"]),
        (with_machine(0xAA64), ["for arm64", f"{PATH}_ARM64"]),
        (lambda _: layout.REFERENCE.library.read_bytes(), ["an ELF file, for Linux"]),
        (lambda _: layout.RUNNER.with_name("Scenarios.dll").read_bytes(), ["managed assembly"]),
        (lambda _: layout.twin(layout.HOST, WINDOWS_X64).read_bytes(), ["a program, not a DLL"]),
        (lambda image: image[:5000], ["truncated"]),
        (lambda image: image[:0x80] + b"??" + image[0x82:], ["damaged"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_files_that_are_no_dll_for_x64(path, healthy, change, named):
    path.parent.mkdir()
    path.write_bytes(change(healthy.read_bytes()))
    assert_found(path, "load.wrong-architecture", *named)


def test_a_dependencys_dependency(path):
    inner = dll(path.parent / "more/Inner.dll", "int innermost(void) { return 0; }")
    middle = dll(path.with_name("Middle.dll"), "int elsewhere(void) { return innermost(); }", inner)
    build(path, CALLS, middle)
    needs = "Tiny.dll's dependency Middle.dll needs Inner.dll"
    assert_found(path, "load.missing-dependency", needs)
    assert_healthy(path, WINEPATH=str(inner.parent))

    beside = path.with_name("INNER.DLL")
    beside.write_bytes(with_machine(0x14C)(inner.read_bytes()))
    assert_found(path, "load.wrong-architecture", needs, "INNER.DLL is built for x86")
    shutil.copy(inner, beside)
    assert_healthy(path)


@pytest.mark.parametrize(
    ("name", "named"),
    [
        ("VCRUNTIME140_1D.dll", "debug build"),
        ("mfc140u.dll", "Redistributable"),
        ("libstdc++-6.dll", "-static"),
        ("api-ms-win-core-unheard-of-l1-1-0.dll", "Wine lacks it"),
    ],
)
def test_a_missing_runtime(path, name, named):
    build(path, CALLS, imports_from(path.parent, name))
    assert_found(path, "load.missing-dependency", name, named)


def test_a_visual_c_runtime_that_only_wine_has(path):
    build(path, MAY_CALL, imports_from(path.parent, "VCRUNTIME140.dll", "memchr"))
    named = "VCRUNTIME140.dll", "Wine has built in", "/MT"
    assert_found(path, "load.missing-dependency", *named, severity="warning", loads=True)
    dll(path.with_name("vcruntime140.dll"), "int memchr(void) { return 0; }", "-fno-builtin")
    assert_healthy(path)


def test_the_universal_crt_is_a_part_of_windows(path):
    build(path, MAY_CALL, imports_from(path.parent, "api-ms-win-crt-time-l1-1-0.dll", "clock"))
    assert_healthy(path)


def test_an_import_that_a_shipped_dll_lacks(path):
    build(path, MAY_CALL, dll(path.with_name("Helper.dll")))
    assert_healthy(path)
    dll(path.with_name("Helper.dll"), "int older(void) { return 0; }")
    assert_found(path, "load.unresolved-symbol", "elsewhere", "Windows refuses", loads=True)


def test_an_import_that_wine_lacks(path):
    imports = imports_from(path.parent, "KERNEL32.dll", "UnheardOf")
    diagnosis = doctor(tiny.activation(build(path, MAY_CALL, imports)), path)
    assert (diagnosis.loaded, said(diagnosis)) == (True, [("load.unresolved-symbol", "warning")])
    assert run(path) == []  # most often Windows has it

    called = build(path.with_name("Called.dll"), CALLS, imports)
    diagnosis = doctor(tiny.activation(called), path)
    errors = [each for each in diagnosis.causes if not each.is_note]
    found = [each for each in run(called) if each.severity == "error"]
    assert [each.rule for each in errors] == [each.rule.id for each in found]
    assert [each.rule for each in errors] == ["load.unresolved-symbol"]
    assert all("KERNEL32.dll.UnheardOf" in each.message for each in (*errors, *found))


def test_an_import_that_is_called_after_the_load(shell):
    imports = imports_from(shell.directory, "KERNEL32.dll", "UnheardOf")
    library = build(shell.directory / "a.dll", "-DON_SHUTDOWN=elsewhere()", imports)
    subject = ["--profiler", library, "--clsid", tiny.CLSID, "--json", "report.json"]
    ran = shell.corcheck("exec", *LENT, *subject, "--", *app("Throws"))
    assert (ran.status, ran.errors) == (1, ["load.unresolved-symbol"]), ran
    assert "called KERNEL32.dll.UnheardOf" in ran.out + ran.err


def test_a_mangled_entry_point(path):
    build(path, "-DENTRY=_Z17DllGetClassObjectRK4GUIDS1_PPv")
    assert_found(path, "load.no-entry-point", "_Z17DllGetClassObject", ".def")


def test_dll_main_refuses(path):
    path.parent.mkdir()
    (main := path.with_name("main.c")).write_text("int DllMain(void) { return 0; }")
    assert_found(build(path, main), "load.creation-failed", "DllMain")


@pytest.mark.parametrize("crash", ["*(volatile int *)0 = 0", "RaiseException(0xE06D7363, 1, 0, 0)"])
def test_dll_main_crashes(path, crash):
    path.parent.mkdir()
    (main := path.with_name("main.c")).write_text(f"int DllMain(void) {{ {crash}; return 1; }}")
    diagnosis = doctor(tiny.activation(build(path, main)), path)
    assert (diagnosis.status, said(diagnosis)) == (1, [("load.initialize-crashed", "error")])
    assert [each.rule.id for each in run(path)] == ["load.initialize-crashed"]


def test_a_crash_in_initialize(path):
    build(path, "-DON_INITIALIZE=*(volatile int *)0 = 0")
    diagnosis = doctor(tiny.activation(path), path)
    assert (diagnosis.status, said(diagnosis)[-1]) == (1, ("load.initialize-crashed", "error"))
    assert "0xC0000005" in text_of(diagnosis)


def test_names_and_paths_ignore_case(path, healthy):
    written = windows.path(WINDOWS_X64, healthy).replace("healthy", "HEALTHY")
    variables = {name.title(): value for name, value in tiny.activation(written).items()}
    diagnosis = doctor_in_shell(variables, path)
    assert (diagnosis.library, diagnosis.loaded, diagnosis.causes) == (healthy, True, [])
    assert really_loads(variables, path)

    variables["dotnet_enablediagnostics"] = "0"
    assert said(doctor_in_shell(variables, path)) == [("load.diagnostics-off", "error")]
    assert not really_loads(variables, path)


def doctor_in_shell(variables, path):
    return doctor(windows.in_usual_case(WINDOWS_X64, variables), path)


def test_run_ignores_a_shells_profiler_in_any_case(path, healthy, monkeypatch):
    monkeypatch.setenv("CoreClr_Profiler_Path_64", "Z:\\other.dll")
    assert run(healthy) == []
    found = run(healthy, [("coreclr_profiler_path_64", "Z:\\other.dll")])
    assert [each.rule.id for each in found] == ["load.path-overridden"]


@pytest.mark.parametrize(
    ("changes", "rule", "named"),
    [
        ({PATH: "", f"{PATH}_32": "{}"}, "load.no-path", "64-bit x64 app does not read it"),
        ({ENABLE: "", "COR_ENABLE_PROFILING": "1"}, "load.cor-prefix", f"Set {ENABLE}"),
        ({PATH: r"C:\Program Files\a.dll"}, "load.missing-file", "corcheck's own Wine"),
        ({PATH: r"%AGENT_HOME%\a.dll"}, "load.missing-file", "expands neither"),
    ],
)
def test_variables(path, healthy, changes, rule, named):
    variables = tiny.activation(healthy) | {n: v.format(healthy) for n, v in changes.items()}
    variables = {name: value for name, value in variables.items() if value}
    diagnosis = doctor(variables, path)
    assert (diagnosis.loaded, said(diagnosis)) == (False, [(rule, "error")]), diagnosis
    assert named in text_of(diagnosis)
    assert not really_loads(variables, path)


def test_the_variable_for_32_bits_is_not_in_the_way(path, healthy):
    assert_healthy(healthy, **{f"{PATH}_32": "Z:\\x86.dll", f"{PATH}_64": str(healthy)})


def registration(file, library, classes=MACHINE, *, expands=False, more=""):
    """Writes a .reg FILE for a new CLSID that the tiny profiler takes; returns its variables."""
    identity = f"{tiny.CLSID[:9]}{str(uuid.uuid4())[8:].upper()}}}"
    written = windows.path(WINDOWS_X64, library)
    value = '"{}"'.format(written.replace("\\", "\\\\"))
    if expands:
        value = "hex(2):" + f"{written}\0".encode("utf-16-le").hex(",")
    file.parent.mkdir(exist_ok=True)
    text = f"[{classes}\\CLSID\\{identity}\\InprocServer32]\n@={value}\n{more.format(identity)}"
    file.write_text(f"Windows Registry Editor Version 5.00\n\n{text}\n", "utf-8")
    return {ENABLE: "1", CLSID: identity}


def registered(path, library, *arguments, **how):
    variables = registration(path.with_name("a.reg"), library, *arguments, **how)
    registry.add(WINDOWS_X64, path.with_name("a.reg"))
    return variables


def test_a_dll_that_only_the_registry_names(path, healthy):
    variables = registered(path, healthy)
    diagnosis = doctor(variables, path)
    assert (diagnosis.status, diagnosis.library) == (0, healthy)
    assert said(diagnosis) == [("load.no-path", "warning")]
    assert really_loads(variables, path)

    (found,) = run(healthy, [(PATH, "")], variables[CLSID])
    assert (found.rule.id, found.severity) == ("load.no-path", "error")
    assert "the layer is not in front of it" in found.message

    variables[PATH] = str(path)
    rules = [each.rule for each in doctor(variables, path).causes]
    assert rules == ["load.path-overridden", "load.missing-file"]
    assert not really_loads(variables, path)


@pytest.mark.parametrize(
    ("classes", "expands", "named"),
    [
        (USER, False, "only in HKCU"),
        (rf"{MACHINE}\Wow6432Node", False, "only for 32-bit"),
        (MACHINE, True, "日本.dll as REG_EXPAND_SZ"),
    ],
)
def test_registrations_that_do_not_count(path, healthy, classes, expands, named):
    variables = registered(path, healthy, classes, expands=expands)
    diagnosis = doctor(variables, path)
    assert (diagnosis.status, said(diagnosis)) == (3, [("load.no-path", "error")])
    assert named in text_of(diagnosis)
    assert not really_loads(variables, path)


def test_a_progid_stands_for_its_clsid(path, healthy):
    more = f'\n[{MACHINE}\\Tiny.Profiler\\CLSID]\n@="{{}}"'
    variables = registered(path, healthy, more=more) | {CLSID: "Tiny.Profiler", PATH: str(healthy)}
    assert really_loads(variables, path)
    assert_healthy(healthy, **variables)
    variables[CLSID] = "Tiny.Other"
    assert said(doctor(variables, path)) == [("load.malformed-clsid", "error")]
    assert not really_loads(variables, path)


def test_the_commands_take_a_registration(shell, healthy):
    variables = registration(shell.directory / "a.reg", healthy)
    variables = {name.lower(): value for name, value in variables.items()}
    ran = shell.corcheck("init", *OS, "--registry", "a.reg", "--json", "report.json", env=variables)
    assert (ran.status, ran.json["library"], ran.rules) == (0, str(healthy), []), ran
    assert ran.json["clsid"] == variables[CLSID.lower()]

    def refusal(*arguments):
        return shell.corcheck("doctor", *arguments, env=variables)

    refusal(*OS, "--registry", healthy).assert_refused("does not export DllRegisterServer")
    refusal("--registry", "a.reg").assert_refused("--registry needs --os windows")
    refusal(*OS, "--registry", "corcheck.toml").assert_refused("it is no DLL, and does not start")


def test_a_dll_registers_itself(shell):
    (source := shell.directory / "register.c").write_text(REGISTERS)
    library = build(shell.directory / "Self.dll", source)
    variables = {ENABLE: "1", CLSID: tiny.CLSID}
    ran = shell.corcheck(
        "doctor", *OS, "--registry", library, "--json", "report.json", env=variables
    )
    assert (ran.status, ran.json["library"], ran.rules) == (0, str(library), ["load.no-path"]), ran


def test_a_child_that_takes_the_dll_from_the_registry_is_no_pass(shell, healthy):
    identity = registration(file := shell.directory / "a.reg", healthy)[CLSID]
    file.write_text(file.read_text("utf-8"), "utf-16")
    setup = '[setup]\ncommand = ["reg.exe", "import", "a.reg"]'
    config = f'library = "{healthy}"\nclsid = "{identity}"\n{setup}\n'
    (shell.directory / "a.toml").write_text(config, "utf-8")
    start = f'dotnet "{windows.path(WINDOWS_X64, layout.RUNNER)}" Harness.Throws'
    (shell.directory / "both.cmd").write_text(f"{start}\r\nset {PATH}=\r\n{start}\r\n")
    ran = shell.corcheck("exec", *LENT, "--config", "a.toml", "--", "./both.cmd")
    assert (ran.status, ran.out.count("tiny profiler initialised")) == (2, 2), ran
    assert "outside the layer, from the registry" in " ".join((ran.out + ran.err).split())


def test_init_finds_the_clsid_and_the_variables(shell):
    library = shell.directory / "odd päth 日本" / "Agent.dll"
    library.parent.mkdir()
    shutil.copy(layout.twin(layout.MISBEHAVING.library, WINDOWS_X64), library)
    variables = {"AGENT_HOME": windows.path(WINDOWS_X64, library.parent), "UNRELATED": "1"}
    ran = shell.corcheck(
        "init",
        library,
        *OS,
        "--env=CORCHECK_FAULT=no-clsid",
        "--json",
        "report.json",
        env=variables,
    )
    assert ran.status == 0, ran
    assert ran.json["clsid"] == layout.MISBEHAVING.clsid
    assert "run --config corcheck.toml --os windows" in ran.out
    config = (shell.directory / "corcheck.toml").read_text("utf-8")
    assert 'AGENT_HOME = "${config_dir}/odd päth 日本"' in config
    assert "UNRELATED" not in config


def test_exec_names_a_missing_dll(shell):
    library = build(
        shell.directory / "a.dll", CALLS, imports_from(shell.directory, "ucrtbased.dll")
    )
    subject = ["--profiler", library, "--clsid", tiny.CLSID, "--json", "report.json"]
    ran = shell.corcheck("exec", *LENT, *subject, "--", *app("Throws"))
    assert (ran.status, ran.rules) == (3, ["load.missing-dependency"]), ran
    assert "a.dll needs ucrtbased.dll, a debug build" in ran.json["findings"][0]["message"]


@pytest.mark.parametrize("command", [["doctor"], ["run", "-k", "loader/load-by-path"]])
def test_a_dll_on_linux(shell, healthy, command):
    subject = ["--profiler", healthy, "--clsid", tiny.CLSID, "--json", "report.json"]
    ran = shell.corcheck(*command, *subject)
    assert (ran.status, ran.rules) == (3, ["load.wrong-architecture"]), ran
    assert "Add --os windows" in ran.out
