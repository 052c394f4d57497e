"""Takes one check file to its result: parse, run as often as asked, judge, keep the evidence."""

import contextlib
import dataclasses
import difflib
import itertools
import shutil
import time
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from corcheck.base.text import clipped
from corcheck.checks import checkfile, filecheck
from corcheck.doctor import clsids
from corcheck.judge import blame, merging, unrewritten, verdict
from corcheck.judge.direct import scenario as direct
from corcheck.judge.terms import Terms
from corcheck.launch import files, launcher
from corcheck.launch.request import Scenario
from corcheck.model.evidence import Evidence, Profiling
from corcheck.model.plan import Plan
from corcheck.model.result import FromFile, Outcome, Result
from corcheck.model.subject import Settings
from corcheck.product import api, corpus, layout
from corcheck.runtimes import modes
from corcheck.runtimes.dotnet import Runtime
from corcheck.session import own_check, workspace
from corcheck.session.context import Session

_DIFF_LINES_SHOWN = 30
_NO_LAYER_ADVICE = {  # by who is blamed
    "subject": "To see it with nothing of corcheck's in the process, add --no-layer.",
    "undecided": "To try the profiler alone more often, add --no-layer --repeat 20.",
    "only-under-layer": "To try the profiler alone more often, add --no-layer --repeat 20.",
}


def blank(path: Path, runtime: Runtime) -> Result:
    return Result(checkfile.scenario_id(path), runtime.cell, FromFile(path))


def run(session: Session, path: Path, runtime: Runtime) -> Result:
    started = time.monotonic()
    with opened(session, path, runtime) as runs:
        if obstacle := runs.obstacle():
            return obstacle
        if session.options.no_layer:
            result, directory = runs.without_layer()
        elif session.trial:
            result, directory = runs.with_subject(runs.repeat, None)
        else:
            result, directory = runs.with_reference(runs.repeat)
        if result.ended_badly:
            result = runs.blamed(result)
        if runs.app.check.for_each_shape and not session.options.no_layer:
            result = runs.explained(result, corpus.modules())
            if result.subject.unrewritten and not checkfile.split(path)[1]:
                result = result.with_subject(handed_on=frozenset())  # which marks the whole corpus
        elif {"ILReplaced", "RewriteReached"}.intersection(result.subject.lacking):
            result = runs.explained(result, None)
        if session.options.keep or session.demanding(result).needs_attention:
            result = result.but(kept=runs.keep(directory))
    return timed(result, started)


@contextlib.contextmanager
def opened(session: Session, path: Path, runtime: Runtime) -> Iterator["Runs"]:
    with session.workspace.scratch() as scratch:
        yield Runs(session, path, runtime, session.terms(blank(path, runtime)), scratch)


def run_injected(session: Session, plan: Plan, terms: Terms) -> Result:
    """In the scenario and the cell that TERMS name."""
    started, named = time.monotonic(), terms.blank
    assert named.file
    runtime = session.runtimes[named.cell.label or ""]
    with session.workspace.scratch() as scratch:
        runs = Runs(session, named.file.path, runtime, terms, scratch)
        result, directory = runs.with_subject(session.options.repeat, plan)
        if result.needs_attention:
            destination = session.workspace.fresh(session.options.keep, "injected")
            workspace.keep(directory, destination)
            result = result.but(kept=destination)
    return timed(result, started)


def timed(result: Result, started: float) -> Result:
    seconds = round(time.monotonic() - started, 3)
    return result.but(runs=result.runs.but(seconds=seconds))


class Runs:
    """The runs of one scenario. Each way gives the directory of the run that best explains it."""

    def __init__(
        self, session: Session, path: Path, runtime: Runtime, terms: Terms, scratch: Path
    ) -> None:
        self.session, self.path, self.terms, self.scratch = session, path, terms, scratch
        self.app = Scenario(checkfile.parse(path, api.load().flags, runtime), runtime)
        self.numbers = itertools.count(1)
        self.bad_endings = 0  # in the runs that were asked for
        # A replay's --repeat is for the injection.
        self.repeat = 1 if session.options.replays else session.options.repeat

    def obstacle(self) -> Result | None:
        """The scenario's result, if it is not to run."""
        check, trial = self.app.check, self.session.trial
        if not self.path.is_relative_to(layout.CHECKS):  # a test of ours does that for the suite
            filecheck.validate(check, self.scratch)
        unmet = checkfile.unmet_requirement(check, self.app.runtime) or self.foreign_failure()
        if unmet:
            return self.terms.blank.but(outcome=Outcome.SKIPPED, reason=unmet)
        if self.session.options.no_layer and (check.attaches or check.companion):
            needs = "an attach" if check.attaches else "corcheck's own profiler beside yours"
            reason = f"the scenario needs {needs}, which --no-layer rules out"
            return self.terms.blank.but(outcome=Outcome.SKIPPED, reason=reason)
        if trial and check.attaches and not trial.attach:
            reason = "the scenario needs --attach"
            return self.terms.blank.but(outcome=Outcome.NOT_EXERCISED, reason=reason)
        return None

    def blamed(self, result: Result) -> Result:
        options, trial = self.session.options, self.session.trial
        if options.no_layer:
            failure, _ = self._first_failure(Profiling.BARE, self._bare_runs(self.repeat))
            return blame.assign(result, blame.Controls(failure, direct_failed=True))
        is_proven = blame.proof(result)
        controls = blame.Controls(None) if is_proven else self.controls(self.repeat)
        result = blame.assign(result, controls)
        asked = (options.watch, options.baseline, options.abort_on_finding, options.injection)
        if not trial or trial.attach or any(asked) or self.app.check.companion or is_proven:
            return result  # --no-layer would be refused, or show nothing
        advice = _NO_LAYER_ADVICE.get(result.subject.blame or "")
        return result.but(reason=f"{result.reason}\n{advice}") if advice else result

    def explained(self, result: Result, offered: Collection[str] | None) -> Result:
        """With why the subject rewrote nothing in the OFFERED modules, if that is so."""
        trial = self.session.trial
        if not (trial and result.details) or result.has_ending:
            return result
        why = unrewritten.why(result.subject, offered, aimed=bool(trial.subject.setup))
        return result.with_subject(unrewritten=why)

    def keep(self, directory: Path, suffix: str = "") -> Path:
        """Moves a run's files to where they outlast the session."""
        runtime, root = self.app.runtime, self.session.options.keep or self.session.workspace.root
        area = root / (runtime.label if runtime.among_others else "") / self.path.parent.name
        workspace.keep(directory, kept := area / f"{checkfile.scenario_name(self.path)}{suffix}")
        return kept

    def launch(
        self, profiling: Profiling, plan: Plan | None = None, settings: Settings = ()
    ) -> Evidence:
        launch = self.session.launch(self.app, profiling, plan)
        launch = dataclasses.replace(launch, settings=[*launch.settings, *settings])
        return launcher.run(launch, self.scratch / str(next(self.numbers)))

    def once(self, profiling: Profiling, plan: Plan | None = None) -> tuple[Result, Evidence]:
        evidence = self.launch(profiling, plan)
        (result,) = verdict.judge(evidence, self.terms)
        if profiling is Profiling.LAYERED and plan is None:
            (result,) = own_check.after_app(self.session.trial, [result], evidence.directory)
        return result, evidence

    def foreign_failure(self) -> str:
        """The file's word is not enough for a skip: this QEMU or Wine may do better."""
        check, runtime = self.app.check, self.app.runtime
        for under, applies, why in (
            ("QEMU", runtime.emulated, check.qemu_failure),
            ("Wine", runtime.under_wine, check.wine_failure),
        ):
            if applies and why and (failures := self.once(Profiling.BARE)[0].findings):
                return f"fails under {under} with no profiler ({failures[-1].message}): {why}"
        return ""

    def with_subject(self, repeat: int, plan: Plan | None) -> tuple[Result, Path]:
        """A subject may race, so every run is made, and failures are reported as a rate."""
        return self._repeated(repeat, lambda: self.once(Profiling.LAYERED, plan))

    def without_layer(self) -> tuple[Result, Path]:
        pinned = []

        def once() -> tuple[Result, Evidence]:
            evidence = self.launch(Profiling.DIRECT)
            pinned.append(evidence.processes[0].pinned_library)
            return direct.judge(evidence, self.terms), evidence

        result, directory = self._repeated(self.repeat, once)
        if result.outcome is Outcome.PASSED and (any(pinned) or not self._is_unloadable()):
            (layered,) = verdict.judge(self.launch(Profiling.LAYERED), self.terms)
            result = direct.confirmed(result, layered)
        return result, directory

    def _is_unloadable(self) -> bool:
        return not self.app.runtime.emulated and self.session.ask_library(
            self.app, clsids.Search.is_unloadable
        )

    def _repeated(
        self, repeat: int, once: Callable[[], tuple[Result, Evidence]]
    ) -> tuple[Result, Path]:
        results: list[Result] = []
        worst = self.scratch
        for _ in range(repeat):
            result, evidence = once()
            spare = evidence.directory
            if all(merging.rank(result) < merging.rank(other) for other in results):
                worst, spare = spare, worst
            if results:
                shutil.rmtree(spare)
            results.append(result)
        self.bad_endings = sum(result.ended_badly for result in results)
        return merging.merged(self.terms.blank, [[result] for result in results]), worst

    def with_reference(self, repeat: int) -> tuple[Result, Path]:
        """Every run must pass, and give the same canonical log."""
        runs: list[list[Result]] = []
        by_log: dict[str, Path] = {}
        for number in range(1, repeat + 1):
            result, evidence = self.once(Profiling.REFERENCE)
            runs.append([result])
            if result.outcome is not Outcome.PASSED:
                note = f"\nThat was run {number}; the earlier ones passed." * (number > 1)
                whole = merging.merged(self.terms.blank, runs)
                return whole.but(
                    outcome=result.outcome, reason=result.reason + note
                ), evidence.directory
            if (
                by_log.setdefault(result.reference.logs[0], evidence.directory)
                != evidence.directory
            ):
                shutil.rmtree(evidence.directory)

        whole, (first, *others) = merging.merged(self.terms.blank, runs), by_log.values()
        if not others or not modes.repeats(self.app.runtime.mode):
            return whole, first
        shutil.copy(first / files.CANONICAL_LOG, others[0] / files.FIRST_CANONICAL_LOG)
        reason = f"{len(by_log)} distinct canonical logs in {repeat} runs\n"
        return whole.but(outcome=Outcome.FAILED, reason=reason + _diff(first, others[0])), others[0]

    def controls(self, repeat: int) -> blame.Controls:
        failure, _ = self._first_failure(Profiling.BARE, self._bare_runs(repeat))
        if failure is not None or self.session.trial is None:
            return blame.Controls(failure)
        direct_runs = max(repeat, blame.DIRECT_RUNS)
        failure, fell_short = self._first_failure(Profiling.DIRECT, direct_runs)
        if failure is not None or fell_short:
            return blame.Controls(None, failure is not None, direct_runs, fell_short)
        layered = blame.under_layer(repeat, self.bad_endings, self._fails_under_layer)
        return blame.Controls(None, False, direct_runs, False, *layered)

    def _bare_runs(self, repeat: int) -> int:
        """A failure that comes now and then needs as many chances in the control runs."""
        return repeat if 0 < self.bad_endings < repeat else 1

    def _fails_under_layer(self) -> bool:
        result, evidence = self.once(Profiling.LAYERED)
        shutil.rmtree(evidence.directory)
        return result.ended_badly

    def _first_failure(self, profiling: Profiling, most: int) -> tuple[str | None, bool]:
        """Also whether a run waited in vain for a detach."""
        fell_short = False
        for _ in range(most):
            result, evidence = self.once(profiling)
            shutil.rmtree(evidence.directory)
            fell_short |= bool(evidence.scenario and evidence.scenario.report.undetached)
            if result.findings:
                lines = [clipped(finding.message, 2000) for finding in result.findings]
                return "\n".join(filter(None, [*lines, result.reason])), fell_short
        return None, fell_short


def _diff(first: Path, other: Path) -> str:
    before, after = (
        (run / files.CANONICAL_LOG).read_text("utf-8", "replace").split("\n")
        for run in (first, other)
    )
    diff = difflib.unified_diff(
        before, after, f"run {first.name}", f"run {other.name}", n=2, lineterm=""
    )
    return "\n".join(clipped(line) for line in itertools.islice(diff, _DIFF_LINES_SHOWN))
