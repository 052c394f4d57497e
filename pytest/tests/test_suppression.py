"""Which findings a suppression covers, and when it is stale."""

import pytest

from corcheck import layout
from corcheck.suppression import Suppression, find, stale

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
    found = find([Suppression(*patterns)], "id.dead", "gc/roots", "A.B::M(int32[])")
    assert (found is not None) == covered


def test_a_finding_with_no_method():
    assert find([Suppression("id.dead")], "id.dead", "gc/roots", None)
    assert not find([Suppression("id.dead", method="A.*")], "id.dead", "gc/roots", None)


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
    assert stale([suppression], [], ran) == [suppression] * is_stale
    assert stale([suppression], [suppression], ran) == []
