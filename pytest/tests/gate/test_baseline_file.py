"""Which files are no baseline."""

import json

import pytest

from corcheck.base.errors import SetupError
from corcheck.subjects import baseline_file


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ('{"schema": 1,\n', "2: not JSON"),
        ("[]", "not a baseline"),
        pytest.param("[" * 100_000, "not a baseline", id="deep"),
        ('{"schema": 1, "loaded": true, "findings": []}', "not a baseline"),
        ('{"schema": 2}', "newer corcheck"),
        ('{"schema": 1, "scenarios": [], "findings": [{"rule": 1}]}', "finding 1 is damaged"),
        ('{"schema": 1, "scenarios": [], "findings": [{"rule": "a", "site": 1}]}', "damaged"),
        ('{"schema": 1, "scenarios": [{"id": "a", "mode": []}], "findings": []}', "scenario 1 is"),
        ('{"schema": 1, "scenarios": [], "findings": [], "carried_scenarios": 1}', "damaged"),
        pytest.param("[" + "{}," * 4_000_000 + "{}]", "over 4,000,000 objects", id="many"),
    ],
)
def test_refusals(tmp_path, text, cause):
    (tmp_path / "old.json").write_text(text)
    with pytest.raises(SetupError, match=cause):
        baseline_file.read(tmp_path / "old.json")


def test_a_file_over_the_limit(tmp_path):
    with (tmp_path / "old.json").open("wb") as stream:
        stream.truncate(1 << 32)
    with pytest.raises(SetupError, match="over 256 MiB"):
        baseline_file.read(tmp_path / "old.json")


def test_the_first_release_exercised_what_a_subject_passed(tmp_path):
    scenarios = [
        {"id": "a/passed", "outcome": "passed", "loaded": True},
        {"id": "a/failed", "outcome": "failed", "loaded": True},
        {"id": "a/of-the-reference", "outcome": "passed"},
        {"id": "exec", "outcome": "passed", "loaded": True},
    ]
    report = {"schema": 1, "scenarios": scenarios, "findings": []}
    (tmp_path / "old.json").write_text(json.dumps(report), "utf-16")
    _, exercised = baseline_file.read(tmp_path / "old.json")
    assert [(each["id"], each["attach"]) for each in exercised] == [("a/passed", False)]
