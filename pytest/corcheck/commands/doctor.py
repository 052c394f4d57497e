"""`corcheck doctor`."""

import dataclasses
import os
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from corcheck.base import outfile
from corcheck.base.errors import SetupError, Status
from corcheck.base.text import indented, listed, printable, tell
from corcheck.doctor import activity
from corcheck.doctor.diagnosis import Diagnosis, diagnose
from corcheck.doctor.probe import Probe
from corcheck.launch import start
from corcheck.model.cell import LINUX, WINDOWS
from corcheck.model.subject import Settings, Subject
from corcheck.runtimes import dotnet, environment, registry, windows
from corcheck.session import arguments, context, preflight
from corcheck.session.options import Options
from corcheck.subjects import activation, placeholders

_GRAVEST_FIRST = (Status.ERROR, Status.FAILED, Status.NOTHING_TESTED, Status.PASSED)


def main(values: Mapping[str, Any]) -> Status:
    report, file = (arguments.optional_path(values[name]) for name in ("json", "config"))
    options = arguments.read(values, any_clsid=True)
    systems = [None] if values["one_os"] is None else dict.fromkeys(values["one_os"].split(","))
    runtimes = [preflight.one_runtime(values["one_runtime"], system) for system in systems]
    register(values, runtimes)
    return examine(options, runtimes, os.environ, report, file, {})


def register(values: Mapping[str, Any], runtimes: Sequence[dotnet.Runtime]) -> None:
    """Carries out --registry."""
    platform = next((each.platform for each in runtimes if each.platform.has_registry), None)
    for file in values["registry"] or ():
        if platform is None:
            raise SetupError(f"--registry needs --os {WINDOWS}")
        registry.add(platform, Path(file))


def examine(
    options: Options,
    runtimes: Sequence[dotnet.Runtime],
    inherited: Mapping[str, str],
    report: Path | None,
    config: Path | None,
    facts: Mapping[str, object],
) -> Status:
    """In a shell that has the INHERITED variables. FACTS are further keys for the REPORT."""
    subject = options.subject
    for runtime in runtimes:
        preflight.require_build(subject, runtime.platform)
    builds = [subject.on(runtime.platform) for runtime in runtimes] if subject else []
    if unset := sorted({name for each in builds for name in _unset(each, options.settings)}):
        tell([f"the config takes {listed(unset)} from the environment, which has no such variable"])
    aimed, documents = bool(subject and subject.setup), list[dict[str, Any]]()
    with context.opened(options, {}) as session:
        outfile.claim(report, inputs=[config, *session.inputs()])
        found = [_diagnosed(session, runtime, inherited) for runtime in runtimes]
    texts = []
    for runtime, diagnosis in zip(runtimes, found, strict=True):
        advice = activity.meaning(diagnosis.activity, aimed=aimed) if diagnosis.activity else []
        documents.append(_as_json(diagnosis, runtime) | {"advice": advice})
        heading = f"== {runtime}\n" * (len(runtimes) > 1)
        texts.append(heading + _as_text(diagnosis, runtime, advice))
    status = min((each.status for each in found), key=_GRAVEST_FIRST.index)
    if report:
        outfile.write_json(report, {**_combined(documents, status), **facts})
    print(printable("\n\n".join(texts)))
    for unready in filter(None, (each.unready for each in found)):
        raise SetupError(unready)
    return status


def _diagnosed(
    session: context.Session, runtime: dotnet.Runtime, inherited: Mapping[str, str]
) -> Diagnosis:
    options = session.options
    subject = options.subject and options.subject.on(runtime.platform)
    timeout = options.timeout or (subject and subject.timeout) or start.DEFAULT_TIMEOUT
    with session.workspace.scratch() as scratch:
        settings = list(options.settings)
        if trial := session.trial:
            settings[:0] = trial.settings(runtime.platform, scratch)
            timeout += trial.subject.longest_wait
        if subject and subject.launched:  # which replaces any profiler of the shell's
            inherited = environment.for_users_app(inherited)
        inherited = windows.in_usual_case(runtime.platform, inherited)
        settings = list(windows.in_usual_case(runtime.platform, dict(settings)).items())
        variables = environment.overridden(inherited, settings)
        if subject and subject.fault and "" in dict(subject.settings).values():
            # The fault is that a variable is unset, so the subject must not fill it in.
            variables = environment.overridden(
                activation.with_subject(variables, subject), settings
            )
            subject = None
        return diagnose(variables, subject, Probe(runtime, scratch, timeout))


def _combined(documents: Sequence[dict[str, Any]], status: Status) -> dict[str, Any]:
    """The first system's, but for the verdict and the findings, which are those of all."""
    return documents[0] | {
        "status": status,
        "loaded": all(each["loaded"] for each in documents),
        "findings": [finding for each in documents for finding in each["findings"]],
        "cells": documents,
    }


def _unset(subject: Subject, overriding: Settings) -> list[str]:
    """The variables that [env] refers to in vain, such as a licence key."""
    known = {*os.environ, *(subject.launched.variables if subject.launched else ())}
    values = (value for name, value in subject.settings if name not in dict(overriding))
    return sorted({n for value in values for n in placeholders.variables_in(value)} - known)


def _as_json(diagnosis: Diagnosis, runtime: dotnet.Runtime) -> dict[str, object]:
    where = {"os": runtime.platform.os, "arch": runtime.arch}
    return {
        **where,
        "status": diagnosis.status,
        "loaded": diagnosis.loaded,
        "library": str(diagnosis.library) if diagnosis.library else None,
        "runtime_version": runtime.version,
        "findings": [
            {"rule": c.rule, "severity": c.severity, "message": c.message, "fix": c.fix} | where
            for c in diagnosis.causes
        ],
        "activity": diagnosis.activity and dataclasses.asdict(diagnosis.activity),
    }


def _as_text(diagnosis: Diagnosis, runtime: dotnet.Runtime, advice: list[str]) -> str:
    parts = [
        f"{cause.severity}: {cause.rule}\n{indented(cause.message)}\n  fix: {cause.fix}\n"
        for cause in diagnosis.causes
    ]
    if diagnosis.activity:
        parts += [*activity.describe(diagnosis.activity), "for the suite:"]
        parts += [
            textwrap.fill(
                each, 100, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False
            )
            for each in advice
        ]
    if diagnosis.loaded:
        system = f" on {runtime.platform.os}" * (runtime.platform.os != LINUX)
        verdict = f"loaded: .NET {runtime.version}{system} initialised {diagnosis.library}"
    elif diagnosis.loads_once_fixed:
        verdict = f"not loaded; {diagnosis.library} does load once the variables are put right"
    else:
        verdict = "not loaded"
    return "\n".join([*parts, verdict])
