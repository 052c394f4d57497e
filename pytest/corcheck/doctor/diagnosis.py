"""Whether a profiler loads, and every reason why it does not.

The variables and the file are read for suspicions, and a real run decides. If the variables are
in the way, a second run without them shows what else would have gone wrong.
"""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from corcheck.base.errors import Status
from corcheck.doctor import activity, linking
from corcheck.doctor.activity import Activity
from corcheck.doctor.probe import Probe, Run
from corcheck.model import opening
from corcheck.model.subject import Subject
from corcheck.runtimes.lookup import CLSID
from corcheck.subjects import activation as names
from corcheck.subjects import fit, registration
from corcheck.subjects.cause import Cause, Fit
from corcheck.subjects.fit import library_file

_NO_CLSID = "{00000000-0000-0000-0000-000000000000}"
_DIVERTING_RULES = ("load.slot-taken", "load.path-overridden")
_LINKING_RULES = (*opening.LOADER_RULES, "load.no-entry-point")


@dataclass
class Diagnosis:
    causes: list[Cause]
    library: Path | None = None
    loaded: bool = False
    loads_once_fixed: bool = False  # only the variables are in the way
    unready: str | None = None
    activity: Activity | None = None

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


def diagnose(given: Mapping[str, str], chosen: Subject | None, probe: Probe) -> Diagnosis:
    lookup, platform = probe.runtime.lookup, probe.runtime.platform
    given = registration.with_clsid(given, lookup, platform)
    actual = names.with_subject(given, chosen) if chosen else dict(given)
    meant = names.respelled(actual, lookup)
    launchers = chosen.launched.variables if chosen and chosen.launched else {}
    misspelled = names.wrong_prefixes({**launchers, **given}, lookup)
    prefixes = [_note(cause) if chosen else cause for cause in misspelled]
    registered = registration.of(meant, lookup, platform)
    obstacles = list(
        names.obstacles(meant, chosen, lookup, registered.cause if registered else None)
    )
    causes = [*prefixes, *obstacles, *registration.overridden(meant, lookup, platform)]
    named = registered.library if registered else lookup.path(meant)
    written = str(chosen.library) if chosen else named
    if not written:
        return Diagnosis(causes)
    library = library_file.locate(written, platform, actual)
    if library is None:
        return Diagnosis([*causes, library_file.not_on_search_path(written)])
    if unusable := library_file.examine(library, written, platform):
        return Diagnosis([*causes, unusable], library)

    # The layer cannot stand in for a library that the runtime would not have chosen.
    diverted = chosen is not None and any(cause.rule in _DIVERTING_RULES for cause in obstacles)
    diverted |= registered is not None and not registered.cause.is_note
    run = None if diverted or meant != actual else probe.run(actual, library)
    loaded = run is not None and run.loaded
    identity = names.intended_clsid(chosen.clsid if chosen else lookup.value(meant, CLSID))
    if run is None or (run.summary is None and causes):
        actual = names.repaired(meant, identity or _NO_CLSID, lookup)
        run = probe.run(actual, library)
    shown = probe.explain(run, actual)
    if identity is None:  # what the library makes of a made-up CLSID means nothing
        shown = [cause for cause in shown if cause.rule in _LINKING_RULES]
    if loaded:
        causes = [_note(cause) for cause in causes]
        if not library_file.is_absolute(written):
            message = f"the relative path {written} may not be found by an app started elsewhere"
            causes.append(Cause("load.missing-file", message, is_note=True))

    suspected = list(linking.examine(library, actual, probe.runtime, probe.scratch))
    if platform.opens_misfits:
        causes += _weigh_misfit(fit.of(library, platform, actual), suspected, shown, run)
    else:
        causes += _weigh(suspected, shown, run)
    causes += linking.of_sanitizers(library, actual, probe.runtime)
    if not loaded and all(cause.is_note for cause in causes):
        where = "stopped before Initialize returned" if run.summary else "never opened the library"
        causes.append(Cause("load.not-loaded", f"the runtime {where}"))
    once_fixed = run.loaded and run.survived and not loaded and identity is not None
    # A run of its own, so that the verdict stays one on loading alone.
    is_sound = loaded and run.survived and not run.unready
    did = activity.of(probe.run(actual, library, work=True)) if is_sound else None
    return Diagnosis(causes, library, loaded, once_fixed, run.unready if loaded else None, did)


def _weigh(suspected: list[Cause], shown: list[Cause], run: Run) -> list[Cause]:
    """The run says what happened; the suspicions are fuller, and go on past the first problem."""
    failures = {cause.rule for cause in shown}
    if failures.intersection(opening.LOADER_RULES) and not run.loaded:
        confirmed = suspected
    else:
        confirmed = [cause for cause in suspected if cause.rule in failures]
    # The loader reports a musl build as whatever it first trips over.
    is_foreign = any(cause.rule == "load.wrong-architecture" for cause in confirmed)
    covered = opening.LOADER_RULES if is_foreign else [cause.rule for cause in confirmed]
    causes = [*confirmed, *(cause for cause in shown if cause.rule not in covered)]
    for cause in suspected:
        if cause.rule == "load.unresolved-symbol" and cause not in confirmed:
            message = f"{cause.message}; binding is lazy, so only a call would end the app"
            causes.append(Cause(cause.rule, message, is_note=True))
    return causes


def _weigh_misfit(found: Fit, suspected: list[Cause], shown: list[Cause], run: Run) -> list[Cause]:
    """Some flaws stand even though the loader has opened the library."""
    symptoms = opening.symptoms([c.rule for c in found.if_refused], [c.rule for c in shown])
    if run.loaded or not symptoms:
        others = [cause for cause in suspected if cause not in found.if_refused]
        return [*found.if_opened, *_weigh(others, shown, run)]
    return [*suspected, *(c for c in shown if not (found.if_refused and c.rule in symptoms))]


def _note(cause: Cause) -> Cause:
    return dataclasses.replace(cause, is_note=True)
