"""`explore` with profilers that rewrite at each moment, and that fail in each way."""

import os
import re
import shlex
import signal
from xml.etree import ElementTree

import pytest
from exploring import SAMPLE, errors, explore, figures, offered, reproduce_lines, tokens

from aiming import MOMENTS, aimed
from corcheck.model.finding import kind_of_defect
from corcheck.product import layout
from support import CORCHECK, wait_until


def compilable():
    return len(offered()) - 1


@pytest.mark.parametrize(("when", "event"), [("jit", "JIT"), ("rejit", "ReJIT")])
def test_a_runtime_async_method_is_compiled_as_its_thunk_and_as_its_body(shell, when, event):
    shape = layout.CORPUS.parent / "Corpus.RuntimeVirtual.dll"
    subject = aimed(shell, when, module=shape.name)
    options = ["--method=*+Base::Shape", f"--lib={layout.RUNNER.parent}", "--runtime=11"]
    ran = explore(shell, subject, shape, *options, "--env=CORCHECK_LAYER_LOG=1", "--keep=kept")
    assert (ran.status, figures(ran, "compiled", "rewritten")) == (0, (1, 1)), ran
    log = (shell.directory / f"kept/explore/{shape.stem}/1/text.log").read_text()
    assert len(re.findall(rf" {event}CompilationFinished .*Base::Shape", log)) == 2


def again(shell, line):
    _, command, *words = shlex.split(line)
    assert command == "explore"
    return explore(shell, *words)


@pytest.mark.parametrize("when", MOMENTS)
def test_one_cause_is_one_finding_that_one_method_reproduces(shell, when):
    victims = tokens("Plain::Second", "Plain::Third", "Box::Empty")
    ran = explore(shell, aimed(shell, when, invalid=victims), SAMPLE, "--html=page", "--junit=xml")
    assert ran.status == 1, ran
    rewritten = len(offered()) if when == "load" else compilable()
    assert figures(ran, "compiled", "rewritten") == (compilable(), rewritten)
    assert figures(ran, "rejected_by_cause") == ({"il.stack-underflow": 4},)
    (found,) = errors(ran)
    assert (found["scenario"], found["count"]) == ("explore/Sample", 4)
    line = reproduce_lines(ran)[-1]
    assert line in ElementTree.parse(shell.directory / "xml").find(".//failure").text
    assert "4 rejected" in (shell.directory / "page").read_text()
    narrow = again(shell, line)
    assert figures(narrow, "offered", "rejected") == (1, 1)
    assert [each["method"] for each in errors(narrow)] == [found["method"]]


@pytest.mark.parametrize("when", MOMENTS)
def test_a_crash_loses_one_method(shell, when):
    victims = tokens("Plain::Third", "Square::Same")
    few = ["--method=*.Plain::Third", "--method=*.Square::*"]  # each halving costs processes
    ran = explore(shell, aimed(shell, when, crash=victims), SAMPLE, *few)
    assert ran.status == 1, ran
    assert figures(ran, "compiled", "lost", "left") == (2, 2, 0)
    assert [
        each["token"] for each in ran.json["explore"]["assemblies"][0]["lost_methods"]
    ] == victims
    (found,) = errors(ran)
    assert (found["rule"], found["count"], found["blame"]) == ("app.crash", 2, "subject")
    assert found["method"] in ("Sample.Plain::Third(System.Int32)", "Sample.Square::Same(T)")
    assert ("works on it at another time" in found["history"]) == (when == "load")
    assert f"--method={found['method'].partition('(')[0]} " in reproduce_lines(ran)[-1]
    assert figures(again(shell, reproduce_lines(ran)[-1]), "offered", "lost") == (1, 1)


def test_a_crash_at_load_that_no_aim_avoids_loses_the_assembly(shell):
    victim = tokens("Plain::Third")
    ran = explore(shell, aimed(shell, "load", setup=False, at=victim, crash=victim), SAMPLE)
    assert (ran.status, ran.errors) == (1, ["app.crash"])
    assert figures(ran, "lost", "left") == (0, len(offered()))


def test_reproduce_keeps_only_the_patterns_of_its_assembly(shell):
    victim = tokens("Plain::Third")
    subject = aimed(shell, "load", setup=False, at=victim, crash=victim)
    chosen = ["--method=*.Square::*", "--method=*.HttpUtility::UrlEncode"]
    ran = explore(shell, subject, SAMPLE, "System.Web.HttpUtility", *chosen)
    assert again(shell, reproduce_lines(ran)[-1]).errors == ["app.crash"]


def test_a_crash_that_needs_no_profiler_is_no_finding(shell):
    ran = explore(shell, aimed(shell, "jit"), SAMPLE, "--env=DOTNET_STARTUP_HOOKS=/no/hook.dll")
    assert (ran.status, ran.rules) == (3, [])
    assert figures(ran, "not_compiled_by_cause")[0]["crashes-without-profiler"] == len(offered())
    assert "crashes-without-profiler" in ran.scenario["reason"]


def test_a_flood_of_crashes_is_cut_short(shell):
    everything = [method.token for method in offered()]
    ran = explore(shell, aimed(shell, "jit", crash=everything), SAMPLE, "--max-crashes=3")
    assert (ran.status, ran.errors) == (1, ["app.crash"])
    assert figures(ran, "lost", "left") == (3, len(offered()) - 3)
    assert "see --max-crashes" in ran.out


def test_a_hang_loses_one_method(shell):
    # An accepted finding needs no control runs, which would each hang too.
    known = '[[suppress]]\nrule = "app.hang"\nmethod = "Sample.Plain::Third"\nreason = "known"'
    subject = aimed(shell, "jit", known, hang=tokens("Plain::Third"))
    ran = explore(shell, subject, SAMPLE, "--timeout=4", "--env=CORCHECK_REJIT_WAIT=0.01")
    assert (ran.status, ran.errors) == (0, ["app.hang"]), ran
    assert figures(ran, "rewritten", "lost_by_cause") == (compilable() - 1, {"app.hang": 1})


@pytest.mark.parametrize("when", ["jit", "rejit"])
def test_a_method_that_compiles_only_without_the_profiler_is_rejected(shell, when):
    ran = explore(shell, aimed(shell, when, unresolved=tokens("Plain::First")), SAMPLE)
    assert (ran.status, *figures(ran, "rejected")) == (1, 1), ran
    (found,) = errors(ran)
    assert found["method"].startswith("Sample.Plain::First(")


def test_ctrl_c_keeps_what_was_found(shell, as_a_job):
    subject = aimed(shell, "jit", invalid=tokens("Plain::First"), hang=tokens("Plain::Third"))
    words = [*CORCHECK, "explore", subject, SAMPLE, "--json=report.json", "--timeout=300"]
    process = shell.start(words, **as_a_job)
    begun = f"begun {tokens('Plain::Third')[0]}\n"
    wait_until(lambda: any(begun in f.read_text() for f in shell.temporary.rglob("methods.log")))
    os.killpg(process.pid, signal.SIGINT)
    ran = shell.finish(process)
    assert (ran.status, ran.json["interrupted"], ran.errors) == (130, True, ["il.stack-underflow"])
    compiled, left = figures(ran, "compiled", "left")
    assert 0 < compiled == len(offered()) - left
    assert list(shell.temporary.iterdir()) == []


def test_a_baseline_knows_a_cause_and_misses_a_profiler_that_stopped(shell):
    invalid = tokens("Plain::First", "Plain::Third")
    assert explore(shell, aimed(shell, "jit", invalid=invalid), SAMPLE, "--json=known").status == 1
    gated = [SAMPLE, "--baseline=known"]
    assert explore(shell, aimed(shell, "jit", invalid=invalid), *gated, "--json=known").status == 0
    worse = aimed(shell, "jit", invalid=invalid, unresolved=tokens("Square::Area"))
    assert explore(shell, worse, *gated).status == 1
    idle = explore(shell, aimed(shell, "jit", setup=False), *gated)
    assert idle.status == 1
    assert "no longer does" in idle.out


def test_nothing_rewritten_is_no_pass(shell):
    ran = explore(shell, aimed(shell, "jit", setup=False), SAMPLE)
    assert (ran.status, *figures(ran, "compiled", "rewritten")) == (3, compilable(), 0)
    assert "it has no set-up command" in ran.out


def test_a_profiler_that_does_not_load_is_no_pass(shell):
    ran = explore(shell, "--profiler=nothing.so", f"--clsid={layout.REFERENCE.clsid}", SAMPLE)
    assert (ran.status, ran.rules) == (3, ["load.missing-file"])


def test_a_profiler_that_is_never_ready_is_an_error(shell):
    ran = explore(shell, aimed(shell, "jit", 'ready.file = "never"\nready.timeout = 0.1'), SAMPLE)
    assert ran.status == 2
    assert "readiness file" in ran.scenario["reason"]


def test_our_own_profilers_are_aimed(shell):
    named = [f"--profiler={layout.REFERENCE.library}", f"--clsid={layout.REFERENCE.clsid}"]
    assert figures(explore(shell, *named, SAMPLE), "rewritten") == (compilable(),)
    ran = explore(shell, "--fault=header-without-size", SAMPLE)
    assert (ran.status, ran.errors) == (1, ["il.header"])
    assert figures(ran, "rejected_by_cause") == ({"il.header": compilable()},)


def test_a_defects_kind_has_nothing_of_one_method():
    one = kind_of_defect("IL_0004: call takes 2 values, and the stack holds 1")
    assert one == kind_of_defect("IL_00af: stloc.s takes 1 value, and the stack holds 0")
    assert one != kind_of_defect("IL_0004: ret finds 2 values on the stack, and allows 1")
    note = "; the method is runtime-async, so its body returns "
    task = kind_of_defect(f"IL_0004: stloc.0 takes the object, and gets it{note}int32, not a task")
    assert task == kind_of_defect(f"IL_0009: stloc.1 takes the struct{note}!0, not a task\nAdvice.")
    assert task != kind_of_defect(f"IL_0004: ret takes int32, and gets float64{note}int32")
