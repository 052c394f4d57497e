"""Repros from the catalogue of faults: what an app's owner sees, then what corcheck says."""

import argparse
import dataclasses
from collections.abc import Callable
from pathlib import Path

from corcheck.base import outfile
from corcheck.base.errors import Status
from corcheck.base.statuses import describe_exit
from corcheck.base.text import indented, printable
from corcheck.checks import checkfile
from corcheck.judge import verdict
from corcheck.launch import files, launcher
from corcheck.launch.request import Scenario
from corcheck.model.evidence import Evidence, Profiling
from corcheck.model.result import Result
from corcheck.product import api, catalogue, layout
from corcheck.reports import finding_text, json_report, reproduce
from corcheck.runtimes import dotnet
from corcheck.session import context, scenarios
from corcheck.session.options import Options
from corcheck.subjects import naming

FAULT_OF = {
    "silent-non-load": "missing-dependency",
    "crash-at-exit": "crash-after-shutdown",
    "corrupted-float": "clobber-argument-register",
}


def declare(add: Callable[..., object]) -> None:
    """These take no options."""


def main(arguments: argparse.Namespace) -> Status:
    fault = catalogue.faults()[FAULT_OF[arguments.name]]
    json_file = Path(arguments.json) if arguments.json else None
    outfile.claim(json_file)
    runtime, path = dotnet.find(), layout.CHECKS / f"{fault.scenario}.check"
    options = Options(naming.of_fault(fault))
    with context.opened(options, {}) as session, session.workspace.scratch() as scratch:
        app = Scenario(checkfile.parse(path, api.load().flags), runtime)
        raw = launcher.run(session.launch(app, Profiling.DIRECT), scratch / "raw")
        symptom = _symptom(raw, *verdict.judge(raw, session.terms(scenarios.blank(path, runtime))))
        # What a failure leaves is to go with the scratch directory.
        keeping = dataclasses.replace(session, options=dataclasses.replace(options, keep=scratch))
        result = scenarios.run(keeping, path, runtime)

    errors = result.but(findings=tuple(each for each in result.findings if each.stands))
    told = [*finding_text.describe_all([errors], reproduce.of_scenarios(options)), result.reason]
    print(f"The bug: {fault.summary}\n\nUnchecked, the app's owner sees:\n{indented(symptom)}\n")
    print("Under corcheck:\n" + indented(printable("\n".join(filter(None, told)))))
    if json_file:
        found = [json_report.finding_in(result, each) for each in result.findings]
        variants = [
            {"name": "unchecked", "app_exit": raw.ended.code, "symptom": symptom},
            {"name": "checked", "app_exit": result.runs.app_exit, "findings": found},
        ]
        outfile.write_json(json_file, {"fault": fault.name, "variants": variants})
    reproduced = any(each.rule == fault.rule for each in result.findings)
    return Status.PASSED if reproduced else Status.NOTHING_TESTED


def _symptom(run: Evidence, result: Result) -> str:
    lines, status = [each.message for each in result.findings], run.ended.status
    finished = run.scenario and run.scenario.report.expectations is not None
    if finished and lines and (status or 0) < 0:
        lines.insert(0, "the app did all its work")
    if not lines and status is not None:
        lines.append(f"the app ran, and ended with {describe_exit(status)}")
    if not (run.directory / files.TRACE).exists():
        lines.append("the profiler wrote nothing")
    return printable("\n".join([*lines, f"output: {run.output}" if run.output else "no output"]))
