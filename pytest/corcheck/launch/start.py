"""From a Launch to a process's command line, variables and time limit."""

import dataclasses
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from corcheck.launch import files, loading, notes, sanitizing, witness
from corcheck.launch.request import Assembly, Command, Launch, Scenario
from corcheck.model.evidence import Profiling
from corcheck.product import events, layout
from corcheck.runtimes import environment, lending, lookup, windows
from corcheck.subjects import activation, detach
from corcheck.system import host, linker, musl, qemu

DEFAULT_TIMEOUT = 20.0

# The runtime looks every 5 s for a moment with no callback, and on a busy machine may miss several.
_DETACH_TIMEOUT = 60.0
_DETACHES_AWAITED = 5  # the time limit has room for this many slow ones


@dataclass(frozen=True)
class Start:
    words: list[str]
    variables: dict[str, str]
    directory: Path  # the working directory
    timeout: float | None


def of(launch: Launch, directory: Path) -> Start:
    """DIRECTORY is for the run's files. Some that the start needs are made there now."""
    if not launch.platform.preloads:  # only the witness knows a whole exit code
        plain, added = _plain(launch, directory), witness.for_windows(directory, launch.platform)
        return dataclasses.replace(plain, variables=plain.variables | added)
    if not (built := sanitizing.build_of(launch, directory)):
        return _plain(launch, directory)
    plain = _plain(sanitizing.without_watch(launch), directory)
    variables = sanitizing.variables(launch, built, plain.variables, directory)
    return dataclasses.replace(plain, variables=variables)


def _plain(launch: Launch, directory: Path) -> Start:
    app = launch.app
    if isinstance(app, Scenario):
        return _of_scenario(launch, app, directory)
    if isinstance(app, Assembly):
        words = app.runtime.command(app.path, *app.arguments)
        base = environment.for_scenario(_usual(launch, os.environ)) | app.runtime.variables
        base |= {**app.runtime.globalization, "CORCHECK_LAYER_LOG": "1"}
    else:
        words = lending.command(app.runtime, app.words, witnessed=True)
        base = environment.for_users_app(_usual(launch, host.initial_variables()))
    if launch.profiling is Profiling.REFERENCE or (launch.trial and launch.trial.is_ours):
        base |= _recording(launch, events.default_mask(), directory)
    variables = with_profiler(launch, base, directory)
    if isinstance(app, Command) and app.runtime:
        variables = lending.variables(app.runtime, app.words, variables)
    variables |= _for_children(launch, variables, directory)
    if launch.attaches_subject:
        variables = loading.attached(variables, directory)
    elif launch.probed:
        # It must not open the subject if the loader's log would then show that as pinned.
        subject = None if launch.platform.logs_loads else launch.subject
        sought = subject.library if subject else None
        variables = notes.with_probe(variables, directory, sought, 1, launch.platform)
    return Start(words, variables, Path.cwd(), time_limit(launch))


def _usual(launch: Launch, variables: Mapping[str, str]) -> dict[str, str]:
    return windows.in_usual_case(launch.platform, variables)


def time_limit(launch: Launch) -> float | None:
    """A user's command has none unless it is given one."""
    usual = launch.subject.timeout if launch.subject else None
    if not isinstance(launch.app, Command):
        usual = (usual or DEFAULT_TIMEOUT) * launch.app.runtime.slowdown
    limit = launch.timeout or usual
    return limit and limit + launch.held_seconds


def with_profiler(launch: Launch, base: dict[str, str], directory: Path) -> dict[str, str]:
    """BASE, then the subject's variables, then the launch's own settings."""
    trial, subject = launch.trial, launch.subject
    if launch.profiling is Profiling.BARE:
        return environment.overridden(base, [*launch.settings, *environment.PROFILING_OFF])
    if launch.profiling is Profiling.REFERENCE:
        return environment.overridden(base, launch.settings)

    assert trial and subject
    variables = base | environment.activation(subject.library, subject.clsid)
    if trial.attach and trial.is_ours:
        variables["CORCHECK_DETACH"] = detach.OURS
    own = _usual(launch, dict(trial.settings(launch.platform, directory)))
    variables = environment.overridden(
        variables, _usual(launch, own | dict(launch.settings)).items()
    )
    # A launcher or a config names one build, and this cell may need another.
    builds = {os.path.realpath(each) for each in subject.libraries.values()}
    for name in own:
        if name in lookup.PATHS and os.path.realpath(variables.get(name, "")) in builds:
            variables[name] = str(subject.library)
    if launch.profiling is Profiling.DIRECT:
        return variables

    layer = str(layout.for_platform(layout.LAYER, launch.platform))
    for name in filter(variables.get, lookup.PATHS):
        if activation.same_file(variables[name], str(subject.library)):
            variables[name] = layer
    variables["CORCHECK_LAYER"], variables["CORCHECK_SUBJECT"] = layer, str(subject.library)
    variables["CORCHECK_LAYER_TRACE"] = str(directory / files.LAYER_TRACE)
    variables |= launch.plan.variables() if launch.plan else {}
    variables["CORCHECK_WATCH"] = ",".join(launch.watched)
    if trial.abort_on_finding:
        variables["CORCHECK_ABORT_ON_FINDING"] = "1"
    # Otherwise the first method's finding would stand for all, and take them with it.
    if any(listed.method != "*" for listed in subject.suppressions):
        variables["CORCHECK_FINDINGS_BY_METHOD"] = "1"
    return variables


def _recording(launch: Launch, mask: int, directory: Path) -> dict[str, str]:
    """What our own profilers read. The reference is switched on here, so that a setting can win."""
    trace = directory / files.TRACE
    if launch.profiling is Profiling.REFERENCE:
        return environment.of_our_profiler(layout.REFERENCE, trace, mask, launch.platform)
    return environment.recording(trace, mask)


def _for_children(launch: Launch, variables: dict[str, str], directory: Path) -> dict[str, str]:
    """So that each .NET process of the app leaves a file with its ID in the name."""
    if launch.profiling is Profiling.LAYERED:
        (directory / files.LAYER_TRACE).touch()  # only the first process would take the plain name
    elif launch.profiling is not Profiling.DIRECT and not isinstance(launch.app, Command):
        return {}
    # With no trace, the dynamic loader's log is the proof of a load.
    is_logged = launch.profiling is Profiling.DIRECT and launch.platform.logs_loads
    logging = linker.logging_to(directory) if is_logged else {}
    return logging | _witnessing(launch, variables, directory) | sanitizing.for_children(variables)


def _witnessing(launch: Launch, variables: dict[str, str], directory: Path) -> dict[str, str]:
    if not launch.platform.preloads:
        return {}
    is_native = not launch.emulated
    preload = variables if is_native else {}
    # The watch comes first, so that the witness sees the signal handlers that are really installed.
    for library in [layout.WATCH] * bool(launch.watched) + [layout.INHERIT]:
        preload = linker.preloading(_preloadable(library, launch, directory), preload, directory)
    return witness.variables(directory) | (preload if is_native else qemu.for_guest(preload))


def _preloadable(library: Path, launch: Launch, directory: Path) -> Path:
    """A musl app on a glibc machine shares its variables with glibc programs, such as a shell."""
    own = layout.for_platform(library, launch.platform)
    if launch.platform.os == host.platform().os:
        return own
    return musl.for_both_loaders(own, layout.built(library), directory)


def _of_scenario(launch: Launch, app: Scenario, directory: Path) -> Start:
    check, runtime = app.check, app.runtime
    base = environment.for_scenario(_usual(launch, os.environ)) | runtime.variables
    base["CORCHECK_RESULT"] = str(directory / files.RESULT)
    base |= _recording(launch, check.mask, directory)
    if launch.profiling is Profiling.REFERENCE:
        base |= {"CORCHECK_DETACH": detach.OURS, "CORCHECK_DETACH_LEAVES_NOTHING": "1"}
    elif launch.trial:
        base["CORCHECK_REJIT_WAIT"] = str(runtime.slowdown)  # seconds, for each of the corpus's
    if launch.profiling is Profiling.LAYERED:
        base["CORCHECK_LAYER_LOG"] = "1"
    variables = with_profiler(launch, environment.overridden(base, check.settings), directory)

    # Only a subject that attached is asked to go: at start-up it may have done the irreversible.
    if launch.trial and not (launch.has_subject and check.attaches):
        variables.pop("CORCHECK_DETACH", None)
    if launch.profiling is not Profiling.BARE:
        if check.companion:
            variables = {n: v for n, v in variables.items() if not n.startswith(lookup.OF_LISTED)}
            variables |= loading.companion(check.companion, check.mask, runtime.platform, directory)
        if launch.attaches_subject or (check.attaches and not launch.has_subject):
            variables = loading.self_attached(
                variables, runtime.platform, directory, first=not check.attaches
            )

    # A control run needs the library too, for a scenario that has it slow the exit down.
    if launch.alone and not launch.platform.logs_loads:
        variables["CORCHECK_MAPPINGS"] = str(directory / files.MAPPINGS)  # the proof of a load
    elif launch.alone:
        logging = linker.logging_to(directory)  # the proof of a load
        variables |= qemu.for_guest(logging) if launch.emulated else logging
    elif launch.profiling is not Profiling.REFERENCE or not launch.platform.unloads_libraries:
        # Where a library stays mapped, only the witness can tell that a detach is over.
        variables |= _witnessing(launch, variables, directory)

    timeout = (time_limit(launch) or 0) + (launch.subject.longest_wait if launch.subject else 0)
    if "CORCHECK_DETACH" in variables:
        patience = loading.seconds(variables, "CORCHECK_DETACH_TIMEOUT", _DETACH_TIMEOUT)
        variables["CORCHECK_DETACH_TIMEOUT"] = repr(patience)
        timeout += 0 if launch.timeout else min(check.attaches, _DETACHES_AWAITED) * patience
    variables["CORCHECK_TIME_LIMIT"] = repr(time_limit(launch))  # a soak must end well within it
    words = runtime.command(layout.built(check.entry or layout.RUNNER), check.app)
    return Start(words, variables, directory, timeout)
