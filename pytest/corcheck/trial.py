"""A subject made ready for a session: how to start it, and which of its findings are accepted."""

import dataclasses
import os
import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from corcheck import (
    baseline,
    doctor_variables,
    environment,
    injectors,
    layout,
    loading,
    report,
    subject,
    suppression,
)
from corcheck.baseline import Baseline
from corcheck.errors import SetupError
from corcheck.faults import FAULTS
from corcheck.findings import Finding
from corcheck.options import SubjectOptions
from corcheck.plans import SURVEY, Plan
from corcheck.results import Outcome, Result, Review
from corcheck.subject import Subject

LAYER_TRACE = "layer-trace"


class Mode(Enum):
    LAYERED = "layered"
    DIRECT = "no-layer"
    BARE = "no-profiler"


@dataclass(frozen=True)
class Trial:
    subject: Subject
    prepared: list[tuple[str, str]]  # what its set-up command handed back
    baseline: Baseline | None
    abort_on_finding: bool
    plan: Plan | None = None
    attach: bool = False

    @staticmethod
    def prepare(options: SubjectOptions, directory: Path) -> "Trial | None":
        """None for the reference. Call it before claiming the reports: one may be the baseline."""
        if options.subject is None and options.attach:
            raise SetupError(
                "--attach needs a profiler: --profiler and --clsid, --config or --fault;"
                " the reference runs the attach scenarios without it"
            )
        if options.subject is None:
            return None
        known = baseline.load(options.baseline) if options.baseline else None
        prepared = subject.prepare(options.subject, directory)
        fault = FAULTS.get(options.subject.fault or "")
        attach = options.attach or bool(fault and fault.scenario.startswith("attach/"))
        return Trial(options.subject, prepared, known, options.abort_on_finding, attach=attach)

    def on(self, arch: str) -> "Trial":
        return dataclasses.replace(self, subject=self.subject.on(arch))

    @property
    def is_ours(self) -> bool:
        return self.subject.clsid in (layout.REFERENCE.clsid, layout.MISBEHAVING.clsid)

    @property
    def extra_seconds(self) -> float:
        """To be added to an app's time limit, so that no wait or hold is taken for a hang."""
        kind = injectors.kinds().get(self.plan.kind) if self.plan else None
        return self.subject.longest_wait + (kind.held_seconds if kind else 0.0)

    def save(self, directory: Path) -> Path:
        """For other processes of the session, which must not run the set-up command again."""
        path = directory / "trial"
        path.write_bytes(pickle.dumps(self))
        return path

    @staticmethod
    def load(path: str) -> "Trial":
        trial: Trial = pickle.loads(Path(path).read_bytes())
        return trial

    def variables(
        self,
        base: Mapping[str, str],
        overrides: Sequence[tuple[str, str]],
        mode: Mode,
        directory: Path,
    ) -> dict[str, str]:
        """BASE with the subject switched on, then OVERRIDES. The layer writes to DIRECTORY."""
        if mode is Mode.BARE:
            return environment.overridden(base, [*overrides, ("CORECLR_ENABLE_PROFILING", "0")])
        library = str(self.subject.library)
        settings = [
            ("CORECLR_ENABLE_PROFILING", "1"),
            ("CORECLR_PROFILER", self.subject.clsid),
            ("CORECLR_PROFILER_PATH", library),
            *([("CORCHECK_DETACH", loading.OWN_DETACH)] if self.attach and self.is_ours else []),
            *subject.variables(self.subject, self.prepared, directory),
            *overrides,
        ]
        variables = environment.overridden(base, settings)
        if mode is Mode.DIRECT:
            return variables

        layer = str(layout.for_arch(layout.LAYER, self.subject.arch))
        for name, value in variables.items():
            is_path = name.startswith("CORECLR_PROFILER_PATH")
            if is_path and os.path.realpath(value) == os.path.realpath(library):
                variables[name] = layer
        variables["CORCHECK_LAYER"], variables["CORCHECK_SUBJECT"] = layer, library
        variables["CORCHECK_LAYER_TRACE"] = str(directory / LAYER_TRACE)
        variables |= self.plan.variables() if self.plan else []
        if self.abort_on_finding:
            variables["CORCHECK_ABORT_ON_FINDING"] = "1"
        # Otherwise the first method's finding would stand for all, and take them with it.
        if any(listed.method != "*" for listed in self.subject.suppressions):
            variables["CORCHECK_FINDINGS_BY_METHOD"] = "1"
        return variables

    def obstacles(self, variables: Mapping[str, str]) -> list[Finding]:
        """What in an app's VARIABLES keeps the runtime from loading the subject."""
        if self.attach:
            return []  # the runtime answers an attach, so nothing has to be guessed
        layer, library = (
            str(layout.twin(layout.LAYER, self.subject.arch)),
            str(self.subject.library),
        )
        meant = {name: library if value == layer else value for name, value in variables.items()}
        causes = [
            *doctor_variables.wrong_prefixes(meant),
            *doctor_variables.obstacles(doctor_variables.respelled(meant), self.subject),
        ]
        return [Finding(cause.rule, cause.message) for cause in causes]

    def excused(self, finding: Finding, result: Result) -> Finding:
        """FINDING, marked if a suppression or the baseline accepts it in RESULT's scenario."""
        listed = self.subject.suppressions
        if covering := suppression.find(listed, finding.rule, result.id, finding.method):
            excuse = f"suppressed at {covering.where}: {covering.reason}"
            return dataclasses.replace(finding, suppression=listed.index(covering), excuse=excuse)
        injected = {"injected": self.plan not in (None, SURVEY)}
        if self.baseline and self.baseline.contains(report.finding_in(result, finding) | injected):
            return dataclasses.replace(finding, excuse="in the baseline")
        return finding

    def review(self, results: Sequence[Result]) -> Review:
        """What was accepted and has not come. Only a run in which the subject loaded shows that."""
        ran = {r.id for r in results if r.loaded} | {
            r.id for r in results if r.outcome is Outcome.SKIPPED
        }
        listed = self.subject.suppressions
        found = [(result, finding) for result in results for finding in result.findings]
        used = [listed[f.suppression] for _, f in found if f.suppression is not None]
        stale = suppression.stale(listed, used, ran)
        if not self.baseline:
            return Review(stale)
        injected = any(result.injection for result in results)
        present = [report.finding_in(result, finding) for result, finding in found]
        return Review(
            stale,
            [
                f
                for f in self.baseline.fixed(
                    present, [report.place_of(r) for r in results if r.loaded]
                )
                if injected or not f.get("injected")
            ],
        )
