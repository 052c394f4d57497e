"""What all the work of one run shares."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from corcheck.checks import checkfile
from corcheck.judge import review
from corcheck.judge.baseline import Baseline
from corcheck.judge.terms import Expectation, Terms
from corcheck.launch.request import Assembly, Command, Launch, Scenario
from corcheck.model.evidence import Profiling
from corcheck.model.finding import Finding
from corcheck.model.plan import SURVEY, Plan
from corcheck.model.result import Result
from corcheck.model.suppression import Suppression
from corcheck.product import catalogue
from corcheck.runtimes.dotnet import Runtime
from corcheck.session.options import Options
from corcheck.session.workspace import Workspace
from corcheck.subjects import baseline_file, trial
from corcheck.subjects.trial import Trial


@dataclass(frozen=True)
class Session:
    options: Options
    runtimes: Mapping[str, Runtime]  # by the cell's label
    trial: Trial | None  # None for the reference
    baseline: Baseline
    workspace: Workspace

    def launch(
        self, app: Scenario | Assembly | Command, profiling: Profiling, plan: Plan | None = None
    ) -> Launch:
        """If injections are to follow, a run with no PLAN notes what they could be."""
        options = self.options
        if plan is None and options.injection and profiling is Profiling.LAYERED:
            plan = SURVEY
        return Launch(app, profiling, self.trial, options.settings, options.timeout, plan)

    def terms(
        self, blank: Result, natural: Sequence[Finding] = (), expected: Expectation | None = None
    ) -> Terms:
        return Terms(blank, self._suppressions, self.baseline, natural, expected)

    def review(self, results: Sequence[Result]) -> review.Review:
        suite = [checkfile.scenario_id(file) for file in checkfile.suite()]
        return review.of(results, self._suppressions, self.baseline, suite)

    @property
    def _suppressions(self) -> Sequence[Suppression]:
        return self.trial.subject.suppressions if self.trial else ()


@contextlib.contextmanager
def opened(
    options: Options, runtimes: Mapping[str, Runtime], baseline: Baseline | None = None
) -> Iterator[Session]:
    """Reads the baseline, and runs the set-up command. Claim the reports later: one may be both."""
    if baseline is None:
        baseline = Baseline(baseline_file.findings(options.baseline) if options.baseline else ())
    workspace = Workspace.create()
    try:
        yield Session(options, runtimes, _trial(options, workspace), baseline, workspace)
    finally:
        workspace.clean()


def _trial(options: Options, workspace: Workspace) -> Trial | None:
    if (subject := options.subject) is None:
        return None
    fault = catalogue.faults()[subject.fault] if subject.fault else None
    attach = options.attach or bool(fault and fault.scenario.startswith("attach/"))
    prepared = trial.prepare(subject, workspace.for_session())
    return Trial(subject, prepared, attach, options.abort_on_finding)
