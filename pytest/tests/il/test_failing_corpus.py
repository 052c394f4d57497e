"""A corpus that fails runs again only as far as it must, and still has a result for each shape."""

import json
import re
from pathlib import Path

import pytest

from corcheck.product import corpus
from rewriter import CORPUS, SUBJECT, outcomes, run

STORED = Path(__file__).parents[1] / "data/stored"
FEW = (CORPUS, "-k", "shapes/corpus or size-63 or size-64 or size-65")
DOZENS = [name for name in corpus.shapes() if re.fullmatch(r"(size|forward|backward)-\d+", name)]


def counting(shell, *arguments, **settings):
    """Also how often the profiler was started, control runs included."""
    starts = shell.directory / "starts"
    starts.unlink(missing_ok=True)
    return run(shell, *arguments, starts=starts, **settings), len(starts.read_text().splitlines())


def errors(ran):
    """The rules that stand against each scenario."""
    found = {}
    for each in ran.json["findings"]:
        if each["severity"] == "error" and not each["suppressed"]:
            found.setdefault(each["scenario"].removeprefix("shapes/"), set()).add(each["rule"])
    return found


def not_passed(ran):
    return {name: outcome for name, outcome in outcomes(ran).items() if outcome != "passed"}


def reproduced(ran):
    return re.findall(r"reproduce: .*corpus\.check(\S*)", ran.out)


@pytest.mark.parametrize("when", ["jit", "rejit"])
@pytest.mark.parametrize(
    ("harm", "rule", "most"),
    [
        ("wrong", "app.wrong-result", 2),
        ("invalid", "il.stack-underflow", 1),
        ("crash", "app.crash", 3),
    ],
)
def test_one_failure_hides_no_other_shape(shell, when, harm, rule, most):
    ran, starts = counting(shell, CORPUS, when=when, harm=harm, victim="Size63")
    assert not_passed(ran) == {"corpus": "failed", "size-63": "failed"}, ran.out
    assert errors(ran) == {"corpus": {rule}, "size-63": {rule}}
    assert starts <= most
    assert reproduced(ran) == ["::size-63"]
    blames = {each["blame"] for each in ran.json["findings"] if each["rule"] == rule}
    assert blames == {"subject" if rule.startswith("app.") else None}


@pytest.mark.parametrize(
    ("harm", "rule"), [("wrong", "app.wrong-result"), ("invalid", "il.stack-underflow")]
)
def test_dozens_of_failures_need_one_more_start(shell, harm, rule):
    """They are more than the layer names in one process."""
    ran, starts = counting(shell, CORPUS, when="jit", harm=harm, victim="Size,ward1")
    assert errors(ran) == {name: {rule} for name in ["corpus", *DOZENS]}
    assert starts == 2
    if harm == "invalid":
        own = (each for each in ran.json["findings"] if each["scenario"] != "shapes/corpus")
        assert len({each["method"] for each in own}) == len(DOZENS)
    assert "" not in reproduced(ran)


def test_a_corpus_of_rejected_bodies_lists_each_in_two_starts(shell):
    ran, starts = counting(shell, CORPUS, when="load", harm="invalid", victim="Corpus.")
    own = [each for each in ran.json["findings"] if each["scenario"] != "shapes/corpus"]
    listed = {each["scenario"] for each in own if "IL after" in (each["history"] or "")}
    assert len(listed) == len(corpus.shapes(10))
    assert (set(outcomes(ran).values()), starts) == ({"failed"}, 2)


def test_failures_of_different_kinds_are_told_apart(shell):
    harms = {
        "harm": "crash,crash,wrong,invalid,misuse",
        "victim": "Size55,Size61,Size62,Size63,Size7",
    }
    ran = run(shell, CORPUS, when="jit", **harms)
    found = errors(ran)
    assert found.pop("corpus") == set().union(*found.values())
    assert found == {
        "size-55": {"app.crash"},
        "size-61": {"app.crash"},
        "size-62": {"app.wrong-result"},
        "size-63": {"il.stack-underflow"},
        "size-70": {"id.wrong-kind"},
    }
    assert not_passed(ran).keys() == {"corpus", *found}


def test_a_misuse_is_each_shapes_until_it_is_general(shell):
    ran = run(shell, CORPUS, when="jit", harm="misuse", victim="Size55,Size70")
    assert errors(ran).keys() == {"corpus", "size-55", "size-70"}
    ran, starts = counting(shell, CORPUS, when="jit", harm="misuse", victim="Corpus.")
    assert (not_passed(ran), starts) == ({"corpus": "failed"}, 2)

    # A shape that runs alone shows the corpus's finding as its own.
    (shell.directory / "known.json").write_text(json.dumps(ran.json))
    alone = (f"{CORPUS}::size-63", "--baseline=known.json")
    ran = run(shell, *alone, when="jit", harm="misuse", victim="Corpus.")
    assert (ran.status, ran.errors) == (0, ["id.wrong-kind"])


@pytest.mark.parametrize(
    ("harm", "rule"), [("crash-in-company", "app.crash"), ("wrong-in-company", "app.wrong-result")]
)
def test_a_failure_that_needs_company_is_kept(shell, harm, rule):
    ran = run(shell, *FEW, when="jit", harm=harm, victim="Size63")
    assert (ran.status, not_passed(ran), errors(ran)) == (
        1,
        {"corpus": "failed"},
        {"corpus": {rule}},
    )
    assert reproduced(ran) == [""]


def test_a_crash_on_the_profilers_thread_is_not_the_running_shapes(shell):
    ran = run(shell, *FEW, when="rejit", harm="crash-at-request", victim="Size64")
    assert not_passed(ran) == {"corpus": "failed", "size-64": "failed"}, ran.out


def test_a_crash_before_any_shape_is_not_repeated_for_each(shell):
    ran = shell.run(CORPUS, "--fault=crash-in-initialize")
    assert (set(outcomes(ran).values()), errors(ran).keys()) == ({"failed"}, {"corpus"})
    assert "before it reached any shape" in ran.out


def test_repeats_give_each_shape_its_rate(shell):
    ran = run(shell, *FEW, "--repeat=2", when="jit", harm="crash", victim="Size64")
    runs = {each["id"]: (each["runs"], each["failed_runs"]) for each in ran.json["scenarios"]}
    assert list(runs.values()) == [(2, 2), (2, 0), (2, 2), (2, 0)], runs


@pytest.mark.parametrize("harm", ["wrong", "invalid", "crash"])
def test_the_first_releases_baseline_matches_shape_by_shape(shell, harm):
    known = (*FEW, f"--baseline={STORED}/report-1-shapes-{harm}.json")
    same = run(shell, *known, when="jit", harm=harm, victim="Size63")
    assert (same.status, same.json["fixed"]) == (0, []), same.out
    more = run(shell, *known, when="jit", harm=harm, victim="Size63,Size65")
    assert (more.status, errors(more).keys() - {"corpus"}) == (1, {"size-65"}), more.out


def test_a_suppression_for_one_shape_excuses_no_other(shell):
    (shell.directory / "a.toml").write_text(
        f'format = 1\nlibrary = "{SUBJECT.library}"\nclsid = "{SUBJECT.clsid}"\n'
        '[env]\nREWRITING_WHEN = "jit"\nREWRITING_HARM = "crash"\n'
        '[[suppress]]\nrule = "app.crash"\nscenario = "shapes/size-63"\nreason = "known"\n'
    )
    same = shell.run(*FEW, "--config=a.toml", "--env=REWRITING_VICTIM=Size63")
    assert (same.status, same.json["stale_suppressions"]) == (0, []), same.out
    more = shell.run(*FEW, "--config=a.toml", "--env=REWRITING_VICTIM=Size63,Size65")
    assert (more.status, errors(more).keys()) == (1, {"corpus", "size-65"}), more.out
