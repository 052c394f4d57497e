"""What only a scenario leaves: the app's own report, and logs to hold against its check file."""

import dataclasses
import hashlib
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.base.text import clipped
from corcheck.checks import exercises, filecheck, pinning
from corcheck.launch import files
from corcheck.launch.request import Launch, Scenario
from corcheck.model.check import CANONICAL, HEAP, OTHER, SUBJECT, TEXT, Check, MalformedCheck
from corcheck.model.evidence import (
    Comparison,
    Exit,
    OtherTrace,
    Profiling,
    Report,
    ScenarioEvidence,
    Turn,
)
from corcheck.model.plan import SURVEY
from corcheck.model.summary import Summary
from corcheck.system import linker
from corcheck.traces import summaries, tool

_MAX_REPORT_BYTES = 1 << 20
_PROBED = re.compile(rb"^ProbeEnter method=(Corpus\.\w+)", re.M)
_ENTRY = re.compile(rb"^(begin|end|finish) ([\w-]+) (\d+) (\d+)\n", re.M)


def report(check: Check, directory: Path) -> Report:
    path, failures, expectations, notes = directory / files.RESULT, [], None, {}
    if path.exists():
        with path.open("rb") as stream:
            lines = stream.read(_MAX_REPORT_BYTES).decode(errors="replace").split("\n")
        for kind, _, rest in (line.partition(" ") for line in lines):
            if kind == "unknown":
                raise MalformedCheck(check.path, check.app_line, rest)
            if kind == "failed":
                failures.append(clipped(rest, 400))
            elif kind in ("unready", "unattached", "undetached"):
                notes[kind] = clipped(rest, 400)
            elif kind == "finished" and rest.isdecimal():
                expectations = int(rest)
    refusal = int(notes.get("unattached", "0"), 16)
    waits = notes.get("unready"), notes.get("undetached")
    return Report(tuple(failures), expectations, *waits, refusal, *_journal(directory))


def _journal(directory: Path) -> tuple[tuple[Turn, ...], frozenset[str]]:
    """apps/Scenarios/Shapes/Journal.cs is the other side."""
    path = directory / files.JOURNAL
    turns: list[Turn] = []
    running: dict[str, int] = {}  # a shape's place in TURNS
    finished = set()
    for what, name, now, failures in _ENTRY.findall(path.read_bytes() if path.exists() else b""):
        shape = name.decode()
        if what == b"begin":
            running[shape] = len(turns)
            turns.append(Turn(shape, int(now), None, slice(int(failures), None)))
        elif what == b"finish":
            finished.add(shape)
        elif (place := running.pop(shape, None)) is not None:
            own = slice(turns[place].failures.start, int(failures))
            turns[place] = dataclasses.replace(turns[place], ended_ns=int(now), failures=own)
    return tuple(turns), frozenset(finished)


def gather(
    launch: Launch,
    said: Report,
    summary: Summary | None,
    ended: Exit,
    output: str,
    variables: Mapping[str, str],
    directory: Path,
) -> ScenarioEvidence:
    assert isinstance(launch.app, Scenario)
    check = launch.app.check
    companion = summaries.read_if_possible(directory / files.COMPANION_TRACE)
    lookup = linker.lookup_failure(output) if ended.loader_failed else None
    comparison = None
    # A check file's lines do not hold for a runtime that an injection has made hostile.
    if summary and summary.ready and not said.unready and launch.plan in (None, SURVEY):
        comparison = _compare(launch.profiling, check, said, directory)
    return ScenarioEvidence(
        check,
        said,
        comparison,
        companion_loaded=bool(companion and companion.ready),
        detach_requested="CORCHECK_DETACH" in variables,
        undefined_symbol=lookup.complaint if lookup else None,
    )


def _compare(
    profiling: Profiling, check: Check, said: Report, directory: Path
) -> Comparison | None:
    is_whole = said.expectations is not None and not said.failures
    try:
        if profiling is Profiling.LAYERED:
            return _of_subject(check, directory, is_whole=is_whole)
        return _of_reference(check, directory) if is_whole else None
    except MalformedCheck:
        raise
    except SetupError as error:  # such as a corrupt trace, which is then kept
        return Comparison(obstacle=str(error))


def _of_subject(check: Check, directory: Path, *, is_whole: bool) -> Comparison:
    if not check.exercises:
        return Comparison()
    tool.write_canonical(directory / files.LAYER_TRACE, log := directory / files.CANONICAL_LOG)
    if (unmet := exercises.unmet(check, log)) or not is_whole:
        return Comparison(unmet=unmet)
    difference = filecheck.difference(check, SUBJECT, log)
    beyond = difference and exercises.difference_beyond_registers(check, log)
    return Comparison(difference=difference, difference_beyond_registers=beyond)


def _of_reference(check: Check, directory: Path) -> Comparison:
    trace, prefixes = directory / files.TRACE, {each.prefix for each in check.directives}
    canonical, text, heap = (
        directory / name for name in (files.CANONICAL_LOG, files.TEXT_LOG, files.HEAP_LOG)
    )
    others = tuple(_other_traces(check, directory))
    tool.write_canonical(trace, canonical)
    if TEXT in prefixes:
        tool.write_text(trace, text)
    try:
        matches = filecheck.verify(check, CANONICAL, canonical)
        matches += filecheck.verify(check, TEXT, text)
        if HEAP in prefixes:
            tool.write_heap(trace, heap)
            filecheck.verify(check, HEAP, heap)
    except filecheck.Mismatch as mismatch:
        return Comparison(difference=str(mismatch), others=others)
    log = canonical.read_bytes()
    return Comparison(
        checked=frozenset(filter(None, map(pinning.event_checked_by, matches))),
        digest=hashlib.sha256(log).hexdigest(),
        probed=frozenset(f"{name.decode()}.dll" for name in _PROBED.findall(log)),
        others=others,
    )


def _other_traces(check: Check, directory: Path) -> Iterator[OtherTrace]:
    """Each later attach's, and then the companion's."""
    later = sorted(directory.glob(f"{files.TRACE}.pid*"), key=lambda path: (len(path.name), path))
    paths = {f"attach {number}": path for number, path in enumerate(later, 2) if check.attaches}
    if check.companion:
        paths["the companion"] = directory / files.COMPANION_TRACE
    for number, (name, path) in enumerate(paths.items(), 1):
        if not path.exists():
            yield OtherTrace(name, None)
            continue
        suffix = f".{number}" * (number > 1)
        trace = path.replace(directory / f"{files.OTHER_TRACE}{suffix}")
        tool.write_canonical(trace, log := directory / f"{files.OTHER_LOG}{suffix}")
        yield OtherTrace(name, summaries.read(trace), filecheck.difference(check, OTHER, log))
