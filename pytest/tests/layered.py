"""Runs an app with a profiler, under the layer or not, with nothing of the harness in between."""

import json
import os
import subprocess
from dataclasses import dataclass

from corcheck import environment, layout, loading
from corcheck.app import loaded
from corcheck.rules import RULES
from support import PATIENCE, runtime

CLSID = "{0B5E17E1-2345-6789-ABCD-EF0123456789}"


def subject(name):
    return layout.Profiler(layout.LAYER.with_name(f"libsubject_{name}.so"), CLSID)


def is_error(rule):
    return RULES[rule].severity == "error"


@dataclass
class Run:
    status: int
    lines: list[str]
    summary: dict | None  # of the layer's trace

    @property
    def findings(self):
        return [(each["rule"], each["message"]) for each in self.summary["findings"]]

    def calls(self, label):
        return self.summary["counters"].get(label, {"calls": 0})["calls"]


def view(name, trace):
    command = [layout.TRACE_TOOL, name, trace]
    return subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")


def summary(trace):
    return json.loads(view("summary", trace))


def run(profiler, app, directory, settings, *, layered, mask=0, of=None):
    """OF is a check whose way of loading the profiler is to be used."""
    directory.mkdir()
    variables = environment.for_scenario(os.environ) | {
        "CORECLR_ENABLE_PROFILING": "1",
        "CORECLR_PROFILER": profiler.clsid,
        "CORECLR_PROFILER_PATH": str(layout.LAYER if layered else profiler.library),
        "CORCHECK_TRACE": str(directory / "trace"),
        "CORCHECK_MASK": hex(mask),
        "CORCHECK_RESULT": str(directory / "result"),
        "TMPDIR": str(directory),
    }
    if layered:
        variables |= {
            "CORCHECK_LAYER": str(layout.LAYER),
            "CORCHECK_SUBJECT": str(profiler.library),
            "CORCHECK_LAYER_TRACE": str(directory / "layer-trace"),
        }
    variables = environment.overridden(variables, settings)
    if of:
        variables |= {
            "CORCHECK_DETACH": loading.OWN_DETACH,
            "CORCHECK_DETACH_TIMEOUT": str(PATIENCE),
        }
        variables |= {"CORCHECK_LAYER_NEWS": str(directory / loading.NEWS)} if layered else {}
        variables = loaded(variables, of, runtime().arch, directory, attach=of.attaches > 0)
    done = subprocess.run(
        runtime().command(layout.RUNNER, app),
        env=variables,
        cwd=directory if of else None,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=PATIENCE,
        check=False,
    )
    found = summary(directory / "layer-trace") if layered else None
    return Run(done.returncode, done.stdout.decode(errors="replace").splitlines(), found)
