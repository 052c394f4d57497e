"""A crash's finding says where the crashing thread was."""

import pytest

from dying import in_shell
from support import EXERCISED, app_command

PLACES = [
    ("write", "SIGSEGV", "write_through_null", "the null write"),
    ("strlen", "SIGSEGV", "measure_null", "the null string"),
    ("call", "SIGSEGV", "call_null", "the null call"),
    ("abort", "SIGABRT", "give_up", "the abort"),
    ("overrun", "SIGABRT", "overrun_buffer", "the overrun"),
    ("trap", "SIG", "trap", "the trap"),
    ("kill", "SIGKILL", "kill_self", "the kill"),
    ("terminate", "SIGTERM", "terminate_self", "the termination"),
    ("recurse", "SIG", "ping", "the recursion"),
]


@pytest.mark.parametrize(("how", "signal", "function", "mark"), PLACES)
def test_stack_starts_in_the_subject(shell, dying, how, signal, function, mark):
    ran = shell.exec(*dying(how), "--", *in_shell('"$@"; true', "Throws"))
    (crash,) = ran.json["findings"]
    assert (ran.status, crash["rule"], crash["during"]) == (1, "app.crash", "ExceptionThrown")
    assert f"died of {signal}" in crash["message"]
    assert (crash["site"]["symbol"], crash["site"]["line"]) == (function, dying.line_of(mark))


def test_another_threads_callback_is_not_the_place(shell, dying):
    ran = shell.exec(*dying("write", "thread"), "--", *app_command("Throws"))
    (crash,) = ran.json["findings"]
    assert (crash["during"] or "", crash["site"]["symbol"]) == ("", "write_through_null")
    assert "ExceptionThrown" not in crash["message"]
    assert "on other threads, in progress: ExceptionThrown" in ran.err


@pytest.mark.parametrize("runtime", ["8", "10"])
@pytest.mark.parametrize(
    ("when", "rule", "during"),
    [
        ("callback", "app.crash", "ExceptionThrown"),
        ("initialize", "load.initialize-crashed", "Initialize"),
    ],
)
def test_a_scenarios_crash_has_its_place(shell, dying, runtime, when, rule, during):
    ran = shell.run(shell.check("Throws", EXERCISED), *dying("strlen", when), "--runtime", runtime)
    (crash,) = ran.json["findings"]
    assert (crash["rule"], crash["during"]) == (rule, during)
    assert crash["site"]["symbol"] == "measure_null"


def test_a_crash_has_its_place_without_the_layer(shell, dying):
    ran = shell.exec(*dying("write"), "--no-layer", "--", *in_shell('"$@"; true', "Throws"))
    assert [each["site"]["symbol"] for each in ran.json["findings"]] == ["write_through_null"]


def test_the_runtime_still_writes_its_crash_dump(shell, dying):
    dump = {"DOTNET_DbgEnableMiniDump": "1", "DOTNET_DbgMiniDumpType": "1"}
    dump["DOTNET_DbgMiniDumpName"] = "dump"
    ran = shell.exec(*dying("write"), "--", *app_command("Throws"), env=dump)
    assert (ran.rules, ran.json["app_exit"]) == (["app.crash"], -11)
    assert "[createdump]" in ran.out + ran.err
