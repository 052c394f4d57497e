"""Why a process did not load the subject, or did so around the layer.

A user's command chooses its own runtimes, and may change the variables for each. The witness notes
both as a runtime starts.
"""

import dataclasses
import os
from collections.abc import Iterator, Mapping, Sequence

from corcheck.base.text import clipped
from corcheck.launch.request import Command, Launch
from corcheck.launch.witness import Life
from corcheck.model.evidence import Bypass, Profiling
from corcheck.model.finding import Finding
from corcheck.product import catalogue, layout
from corcheck.runtimes import lookup
from corcheck.runtimes.lookup import Lookup
from corcheck.subjects import activation, fit, registration
from corcheck.subjects.cause import Cause
from corcheck.subjects.fit import library_file
from corcheck.system import elf, musl

_LEAVE_UNSET = (
    "have the command leave that variable unset, or name the library under test as its main"
    " profiler"
)


def obstacles(
    launch: Launch, variables: Mapping[str, str], lives: Sequence[Life]
) -> tuple[Finding, ...]:
    """VARIABLES are those that the app was started with."""
    # The runtime answers an attach, so there nothing has to be guessed.
    if not launch.has_subject or launch.attaches_subject:
        return ()
    if isinstance(launch.app, Command) and lives:
        each = (_causes(launch, life.variables, life.major) for life in lives)
        causes: list[Cause] = next(filter(None, each), [])
    else:
        runtime = launch.app.runtime
        causes = _causes(launch, variables, runtime.major if runtime else None)
    return tuple(map(_finding, causes))


def bypasses(launch: Launch, lives: Sequence[Life]) -> Iterator[Bypass]:
    """Of LIVES, which left no trace, those that were told to load the subject without the layer."""
    if launch.profiling is not Profiling.LAYERED or not launch.subject:
        return
    for life in lives:
        names = {_bypassing(launch, life.variables, each) for each in _lookups(launch, None)}
        if any(names):  # only then is the version worth reading
            lookups = _lookups(launch, life.major)
            if name := _bypassing(launch, life.variables, lookups[-1]):
                setting = f"{name}='{clipped(life.variables[name])}'"
                yield Bypass(life.pid, life.command, setting, _LEAVE_UNSET)
        elif _takes_from_registry(launch, life):
            remedy = f"have the command keep {lookup.PATH}"
            yield Bypass(life.pid, life.command, "the registry", remedy)


def misfits(
    launch: Launch, variables: Mapping[str, str], *, went_well: bool
) -> tuple[tuple[Finding, ...], tuple[Finding, ...]]:
    """Between the subject and the platform: if the loader refuses it, and if that opens it."""
    is_settled = went_well and not launch.platform.opens_misfits
    if is_settled or not (launch.has_subject and launch.subject):
        return (), ()
    found = fit.of(launch.subject.library, launch.platform, variables, went_well=went_well)
    latent = (
        dataclasses.replace(_finding(each), harmless=each.is_note, latent=True)
        for each in found.if_opened
    )
    return tuple(map(_finding, found.if_refused)), tuple(latent)


def outsiders(launch: Launch, lives: Sequence[Life]) -> tuple[str, ...]:
    """Of LIVES, those that ran on this machine's runtime and not on the musl one."""
    if not (isinstance(launch.app, Command) and musl.is_guest(launch.platform)):
        return ()
    return tuple(
        f"process {life.pid} ({clipped(life.command or '', 100)})"
        for life in lives
        if life.runtime and elf.platform_of(life.runtime) != launch.platform
    )


def _finding(cause: Cause) -> Finding:
    found = catalogue.finding(cause.rule, cause.message)
    return dataclasses.replace(found, special_fix=cause.special_fix)


def _bypassing(launch: Launch, variables: Mapping[str, str], how: Lookup) -> str:
    """The variable that gives the subject's CLSID another file, or lists the subject's file."""
    assert launch.subject
    library, own = str(launch.subject.library), activation.intended_clsid(launch.subject.clsid)
    if any(activation.same_file(each, library) for each in activation.listed(variables, how)):
        return how.name(variables, how.form(variables, lookup.LIST))
    path, identity = how.path(variables), how.value(variables, lookup.CLSID)
    is_started = activation.is_enabled(variables, how) and identity.upper() == own
    may_exist = bool(path) and (not os.path.isabs(path) or os.path.exists(path))
    return how.path_name(variables) if is_started and may_exist and path != _layer(launch) else ""


def _takes_from_registry(launch: Launch, life: Life) -> bool:
    assert launch.subject
    if not (launch.platform.has_registry and life.runtime):
        return False
    how, variables = _lookups(launch, life.major)[-1], life.variables
    is_own = how.value(variables, lookup.CLSID).upper() == launch.subject.clsid
    is_started = is_own and activation.is_enabled(variables, how)
    found = registration.of(variables, how, launch.platform) if is_started else None
    if not (found and found.cause.is_note):
        return False
    file = library_file.locate(found.library, launch.platform, variables)
    return file is not None and file.is_file()


def _causes(launch: Launch, variables: Mapping[str, str], major: int | None) -> list[Cause]:
    """With no MAJOR, those that hold on every runtime."""
    assert launch.subject
    layer, library = _layer(launch), str(launch.subject.library)
    meant = {name: library if value == layer else value for name, value in variables.items()}
    first, *others = (_causes_by(launch, meant, each) for each in _lookups(launch, major))
    return [cause for cause in first if all(cause in causes for causes in others)]


def _causes_by(launch: Launch, variables: Mapping[str, str], how: Lookup) -> list[Cause]:
    meant = activation.respelled(variables, how)
    registered = registration.of(meant, how, launch.platform)
    pathless = registered.cause if registered else None
    if pathless and pathless.is_note:
        message = f"{pathless.message}, and the layer is not in front of it"
        pathless = Cause(pathless.rule, message, f"Leave {lookup.PATH} as corcheck sets it.")
    return [
        *activation.wrong_prefixes(variables, how),
        *activation.obstacles(meant, launch.subject, how, pathless),
    ]


def _lookups(launch: Launch, major: int | None) -> Sequence[Lookup]:
    arch = launch.platform.arch
    return [lookup.of(major, arch)] if major else lookup.earlier_and_later(arch)


def _layer(launch: Launch) -> str:
    return str(layout.twin(layout.LAYER, launch.platform))
