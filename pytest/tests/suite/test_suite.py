"""The whole suite on the default runtime: twice with the reference alone, then under the layer.

The three runs of each scenario must give one canonical log.
"""

import hashlib

import whole_suite
from corcheck.checks import checkfile
from corcheck.product import layout
from corcheck.system import host
from corcheck.traces import tool
from launching import scenario

# `run` never asks a subject that was there from the start to detach; test_attach.py compares this.
APART = "attach/detach-after-start-up"
NAMES = map(checkfile.scenario_id, checkfile.suite())
SCENARIOS = [name for name in NAMES if name != APART and not scenario(name).exclusion]
ATTACHING = [name for name in SCENARIOS if scenario(name).attaches]
JOBS = ("--jobs", 2 * host.cores())  # scenarios that attach or detach leave a core idle


def test_the_suite_passes_repeats_and_is_the_same_under_the_layer(shell):
    alone = whole_suite.run(shell, *JOBS, "--repeat", "2", "--coverage", "coverage.md")
    whole_suite.assert_broad(alone)
    assert alone.json["coverage"]["checked"] >= 75
    stale = "stale; run: ci/corcheck run --coverage docs/coverage.md"
    page = (shell.directory / "coverage.md").read_text()
    assert (layout.ROOT / "docs/coverage.md").read_text() == page, stale

    logs = {each["id"]: each["canonical_sha256"] for each in alone.json["scenarios"]}
    under_layer = logs_under_layer(shell, [name for name in SCENARIOS if name not in ATTACHING])
    under_layer |= logs_under_layer(shell, ATTACHING, "--attach")
    # The layer decides how long a soak lasts.
    same = [name for name in SCENARIOS if "Soaked" not in str(scenario(name).exercises)]
    differing = [name for name in same if under_layer[name] != logs[name]]
    assert differing == [], f"see {shell.directory}/kept"


def logs_under_layer(shell, names, *options):
    """The digest of what the reference itself has logged in each scenario."""
    files = [layout.CHECKS / f"{name}.check" for name in names]
    ran = whole_suite.run(shell, *JOBS, *files, *whole_suite.REFERENCE, *options, "--keep", "kept")
    assert (ran.status, ran.errors) == (0, []), whole_suite.account(ran)
    assert all(each["loaded"] for each in ran.json["scenarios"])
    digests = {}
    for name in names:
        kept = shell.directory / "kept" / name
        tool.write_canonical(kept / "trace", kept / "own.log")
        digests[name] = hashlib.sha256((kept / "own.log").read_bytes()).hexdigest()
    return digests
