"""How failures are sorted into causes."""

import dataclasses
from collections import Counter
from pathlib import Path

from corcheck.fuzz import causes
from corcheck.fuzz.saving import Saved
from corcheck.fuzz.trial import Counts, Failure
from corcheck.model.finding import Frame
from corcheck.model.result import Result
from corcheck.product import catalogue

USUAL = {"call", "ret"}
COUNTS = Counts(agreed=1000, harmless=Counter(call=1000, ret=990, branch=600, switch=50, filter=8))


def failures(count, *features, rule="app.wrong-result"):
    found = catalogue.finding(rule, "")
    if not found.is_ending:
        found = dataclasses.replace(found, stack=(Frame("libagent.so", 16),))
    return [Failure(1, "", slot, found, frozenset({*USUAL, *features})) for slot in range(count)]


def shrunk(failure, *features):
    return Saved(failure, frozenset({*USUAL, *features}), Result("saved"), Path(), 1, 3)


def told(sorting):
    return [(cause.feature, len(cause.failures)) for cause in sorting.causes]


def test_a_rare_cause_is_not_lost_behind_a_common_one():
    common, rare = failures(200, "switch", "branch"), failures(2, "filter", "branch")
    first = shrunk(common[0], "switch", "branch")
    sorting = causes.sort([*common, *rare], [first], COUNTS)
    assert (told(sorting), sorting.unexplained) == ([("switch", 200)], rare)
    sorting = causes.sort([*common, *rare], [first, shrunk(rare[0], "filter", "branch")], COUNTS)
    assert (told(sorting), sorting.unexplained) == ([("switch", 200), ("filter", 2)], [])


def test_a_failure_that_shrinks_to_a_known_cause_takes_no_others_with_it():
    common, rare = failures(200, "switch"), failures(3, "filter", "branch")
    saved = [shrunk(common[0], "switch"), shrunk(rare[0], "switch", "branch")]
    sorting = causes.sort([*common, *rare], saved, COUNTS)
    assert (told(sorting), sorting.repeats) == ([("switch", 201)], saved[1:])
    assert sorting.unexplained == rare[1:]


def test_when_every_method_fails_there_is_one_cause():
    every = [*failures(500), *failures(100, "switch")]
    sorting = causes.sort(every, [shrunk(every[0])], Counts())
    assert (told(sorting), sorting.unexplained) == ([(None, 600)], [])


def test_invalid_il_explains_a_wrong_result_only_if_its_feature_mostly_fails():
    wrong = failures(5, "switch")
    for count, unexplained in ((100, []), (10, wrong)):
        invalid = failures(count, "switch", rule="il.switch-target")
        sorting = causes.sort([*invalid, *wrong], [shrunk(invalid[0], "switch")], COUNTS)
        assert sorting.unexplained == unexplained


def test_two_rules_are_one_cause_only_if_one_feature_explains_both():
    first = failures(100, "switch", rule="il.switch-target")
    for feature, expected in (
        ("switch", [("switch", 120)]),
        ("filter", [("switch", 100), ("filter", 20)]),
    ):
        second = failures(20, feature, rule="il.stack-join")
        saved = [shrunk(first[0], "switch"), shrunk(second[0], feature)]
        assert told(causes.sort([*first, *second], saved, COUNTS)) == expected


def test_a_commonplace_feature_does_not_keep_the_failures_of_another_cause():
    common, rare = failures(30, "branch"), failures(8, "branch", "filter")
    first = shrunk(common[0], "branch")
    sorting = causes.sort([*common, *rare], [first], COUNTS)
    assert (told(sorting), sorting.doubtful) == ([("branch", 38)], rare)
    assert not sorting.causes[0].is_clear
    sorting = causes.sort([*common, *rare], [first, shrunk(rare[0], "filter")], COUNTS)
    assert told(sorting) == [("filter", 8), ("branch", 30)]


def test_crashes_that_no_method_shows_alone_are_one_cause_and_hide_no_wrong_result():
    crashes = [failures(1, name, rule="app.crash")[0] for name in ("switch", "filter", "branch")]
    wrong, whole = failures(2), dataclasses.replace(shrunk(crashes[0]), features=frozenset())
    sorting = causes.sort([*crashes, *wrong], [whole], COUNTS)
    assert (told(sorting), sorting.unexplained, sorting.doubtful) == ([(None, 3)], wrong, [])


def test_two_values_of_one_operand_are_one_cause():
    some, others = failures(30, "operand = 1"), failures(20, "operand = 2")
    saved = [shrunk(some[0], "operand = 1"), shrunk(others[0], "operand = 2")]
    assert told(causes.sort([*some, *others], saved, COUNTS)) == [("operand = 1", 50)]


def test_a_badly_shrunk_method_that_has_a_known_feature_is_no_new_cause():
    plain, deep = failures(30, "switch"), failures(40, "switch", "filter")
    saved = [shrunk(deep[0], "switch", "filter"), shrunk(plain[0], "switch")]
    counts = dataclasses.replace(COUNTS, harmless=COUNTS.harmless + Counter(switch=100))
    assert told(causes.sort([*plain, *deep], saved, counts)) == [("switch", 70)]
