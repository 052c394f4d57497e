"""`corcheck doctor`."""

import os
from collections.abc import Mapping
from typing import Any

from corcheck.base import outfile
from corcheck.base.errors import SetupError, Status
from corcheck.base.text import indented, printable
from corcheck.doctor.diagnosis import Diagnosis, diagnose
from corcheck.doctor.probe import Probe
from corcheck.launch import start
from corcheck.runtimes import dotnet, environment
from corcheck.session import arguments, context
from corcheck.subjects import activation


def main(values: Mapping[str, Any]) -> Status:
    options, report = (
        arguments.read(values, any_clsid=True),
        arguments.optional_path(values["json"]),
    )
    runtime, subject = dotnet.find(), options.subject
    timeout = options.timeout or (subject and subject.timeout) or start.DEFAULT_TIMEOUT
    with context.opened(options, {}) as session, session.workspace.scratch() as scratch:
        outfile.claim(report, inputs=[arguments.optional_path(values["config"]), *session.inputs()])
        settings = list(options.settings)
        if trial := session.trial:
            settings[:0] = trial.settings(runtime.arch, scratch)
            timeout += trial.subject.longest_wait
        variables = environment.overridden(os.environ, settings)
        if subject and subject.fault and "" in dict(subject.settings).values():
            # The fault is that a variable is unset, so the subject must not fill it in.
            variables = environment.overridden(
                activation.with_subject(variables, subject), settings
            )
            subject = None
        diagnosis = diagnose(variables, subject, Probe(runtime, scratch, timeout))
    if report:
        outfile.write_json(report, _as_json(diagnosis, runtime))
    print(printable(_as_text(diagnosis, runtime)))
    if diagnosis.unready:
        raise SetupError(diagnosis.unready)
    return diagnosis.status


def _as_json(diagnosis: Diagnosis, runtime: dotnet.Runtime) -> dict[str, object]:
    return {
        "status": diagnosis.status,
        "loaded": diagnosis.loaded,
        "library": str(diagnosis.library) if diagnosis.library else None,
        "runtime_version": runtime.version,
        "findings": [
            {"rule": c.rule, "severity": c.severity, "message": c.message, "fix": c.fix}
            for c in diagnosis.causes
        ],
    }


def _as_text(diagnosis: Diagnosis, runtime: dotnet.Runtime) -> str:
    parts = [
        f"{cause.severity}: {cause.rule}\n{indented(cause.message)}\n  fix: {cause.fix}\n"
        for cause in diagnosis.causes
    ]
    if diagnosis.loaded:
        verdict = f"loaded: .NET {runtime.version} initialised {diagnosis.library}"
    elif diagnosis.loads_once_fixed:
        verdict = f"not loaded; {diagnosis.library} does load once the variables are put right"
    else:
        verdict = "not loaded"
    return "\n".join([*parts, verdict])
