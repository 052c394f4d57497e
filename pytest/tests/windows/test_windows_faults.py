"""A share of the faults and of injection, and what Windows does in another way.

ci/matrix runs every fault, and the whole sweep.
"""

from pathlib import Path

import pytest

import launching
import support
import tiny
from corcheck.model.cell import WINDOWS, WINDOWS_X64
from corcheck.model.plan import Plan
from corcheck.product import catalogue, layout
from corcheck.runtimes import modes
from corcheck.runtimes.matrix import Choice
from faults import test_faults as each_cell
from faults.test_faults import kept_with_the_test  # noqa: F401
from loaders import test_loaders as loaders
from loaders.test_loaders import run  # noqa: F401
from on_windows import DLL, OS, REFERENCE
from refusals.scripting import TABLE, play
from support import DEFAULT
from sweeping import CATCHES, errors, only

SHARE = """use-destroyed-thread slow-callback thread-left-at-detach callback-outlasts-shutdown
    path-overread name-after-resume rejit-row-as-token exception-handler-left-at-detach
    fiber-callback-left-at-detach timer-left-at-detach"""
WALK = "own-thread: DoStackSnapshot(thread, go_on)"


@pytest.fixture(autouse=True)
def on_windows(monkeypatch):
    monkeypatch.setattr(support, "CELL", Choice(DEFAULT, WINDOWS_X64, modes.DEFAULT))


@pytest.fixture
def runtime():
    return each_cell.runtime_of(DEFAULT, WINDOWS_X64)


def run_subject(name, directory, runtime, **settings):
    check = launching.scenario("exceptions/catch-in-caller", runtime)
    subject = launching.subject(name, WINDOWS_X64)
    return launching.run(subject, check, directory, [*settings.items()], layered=True, on=runtime)


@pytest.mark.parametrize("name", SHARE.split())
def test_fault_trips_its_rule_and_its_near_miss_is_clean(runtime, name):
    each_cell.test_fault_trips_its_rule(runtime, catalogue.faults()[name])
    each_cell.test_near_miss_is_clean(runtime, catalogue.faults()[name])


def test_each_rule_that_applies_has_a_fault_here():
    tripped = {each.rule.id for each in catalogue.faults().values() if each.exists_on(WINDOWS_X64)}
    applying = {each.id for each in catalogue.rules().values() if each.applies_under([WINDOWS])}
    assert tripped == applying - {"load.not-loaded"}  # that one is for a cause that nobody knows


def test_what_is_linuxs_alone_says_so(shell):
    refused = shell.corcheck("run", *OS, "--fault=signal-handler-allocates")
    refused.assert_refused("exists only on linux and linux-musl; use --os linux")
    assert "only on linux and linux-musl" in shell.corcheck("rules", "signal.errno").out
    ran = shell.run(CATCHES, *REFERENCE, "--verbose")
    rules = {each["id"]: each for each in ran.json["rules"]}
    assert (rules["signal.errno"]["applies"], rules["id.dead"]["applies"]) == (False, True)
    assert "needs another system: it applies only on linux and" in " ".join(ran.out.split())


@pytest.mark.parametrize(("pattern", "is_met"), [("call.not-*en*", True), ("signal.*", False)])
def test_a_pattern_demands_another_systems_rules_only_if_it_has_no_others(shell, pattern, is_met):
    config = shell.directory / "profiler.toml"
    named = f'format = 1\nlibrary = "{DLL}"\nclsid = "{layout.REFERENCE.clsid}"\n'
    config.write_text(f'{named}[require]\nrules = ["{pattern}"]\n')
    ran = shell.run(CATCHES, "--config", config)
    assert (ran.status == 0, "it needs another system" in ran.out) == (is_met, not is_met), ran.out


LEFT = ["filter", "on_common_queue", "on_console", "on_continue", "on_own_queue"]


def test_each_other_kind_of_handler_is_reported_unless_it_is_taken_back(shell):
    library = shell.directory / "handlers.dll"
    source = (Path(__file__).parents[1] / "data/windows_handlers.c").read_text()
    tiny.compile_text(library, source, "-shared", "-g", platform=WINDOWS_X64)
    subject = [*OS, f"--profiler={library}", f"--clsid={tiny.CLSID}"]
    for settings, left in (([], LEFT), (["--env=TIDIES=1"], [])):
        ran = shell.run(layout.CHECKS / "exceptions/catch-in-caller.check", *subject, *settings)
        found = [each for each in ran.json["findings"] if each["rule"] == "life.handler-at-unload"]
        assert sorted(each["site"]["symbol"] for each in found) == left, ran.out


def test_another_thread_is_walked_with_no_suspension(tmp_path, runtime):
    played = play(tmp_path / "run", [WALK], ["ENABLE_STACK_SNAPSHOT"], on=runtime)
    assert played.answers == [0]
    assert [each for each in played.findings if each.rule.family != "cost"] == []


def test_such_a_walk_can_be_made_to_fail(tmp_path, runtime):
    result = "CORPROF_E_STACKSNAPSHOT_UNSAFE"
    call = {"api": "ICorProfilerInfo::DoStackSnapshot", "site": "*", "call": "all"}
    plan = Plan("failure", call | {"result": result}).variables()
    played = play(tmp_path / "run", [WALK], ["ENABLE_STACK_SNAPSHOT"], on=runtime, **plan)
    assert played.answers == [TABLE.results[result]]


@pytest.mark.parametrize(("orders", "is_slow"), [("pipe", True), ("crowded blink queue", False)])
def test_blocking_makes_a_callback_slow_and_queueing_does_not(tmp_path, runtime, orders, is_slow):
    ran = run_subject("slow", tmp_path / "run", runtime, SLOW=orders)
    assert ran.status == 0
    assert ("cost.slow-callback" in dict(ran.findings)) == is_slow


def test_no_thread_dies_with_a_lock_of_the_layers(tmp_path, runtime):
    for attempt in range(5):
        ran = run_subject("lingering", tmp_path / str(attempt), runtime)
        assert (ran.status, ran.lines[-1]) == (0, "the destructor has finished")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return loaders.build(tmp_path_factory.mktemp("loader"), WINDOWS_X64)


def test_findings_behind_a_loader_are_its_inner_dlls(run):  # noqa: F811
    loaders.test_a_call_and_a_flag_are_the_inner_librarys(run, "proxy")
    caught = run(LOADER="catch", FIRST="throw", SECOND="sleep")
    assert (caught.status, loaders.blamed(caught, "cost.slow-callback")) == (0, ["SECOND.so"])


def test_the_reference_survives_a_short_sweep(shell):
    kinds = {"buffers", "older-info"}
    check = layout.CHECKS / "threads/life.check"
    ran = shell.run(check, *REFERENCE, "--inject", env=only(*kinds))
    facts = ran.json["injection"]
    assert (ran.status, facts["survived"]) == (0, facts["injected"]), ran.out
    assert {each["kind"] for each in facts["runs"] if each["fired"]} == kinds


@pytest.mark.parametrize("name", ["ignored-hresult", "keep-callback-buffer", "shutdown-race"])
def test_injection_exposes_a_fault_and_its_key_replays_it(shell, name):
    fault = catalogue.faults()[name]
    words = [layout.CHECKS / f"{fault.scenario}.check", "--fault", name]
    ran = shell.run(*words, "--inject", env=only(fault.inject))
    assert (ran.status, errors(ran, injected=False)) == (1, []), ran.out
    key = next(each["key"] for each in ran.json["injection"]["runs"] if each["outcome"] == "failed")
    assert fault.rule.id in shell.run(*words, "--replay", key).errors
