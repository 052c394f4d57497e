"""`corcheck doctor`: whether a profiler loads, and every reason why it does not.

The variables and the file are read for suspicions, and a real run decides. If the variables are
in the way, a second run without them shows what else would have gone wrong.
"""

import argparse
import dataclasses
import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from corcheck import doctor_file, doctor_linking, dotnet, environment, options, output, subject
from corcheck import doctor_variables as names
from corcheck.doctor_cause import Cause
from corcheck.doctor_probe import Probe, Run
from corcheck.errors import SetupError, Status
from corcheck.subject import Subject
from corcheck.text import indented, printable

_NO_CLSID = "{00000000-0000-0000-0000-000000000000}"
_OPENING_RULES = ("load.wrong-architecture", "load.missing-dependency", "load.unresolved-symbol")
_LINKING_RULES = (*_OPENING_RULES, "load.no-entry-point")


@dataclass
class Diagnosis:
    causes: list[Cause]
    library: Path | None = None
    loaded: bool = False
    loads_once_fixed: bool = False  # only the variables are in the way
    unready: str | None = None

    @property
    def status(self) -> Status:
        errors = {cause.rule for cause in self.causes if not cause.is_note}
        if self.unready:
            return Status.ERROR
        misbehaved = any(
            r == "load.initialize-crashed" or not r.startswith("load.") for r in errors
        )
        if misbehaved or (self.loaded and errors):
            return Status.FAILED
        return Status.PASSED if self.loaded else Status.NOTHING_TESTED


def main(arguments: argparse.Namespace) -> Status:
    chosen = subject.read(arguments, any_clsid=True)
    report = Path(arguments.json) if arguments.json else None
    output.claim(report)
    runtime = dotnet.find()
    timeout = arguments.timeout or (chosen and chosen.timeout) or options.DEFAULT_TIMEOUT
    with tempfile.TemporaryDirectory(prefix="corcheck-") as temporary:
        scratch = Path(temporary).absolute()
        settings = [environment.parse_setting(text) for text in arguments.corcheck_env or []]
        if chosen:
            prepared = subject.prepare(chosen, scratch)
            settings = [*subject.variables(chosen, prepared, scratch), *settings]
            timeout += chosen.longest_wait
        variables = environment.overridden(os.environ, settings)
        if chosen and chosen.fault and "" in dict(chosen.settings).values():
            # The fault is that a variable is unset, so the subject must not fill it in.
            variables = environment.overridden(names.with_subject(variables, chosen), settings)
            chosen = None
        diagnosis = _diagnose(variables, chosen, Probe(runtime, scratch, timeout))
    if report:
        output.write_json(report, _as_json(diagnosis, runtime))
    print(printable(_as_text(diagnosis, runtime)))
    if diagnosis.unready:
        raise SetupError(diagnosis.unready)
    return diagnosis.status


def _diagnose(given: Mapping[str, str], chosen: Subject | None, probe: Probe) -> Diagnosis:
    actual = names.with_subject(given, chosen) if chosen else dict(given)
    meant = names.respelled(actual)
    prefixes = [_note(cause) if chosen else cause for cause in names.wrong_prefixes(given)]
    causes = [*prefixes, *names.obstacles(meant, chosen)]
    named = meant.get(names.path_variable(meant), "")
    written = str(chosen.library) if chosen else named
    if not written:
        return Diagnosis(causes)
    library = doctor_file.locate(written, actual)
    if library is None:
        return Diagnosis([*causes, doctor_file.not_on_search_path(written)])
    if unusable := doctor_file.examine(library, written):
        return Diagnosis([*causes, unusable], library)

    # The layer cannot stand in for a library that the runtime would not have chosen.
    diverted = chosen is not None and any(
        cause.rule in ("load.slot-taken", "load.path-overridden") for cause in causes
    )
    run = None if diverted or meant != actual else probe.run(actual, library)
    loaded = run is not None and run.loaded
    identity = names.intended_clsid(chosen.clsid if chosen else meant.get(names.CLSID, ""))
    if run is None or (run.summary is None and causes):
        actual = names.repaired(meant, identity or _NO_CLSID)
        run = probe.run(actual, library)
    shown = probe.explain(run, actual)
    if identity is None:  # what the library makes of a made-up CLSID means nothing
        shown = [cause for cause in shown if cause.rule in _LINKING_RULES]
    if loaded:
        causes = [_note(cause) for cause in causes]
        if not os.path.isabs(written):
            message = f"the relative path {written} may not be found by an app started elsewhere"
            causes.append(Cause("load.missing-file", message, is_note=True))

    suspected = list(doctor_linking.examine(library, actual, probe.runtime, probe.scratch))
    causes += _weigh(suspected, shown, run)
    if not loaded and all(cause.is_note for cause in causes):
        where = "stopped before Initialize returned" if run.summary else "never opened the library"
        causes.append(Cause("load.not-loaded", f"the runtime {where}"))
    once_fixed = run.loaded and run.survived and not loaded and identity is not None
    return Diagnosis(causes, library, loaded, once_fixed, run.unready if loaded else None)


def _weigh(suspected: list[Cause], shown: list[Cause], run: Run) -> list[Cause]:
    """The run says what happened; the suspicions are fuller, and go on past the first problem."""
    failures = {cause.rule for cause in shown}
    if failures.intersection(_OPENING_RULES) and not run.loaded:
        confirmed = suspected
    else:
        confirmed = [cause for cause in suspected if cause.rule in failures]
    # The loader reports a musl build as whatever it first trips over.
    is_foreign = any(cause.rule == "load.wrong-architecture" for cause in confirmed)
    covered = _OPENING_RULES if is_foreign else [cause.rule for cause in confirmed]
    causes = [*confirmed, *(cause for cause in shown if cause.rule not in covered)]
    for cause in suspected:
        if cause.rule == "load.unresolved-symbol" and cause not in confirmed:
            message = f"{cause.message}; binding is lazy, so only a call would end the app"
            causes.append(Cause(cause.rule, message, is_note=True))
    return causes


def _note(cause: Cause) -> Cause:
    return dataclasses.replace(cause, is_note=True)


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
