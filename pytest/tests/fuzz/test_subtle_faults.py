"""The faults that emit valid IL: the corpus misses each, and a few generated programs do not."""

import functools

import pytest
from fuzzing import learnt_program, runner_for

from corcheck.model.rule import NEAR_MISS
from corcheck.product import catalogue, layout

SUBTLE = [name for name, fault in catalogue.faults().items() if fault.needs_fuzz]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return functools.cache(
        lambda seed, major: learnt_program(seed, tmp_path_factory.mktemp("program"), major)
    )


def test_there_are_ten():
    assert len(SUBTLE) >= 10


@pytest.mark.parametrize("major", [10, 11])
def test_nearly_every_branch_goes_each_way(program, major):
    samples, learnt = program(1, major)
    assert learnt.refused <= 2  # the JIT crashes on about one method in 2,000
    assert sum(learnt.ways_taken.values()) >= 0.98 * sum(each.ways for each in samples)


@pytest.mark.parametrize("fault", SUBTLE)
def test_only_a_generated_program_exposes_it(shell, program, fault):
    major = catalogue.faults()[fault].first_runtime or 10
    with runner_for(fault, major=major) as runner:
        for seed in range(1, 5):
            samples = program(seed, major)[1].samples
            if (compared := runner.compare(samples)).failed:
                break
    assert {each.rule.id for each in compared.failed.values()} == {"app.wrong-result"}
    assert [each for each in compared.result.findings if each.rule.family != "cost"] == []

    struck = [each for each in samples if each.number in compared.failed]
    with runner_for(fault, "=".join(NEAR_MISS), major=major) as runner:
        assert runner.compare(struck).agreed == compared.failed.keys()

    ran = shell.run(
        layout.CHECKS / "shapes", "--fault", fault, "--watch=none", f"--runtime={major}"
    )
    assert (ran.status, ran.json["counts"]["not-exercised"]) == (0, 0), ran.out
