"""Which findings a suppression covers, and when it is stale."""

import pytest

from corcheck.judge.gate.review import stale
from corcheck.model.suppression import Suppression
from corcheck.product import layout

SUITE = [f"{path.parent.name}/{path.stem}" for path in layout.CHECKS.glob("*/*.check")]
HOOKS = [name for name in SUITE if name.startswith("hooks/")]


@pytest.mark.parametrize(
    ("patterns", "covered"),
    [
        (("id.dead", "*", "*"), True),
        (("id.*", "gc/*", "A.*::M(int32[])"), True),
        (("id.dead", "*", "A.B::M"), True),
        (("id.early", "*", "*"), False),
        (("id.dead", "gc", "*"), False),
        (("id.dead", "*", "A.B::M(int32)"), False),
        (("id.dead", "*", "A?B::M*"), False),
    ],
)
def test_patterns(patterns, covered):
    assert Suppression(*patterns).covers("id.dead", "gc/roots", "A.B::M(int32[])") == covered


def test_a_finding_with_no_method():
    assert Suppression("id.dead").covers("id.dead", "gc/roots", "")
    assert not Suppression("id.dead", method="A.*").covers("id.dead", "gc/roots", "")


@pytest.mark.parametrize(
    ("scenario", "ran", "is_stale"),
    [
        ("*", SUITE, True),
        ("*", HOOKS, False),
        ("*", ["exec"], False),
        ("hooks/*", HOOKS, True),
        ("hooks/*", HOOKS[1:], False),
        ("removed/scenario", SUITE, True),
        ("removed/scenario", HOOKS, False),
        ("exec", SUITE, False),
        ("exec", ["exec"], True),
    ],
)
def test_stale_only_once_its_scenarios_have_run(scenario, ran, is_stale):
    suppression = Suppression("id.dead", scenario)
    assert stale([suppression], [], ran, SUITE) == [suppression] * is_stale
    assert stale([suppression], [suppression], ran, SUITE) == []
