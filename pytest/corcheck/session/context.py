"""What all the work of one run shares."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.checks import checkfile
from corcheck.doctor import clsids
from corcheck.inject import sweep
from corcheck.judge.gate import demands, review
from corcheck.judge.gate.baseline import Baseline
from corcheck.judge.terms import Expectation, Terms
from corcheck.launch import sanitizing, start
from corcheck.launch.request import Assembly, Command, Launch, Scenario
from corcheck.model.evidence import Profiling
from corcheck.model.finding import Finding
from corcheck.model.plan import SURVEY, Plan
from corcheck.model.result import Result
from corcheck.model.subject import Requirements
from corcheck.model.suppression import Suppression
from corcheck.product import catalogue
from corcheck.runtimes.dotnet import Runtime
from corcheck.session.options import Options
from corcheck.session.workspace import Workspace
from corcheck.subjects import baseline_file, targets, trial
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
        is_scenario = isinstance(app, Scenario)
        alone = options.no_layer and is_scenario and profiling is not Profiling.LAYERED
        return Launch(app, profiling, self.trial, options.settings, options.timeout, plan, alone)

    def ask_library(
        self, app: Scenario | Command, question: Callable[[clsids.Search, str], bool]
    ) -> bool:
        """About the subject's CLSID, in a child process that has the APP's variables."""
        launch = self.launch(app, Profiling.DIRECT)
        assert launch.subject
        with self.workspace.scratch() as scratch:
            variables = start.of(launch, scratch).variables
            library = launch.subject.library
            search = clsids.Search(
                library, variables, scratch, start.DEFAULT_TIMEOUT, launch.platform
            )
            return question(search, launch.subject.clsid)

    def terms(
        self, blank: Result, natural: Sequence[Finding] = (), expected: Expectation | None = None
    ) -> Terms:
        file, shape = checkfile.split(blank.file.path) if blank.file else (Path(), None)
        corpus = checkfile.scenario_id(file) if shape else None
        return Terms(blank, self._suppressions, self.baseline, natural, expected, corpus=corpus)

    def review(self, results: Sequence[Result], swept: sweep.Sweep | None = None) -> review.Review:
        if self._only_confirms:
            return review.Review()
        suite = [checkfile.scenario_id(file) for file in checkfile.suite()]
        everything = [*results, *(swept.results if swept else [])]
        unswept = sweep.unfinished_kinds(swept) if swept else None
        return review.of(everything, self._suppressions, self.baseline, suite, unswept=unswept)

    def demanding(self, result: Result) -> Result:
        """A scenario's result, failed if it had to be exercised and was not."""
        return demands.of_scenario(result, self.required, self.baseline)

    def unmet(self, results: Sequence[Result]) -> list[Result]:
        """A failure for each requirement that these scenarios did not meet together."""
        if self.options.replays:
            return []
        files = checkfile.suite() if self.required.scenarios else []
        paths = (path for file in files for path in (file, *checkfile.shape_paths(file)))
        deselected = set(map(checkfile.scenario_id, paths)) - {result.id for result in results}
        return demands.of_run(results, self.required, deselected)

    def inputs(self) -> list[Path]:
        """The subject's files, which no report may replace."""
        return self.trial.files() if self.trial else []

    @property
    def required(self) -> Requirements:
        if self.trial is None or self._only_confirms:
            return Requirements()
        return self.trial.subject.required

    @property
    def _only_confirms(self) -> bool:
        """Scenarios with no layer can meet no requirement, and show no suppression to be stale."""
        return self.options.no_layer and bool(self.options.choices)

    @property
    def _suppressions(self) -> Sequence[Suppression]:
        return self.trial.subject.suppressions if self.trial else ()


@contextlib.contextmanager
def opened(
    options: Options,
    runtimes: Mapping[str, Runtime],
    baseline: Baseline | None = None,
    offered: targets.Offer = targets.compute,
) -> Iterator[Session]:
    """Reads the baseline, and runs the set-up command with the methods that are OFFERED."""
    if baseline is None:
        baseline = Baseline(*baseline_file.read(options.baseline) if options.baseline else ())
    if options.keep:
        try:
            options.keep.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise SetupError(f"cannot create {options.keep}: {error.strerror}") from error
    workspace = Workspace.create()
    try:
        yield Session(options, runtimes, _trial(options, workspace, offered), baseline, workspace)
    finally:
        workspace.clean()


def _refuse_what_needs_the_layer(options: Options, *, attach: bool) -> None:
    asked = {
        "injection": options.injection,
        "--abort-on-finding": options.abort_on_finding,
        "--watch": options.watch,
        "--attach": attach,
        "--baseline": options.baseline and options.choices,  # it demands what was exercised
    }
    for option, value in asked.items():
        if value:
            raise SetupError(f"{option} needs the layer; drop --no-layer")


def _trial(options: Options, workspace: Workspace, offered: targets.Offer) -> Trial | None:
    if (subject := options.subject) is None:
        return None
    fault = catalogue.faults()[subject.fault] if subject.fault else None
    attach = options.attach or bool(fault and "attach" in fault.scenario)
    if options.no_layer:
        _refuse_what_needs_the_layer(options, attach=attach)
    directory = workspace.for_session()
    prepared = trial.prepare(subject, directory, offered)
    ready = Trial(subject, prepared, attach, options.abort_on_finding, options.watch)
    # A sanitizer that cannot run is refused once, and not for each app.
    for platform in {each.platform for each in options.choices}:
        sanitizing.build_for(ready, platform, options.settings, directory)
    return ready
