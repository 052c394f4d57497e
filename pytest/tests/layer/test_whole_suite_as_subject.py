"""Every scenario under the layer: a sound profiler is not accused, and an idle one passes none."""

import launching
import whole_suite
from corcheck.checks import checkfile
from corcheck.product import corpus


def test_the_reference_passes_on_the_oldest_runtime(shell):
    ran = whole_suite.run(shell, "--runtime", "8", *whole_suite.REFERENCE)
    assert (ran.status, ran.json["counts"]["passed"] > 250) == (0, True), whole_suite.account(ran)


def test_a_profiler_that_asks_for_no_events_exercises_nothing(shell):
    quiet = launching.subject("quiet")
    ran = whole_suite.run(shell, "--profiler", quiet.library, "--clsid", quiet.clsid)
    outcomes = [each["outcome"] for each in ran.json["scenarios"]]
    assert len(outcomes) == len(checkfile.suite()) + len(corpus.shapes(10))
    others = [each for each in ran.json["scenarios"] if each["outcome"] != "not-exercised"]
    of_windows = ["exceptions/structured", "exceptions/through-native", "interop/com-wrapper"]
    assert [each["id"] for each in others if "need .NET 11" not in each["reason"]] == of_windows
    assert {each["outcome"] for each in others} == {"skipped"}
    assert ran.rules == []
    assert ran.status == 3
