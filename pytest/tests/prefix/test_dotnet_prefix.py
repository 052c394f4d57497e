"""The DOTNET_ names of the profiler variables, which only .NET 11 and later read."""

import functools
import json
import os
import re
import shlex
import shutil
import subprocess

import pytest

import launching
import tiny
from corcheck.launch import notes
from corcheck.product import layout
from corcheck.runtimes import lookup
from corcheck.session import preflight
from corcheck.subjects import activation
from support import EXERCISED, PATIENCE
from tiny import CLSID, OTHER_CLSID

ENABLE, ID, PATH = "DOTNET_ENABLE_PROFILING", "DOTNET_PROFILER", "DOTNET_PROFILER_PATH"
BUG = "call.null-argument"  # only the layer can find it

TELLER = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
int DllGetClassObject(unsigned *clsid) {
    Dl_info own;
    dladdr(DllGetClassObject, &own);
    dprintf(1, "loaded %s {%08X\\n", own.dli_fname, *clsid);
    return 0x80004005;
}"""


@functools.cache
def runtime(major):
    return preflight.one_runtime(str(major))


def app(major, name="Throws"):
    return shlex.join(runtime(major).command(layout.RUNNER, f"Harness.{name}"))


def dotnet_names(library, clsid):
    return {ENABLE: "1", ID: clsid, PATH: str(library)}


def braced(unruly):
    return f"{{{unruly.CLSID}}}"


def words(variables):
    return [f"{name}={value}" for name, value in variables.items()]


def options(variables):
    return [f"--env={each}" for each in words(variables)]


def outcomes(ran):
    return [(each["runtime"], each["outcome"]) for each in ran.json["scenarios"]]


@pytest.fixture(scope="module")
def tellers(tmp_path_factory):
    first = tiny.compile_text(tmp_path_factory.mktemp("tellers") / "a.so", TELLER, "-shared")
    return [str(first), *(str(shutil.copy(first, first.with_stem(name))) for name in "bc")]


def loads(major, variables, directory):
    """What the runtime does, with nothing of corcheck in the way."""
    command = runtime(major).command(layout.RUNNER, "--probe")
    how = {"env": os.environ | variables, "cwd": directory, "timeout": PATIENCE}
    ran = subprocess.run(command, capture_output=True, text=True, check=True, **how)
    return re.findall(r"loaded (\S+) (\S+)", ran.stdout)


@pytest.mark.parametrize("major", [10, 11])
def test_lookup_agrees_with_the_runtime(major, tellers, tmp_path):
    first, second, third = tellers
    how, specific = runtime(major).lookup, f"{lookup.PATH}_64"
    for changes in (
        {ENABLE: "0"},
        {ENABLE: "true"},
        {ENABLE: "", ID: "", PATH: ""},
        {ENABLE: "1", lookup.ENABLE: "0"},
        {ID: OTHER_CLSID},
        {PATH: second},
        {PATH: second, specific: third},
        {f"{PATH}_64": second, specific: third},
        {f"{PATH}_ARM64": second, f"{PATH}_32": third},
    ):
        variables = tiny.activation(first) | changes
        chosen = (how.path(variables), how.value(variables, lookup.CLSID)[:9])
        expected = [chosen] * activation.is_enabled(variables, how)
        assert loads(major, variables, tmp_path) == expected, changes


@pytest.mark.parametrize("major", [10, 11])
def test_probe_joins_the_list_that_the_runtime_reads(major, tellers, tmp_path):
    usual, later, _ = tellers
    variables = {
        lookup.ENABLE_LISTED: "1",
        lookup.LIST: f"{usual}={CLSID};",
        "DOTNET_NOTIFICATION_PROFILERS": f"{later}={CLSID};",
    }
    loaded = loads(major, notes.with_probe(variables, tmp_path, None, 0), tmp_path)
    assert [path for path, _ in loaded] == [later if major >= 11 else usual]
    assert len(notes.read(tmp_path)) == 1


def test_only_dotnet_names_put_the_subject_under_the_layer_on_11_alone(shell, unruly):
    alone = dotnet_names(unruly.library, braced(unruly)) | dict.fromkeys(tiny.activation(""), "")
    check = shell.check("Throws", EXERCISED)
    ran = shell.run(check, *unruly("null-output"), *options(alone), "--runtime=10,11")
    found = {(each["runtime"], each["rule"]) for each in ran.json["findings"]}
    assert found == {(10, "load.dotnet-prefix"), (11, BUG)}


def test_another_library_in_a_dotnet_name_is_no_pass_on_11(shell, unruly):
    copy = shutil.copy(unruly.library, shell.directory / "copy.so")
    check = shell.check("Throws", EXERCISED)
    ran = shell.run(check, *unruly(), f"--env={PATH}={copy}", "--runtime=10,11")
    assert (ran.status, outcomes(ran)) == (3, [(10, "passed"), (11, "not-exercised")])
    assert ran.rules == ["load.slot-taken"]
    assert PATH in ran.json["findings"][0]["message"]


def test_another_clsid_in_a_dotnet_name_is_named(shell):
    subject = [f"--profiler={tiny.build(shell.directory / 'libtiny.so')}", f"--clsid={CLSID}"]
    setting = f"{ID}={OTHER_CLSID}"
    for ran in (
        shell.run(shell.check("Throws"), *subject, f"--env={setting}", "--runtime=11"),
        shell.exec(*subject, "--", "env", setting, *shlex.split(app(11))),
    ):
        assert (ran.status, ran.rules) == (3, ["load.wrong-clsid"]), ran
        assert f"{ID}='{OTHER_CLSID}'" in ran.json["findings"][0]["message"]


def test_app_that_awaits_an_attach_starts_with_no_dotnet_names(shell):
    library, clsid = layout.REFERENCE.library, layout.REFERENCE.clsid
    named = [f"--profiler={library}", f"--clsid={clsid}", *options(dotnet_names(library, clsid))]
    ran = shell.run(layout.CHECKS / "attach/catch-up.check", *named, "--runtime=11", "--attach")
    assert (ran.status, ran.scenario["attach"]) == (0, True), ran


def test_control_run_starts_with_no_dotnet_names(shell, unruly):
    named = ["--runtime=11", *options(dotnet_names(unruly.library, braced(unruly)))]
    check = shell.check("Throws", EXERCISED)
    crashed = shell.run(check, *unruly("crash"), *named)
    assert "the profiler is at fault" in crashed.out, crashed


@pytest.mark.parametrize("is_overridden", [False, True], ids=["alone", "overridden"])
def test_launcher_that_sets_only_dotnet_names(shell, unruly, is_overridden):
    own = (unruly.library, braced(unruly))
    given = dotnet_names(*(("/absent.so", OTHER_CLSID) if is_overridden else own))
    keys = f"library = '{unruly.library}'\nclsid = '{unruly.CLSID}'\n" * is_overridden
    command = json.dumps(["env", *words(given), "UNRULY=null-output"])
    (shell.directory / "launched.toml").write_text(f"{keys}[launcher]\ncommand = {command}\n")
    ran = shell.run(shell.check("Throws", EXERCISED), "--config=launched.toml", "--runtime=10,11")
    assert (outcomes(ran), set(ran.rules)) == ([(10, "failed"), (11, "failed")], {BUG})


def test_script_that_names_the_subject_for_its_children(shell, unruly):
    (shell.directory / "link.so").symlink_to(unruly.library)
    script = f"export {PATH}_64=./link.so; {app(10)}; {app(11)}"
    ran = shell.exec(*unruly("null-output"), "--", "sh", "-c", script)
    assert (sorted(outcomes(ran)), set(ran.rules)) == ([(10, "failed"), (11, "failed")], {BUG})


def test_child_that_loads_a_copy_outside_the_layer_is_an_error(shell, unruly):
    shutil.copy(unruly.library, shell.directory / "copy.so")
    script = f"export {PATH}=./copy.so; {app(10)}; {app(11)}; {ENABLE}=0 {app(11)}"
    ran = shell.exec(*unruly(), "--", "sh", "-c", script)
    assert (ran.status, outcomes(ran)) == (2, [(10, "passed"), (None, "error")])
    assert f"{PATH}='./copy.so'" in ran.err


def test_child_that_only_lists_the_subject_is_an_error(shell, unruly):
    name = "DOTNET_NOTIFICATION_PROFILERS"
    listing = f"DOTNET_ENABLE_NOTIFICATION_PROFILERS=1 {name}='{unruly.library}={braced(unruly)};'"
    script = f"{app(10)}; export {lookup.ENABLE}=0 {listing}; {app(10)}; {app(11)}"
    ran = shell.exec(*unruly(), "--", "sh", "-c", script)
    assert (ran.status, outcomes(ran)) == (2, [(10, "passed"), (None, "error")])
    assert f"{name}=" in ran.err


@pytest.mark.parametrize(("major", "rules"), [(10, ["dotnet-prefix"]), (11, ["not-enabled"])])
def test_exec_explains_by_the_runtime_that_really_ran(shell, unruly, major, rules):
    script = f"unset {lookup.CLSID}; {ID}=$0 {ENABLE}={int(major < 11)} {app(major)}"
    ran = shell.exec(*unruly(), "--", "sh", "-c", script, braced(unruly))
    assert (ran.status, ran.rules) == (3, [f"load.{rule}" for rule in rules])


def test_subject_and_app_see_their_own_dotnet_path(tmp_path):
    observer, check = launching.subject("observer"), launching.app("Harness.Observed")
    settings = [(PATH, str(observer.library))]
    run = launching.run(observer, check, tmp_path / "run", settings, layered=True, on=runtime(11))
    seen = {line for line in run.lines if PATH in line}
    assert seen >= {f"{who} {PATH}={observer.library}" for who in ("constructor", "managed")}
    assert not any(layout.LAYER.name in line for line in run.lines)


def test_doctor_and_init_follow_the_runtime(shell):
    library = tiny.build(shell.directory / "libtiny.so")
    alone = dotnet_names(library, CLSID)
    for variables, rules in (
        (alone, []),
        (tiny.activation(library) | {ENABLE: "true"}, ["load.not-enabled"]),
        (
            tiny.activation(library) | {PATH: "/absent"},
            ["load.path-overridden", "load.missing-file"],
        ),
    ):
        ran = shell.corcheck("doctor", "--runtime=11", "--json=report.json", env=variables)
        assert (ran.rules, ran.json["loaded"]) == (rules, not rules), ran
        assert tiny.really_loads(variables, shell.directory, runtime(11)) == (not rules)
        assert all("DOTNET_" in each["message"] for each in ran.json["findings"][:1])

    both = tiny.activation("/absent") | alone
    ran = shell.corcheck("init", "--runtime=11", "--json=report.json", env=both)
    assert (ran.status, ran.json["library"]) == (0, str(library)), ran
    assert ran.out.endswith("--runtime 11\n")
