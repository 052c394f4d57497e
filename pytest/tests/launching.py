"""Starts an app through corcheck's launcher, for tests that read the evidence themselves."""

from dataclasses import dataclass
from pathlib import Path

from corcheck.checks import checkfile
from corcheck.launch import files, launcher
from corcheck.launch.request import Launch, Scenario
from corcheck.model.check import Check
from corcheck.model.evidence import Evidence, Profiling
from corcheck.product import api, layout
from corcheck.subjects import naming
from corcheck.subjects.trial import Trial
from corcheck.traces import summaries, tool
from support import PATIENCE, PLATFORM, runtime

CLSID = "{0B5E17E1-2345-6789-ABCD-EF0123456789}"


def subject(name, platform=PLATFORM):
    return layout.Profiler(layout.twin(layout.library(f"subject_{name}"), platform), CLSID)


def scenario(name, on=None):
    return checkfile.parse(layout.CHECKS / f"{name}.check", api.load().flags, on)


def app(name, mask=0):
    """For an app that has no check file."""
    return Check(Path(name), app=name, mask=mask)


@dataclass
class Run:
    evidence: Evidence

    @property
    def status(self):
        return self.evidence.ended.status

    @property
    def lines(self):
        return (self.evidence.directory / files.OUTPUT).read_text(errors="replace").splitlines()

    @property
    def report(self):
        return self.evidence.scenario.report

    @property
    def summary(self):
        """Of the layer's trace."""
        return self.evidence.processes[0].summary

    @property
    def findings(self):
        return [(each.rule.id, each.message) for each in self.summary.findings]

    @property
    def fault_fired(self):
        return summaries.read(self.evidence.directory / files.TRACE).fault_fired

    def view(self, name, trace=files.LAYER_TRACE):
        return tool.render(name, self.evidence.directory / trace)


def run(profiler, check, directory, settings=(), *, layered, on=None):
    """ON is a runtime other than the usual one."""
    trial = Trial(naming.of_library(profiler.library, profiler.clsid), attach=check.attaches > 0)
    profiling = Profiling.LAYERED if layered else Profiling.DIRECT
    launch = Launch(Scenario(check, on or runtime()), profiling, trial, settings, PATIENCE)
    return Run(launcher.run(launch, directory))
