"""`corcheck init`, and what doctor says that a profiler did."""

import os
import uuid

import pytest

import tiny
from corcheck.base.errors import SetupError
from corcheck.doctor import clsids
from corcheck.doctor.init import secrets
from corcheck.product import layout
from corcheck.subjects import config, placeholders

ONE, TWO = "7E5B1C94-63AF-4D08-9A2C-F14D70B3E865", "11111111-1111-1111-1111-111111111111"
ODD = 'a "b" \\ ${x} $${y} #\n[z]\té\x7f\x1b'
LIBRARY = """
#include <string.h>
#include <stdio.h>
static int succeed(void) { return 0; }
static int create(void *s, void *o, void *i, void **made) { *made = s; return 0; }
static void *slots[] = {succeed, succeed, succeed, create}, *factory = slots;
static int is(const void *id, const char *text) {
    unsigned char b[16];
    char *order = "\\3\\2\\1\\0\\5\\4\\7\\6\\10\\11\\12\\13\\14\\15\\16\\17";
    for (int i = 0; i < 16; i++, text += 2)
        sscanf(text += *text == '-', "%%2hhx", b + order[i]);
    return !memcmp(id, b, 16);
}
int DllGetClassObject(const unsigned long *id, void *iid, void **made) {
    *made = (%s) ? &factory : 0;
    return *made ? 0 : 0x80040111;
}
"""


def stored(text):
    escaped = "".join(f"\\x{byte:02x}" for byte in uuid.UUID(text).bytes_le)
    return f'!memcmp(id, "{escaped}", 16)'


def in_code(text):
    data = uuid.UUID(text).bytes_le
    low, high = (int.from_bytes(part, "little") for part in (data[:8], data[8:]))
    return f"id[0] == {low}ul && id[1] == {high}ul"


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        (f'is(id, "{ONE}")', ONE),
        (stored(ONE), ONE),
        (in_code(ONE), ONE),
        (stored(TWO), TWO),
        ("1", clsids.ANY),
        ("0", "none of the GUIDs in it; give the value of CORECLR_PROFILER with --clsid"),
        (f'{stored(ONE)} || is(id, "{TWO}")', f"choose one with --clsid: {TWO}, {ONE}"),
        ("*(volatile int *)0", "ended with SIGSEGV"),
    ],
    ids=["text", "bytes", "operands", "made-up", "any", "none", "several", "crash"],
)
def test_the_clsid_is_found_however_the_library_holds_it(tmp_path, test, expected):
    library = tiny.compile_text(tmp_path / "lib.so", LIBRARY % test, "-shared", "-fno-builtin")
    try:
        found = clsids.Search(library, {}, tmp_path, 300).find()
    except SetupError as error:
        assert expected in str(error)
        assert expected not in (ONE, TWO, clsids.ANY)
    else:
        assert found.strip("{}") == expected.strip("{}")


@pytest.mark.parametrize(
    ("name", "value", "is_secret"),
    [
        ("NEW_RELIC_LICENSE_KEY", "abc", True),
        ("OTEL_EXPORTER_OTLP_HEADERS", "x=y", True),
        ("AGENT_URL", "https://me:word@localhost/", True),
        ("AGENT_DB", "Server=x;Password=y", True),
        ("AGENT_ACCOUNT", "eu01xx65c637a29c3982469a3fe8d1982d002c4a", True),
        ("AGENT_DisableCodeSignatureValidation", "1", False),
        ("AGENT_KEY_FILE", os.devnull, False),
        ("AGENT_SERVICE", "OrderProcessingService2", False),
        ("AGENT_TAGS", "key=value,author=me", False),
    ],
)
def test_what_is_taken_for_a_secret(name, value, is_secret):
    assert secrets.is_secret(name, value) == is_secret


def test_a_shell_gives_a_config_that_works_elsewhere_and_holds_no_secret(shell):
    # No text in the library names ZZ9, so only trying can show that it is needed.
    needs = 'char z[4] = {90}; z[1] = z[0]; z[2] = 57; if (!getenv("ACME_ODD")) return -1;'
    needs += " if (!getenv(z)) return -1"
    home = shell.directory / "ho me"
    library = tiny.build(home / "agent/libtiny.so", f"-DON_INITIALIZE={needs}")
    variables = tiny.activation("/absent") | {
        "CORECLR_PROFILER_PATH_64": str(library),
        "CORECLR_ACME_HOME": "ho me/agent",
        "LD_PRELOAD": "libm.so.6",
        "ACME_ODD": ODD,
        "ACME_LICENSE_KEY": "hunter2",
        "ZZ9": "1",
        "UNRELATED": "1",
    }
    ran = shell.corcheck("init", "-o", home / "c.toml", "--json=report.json", env=variables)
    assert (ran.status, ran.json["loaded"]) == (0, True), ran
    assert ran.json["from_environment"] == ["ACME_LICENSE_KEY"]
    assert "UNRELATED" in ran.json["left_out"]
    assert "hunter2" not in (home / "c.toml").read_text() + str(ran)

    moved = home.rename(shell.directory / "moved")
    ran = shell.corcheck("doctor", "--config", moved / "c.toml")
    assert ran.status == 0, ran
    assert "ACME_LICENSE_KEY from the environment" in ran.err
    subject = config.load(moved / "c.toml")
    places = {"config_dir": moved, "env:ACME_LICENSE_KEY": "later"}
    settings = {name: placeholders.expand(value, places) for name, value in subject.settings}
    settings.pop("LD_LIBRARY_PATH", None)  # if the tests' own shell has one
    assert settings == {
        "ACME_LICENSE_KEY": "later",
        "ACME_ODD": ODD,
        "CORECLR_ACME_HOME": f"{moved}/agent",
        "LD_PRELOAD": "libm.so.6",
        "ZZ9": "1",
    }
    assert (subject.library, subject.clsid) == (moved / "agent/libtiny.so", tiny.CLSID)


def test_a_library_alone_gives_a_config_that_is_never_replaced_unasked(shell):
    library = tiny.build(shell.directory / "libtiny.so")
    ran = shell.corcheck("init", library.name, "--json=report.json")
    assert (ran.status, ran.json["clsid"][:9]) == (0, tiny.CLSID[:9]), ran
    did = ran.json["activity"]
    assert (did["callback_version"], did["mask"], did["threads"]) == (2, [], [])
    assert "asked for no events" in ran.json["advice"][0]

    file = shell.directory / "corcheck.toml"
    before = file.read_text()
    again = ["init", "--profiler", library, "--clsid", tiny.OTHER_CLSID]
    shell.corcheck(*again).assert_refused("corcheck.toml exists; give --force")
    shell.corcheck(*again, "--force", "-o", library).assert_refused("is an input")
    assert file.read_text() == before
    ran = shell.corcheck(*again, "--force")
    assert ran.status == 3, ran
    assert "load.wrong-clsid" in ran.out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "this shell has no CORECLR_PROFILER_PATH"),
        (["absent.so"], "absent.so does not exist"),
        ([layout.LAYER, "--clsid=x"], "'x' is not a CLSID"),
        (["--launcher=tool --license=abc"], "seems to hold a secret"),
    ],
)
def test_nothing_is_written_for_bad_input(shell, words, cause):
    shell.corcheck("init", *words).assert_refused(cause)
    assert not (shell.directory / "corcheck.toml").exists()


def doctor(shell, *settings):
    named = ["--profiler", layout.REFERENCE.library, "--clsid", layout.REFERENCE.clsid]
    given = [f"--env={each}" for each in ("CORCHECK_TRACE=trace", *settings)]
    ran = shell.corcheck("doctor", "--json=report.json", *named, *given)
    assert ran.status == 0, ran
    return ran, ran.json["activity"], " ".join(ran.json["advice"])


def test_doctor_tells_a_rewriter_that_is_aimed_from_one_that_is_not(shell):
    mask = "CORCHECK_MASK=0x40024"
    ran, did, advice = doctor(shell, mask)
    assert {"MONITOR_JIT_COMPILATION", "ENABLE_REJIT"} <= set(did["mask"])
    assert (did["callback_version"], did["rewritten_methods"]) == (11, {})
    assert did["callbacks"]["JITCompilationStarted"] > 0
    assert did["api_calls"]["SetEventMask2"] == 1
    assert "it needs aiming" in advice
    assert "events of jit, loader" in advice
    assert "MONITOR_JIT_COMPILATION" in ran.out

    _, did, advice = doctor(shell, mask, "CORCHECK_REWRITE=Rewrite.EntryAndExit::Add(*)")
    assert did["rewritten_methods"] == {"Scenarios.dll": 1}
    assert "aiming" not in advice


def test_doctor_sees_hooks_and_threads(shell):
    _, did, _ = doctor(shell, "CORCHECK_MASK=0x10001000", "CORCHECK_SAMPLE_INTERVAL=100000")
    assert did["hooks_set_with"] == ["SetEnterLeaveFunctionHooks3"]
    assert did["hook_calls"] > 0
    assert len(did["threads"]) == 1


def test_doctor_warns_of_a_crash_after_the_load(shell, unruly):
    ran = shell.corcheck("doctor", "--json=report.json", *unruly("null-output", "crash"))
    assert (ran.status, ran.json["activity"]["errors"]) == (0, ["call.null-argument"]), ran
    assert "the app ended with SIGABRT" in ran.out
