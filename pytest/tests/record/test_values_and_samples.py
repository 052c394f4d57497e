"""`record --events args` and `samples`, and `repro observer-effect`."""

import pytest

from corcheck.base.errors import Status
from corcheck.product import layout
from corcheck.repros.observer_effect import Variant, conclude
from support import runtime


def recorded(shell, app, *options):
    ran = shell.record(*options, "--", *runtime().command(layout.RUNNER, app))
    assert (ran.status, ran.json["app_exit"], ran.json["errors"]) == (0, 0, []), ran
    return ran.json["events"], shell.corcheck("show", "trace").out


def test_args_logs_the_chosen_methods_and_nothing_else(shell):
    events, log = recorded(shell, "Arguments.Primitives", "--events=args", "--include=*::Single(*")
    assert (events["Argument"], events["ReturnValue"]) == (1, 1)
    assert "ClassLoadFinished" not in events
    assert 'Single(float32) name="result" type="float32" value="2.5"\n' in log


def test_args_reads_every_value_that_the_framework_passes(shell):
    events, log = recorded(shell, "Hooks.Framework", "--events=args,samples")
    assert events["Argument"] > 1000
    assert 'type="unavailable"' not in log


def test_samples_alone_sets_no_hooks(shell):
    events, log = recorded(shell, "Sampling.Nested", "--events=samples")
    assert not [event for event in events if event.startswith("Function")]
    assert "stack=[Sampling.Sampler::Spin(), Sampling.Nested::Inner<System.Int64>()," in log


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("CORCHECK_SAMPLE_INTERVAL=0", "must be 10 to 1000000 microseconds, not 0"),
        ("CORCHECK_SAMPLE_INTERVAL=100ms", "must be 10 to 1000000 microseconds, not 100ms"),
        ("CORCHECK_ARGUMENTS=1", "needs MONITOR_ENTERLEAVE"),
    ],
)
def test_a_bad_setting_is_named(shell, setting, cause):
    ran = shell.run(f"--env={setting}", layout.CHECKS / "exceptions/filter.check")
    assert ran.status != 0
    assert cause in ran.out


def test_the_observer_effect_is_measured(shell):
    ran = shell.corcheck("repro", "observer-effect", "--json", "report.json")
    none, sampled, traced = ran.json["variants"]

    assert [none["name"], sampled["name"], traced["name"]] == ["none", "sampled", "traced"]
    assert traced["calls_counted"] == {"Small": 4_000_000, "Large": 100} == none["calls_made"]
    assert sampled["samples"] > 0
    assert sampled["calls_counted"] is None
    assert ran.json["conclusion"] in ran.out

    # The shares are of processor time, which a busy machine does not change. The sampler can be
    # starved, so the command may say that it could not compare; the next test has its verdicts.
    true, by_samples, by_trace = (each["small_share"] for each in (none, sampled, traced))
    assert 0 < true < by_trace
    is_close = sampled["samples"] >= 30 and (
        (by_samples - true) ** 2 * sampled["samples"] <= 9 * true * (1 - true)
    )
    is_inflated = (by_trace - true) ** 2 * sampled["samples"] > 9 * true * (1 - true)
    if is_close and is_inflated:
        assert ran.status == 0
        assert f"take {true:.0%} of the time" in ran.out
        assert f"hooks make that {by_trace:.0%}" in ran.out
    else:
        assert (ran.status, "Not reproduced" in ran.out) == (3, True)


@pytest.mark.parametrize(
    ("samples", "by_samples", "by_trace", "counted", "status"),
    [
        (200, 0.12, 0.6, 5, Status.PASSED),
        (200, 0.12, 0.6, 4, Status.FAILED),
        (3, 0.12, 0.6, 5, Status.NOTHING_TESTED),
        (200, 0.01, 0.6, 5, Status.NOTHING_TESTED),
        (200, 0.12, 0.13, 5, Status.NOTHING_TESTED),
    ],
)
def test_the_observer_effect_is_claimed_only_if_seen(
    samples, by_samples, by_trace, counted, status
):
    made = {"Small": 5}
    none = Variant("none", 1, 0.1, made)
    sampled = Variant("sampled", 1, by_samples, made, samples=samples)
    traced = Variant("traced", 2, by_trace, made, calls_counted={"Small": counted})
    assert conclude(none, sampled, traced)[0] == status
