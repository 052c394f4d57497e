"""Repros from the catalogue of faults: what an app's owner sees, then what corcheck says."""

import argparse
import dataclasses
from collections.abc import Callable
from pathlib import Path

from corcheck import (
    api,
    app,
    checkfile,
    diagnosis,
    dotnet,
    layout,
    options,
    output,
    report,
    scenario,
    subject,
    terminal,
)
from corcheck.errors import Status
from corcheck.faults import FAULTS
from corcheck.text import describe_exit, indented, printable
from corcheck.trial import Mode, Trial
from corcheck.workspace import Workspace

FAULT_OF = {
    "silent-non-load": "missing-dependency",
    "crash-at-exit": "crash-after-shutdown",
    "corrupted-float": "clobber-argument-register",
}


def declare(add: Callable[..., object]) -> None:
    """These take no options."""


def main(arguments: argparse.Namespace) -> Status:
    fault = FAULTS[FAULT_OF[arguments.name]]
    json_file = Path(arguments.json) if arguments.json else None
    output.claim(json_file)
    runtime, space = dotnet.find(), Workspace.create()
    path, tested = layout.CHECKS / f"{fault.scenario}.check", subject.from_fault(fault, [])
    chosen = options.defaults(tested)
    trial = Trial(tested, [], None, abort_on_finding=False)
    try:
        with space.scratch() as scratch:
            check = checkfile.parse(path, api.load().flags)
            raw = app.run_subject(check, chosen, runtime, scratch / "raw", trial, Mode.DIRECT)
            symptom = _symptom(raw)
            kept = dataclasses.replace(chosen, keep=scratch)
            result = scenario.run(path, kept, runtime, trial, space)
    finally:
        space.clean()

    errors = dataclasses.replace(result, findings=[each for each in result.findings if each.stands])
    told = [*diagnosis.describe_all([errors], terminal.reproducer(chosen)), result.reason]
    print(f"The bug: {fault.summary}\n\nUnchecked, the app's owner sees:\n{indented(symptom)}\n")
    print("Under corcheck:\n" + indented(printable("\n".join(filter(None, told)))))
    if json_file:
        found = [report.finding_in(result, each) for each in result.findings]
        variants = [
            {"name": "unchecked", "app_exit": raw.status, "symptom": symptom},
            {"name": "checked", "app_exit": result.app_exit, "findings": found},
        ]
        output.write_json(json_file, {"fault": fault.name, "variants": variants})
    reproduced = any(each.rule == fault.rule.id for each in result.findings)
    return Status.PASSED if reproduced else Status.NOTHING_TESTED


def _symptom(run: app.AppRun) -> str:
    lines = [each.message for each in run.findings]
    if run.expectations is not None and run.findings and (run.status or 0) < 0:
        lines.insert(0, "the app did all its work")
    if not lines and run.status is not None:
        lines.append(f"the app ran, and ended with {describe_exit(run.status)}")
    if not run.trace.exists():
        lines.append("the profiler wrote nothing")
    said = run.last_output()
    return printable("\n".join([*lines, f"output: {said}" if said else "no output"]))
