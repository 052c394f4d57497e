"""The part of a launch that is for a subject with a sanitizer."""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from corcheck.launch.request import Command, Launch
from corcheck.model.cell import Platform
from corcheck.model.evidence import Process, Profiling
from corcheck.model.subject import Settings
from corcheck.product import layout
from corcheck.runtimes import environment
from corcheck.sanitizers import build, options, process
from corcheck.subjects.trial import Trial

_LINK_ORDER = "verify_asan_link_order=0"


def build_of(launch: Launch, directory: Path) -> build.Build | None:
    """A control run gets the sanitizer too, or the profiler would be blamed for what that does."""
    if launch.profiling is Profiling.REFERENCE or not launch.trial:
        return None
    return build_for(launch.trial, launch.platform, launch.settings, directory)


def build_for(
    trial: Trial, platform: Platform, settings: Settings, directory: Path
) -> build.Build | None:
    variables = environment.overridden(
        os.environ, [*trial.settings(platform, directory), *settings]
    )
    return build.of(trial.subject.on(platform).library, platform, variables)


def without_watch(launch: Launch) -> Launch:
    """A sanitizer must have the C library's functions to itself."""
    assert launch.trial
    return dataclasses.replace(launch, trial=dataclasses.replace(launch.trial, watch=()))


def variables(
    launch: Launch, built: build.Build, given: Mapping[str, str], directory: Path
) -> dict[str, str]:
    preferred = {} if isinstance(launch.app, Command) else dict(options.THOROUGH)
    if launch.profiling is not Profiling.LAYERED:
        preferred |= options.WITHOUT_LAYER
    witness = [layout.for_platform(layout.INHERIT, launch.platform)] * ("CORCHECK_WITNESS" in given)
    abort = bool(launch.trial and launch.trial.abort_on_finding)
    return process.variables(
        built, given, launch.platform, directory, ahead=witness, preferred=preferred, abort=abort
    )


def for_children(given: Mapping[str, str]) -> dict[str, str]:
    """Lets a program that has ASan start, though our libraries are preloaded before ASan's."""
    return {"ASAN_OPTIONS": ":".join(filter(None, (_LINK_ORDER, given.get("ASAN_OPTIONS"))))}


def with_reports(launch: Launch, processes: Sequence[Process], directory: Path) -> list[Process]:
    if not (built := build_of(launch, directory)):
        return list(processes)
    said = (
        process.read(built, directory, each.pid, each.ending.status, loaded=each.loaded)
        for each in processes
    )
    return [
        dataclasses.replace(each, sanitized=dataclasses.replace(own, displaced=launch.watched))
        for each, own in zip(processes, said, strict=True)
    ]
