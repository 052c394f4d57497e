"""Runs a scenario with a subject under the layer, as often as asked, and judges it."""

import itertools
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from corcheck import (
    app,
    blame,
    exercise,
    findings,
    layered,
    loading,
    rules,
    tally,
    trace,
    verdict,
)
from corcheck.app import AppRun
from corcheck.check import Check, MalformedCheck
from corcheck.dotnet import Runtime
from corcheck.errors import SetupError
from corcheck.findings import Finding
from corcheck.options import Options
from corcheck.results import Outcome, Result
from corcheck.text import clipped
from corcheck.trial import LAYER_TRACE, Mode, Trial

_DIRECT_RUNS = 3  # at least: a race may not come again at once
_APP_RULES = (rules.APP_CRASH, rules.APP_HANG, rules.APP_WRONG_RESULT)
_LOOKUP_ERROR = re.compile(r"symbol lookup error: (.*)")
_NOT_BESIDE = "the scenario is for a notification-only profiler"
_WORST_FIRST = (Outcome.ERROR, Outcome.FAILED, Outcome.PASSED, Outcome.NOT_EXERCISED)


@dataclass
class _Judged:
    run: AppRun
    outcome: Outcome
    reason: str = ""
    findings: list[Finding] = field(default_factory=list)

    @property
    def ended_badly(self) -> bool:
        return any(layered.is_ending(finding) and finding.stands for finding in self.findings)

    @property
    def rank(self) -> tuple[int, bool, bool]:
        """Lowest for the run that best explains the result."""
        return _WORST_FIRST.index(self.outcome), not self.ended_badly, not self.findings


class SubjectRuns:
    """A subject may race, so every run is made, and failures are reported as a rate."""

    def __init__(
        self,
        check: Check,
        options: Options,
        runtime: Runtime,
        trial: Trial,
        scratch: Path,
        result: Result,
    ) -> None:
        self.check, self.options, self.runtime, self.trial = check, options, runtime, trial
        self.scratch, self.result = scratch, result
        self.numbers = itertools.count(1)
        self.fault_fired = self.control_fell_short = False

    def run_all(self) -> Path:
        """Fills in the result, and returns the directory of the run that best explains it."""
        result = self.result
        if self.check.attaches and not self.trial.attach:
            result.outcome, result.reason = Outcome.NOT_EXERCISED, "the scenario needs --attach"
            return self.scratch
        worst = self._run_once()
        runs = [worst]
        while len(runs) < self.options.repeat:
            runs.append(self._run_once())
            worst, other = sorted((worst, runs[-1]), key=lambda judged: judged.rank)
            shutil.rmtree(other.run.directory)

        result.runs, result.app_exit = len(runs), worst.run.status
        result.failed_runs = sum(judged.outcome is Outcome.FAILED for judged in runs)
        result.outcome, result.reason = worst.outcome, worst.reason
        result.findings = findings.across_runs(judged.findings for judged in runs)
        if worst.ended_badly:
            self._assign_blame(worst, always=all(judged.ended_badly for judged in runs))
        if result.outcome is Outcome.PASSED and self.trial.subject.fault and not self.fault_fired:
            result.outcome, result.reason = Outcome.NOT_EXERCISED, layered.FAULT_NEVER_FIRED
        return worst.run.directory

    def _start(self, mode: Mode) -> AppRun:
        directory = self.scratch / str(next(self.numbers))
        return app.run_subject(self.check, self.options, self.runtime, directory, self.trial, mode)

    def _run_once(self) -> _Judged:
        run = self._start(Mode.LAYERED)
        try:
            return self._judge(run)
        except MalformedCheck:
            raise
        except SetupError as error:  # such as a corrupt trace, which is then kept
            return _Judged(run, Outcome.ERROR, str(error))

    def _judge(self, run: AppRun) -> _Judged:
        result = self.result
        summary = verdict.read_summary(run, LAYER_TRACE)
        ready = summary is not None and summary.ready
        found = layered.layer_findings(summary, run.ended)
        aborted = layered.was_aborted(self.trial, found, run.status)
        # An app that reached its end without the subject owes nothing to it.
        ending = run.findings if not aborted and (ready or run.expectations is None) else []
        if run.status == layered.LOADER_FAILURE and (
            lookup := _LOOKUP_ERROR.search(run.last_output())
        ):
            found.append(layered.unresolved_symbol(lookup[1], summary))
            ending = ending if ready else []
        if run.unready:
            ending = []
        if summary is None and not ending:
            found += self.trial.obstacles(run.variables)
        if run.unready and self.trial.attach and not ready:
            return _Judged(run, Outcome.ERROR, run.unready)
        found = layered.with_ending(found, ending, summary)
        crowded_out = run.refusal == loading.ALREADY_ACTIVE and self.check.companion == "main"
        if not crowded_out:
            found = layered.with_load_cause(layered.with_refusal(found, run.refusal), summary)
        found = [self.trial.excused(finding, result) for finding in found]

        result.loaded |= ready
        result.mask = result.mask or (summary.mask if summary else None)
        counters = layered.counters(summary, found, _APP_RULES)
        result.counters = tally.combined([result.counters, counters])

        outcome, reason = layered.outcome(found, summary, aborted, lambda: self._verify(run, found))
        lines = [reason, _NOT_BESIDE if crowded_out else ""]
        if ready and not run.findings and any(finding.fails for finding in found):
            checked, difference = self._verify(run, found)
            lines += [difference] if checked is Outcome.FAILED else []
        if self.trial.subject.fault or not ready:
            lines += self._read_own_trace(run, quote=not ready)
        if ending or not ready:
            lines += verdict.quoted_output(run)
        return _Judged(run, outcome, "\n".join(line for line in lines if line), found)

    def _verify(self, run: AppRun, found: list[Finding]) -> tuple[Outcome, str]:
        if run.unready:
            return Outcome.ERROR, run.unready
        if not run.findings and not run.expectations:
            return Outcome.ERROR, verdict.checked_nothing(self.check)
        log = run.directory / verdict.CANONICAL_LOG
        trace.write_canonical(run.directory / LAYER_TRACE, log)
        if run.undetached and b"\nSubjectUnloaded " in log.read_bytes():
            return (
                Outcome.FAILED,
                f"{run.undetached}, though it had done so after an earlier attach",
            )
        if lacking := exercise.lacking(self.check, log):
            return Outcome.NOT_EXERCISED, "; ".join(filter(None, [lacking, self._stayed(run)]))
        if self.check.companion:
            other = trace.summarize_if_readable(run.directory / loading.COMPANION_TRACE)
            if not (other and other.ready):
                return Outcome.NOT_EXERCISED, "the reference did not load beside the profiler"
        # If the app has findings here they are accepted ones, and have cut the log short.
        if not run.findings and (difference := exercise.mismatch(self.check, log, found)):
            if (
                not self.check.attaches
                and trace.summarize(run.directory / LAYER_TRACE).asked_to_detach
            ):
                return Outcome.NOT_EXERCISED, "the profiler detached before the scenario's end"
            return Outcome.FAILED, difference
        return Outcome.PASSED, ""

    def _stayed(self, run: AppRun) -> str | None:
        """Why a subject did not detach, in a scenario that needs it to."""
        if not any("SubjectUnloaded" in each for line in self.check.exercises for each in line):
            return None
        unasked = "CORCHECK_DETACH" not in run.variables
        return "attach.detach in a config says how to ask for that" if unasked else run.undetached

    def _read_own_trace(self, run: AppRun, *, quote: bool) -> list[str]:
        """Our own profilers, as subjects, say there whether a fault fired and why they failed."""
        own = trace.summarize_if_readable(run.trace)
        self.fault_fired |= own is not None and own.fault_fired
        return verdict.reported_errors(own) if quote else []

    def _assign_blame(self, worst: _Judged, *, always: bool) -> None:
        result, repeat = self.result, self.options.repeat
        # A failure that comes now and then needs as many chances in the control runs.
        bare_runs = 1 if always else repeat
        found = blame.assign(self._control, result.findings, bare_runs, max(repeat, _DIRECT_RUNS))
        if found.culprit == blame.ONLY_UNDER_LAYER and self.control_fell_short:
            found = blame.UNDECIDED
        result.blame = found.culprit or None
        if found.culprit == blame.SETUP:
            result.outcome, result.reason = Outcome.ERROR, found.explanation
            result.findings = layered.without_ending(result.findings)
        else:
            result.reason = f"{found.explanation}\n{worst.reason}".rstrip()

    def _control(self, mode: Mode) -> str | None:
        run = self._start(mode)
        self.control_fell_short |= run.undetached is not None
        lines = [clipped(finding.message, 2000) for finding in run.findings]
        failure = "\n".join(lines + verdict.quoted_output(run)) if lines else None
        shutil.rmtree(run.directory)
        return failure
