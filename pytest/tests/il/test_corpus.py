"""The corpus of method shapes, with a subject that rewrites when and how it is told."""

import html
import json

import pytest

from corcheck.judge import unrewritten
from corcheck.judge.shapes import stages
from corcheck.model.result import STAGES, Method, SubjectDetails
from corcheck.model.tally import Activity, Tally, Usage
from corcheck.product import corpus, layout
from corcheck.subjects import targets
from rewriter import CORPUS, outcomes, run


def test_the_corpus_has_the_promised_shapes():
    promised = {f"size-{size}" for size in range(55, 71)} | {"locals-1200", "jmp", "tail-call"}
    promised |= {f"{way}-{span}" for way in ("forward", "backward") for span in range(120, 136)}
    assert promised <= corpus.shapes().keys()
    assert len(corpus.shapes()) >= 80


@pytest.mark.parametrize("major", [10, 11])
@pytest.mark.parametrize("when", ["load", "jit", "rejit"])
def test_every_method_is_followed_until_it_runs(shell, when, major):
    ran = run(shell, CORPUS, "--verbose", f"--runtime={major}", when=when)
    assert (ran.status, set(outcomes(ran).values())) == (0, {"passed"}), ran.out
    methods = [method for each in ran.json["scenarios"] for method in each.get("methods", [])]
    assert len(methods) == sum(map(len, corpus.shapes(major).values()))
    assert all(method[stage] for method in methods for stage in STAGES)
    assert f"{len(methods)} executed" in ran.out


def test_a_runtime_async_shape_is_skipped_before_net11(shell):
    assert len(corpus.shapes(11)) >= len(corpus.shapes(10)) + 30
    ran = run(shell, f"{CORPUS}::runtime-task", when="jit")
    assert (ran.status, ran.scenario["outcome"]) == (3, "skipped"), ran.out
    assert ran.scenario["reason"] == "requires runtime>=11"


@pytest.mark.parametrize(
    ("shape", "outcome", "rules"),
    [
        ("runtime-task", "passed", []),
        ("runtime-generic-type", "passed", []),
        ("runtime-awaited-first", "not-exercised", ["il.rewritten-late"]),
    ],
)
def test_a_thunk_is_no_compilation_of_the_body(shell, shape, outcome, rules):
    """The fault passes over the first function that is compiled, and rewrites at the second."""
    aim = "--env=CORCHECK_REWRITE=Corpus.*::Shape(*"
    ran = shell.run(f"{CORPUS}::{shape}", "--fault=rewrite-when-hot", aim, "--runtime=11")
    found = [rule for rule in ran.rules if rule.startswith("il.")]
    assert (ran.scenario["outcome"], found) == (outcome, rules), ran.out


@pytest.mark.parametrize("when", ["too-late", "refused"])
def test_a_body_that_never_ran_is_no_pass(shell, when):
    ran = run(shell, f"{CORPUS}::switch", when=when)
    assert (ran.status, ran.scenario["outcome"]) == (3, "not-exercised"), ran.out
    assert ran.scenario["reason"] == "rewritten, but never compiled"
    (method,) = ran.scenario["methods"]
    assert [method[stage] for stage in STAGES] == [True, True, False, False]


@pytest.mark.parametrize("when", ["jit", "rejit"])
def test_the_same_bytes_are_no_rewrite(shell, when):
    ran = run(shell, f"{CORPUS}::switch", when=when, harm="unchanged", victim="Corpus.Switch.dll")
    assert (ran.status, ran.scenario["reason"]) == (3, "requested, but never rewritten")


def test_a_token_that_no_body_uses_is_no_error(shell):
    ran = run(
        shell, f"{CORPUS}::switch", when="jit", harm="spare-token", victim="Corpus.Switch.dll"
    )
    assert (ran.status, ran.rules) == (0, [])


def test_every_method_of_a_shape_must_be_executed():
    done, idle = (Method("Corpus.A.dll", 1, "A", name) for name in ("Shape", "MoveNext"))
    assert (
        stages.shortfall({done: frozenset(STAGES), idle: frozenset()}, {})
        == "MoveNext: no rewrite was requested"
    )


def test_a_shape_that_is_skipped_is_not_exercised(shell):
    ran = run(shell, CORPUS, when="jit", harm="skip", victim="Corpus.Switch.dll")
    assert {k: v for k, v in outcomes(ran).items() if v != "passed"} == {"switch": "not-exercised"}


@pytest.mark.parametrize("when", ["jit", "rejit"])
def test_a_rejected_body_is_shown_as_rejected(shell, when):
    chosen = (CORPUS, "-k", "shapes/corpus or size-63", "--html=page.html")
    harm = {"when": when, "harm": "invalid", "victim": "Size63"}
    ran = run(shell, *chosen, **harm)
    (method,) = (each for scenario in ran.json["scenarios"] for each in scenario.get("methods", []))
    assert [method[stage] for stage in STAGES] == [True, True, False, False]
    assert method["rejected"] == "il.stack-underflow"
    assert "1 rejected for il.stack-underflow: shapes/size-63" in ran.out
    assert "rejected for il.stack-underflow" in (shell.directory / "page.html").read_text()

    (shell.directory / "known.json").write_text(json.dumps(ran.json))
    accepted = run(shell, *chosen, "--baseline=known.json", "--verbose", **harm)
    assert outcomes(accepted)["size-63"] == "not-exercised"
    assert "shapes/size-63: the new body was rejected, for il.stack-underflow" in accepted.out
    assert accepted.json["why_unrewritten"] is None


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"when": "never"}, "told of each module's load, but never read"),
        ({"when": "jit", "harm": "skip"}, "told of each compilation, but never read"),
        ({"when": "jit", "harm": "unchanged"}, "the body that it already had"),
        ({"when": "rejit", "harm": "skip"}, "no new body in GetReJITParameters"),
    ],
)
def test_a_run_that_rewrites_nothing_says_why_once(shell, settings, cause):
    ran = run(shell, CORPUS, "--html=page.html", victim="Corpus.", **settings)
    assert ran.status == 3, ran.out
    assert cause in ran.json["why_unrewritten"]
    assert " ".join(ran.out.split()).count(cause) == 1
    assert html.unescape((shell.directory / "page.html").read_text()).count(cause) == 1


@pytest.mark.parametrize("chosen", ["shapes/corpus", "size-63"])
def test_a_profiler_that_rewrites_only_other_modules_is_told_which(shell, chosen):
    reference = ("--profiler", layout.REFERENCE.library, "--clsid", layout.REFERENCE.clsid)
    ran = shell.run(CORPUS, "-k", chosen, *reference, "--env=CORCHECK_REWRITE=Shapes.Journal*")
    assert "only methods of Scenarios.dll" in ran.json["why_unrewritten"]
    assert "no set-up command" in ran.json["why_unrewritten"]


@pytest.mark.parametrize(
    ("mask", "calls", "cause"),
    [
        ("MONITOR_GC", [], "event mask has none of"),
        ("MONITOR_JIT_COMPILATION", ["GetILFunctionBody"], "but set none. Check that the set-up"),
        ("MONITOR_MODULE_LOADS", ["RequestReJIT"], "lacks COR_PRF_ENABLE_REJIT"),
        ("ENABLE_REJIT", ["RequestReJIT", "ReJITError"], "the runtime refused it"),
        ("ENABLE_REJIT", ["RequestReJITWithInliners"], "GetReJITParameters never came"),
    ],
)
def test_the_cause_follows_from_what_the_profiler_did(mask, calls, cause):
    tally = Tally({Activity("api", f"I::{name}"): Usage(1) for name in calls})
    assert cause in unrewritten.why(SubjectDetails(True, mask, tally), None, aimed=True)


def test_an_unknown_shape_is_refused(shell):
    shell.run(f"{CORPUS}::swich").assert_refused("did you mean switch?")


def test_targets_offers_every_method(shell):
    offered = {(each["assembly"], each["token"]) for each in targets.compute()}
    for methods in corpus.shapes().values():
        assert {(m.module.removesuffix(".dll"), m.token) for m in methods} <= offered
