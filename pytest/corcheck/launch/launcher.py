"""Runs an app once, and gathers what it left."""

import contextlib
import dataclasses
import functools
import os
import shlex
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.launch import (
    files,
    notes,
    roll_call,
    sanitizing,
    scenario_evidence,
    start,
    unloaded,
    vigil,
    witness,
)
from corcheck.launch.attacher import Attacher
from corcheck.launch.census import Census, Member
from corcheck.launch.identities import Identities
from corcheck.launch.leftovers import Leftovers
from corcheck.launch.request import Command, Launch, Scenario
from corcheck.model.cell import WINDOWS
from corcheck.model.ending import Ending
from corcheck.model.evidence import Evidence, Exit, Process, Profiling
from corcheck.model.summary import Summary
from corcheck.runtimes import windows
from corcheck.subjects import own_launcher
from corcheck.system import linker, process
from corcheck.system.files import last_lines
from corcheck.system.wine import paths, server
from corcheck.traces import room, summaries


def run(launch: Launch, directory: Path) -> Evidence:
    """DIRECTORY is made, and takes the run's files."""
    directory.mkdir()
    room.require(directory)
    loaded = launch.subject if launch.has_subject else None
    own_launcher.require_running(loaded)
    begun = start.of(launch, directory)
    windows.require_directory(launch.platform, begun.directory)
    is_layered = launch.profiling is Profiling.LAYERED
    named = f"{files.LAYER_TRACE}.pid" if is_layered else linker.LOG_PREFIX
    census = Census(directory, named, launch.platform)
    identities = Identities(directory, launch.platform)
    leftovers = Leftovers(identities, census if is_layered else None, launch.stop.grace)
    watcher = vigil.of(launch, begun.timeout, directory, census)
    with _attaching(launch, begun.variables, directory) as (variables, attacher):
        started = time.monotonic()
        given = windows.variables(launch.platform, variables, os.environ)
        ended = _execute(launch, begun, given, census, leftovers, watcher, identities)
        seconds = round(time.monotonic() - started, 3)
    ended = identities.as_app_knows(ended)
    server.require_running()
    windows.recode(launch.platform, directory / files.OUTPUT)
    own_launcher.require_running(loaded)
    if isinstance(launch.app, Scenario):
        room.require(directory)  # its app fails if it cannot write its result
    refusals = attacher.refusals() if attacher else {}
    output, scenario = last_lines(directory / files.OUTPUT), None

    if isinstance(launch.app, Scenario):
        report = scenario_evidence.report(launch.app.check, directory)
        processes = [_only_process(launch, ended, report.refusal, directory)]
        scenario = scenario_evidence.gather(
            launch, report, processes[0].summary, ended, output, variables, directory
        )
    elif launch.profiling is Profiling.DIRECT and not launch.platform.logs_loads:
        processes = list(_unlogged_processes(launch, identities))
    elif launch.has_subject:
        processes = list(_processes(launch, census.members(), refusals, directory))
    elif launch.profiling is Profiling.BARE and isinstance(launch.app, Command):
        processes = [Process(life.pid) for life in witness.lives(directory)]
    else:
        processes = [_only_process(launch, ended, 0, directory)]
    lives = witness.lives(directory)
    traceless = [life for life in lives if all(life.pid != each.pid for each in processes)]
    processes = list(_with_endings(launch, processes, lives, ended, leftovers, directory))
    processes = watcher.with_proof(processes) if watcher else processes

    processes = sanitizing.with_reports(launch, processes, directory)
    is_fault = bool(launch.has_subject and launch.subject and launch.subject.fault)
    all_loaded = bool(processes) and all(each.loaded for each in processes)
    if launch.has_subject and not all_loaded:
        room.require(directory)  # a layer with no room for its trace cannot say so
    own = _own_traces(directory) if is_fault or (is_layered and not all_loaded) else []
    without = [life for life in lives if not any(p.loaded and p.pid == life.pid for p in processes)]
    went_well = all_loaded and ended.status == 0
    if_refused, if_opened = unloaded.misfits(launch, variables, went_well=went_well)
    return Evidence(
        launch.profiling,
        directory,
        shlex.join(launch.app.words if isinstance(launch.app, Command) else begun.words),
        ended,
        watcher.seconds if watcher else begun.timeout,
        seconds,
        output,
        tuple(processes),
        scenario,
        launch.stop,
        os=launch.platform.os,
        outsiders=unloaded.outsiders(launch, traceless),
        attached=launch.attaches_subject,
        abort_on_finding=bool(launch.trial and launch.trial.abort_on_finding),
        obstacles=() if all_loaded else unloaded.obstacles(launch, variables, without),
        bypasses=tuple(unloaded.bypasses(launch, traceless)),
        if_refused=if_refused,
        if_opened=if_opened,
        refusals=tuple(refusals.items()),
        fault_missed=is_fault and not any(summary.fault_fired for summary in own),
        own_errors=tuple(error for summary in own for error in summary.errors),
    )


@contextlib.contextmanager
def _attaching(
    launch: Launch, variables: dict[str, str], directory: Path
) -> Iterator[tuple[dict[str, str], Attacher | None]]:
    """The variables to start with. A scenario's app attaches the profiler by itself."""
    if isinstance(launch.app, Scenario) or not launch.attaches_subject:
        yield variables, None
        return
    attacher = Attacher(variables, launch.platform, directory)
    with attacher.serving() as port:
        yield variables | port, attacher


def _execute(
    launch: Launch,
    begun: start.Start,
    variables: dict[str, str],
    census: Census,
    leftovers: Leftovers,
    watcher: vigil.Vigil | None,
    identities: Identities,
) -> Exit:
    app, last_look = launch.app, functools.partial(roll_call.take, identities)
    if isinstance(app, Command) and app.on_terminal:
        watch = census.look if launch.has_subject else None
        return process.run_on_terminal(
            begun.words,
            variables,
            begun.timeout,
            watch,
            stdin=app.stdin,
            stop=launch.stop,
            linger=leftovers.linger,
            last_look=last_look,
        )
    return process.run_isolated(
        begun.words,
        variables,
        identities.directory / files.OUTPUT,
        None if watcher else begun.timeout or start.DEFAULT_TIMEOUT,
        begun.directory,
        core_dump=bool(launch.trial and launch.trial.abort_on_finding),
        stop=launch.stop,
        linger=None if isinstance(app, Scenario) else leftovers.linger,
        last_look=last_look,
        is_over=watcher.is_over if watcher else None,
    )


def _only_process(launch: Launch, ended: Exit, refusal: int, directory: Path) -> Process:
    log = directory / f"{linker.LOG_PREFIX}{ended.pid}"
    if launch.alone and launch.has_subject and launch.subject and not launch.platform.logs_loads:
        kept = launch.subject.library.resolve() in _mapped(launch, directory / files.MAPPINGS)
        # musl unloads nothing, and a DLL can pin itself.
        return Process(ended.pid, kept_library=kept, pinned_library=kept)
    if launch.alone and launch.has_subject and launch.subject and log.exists():
        kept = linker.read_log(log, launch.subject.library)[1]
        pinned = kept and linker.may_be_pinned(log, launch.subject.library)
        return Process(ended.pid, kept_library=kept, pinned_library=pinned)
    name = {Profiling.REFERENCE: files.TRACE, Profiling.LAYERED: files.LAYER_TRACE}
    if launch.profiling not in name or not (trace := directory / name[launch.profiling]).exists():
        return Process(ended.pid, refusal=refusal)
    return Process(ended.pid, None, *_read(trace), refusal=refusal)


def _mapped(launch: Launch, copy: Path) -> set[Path]:
    """apps/Runner/Result.cs is the other side."""
    if launch.platform.os != WINDOWS:
        return {Path(each.file) for each in linker.read_mappings(copy)}
    listed = copy.read_text("utf-8").split("\n") if copy.exists() else []
    return {Path(paths.on_host(each)).resolve() for each in listed}


def _processes(
    launch: Launch, members: list[Member], refusals: Mapping[int, int], directory: Path
) -> Iterator[Process]:
    assert launch.subject
    has_main = {each.pid: each.has_main_profiler for each in notes.read(directory)}
    survivors = {member.pid for member in members if member.is_running}
    for member in members:
        running, refusal = member.pid in survivors, refusals.get(member.pid, 0)
        if launch.profiling is Profiling.LAYERED:
            yield Process(member.pid, member.command, *_read(member.file), running, refusal)
        else:
            opened, kept = linker.read_log(member.file, launch.subject.library)
            if opened:
                is_unproven = kept and launch.probed and not has_main.get(member.pid)
                pinned = is_unproven and linker.may_be_pinned(member.file, launch.subject.library)
                yield Process(
                    member.pid,
                    member.command,
                    running=running,
                    kept_library=kept,
                    pinned_library=pinned,
                    may_be_refused=is_unproven and member.pid in has_main,
                )


def _unlogged_processes(launch: Launch, identities: Identities) -> Iterator[Process]:
    """With no layer and no log of the loader's, only the probe can prove a load."""
    assert launch.subject
    directory = identities.directory
    if not launch.probed:  # a control run
        yield from (Process(life.pid) for life in witness.lives(directory))
    probed = [noted for noted in notes.read(directory) if noted.has_library]
    for life in witness.lives(directory) if launch.probed else []:
        # A crash in the subject's start comes before the probe's.
        if life.crashed_with(launch.subject.library) and all(life.pid != e.pid for e in probed):
            yield Process(life.pid, kept_library=True)
    for each in probed:
        is_unproven = not each.has_main_profiler
        yield Process(
            each.pid,
            running=identities.is_running(each.pid),
            kept_library=True,
            pinned_library=is_unproven,
            may_be_refused=is_unproven,
        )


def _with_endings(
    launch: Launch,
    processes: list[Process],
    lives: list[witness.Life],
    ended: Exit,
    leftovers: Leftovers,
    directory: Path,
) -> Iterator[Process]:
    subject = launch.subject.library if launch.subject else None
    ended = dataclasses.replace(ended, overdue=(*ended.overdue, *leftovers.overdue))
    for each in processes:
        life = next((life for life in lives if life.pid == each.pid), witness.Life(each.pid))
        lives = [other for other in lives if other is not life]
        ending = witness.ending(life, ended, directory, subject)
        # One that has crashed, or that we have killed, may take a moment to go.
        running = each.running and (ending.status is None or ending.status >= 0)
        yield dataclasses.replace(
            each,
            command=life.command or each.command,
            running=running,
            ending=Ending() if running else ending,
            stuck=leftovers.stuck.get(each.pid, ()),
            major=_major(launch, each, life),
            is_sdk=life.is_sdk,
            is_build_server=life.is_build_server,
        )


def _major(launch: Launch, process: Process, life: witness.Life) -> int | None:
    """The file's own version comes last, since a private build of the runtime may have any."""
    if not (isinstance(launch.app, Command) and (lent := launch.app.runtime)):
        return None
    if process.summary:
        return process.summary.runtime_major
    is_lent = life.runtime and life.runtime.resolve().parent == lent.framework.resolve()
    return lent.major if is_lent else life.major


def _read(trace: Path) -> tuple[Path, Summary | None, str]:
    try:
        summary = summaries.read(trace)
        if not (summary.complete or summary.ready or summary.findings):  # it cannot say who loaded
            return trace, None, f"cannot write {trace}: {summary.stop_reason}"
        return trace, summaries.with_sources(summary), ""
    except SetupError as error:
        return trace, None, str(error)


def _own_traces(directory: Path) -> list[Summary]:
    """Our own profilers, as subjects, say there whether a fault fired and why they failed."""
    found = map(summaries.read_if_possible, sorted(directory.glob(f"{files.TRACE}*")))
    return [summary for summary in found if summary]
