"""The layer stays loaded when its subject goes, and must not hold one stay against the next.

The subject is profiler/tests/subjects/returning.c.
"""

import json
import os
import subprocess
from dataclasses import dataclass

import pytest

from corcheck import layout
from support import PATIENCE, runtime

CLSID = "{0B5E17E1-2345-6789-ABCD-EF0123456789}"

# Attach.ReusedIds attaches through its own diagnostics port, and again whenever the profiler goes.
ATTACHING = {
    "CORCHECK_ATTACH": str(layout.LAYER),
    "CORCHECK_ATTACH_CLSID": CLSID,
    "CORCHECK_PORT": "port",
    "DOTNET_DiagnosticPorts": "port,connect,nosuspend",
}
# The runtime allows no hooks after an attach. But when the main profiler fails at start-up, it goes
# on to this list, whose entry may then take the main profiler's place.
STARTING_TWICE = {
    "CORECLR_ENABLE_PROFILING": "1",
    "CORECLR_PROFILER": CLSID,
    "CORECLR_PROFILER_PATH": str(layout.LAYER),
    "CORECLR_ENABLE_NOTIFICATION_PROFILERS": "1",
    "CORECLR_NOTIFICATION_PROFILERS": f"./layer.so={CLSID};",
}


@dataclass
class Run:
    output: str
    summary: dict
    events: list[str]  # the lines of the text view

    def calls(self, name):
        return sum(each["calls"] for each in self.summary["activities"] if each["name"] == name)

    def places_of(self, text):
        return [place for place, line in enumerate(self.events) if text in line]


@pytest.fixture
def run(tmp_path):
    def view(name):
        return subprocess.check_output([layout.TRACE_TOOL, name, tmp_path / "trace"], text=True)

    def run(app, variant, variables):
        (tmp_path / "layer.so").symlink_to(layout.LAYER)  # that list cannot quote a path
        inherited = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
        layered = {
            "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
            "TMPDIR": str(tmp_path),
            "CORCHECK_LAYER": str(layout.LAYER),
            "CORCHECK_LAYER_LOG": "1",
            "CORCHECK_LAYER_NEWS": "news.",
            "CORCHECK_LAYER_TRACE": str(tmp_path / "trace"),
            "CORCHECK_SUBJECT": str(layout.LAYER.with_name("libsubject_returning.so")),
            "CORCHECK_RESULT": str(tmp_path / "result"),
            "RETURNING": variant,
        }
        done = subprocess.run(
            runtime().command(layout.RUNNER, app),
            env=inherited | layered | variables,
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return Run(done.stdout, json.loads(view("summary")), view("text").splitlines())

    return run


def test_a_rewrite_starts_from_its_first_stage_in_each_attachment(run):
    ran = run("Attach.ReusedIds", "body", ATTACHING)
    first, second = ran.places_of(" InitializeForAttach info=")
    rewritten = ran.places_of('RewriteReached stage="rewritten"')
    assert [place > second for place in rewritten] == [False, True]
    assert rewritten[0] > first


def test_an_overrun_block_is_reported_by_the_attachment_that_allocated_it(run):
    detaching = {
        "CORCHECK_DETACH": "call:returning_leave",
        "CORCHECK_DETACH_TIMEOUT": str(PATIENCE),
    }
    ran = run("Attach.ReusedIds", "block", ATTACHING | detaching)
    assert ran.calls("InitializeForAttach") == 2
    assert ran.calls("Shutdown") == 1
    (finding,) = ran.places_of('rule="il.block-overrun"')
    (unloaded,) = ran.places_of("SubjectUnloaded detach=1 still_mapped=false")
    assert finding < unloaded
    # The first block at the detach; the second when it is set, and again at Shutdown.
    assert ran.summary["checks"]["il.block-overrun"] == 3


def test_the_mapper_of_a_failed_start_is_not_called_in_the_next(run):
    ran = run("Exceptions.CatchInCaller", "hooks", STARTING_TWICE)
    assert ran.calls("Initialize") == 2
    assert ran.output == ""
    assert ran.calls("FunctionHookWithInfo") > 0
