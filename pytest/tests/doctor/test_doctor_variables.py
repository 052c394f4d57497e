"""Doctor on environments. The runtime, with no layer, confirms each verdict."""

import shutil

import pytest

import tiny
from tiny import CLSID, OTHER_CLSID

ENABLE, ID, PATH = "CORECLR_ENABLE_PROFILING", "CORECLR_PROFILER", "CORECLR_PROFILER_PATH"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return tiny.build(tmp_path_factory.mktemp("tiny") / "odd päth" / "libtiny.so")


def doctor(shell, variables, *arguments):
    ran = shell.corcheck("doctor", "--json", "report.json", *arguments, env=variables)
    assert ran.status == (0 if ran.json["loaded"] else 3), ran
    assert all(f["rule"] in ran.out and f["fix"] in ran.out for f in ran.json["findings"])
    return ran


def confirmed(shell, variables):
    ran = doctor(shell, variables)
    assert ran.json["loaded"] == tiny.really_loads(variables, shell.directory), ran
    return ran


def severities(ran):
    return [(finding["rule"], finding["severity"]) for finding in ran.json["findings"]]


@pytest.mark.parametrize(
    ("changes", "rule"),
    [
        ({}, None),
        ({ENABLE: ""}, "not-enabled"),
        ({ENABLE: "0"}, "not-enabled"),
        ({ENABLE: "true"}, "not-enabled"),
        ({ENABLE: "100000000"}, "not-enabled"),
        ({ENABLE: "false"}, None),
        ({ID: ""}, "malformed-clsid"),
        ({ID: CLSID.strip("{}")}, "malformed-clsid"),
        ({ID: f"{CLSID}\r"}, "malformed-clsid"),
        ({ID: "{ABCDEF01}"}, "malformed-clsid"),
        ({ID: CLSID.lower()}, None),
        ({ID: OTHER_CLSID}, "wrong-clsid"),
        ({PATH: ""}, "missing-file"),
        ({"DOTNET_EnableDiagnostics": "0"}, "diagnostics-off"),
        ({"COMPlus_EnableDiagnostics": "0x0"}, "diagnostics-off"),
        ({"DOTNET_EnableDiagnostics_Profiler": "0"}, "diagnostics-off"),
        ({"COMPlus_EnableDiagnostics_Profiler": "0"}, "diagnostics-off"),
        ({"DOTNET_EnableDiagnostics": "", "COMPlus_EnableDiagnostics": "0"}, "diagnostics-off"),
        ({"DOTNET_EnableDiagnostics": "1", "COMPlus_EnableDiagnostics": "0"}, None),
        ({"DOTNET_EnableDiagnostics": "false", "DOTNET_EnableDiagnostics_IPC": "0"}, None),
        ({f"{PATH}_64": "", f"{PATH}_32": "/absent", f"{PATH}_ARM64": "/absent"}, None),
        ({"DOTNET_PROFILER": OTHER_CLSID, "COR_PROFILER_PATH": "/absent"}, None),
    ],
    ids=str,
)
def test_one_variable(shell, library, changes, rule):
    ran = confirmed(shell, tiny.activation(library) | changes)
    assert ran.rules == ([f"load.{rule}"] if rule else [])
    assert ran.json["loaded"] == (rule is None)


def test_an_empty_environment_is_one_finding(shell):
    assert confirmed(shell, {}).rules == ["load.not-enabled"]


def test_a_misspelled_variable_is_named(shell, library):
    variables = tiny.activation(library) | {ENABLE: "", "CORECLR_ENABLE_PROFILER": "1"}
    assert "CORECLR_ENABLE_PROFILER" in confirmed(shell, variables).out


@pytest.mark.parametrize("prefix", ["DOTNET_", "COR_"])
@pytest.mark.parametrize("wrong", [[ENABLE, ID, PATH], [ENABLE], [ID], [PATH]], ids=str)
def test_wrong_prefix(shell, library, prefix, wrong):
    variables = {
        name.replace("CORECLR_", prefix) if name in wrong else name: value
        for name, value in tiny.activation(library).items()
    }
    ran = confirmed(shell, variables)
    assert ran.rules == [f"load.{prefix[:-1].lower()}-prefix"]
    assert "does load once" in ran.out


def test_path_64_wins_even_if_missing(shell, library):
    ran = confirmed(shell, tiny.activation(library) | {f"{PATH}_64": "/absent.so"})
    assert ran.rules == ["load.path-overridden", "load.missing-file"]


def test_path_64_that_loads(shell, library):
    link = shell.directory / "link.so"
    link.symlink_to(library)
    assert confirmed(shell, tiny.activation(library) | {f"{PATH}_64": str(link)}).rules == []
    ran = confirmed(shell, tiny.activation("/absent.so") | {f"{PATH}_64": str(library)})
    assert severities(ran) == [("load.path-overridden", "warning")]


@pytest.mark.parametrize(
    ("path", "searched", "severity"),
    [
        ("libtiny.so", "", "error"),
        ("lib/libtiny.so", "", "error"),
        ("~/libtiny.so", "", "error"),
        ("./libtiny.so ", "", "error"),
        ("./libtiny.so", "", "warning"),
        ("libtiny.so", ".", "warning"),
    ],
)
def test_relative_paths(shell, library, path, searched, severity):
    shutil.copy(library, shell.directory)
    ran = confirmed(shell, tiny.activation(path) | {"LD_LIBRARY_PATH": searched})
    assert severities(ran) == [("load.missing-file", severity)]


def test_every_cause_at_once(shell):
    failing = tiny.build(shell.directory / "libfail.so", "-DON_INITIALIZE=return 0x80004005")
    changes = {ENABLE: "0", ID: CLSID.strip("{}"), "COMPlus_EnableDiagnostics": "0"}
    ran = confirmed(shell, tiny.activation(failing) | changes)
    expected = ["diagnostics-off", "not-enabled", "malformed-clsid", "initialize-failed"]
    assert ran.rules == [f"load.{rule}" for rule in expected]


def test_an_injector_takes_the_slot(shell, library):
    source = """#include <stdlib.h>
        __attribute__((constructor)) static void inject(void)
        { setenv("CORECLR_PROFILER_PATH_64", "/opt/agent.so", 1); }"""
    injector = tiny.compile_text(shell.directory / "libinject.so", source, "-shared")
    variables = tiny.activation(library) | {"LD_PRELOAD": str(injector)}
    assert not tiny.really_loads(variables, shell.directory)
    ran = doctor(shell, tiny.activation(library), "--env", f"LD_PRELOAD={injector}")
    assert ran.rules == ["load.slot-taken"]
    assert "/opt/agent.so" in ran.out


@pytest.mark.parametrize(
    ("caller", "rule"),
    [
        ({}, None),
        ({ENABLE: "1", ID: CLSID.lower()}, None),
        ({ENABLE: "0"}, "not-enabled"),
        ({"DOTNET_EnableDiagnostics": "0"}, "diagnostics-off"),
        ({f"{PATH}_64": "/opt/agent.so"}, "path-overridden"),
        ({ENABLE: "1", ID: OTHER_CLSID, PATH: "/opt/agent.so"}, "slot-taken"),
    ],
    ids=str,
)
def test_a_subject_in_the_callers_environment(shell, library, caller, rule):
    ran = doctor(shell, caller, "--profiler", library, "--clsid", CLSID.strip("{}").lower())
    assert ran.rules == ([f"load.{rule}"] if rule else [])
    assert ran.json["loaded"] == tiny.really_loads(
        tiny.activation(library) | caller, shell.directory
    )
    assert ("does load once" in ran.out) == (rule is not None)


def test_an_idle_prefix_is_a_note_for_a_subject(shell, library):
    ran = doctor(shell, {"COR_ENABLE_PROFILING": "1"}, "--profiler", library, "--clsid", CLSID)
    assert ran.json["loaded"]
    assert severities(ran) == [("load.cor-prefix", "warning")]


def test_a_malformed_clsid_is_a_finding(shell, library):
    assert doctor(shell, {}, "--profiler", library, "--clsid", "ABC").rules == [
        "load.malformed-clsid"
    ]


def test_an_environment_that_breaks_every_app_is_not_the_profilers_fault(shell, library):
    variables = tiny.activation(library) | {"DOTNET_STARTUP_HOOKS": "/absent/hook.dll"}
    shell.corcheck("doctor", env=variables).assert_refused("even with no profiler")
