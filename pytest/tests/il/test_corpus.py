"""The corpus of method shapes, with a subject that rewrites when and how it is told."""

import pytest

import launching
from corcheck.judge import shapes
from corcheck.model.result import STAGES, Method
from corcheck.product import corpus, layout
from corcheck.subjects import targets

CORPUS = layout.CHECKS / "shapes/corpus.check"
SUBJECT = launching.subject("rewriting")


def run(shell, *arguments, **settings):
    variables = [f"--env=REWRITING_{name.upper()}={value}" for name, value in settings.items()]
    return shell.run(
        *arguments, "--profiler", SUBJECT.library, "--clsid", SUBJECT.clsid, *variables
    )


def outcomes(ran):
    return {each["id"].removeprefix("shapes/"): each["outcome"] for each in ran.json["scenarios"]}


def test_the_corpus_has_the_promised_shapes():
    promised = {f"size-{size}" for size in range(55, 71)} | {"locals-1200", "jmp", "tail-call"}
    promised |= {f"{way}-{span}" for way in ("forward", "backward") for span in range(120, 136)}
    assert promised <= corpus.shapes().keys()
    assert len(corpus.shapes()) >= 80


@pytest.mark.parametrize("when", ["load", "jit", "rejit"])
def test_every_method_is_followed_until_it_runs(shell, when):
    ran = run(shell, CORPUS, when=when)
    assert (ran.status, set(outcomes(ran).values())) == (0, {"passed"}), ran.out
    methods = [method for each in ran.json["scenarios"] for method in each.get("methods", [])]
    assert len(methods) == sum(map(len, corpus.shapes().values()))
    assert all(method[stage] for method in methods for stage in STAGES)
    assert f"{len(methods)} executed" in ran.out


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
        shapes.shortfall({done: frozenset(STAGES), idle: frozenset()})
        == "MoveNext: no rewrite was requested"
    )


def test_a_shape_that_is_skipped_is_not_exercised(shell):
    ran = run(shell, CORPUS, when="jit", harm="skip", victim="Corpus.Switch.dll")
    assert {k: v for k, v in outcomes(ran).items() if v != "passed"} == {"switch": "not-exercised"}


@pytest.mark.parametrize("when", ["jit", "rejit"])
@pytest.mark.parametrize(
    ("harm", "family"), [("wrong", "app"), ("invalid", "il"), ("crash", "app")]
)
def test_one_failure_hides_no_other_shape(shell, when, harm, family):
    chosen = "shapes/corpus or shapes/empty-switch or size-63 or size-64"
    ran = run(shell, CORPUS, "-k", chosen, when=when, harm=harm, victim="Corpus.Size63.dll")
    assert outcomes(ran) == {
        "corpus": "failed",
        "empty-switch": "passed",
        "size-63": "failed",
        "size-64": "passed",
    }, ran.out
    errors = [each for each in ran.json["findings"] if each["severity"] == "error"]
    assert {each["rule"].partition(".")[0] for each in errors} == {family}


def test_a_failure_that_needs_company_is_kept(shell):
    chosen = ("-k", "shapes/corpus or size-63")
    ran = run(
        shell, CORPUS, *chosen, when="jit", harm="crash-in-company", victim="Corpus.Size63.dll"
    )
    assert (ran.status, outcomes(ran)) == (1, {"corpus": "failed", "size-63": "passed"})


def test_an_unknown_shape_is_refused(shell):
    shell.run(f"{CORPUS}::swich").assert_refused("did you mean switch?")


def test_targets_offers_every_method(shell):
    offered = {(each["assembly"], each["token"]) for each in targets.compute()}
    for methods in corpus.shapes().values():
        assert {(m.module.removesuffix(".dll"), m.token) for m in methods} <= offered
