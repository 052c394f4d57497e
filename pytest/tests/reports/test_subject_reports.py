"""How findings read, what a run says it tested, and what a vendor may accept."""

import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from corcheck.model.finding import Frame
from corcheck.product import catalogue, layout
from corcheck.system import symbols
from support import EXERCISED

RULE_FILES = "profiler/layer/rules/*.ini"
PASS_NULL = "vendor::pass_null()"


def suppress(rule, scenario="*"):
    return f'[[suppress]]\nrule = "{rule}"\nscenario = "{scenario}"\nreason = "ticket 12"\n'


@pytest.fixture
def two(shell):
    for name in ("one", "two"):
        shell.check("Throws", EXERCISED, name=f"area/{name}")
    return "area"


def test_finding_reads_like_a_sanitizers(shell, unruly, two):
    ran = shell.run(two, *unruly("null-output", "no-id"), "--junit", "junit.xml")
    error, warning = ran.json["findings"][:2]
    site = {"symbol": PASS_NULL, "file": str(unruly.SOURCE), "line": unruly.line_of("/* the null")}
    assert site.items() <= error["site"].items()
    assert error["stack"][1]["symbol"] == "exception_thrown"
    assert (error["during"], error["contained"]) == ("ExceptionThrown", True)
    assert warning["followed"] == ""  # its 0 did not come of the refused call
    assert [finding["scenario"] for finding in ran.json["findings"][::2]] == [
        "area/one",
        "area/two",
    ]

    assert ran.out.count("error: call.null-argument: ") == 1
    assert f"#0 {PASS_NULL} {site['file']}:{site['line']} (un ruly é.so+0x" in ran.out
    assert "on thread t1:main in ExceptionThrown" in ran.out
    assert "seen 2 times in area/one, area/two" in ran.out
    assert catalogue.rules()["call.null-argument"].fix in ran.out
    failures = list(ElementTree.parse(shell.directory / "junit.xml").iter("failure"))
    assert [PASS_NULL in failure.text for failure in failures] == [True, True]

    command = ran.out.rpartition("reproduce: ")[2].partition("\n")[0]
    again = shell.finish(shell.start(["sh", "-c", command]))
    assert again.status == 1
    assert "seen 1 time in area/one\n" in again.out


@pytest.mark.parametrize("tool", ["llvm-symbolizer", "addr2line", None])
def test_symbols_degrade(tmp_path, unruly, monkeypatch, request, tool):
    if tool and not shutil.which(tool):
        pytest.skip(f"no {tool}")
    listing = subprocess.check_output(["nm", unruly.library], text=True).splitlines()
    offsets = {line.split()[2]: int(line.split()[0], 16) for line in listing if line[0] != " "}
    full, stripped = shutil.copy(unruly.library, tmp_path / "full.so"), tmp_path / "stripped.so"
    subprocess.run(["strip", "-o", stripped, full], check=True)
    if tool != "llvm-symbolizer":
        monkeypatch.setattr(symbols, "_tool", lambda: [tool] if tool else [])

    def frame(library, name, exported=None):
        address = Frame(str(library), offsets[name], exported)
        (only,) = symbols.resolve([address])[address]
        return only

    mangled = "_ZN6vendor9pass_nullEv"
    assert frame(full, mangled, mangled).symbol == PASS_NULL
    assert frame(full, "pass_no_id").file == (str(unruly.SOURCE) if tool else None)
    assert frame(stripped, mangled, mangled).symbol == PASS_NULL
    assert str(frame(stripped, "pass_no_id")) == f"(stripped.so+{offsets['pass_no_id']:#x})"


def test_summary_of_rules_and_cost(shell, unruly, two):
    ran = shell.run(two, *unruly("no-id"), "--verbose")
    checked = {rule["id"]: rule["checked"] for rule in ran.json["rules"]}
    assert (checked["call.null-id"], checked["app.crash"], checked["hook.register"]) == (2, 2, 0)
    assert "call.null-id (2)" in ran.out
    assert "id.handle-freed-twice: needs a call of DestroyHandle" in ran.out
    (cost,) = (row for row in ran.json["cost"] if row["name"] == "ExceptionThrown")
    assert (cost["kind"], cost["calls"], cost["mean_ns"]) == ("callback", 2, cost["total_ns"] // 2)
    assert cost["mean_ns"] <= cost["longest_ns"] <= cost["total_ns"]
    assert "callback ExceptionThrown" in ran.out


def test_suppression_covers_its_scenario_alone(shell, unruly, two):
    listed = suppress("call.null-argument", "area/one") + suppress("id.dead", "area/*")
    ran = shell.run(two, unruly.config(shell.directory, "null-output", listed))
    assert [scenario["outcome"] for scenario in ran.json["scenarios"]] == ["passed", "failed"]
    assert [finding["suppressed"] for finding in ran.json["findings"]] == [True, False]
    assert "suppressed error: call.null-argument" in ran.out
    assert "ticket 12" in ran.out
    assert [stale["rule"] for stale in ran.json["stale_suppressions"]] == ["id.dead"]
    assert "stale suppression" in ran.out


@pytest.mark.parametrize(("also", "status"), [("", 1), (suppress("app.crash"), 0)])
def test_crash_fails_unless_it_is_suppressed_too(shell, unruly, also, status):
    listed = suppress("call.null-argument") + also
    config = unruly.config(shell.directory, "null-output,crash", listed)
    assert shell.run(shell.check("Throws", EXERCISED), config).status == status


def test_abort_at_a_suppressed_finding_is_no_pass(shell, unruly):
    config = unruly.config(shell.directory, "null-output", suppress("call.null-argument"))
    assert shell.run(shell.check("Throws", EXERCISED), config, "--abort-on-finding").status == 2


def test_baseline(shell, unruly, two):
    assert shell.corcheck("run", two, *unruly("null-output"), "--json=old.json").status == 1
    same = shell.corcheck(
        "run", two, *unruly("null-output"), "--baseline=old.json", "--json=old.json"
    )
    assert same.status == 0
    assert "in the baseline" in same.out
    worse = shell.run(two, *unruly("null-output", "crash"), "--baseline=old.json")
    assert worse.status == 1
    marks = {(finding["rule"], finding["suppressed"]) for finding in worse.json["findings"]}
    assert marks == {("call.null-argument", True), ("app.crash", False)}
    better = shell.run(two, *unruly(), "--baseline=old.json")
    assert (better.status, len(better.json["fixed"])) == (0, 2)


def test_accepted_hook_finding_does_not_fail_the_check_lines(shell):
    arguments = [
        layout.CHECKS / "hooks/argument-registers.check",
        "--fault=clobber-argument-register",
    ]
    first = shell.corcheck("run", *arguments, "--json=old.json")
    assert first.status == 1
    assert "SUBJECT: HookChecked" in first.out
    assert shell.run(*arguments, "--baseline=old.json").status == 0


def test_set_up_runs_once_for_all_workers(shell, unruly, two):
    setup = '[setup]\ncommand = ["sh", "-c", "echo ran >>tally"]'
    assert shell.run(two, unruly.config(shell.directory, rest=setup), "--jobs=2").status == 0
    assert (shell.directory / "tally").read_text() == "ran\n"


def test_subject_that_is_never_ready_is_an_error(shell, unruly):
    config = unruly.config(shell.directory, rest='[ready]\nfile = "never"\ntimeout = 0.1')
    ran = shell.run(shell.check("Throws", EXERCISED), config)
    assert (ran.status, ran.rules) == (2, [])
    assert "readiness file" in ran.out


def test_rules_command(shell):
    listed = shell.corcheck("rules", "--json", "report.json")
    sections = sum(f"\n{path.read_text()}".count("\n[") for path in layout.ROOT.glob(RULE_FILES))
    assert len(listed.json["rules"]) == sections
    one = shell.corcheck("rules", "id.truncated")
    assert catalogue.rules()["id.truncated"].fix in one.out
    assert "truncate-id" in one.out
    shell.corcheck("rules", "id.daed").assert_refused("did you mean id.dead?")
