"""Runs an app once, and gathers what it left."""

import contextlib
import shlex
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.launch import files, scenario_evidence, start
from corcheck.launch.attacher import Attacher
from corcheck.launch.census import Census, Member
from corcheck.launch.request import Command, Launch, Scenario
from corcheck.model.evidence import Evidence, Exit, Process, Profiling
from corcheck.model.finding import Finding
from corcheck.model.summary import Summary
from corcheck.product import catalogue, layout
from corcheck.subjects import activation
from corcheck.system import linker, process, procfs
from corcheck.system.files import last_lines
from corcheck.traces import summaries


def run(launch: Launch, directory: Path) -> Evidence:
    """DIRECTORY is made, and takes the run's files."""
    directory.mkdir()
    begun = start.of(launch, directory)
    is_layered = launch.profiling is Profiling.LAYERED
    census = Census(directory, f"{files.LAYER_TRACE}.pid" if is_layered else linker.LOG_PREFIX)
    with _attaching(launch, begun.variables, directory) as (variables, attacher):
        started = time.monotonic()
        ended = _execute(launch, begun, variables, census, directory)
        seconds = round(time.monotonic() - started, 3)
    refusals = attacher.refusals() if attacher else {}
    output, scenario = last_lines(directory / files.OUTPUT), None

    if isinstance(launch.app, Scenario):
        report = scenario_evidence.report(launch.app.check, directory)
        processes = [_only_process(launch, ended, report.refusal, directory)]
        scenario = scenario_evidence.gather(
            launch, report, processes[0].summary, ended, output, variables, directory
        )
    elif launch.has_subject:
        processes = list(_processes(launch, census.members(), refusals))
    else:
        processes = [_only_process(launch, ended, 0, directory)]

    is_fault = bool(launch.has_subject and launch.subject and launch.subject.fault)
    all_loaded = bool(processes) and all(each.loaded for each in processes)
    own = _own_traces(directory) if is_fault or (is_layered and not all_loaded) else []
    return Evidence(
        launch.profiling,
        directory,
        shlex.join(begun.words),
        ended,
        begun.timeout,
        seconds,
        output,
        tuple(processes),
        scenario,
        attached=launch.attaches_subject,
        abort_on_finding=bool(launch.trial and launch.trial.abort_on_finding),
        obstacles=() if all_loaded else _obstacles(launch, variables),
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
    attacher = Attacher(variables, directory)
    with attacher.serving() as port:
        yield variables | port, attacher


def _execute(
    launch: Launch, begun: start.Start, variables: dict[str, str], census: Census, directory: Path
) -> Exit:
    if isinstance(launch.app, Command) and launch.app.on_terminal:
        watch = census.look if launch.has_subject else None
        return process.run_on_terminal(begun.words, variables, begun.timeout, watch)
    return process.run_isolated(
        begun.words,
        variables,
        directory / files.OUTPUT,
        begun.timeout or start.DEFAULT_TIMEOUT,
        begun.directory,
        core_dump=bool(launch.trial and launch.trial.abort_on_finding),
    )


def _only_process(launch: Launch, ended: Exit, refusal: int, directory: Path) -> Process:
    name = {Profiling.REFERENCE: files.TRACE, Profiling.LAYERED: files.LAYER_TRACE}
    if launch.profiling not in name or not (trace := directory / name[launch.profiling]).exists():
        return Process(ended.pid, refusal=refusal)
    return Process(ended.pid, None, *_read(trace), refusal=refusal)


def _processes(
    launch: Launch, members: list[Member], refusals: Mapping[int, int]
) -> Iterator[Process]:
    assert launch.subject
    survivors = {member.pid for member in members if procfs.is_running(member.pid)}
    for member in members:
        if launch.profiling is Profiling.LAYERED:
            running, refusal = member.pid in survivors, refusals.get(member.pid, 0)
            yield Process(member.pid, member.command, *_read(member.file), running, refusal)
        else:
            opened, kept = linker.read_log(member.file, launch.subject.library)
            if opened:
                yield Process(member.pid, member.command, kept_library=kept)


def _read(trace: Path) -> tuple[Path, Summary | None, str]:
    try:
        return trace, summaries.with_sources(summaries.read(trace)), ""
    except SetupError as error:
        return trace, None, str(error)


def _own_traces(directory: Path) -> list[Summary]:
    """Our own profilers, as subjects, say there whether a fault fired and why they failed."""
    found = map(summaries.read_if_possible, sorted(directory.glob(f"{files.TRACE}*")))
    return [summary for summary in found if summary]


def _obstacles(launch: Launch, variables: Mapping[str, str]) -> tuple[Finding, ...]:
    # The runtime answers an attach, so there nothing has to be guessed.
    if not (launch.has_subject and launch.subject) or launch.attaches_subject:
        return ()
    layer, library = str(layout.twin(layout.LAYER, launch.arch)), str(launch.subject.library)
    meant = {name: library if value == layer else value for name, value in variables.items()}
    causes = [
        *activation.wrong_prefixes(meant),
        *activation.obstacles(activation.respelled(meant), launch.subject),
    ]
    return tuple(catalogue.finding(cause.rule, cause.message) for cause in causes)
