"""A pass needs a sound trace. A correct profiler leaves no other kind, so these tests alter the
evidence of a real run, and give it to the judge."""

import dataclasses
import itertools
import signal

import pytest

import launching
from corcheck.inject import sweep
from corcheck.judge import command, merging, verdict
from corcheck.judge.terms import Expectation, Terms
from corcheck.launch import launcher
from corcheck.launch.request import Assembly, Command, Launch, Scenario
from corcheck.model.evidence import Profiling
from corcheck.model.plan import Plan
from corcheck.model.result import Outcome, Result
from corcheck.model.summary import Call
from corcheck.model.tally import Activity
from corcheck.product import catalogue, layout
from corcheck.subjects import naming
from corcheck.subjects.trial import Trial
from support import PATIENCE, app_command, runtime

BLANK = Result("area/name")
DELAYS = Plan("delay", {"seed": "1"})
NATURAL = catalogue.finding("id.dead", "it came with nothing injected too")


def scenario():
    return Scenario(launching.scenario("exceptions/catch-in-caller"), runtime())


def with_summary(evidence, **facts):
    (process,) = evidence.processes
    summary = dataclasses.replace(process.summary, **facts)
    return dataclasses.replace(evidence, processes=(dataclasses.replace(process, summary=summary),))


def injected(expectation=None):
    injection = sweep.described(DELAYS, BLANK.id, layout.REFERENCE.library)
    return Terms(BLANK.but(injection=injection), natural=[NATURAL], expectation=expectation)


def judged(evidence, terms):
    return merging.merged(terms.blank, [verdict.judge(evidence, terms)])


@pytest.fixture(scope="module")
def of_reference(tmp_path_factory):
    launch = Launch(scenario(), Profiling.REFERENCE, timeout=PATIENCE)
    evidence = launcher.run(launch, tmp_path_factory.mktemp("reference") / "run")
    assert judged(evidence, Terms(BLANK)).outcome is Outcome.PASSED
    return evidence


@pytest.mark.parametrize(
    ("facts", "outcome", "cause"),
    [
        ({"errors": ("no metadata",)}, Outcome.FAILED, "no metadata"),
        ({"finished": False}, Outcome.FAILED, "Shutdown never came"),
        ({"violation_count": 1, "violations": ("unpaired",)}, Outcome.FAILED, "unpaired"),
        ({"complete": False}, Outcome.ERROR, "incomplete"),
    ],
)
def test_unsound_trace_of_the_reference(of_reference, facts, outcome, cause):
    result = judged(with_summary(of_reference, **facts), Terms(BLANK))
    assert result.outcome is outcome
    assert cause in result.reason


def test_shutdown_in_an_app_that_was_to_die(of_reference):
    check = dataclasses.replace(of_reference.scenario.check, exit_status=-signal.SIGABRT)
    died = dataclasses.replace(
        of_reference,
        scenario=dataclasses.replace(of_reference.scenario, check=check),
        ended=dataclasses.replace(of_reference.ended, status=-signal.SIGABRT),
    )
    result = judged(died, Terms(BLANK))
    assert (result.outcome, "Shutdown came" in result.reason) == (Outcome.FAILED, True)


APPS = {
    "run": scenario,
    "exec": lambda: Command(app_command("Throws"), on_terminal=False),
    "fixture": lambda: Assembly(layout.RUNNER, ["Harness.Throws"], runtime()),
}


@pytest.fixture(
    scope="module", params=itertools.product(APPS, ["natural", "injected"]), ids="-".join
)
def under_layer(request, tmp_path_factory):
    """The evidence of a run that passed, from each front, and the terms on which it did."""
    front, how = request.param
    plan, terms = None, Terms(BLANK)
    if how == "injected":
        plan, terms = DELAYS, injected()
    launch = Launch(APPS[front](), Profiling.LAYERED, Trial(naming.reference()), (), PATIENCE, plan)
    evidence = launcher.run(launch, tmp_path_factory.mktemp(front) / "run")
    assert judged(evidence, terms).outcome is Outcome.PASSED
    return evidence, terms


@pytest.mark.parametrize("flaw", ["incomplete", "errors among them", "the layer reported"])
def test_an_unsound_trace_neither_passes_nor_survives(under_layer, flaw):
    """Whatever else it holds: a profiler that gave up, say, or a finding that does not count."""
    evidence, terms = under_layer
    tally = evidence.processes[0].summary.tally
    unsound = {
        "incomplete": {"complete": False},
        "errors among them": {"tally": dataclasses.replace(tally, errors_dropped=1)},
        "the layer reported": {"errors": ("no room",)},
    }[flaw]
    result = judged(with_summary(evidence, **unsound), terms)
    assert (result.outcome, flaw in result.reason) == (Outcome.ERROR, True)

    for ready, finished, findings in itertools.product(
        [True, False], [True, False], [(), (NATURAL,)]
    ):
        altered = with_summary(
            evidence, ready=ready, finished=finished, findings=findings, **unsound
        )
        assert judged(altered, terms).outcome is not Outcome.PASSED


@pytest.mark.parametrize("unreadable", ["", "cut short"], ids=["absent", "unreadable"])
def test_no_trace_neither_passes_nor_survives(under_layer, unreadable):
    evidence, terms = under_layer
    process = dataclasses.replace(evidence.processes[0], summary=None, unreadable=unreadable)
    result = judged(dataclasses.replace(evidence, processes=(process,)), terms)
    assert result.outcome is (Outcome.ERROR if unreadable else Outcome.NOT_EXERCISED)


@pytest.fixture(scope="module")
def behind_a_script(tmp_path_factory):
    """Two children under an injection, of a script that ends with status 0 whatever they do."""
    script = Command(["sh", "-c", '"$@"; "$@"; true', "sh", *app_command("Throws")], False)
    launch = Launch(script, Profiling.LAYERED, Trial(naming.reference()), (), PATIENCE, DELAYS)
    return launcher.run(launch, tmp_path_factory.mktemp("script") / "run")


@pytest.mark.parametrize(
    ("lost", "lost_before", "outcome"),
    [
        (0, 0, Outcome.PASSED),
        (1, 0, Outcome.ERROR),
        (1, 1, Outcome.PASSED),
        (2, 2, Outcome.NOT_EXERCISED),
    ],
)
def test_a_child_that_ends_before_shutdown_has_not_survived(
    behind_a_script, lost, lost_before, outcome
):
    children = [
        dataclasses.replace(
            each, summary=dataclasses.replace(each.summary, finished=number >= lost)
        )
        for number, each in enumerate(behind_a_script.processes)
    ]
    evidence = dataclasses.replace(behind_a_script, processes=tuple(children))
    assert judged(evidence, injected(Expectation(0, "before", lost_before))).outcome is outcome


@pytest.mark.parametrize("kind", ["callback", "hook", "api"])
def test_a_call_of_an_undefined_function_fails_wherever_it_is_made(under_layer, kind):
    evidence, terms = under_layer
    died = with_summary(evidence, finished=False, in_progress=(Call("t1", Activity(kind, "X")),))
    ended = dataclasses.replace(evidence.ended, status=127, loader_failed=True)
    own = evidence.scenario and dataclasses.replace(evidence.scenario, undefined_symbol="f")
    result = judged(dataclasses.replace(died, ended=ended, scenario=own), terms)
    assert result.outcome is Outcome.FAILED
    assert [each.rule.id for each in result.findings] == [
        "load.unresolved-symbol",
        "app.wrong-result",
    ]


@pytest.mark.parametrize(
    ("kind", "is_inside"), [("hook", False), ("api", False), ("callback", True), ("load", True)]
)
def test_being_killed_in_a_hook_is_no_sign_of_a_crash(of_reference, kind, is_inside):
    busy = with_summary(of_reference, in_progress=(Call("t1", Activity(kind, "name")),))
    assert command.is_inside_subject(busy.processes[0].summary) == is_inside
