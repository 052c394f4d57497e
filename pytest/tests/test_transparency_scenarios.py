"""Every scenario under the layer: the reference logs the same, and a quiet profiler passes none."""

import pytest

import layered
from corcheck import api, checkfile, corpus, layout

CHECKS = sorted(layout.CHECKS.glob(f"*/*{checkfile.SUFFIX}"))


@pytest.mark.parametrize("path", CHECKS, ids=checkfile.scenario_id)
def test_the_reference_logs_the_same_under_the_layer(path, tmp_path):
    check = checkfile.parse(path, api.load().flags)
    settings = [*check.settings, ("CORCHECK_LAYER_LOG", "1")]
    logs = []
    for name in ("plain", "layered"):
        directory, under = tmp_path / name, name == "layered"
        run = layered.run(
            layout.REFERENCE,
            check.app,
            directory,
            settings,
            layered=under,
            mask=check.mask,
            of=check,
        )
        assert run.status == check.exit_status
        assert "failed " not in (directory / "result").read_text()
        logs.append(layered.view("canonical", directory / "trace").splitlines())
    assert run.summary["ready"]
    assert [each for each in run.findings if layered.is_error(each[0])] == []
    assert ("ProfilerAttachComplete" if check.attaches else "Initialize") in logs[0]
    assert logs[1] == logs[0]


def test_a_profiler_that_asks_for_no_events_exercises_nothing(shell):
    quiet = layered.subject("quiet")
    ran = shell.run("--profiler", quiet.library, "--clsid", quiet.clsid)
    outcomes = [each["outcome"] for each in ran.json["scenarios"]]
    assert outcomes == ["not-exercised"] * (len(CHECKS) + len(corpus.shapes()))
    assert ran.rules == []
    assert ran.status == 3
