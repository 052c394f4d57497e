"""Runs a scenario with a plan. Only the app's result and the rules count, not the check's lines."""

import dataclasses
import shutil
import time
from pathlib import Path

from corcheck import api, app, checkfile, findings, layered, scenario, sweep, tally, verdict
from corcheck.errors import SetupError
from corcheck.findings import Finding
from corcheck.plans import Plan
from corcheck.results import Outcome, Result
from corcheck.session import Context
from corcheck.trial import LAYER_TRACE, Mode, Trial
from corcheck.workspace import keep


def attempt(context: Context, trial: Trial, plan: Plan, natural: Result) -> Result:
    path, started = Path(natural.path), time.monotonic()
    runtime = context.runtimes[natural.cell or ""]
    check = checkfile.parse(path, api.load().flags, runtime)
    result = scenario.blank_result(path, runtime)
    result.outcome, result.runs = Outcome.PASSED, context.options.repeat
    hostile = dataclasses.replace(trial, plan=plan)
    runs = []
    with context.workspace.scratch() as scratch:
        for _ in range(result.runs):
            run = app.run_subject(
                check, context.options, runtime, scratch / "run", hostile, Mode.LAYERED
            )
            found = [
                hostile.excused(sweep.at_site(f, plan), result) for f in _findings(run, result)
            ]
            runs.append(found)
            if any(each.fails and not sweep.is_natural(each, natural) for each in found):
                result.failed_runs += 1
                if result.kept is None:
                    _keep_failure(context, run, result)
            shutil.rmtree(run.directory)
    result.findings = findings.across_runs(runs)
    result.seconds = round(time.monotonic() - started, 3)
    return result


def _findings(run: app.AppRun, result: Result) -> list[Finding]:
    result.app_exit = run.status if result.kept is None else result.app_exit
    try:
        summary = verdict.read_summary(run, LAYER_TRACE)
    except SetupError as error:
        result.outcome, result.reason = Outcome.ERROR, str(error)
        return []
    result.counters = tally.combined([result.counters, summary.counters if summary else {}])
    if summary and summary.errors:
        result.outcome, result.reason = Outcome.ERROR, f"the layer reported: {summary.errors[0]}"
    return layered.with_ending(layered.layer_findings(summary, run.ended), run.findings, summary)


def _keep_failure(context: Context, run: app.AppRun, result: Result) -> None:
    if run.findings:
        result.reason = "\n".join(verdict.quoted_output(run))
    destination = context.workspace.fresh(context.options.keep, "injected")
    keep(run.directory, destination)
    result.kept = str(destination)
