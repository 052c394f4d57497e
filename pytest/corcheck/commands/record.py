"""`corcheck record`: any app under the reference profiler. Our own lines go to stderr."""

import argparse
import os
import re
from pathlib import Path

from corcheck.base import outfile
from corcheck.base.errors import SetupError, Status
from corcheck.base.text import counted, short_path, tell
from corcheck.commands.record_file import NO_ROOM, TraceFile
from corcheck.judge import recording
from corcheck.launch import identities
from corcheck.model.evidence import Exit
from corcheck.model.finding import Finding
from corcheck.model.summary import Summary
from corcheck.product import events, layout
from corcheck.reports import closing, json_report
from corcheck.runtimes import environment, lending, windows
from corcheck.runtimes.dotnet import Runtime
from corcheck.session import lent_runtime
from corcheck.system import host, process
from corcheck.traces import summaries

_UNITS = {"": 1, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30}
_LEAST_SIZE = 1 << 20


def main(arguments: argparse.Namespace) -> int:
    if not arguments.command:
        raise SetupError("record needs a command: corcheck record -o FILE -- COMMAND...")
    target = TraceFile(arguments.output)
    runtime = lent_runtime.of(arguments.command, vars(arguments))
    variables = _variables(arguments, target.path, runtime)
    json_file = Path(arguments.json) if arguments.json else None
    if json_file and outfile.is_same(json_file, target.path):
        raise SetupError(f"{json_file} is named for both the trace and the report")
    inputs = outfile.named_by(arguments.command)
    if any(outfile.is_same(target.path, each) for each in inputs):
        raise target.refusal("it is an input of the command; name another file for the trace")
    outfile.claim(json_file, inputs=inputs)
    with target.reserved():
        return _record(arguments, variables, runtime, target, json_file)


def _record(
    arguments: argparse.Namespace,
    variables: dict[str, str],
    runtime: Runtime | None,
    target: TraceFile,
    json_file: Path | None,
) -> int:
    summary, worthless = None, False
    target.make_way()
    try:
        ended = _run(arguments, variables, runtime)
        summary = _read(target, ended)
        worthless = not (summary and (summary.ready or _was_killed(ended)))
    except SetupError:
        worthless = True
        raise
    finally:  # a late Ctrl-C must not cost the new trace
        recorded = target.path.exists() and not worthless
        target.settle(recorded=recorded)

    findings = recording.findings(ended, summary, arguments.timeout)
    children = target.new_children()
    _tell(ended, summary if recorded else None, target.path, children, findings)
    if recorded and "args" in events.parse(arguments.events):
        tell(["with args, calls that the JIT inlined are not recorded; counts may be low"])
    lending.require_used(runtime, [summary.runtime_major] if summary else [])
    if json_file:
        document = {
            "command": arguments.command,
            "app_exit": ended.code,
            "trace": str(target.path) if recorded else None,
            "finished": bool(summary and summary.finished),
            "complete": bool(summary and summary.complete),
            "events": summary.events if summary else {},
            "errors": summary.errors if summary else [],
            "children": [str(child) for child in children],
            "findings": [json_report.finding_alone(finding) for finding in findings],
        }
        outfile.write_json(json_file, document)

    if ended.interrupt:
        return 128 + ended.interrupt
    if any(finding.fails for finding in findings):
        return Status.FAILED
    return Status.NOTHING_TESTED if findings else Status.PASSED


def _run(arguments: argparse.Namespace, variables: dict[str, str], runtime: Runtime | None) -> Exit:
    words = lending.command(runtime, arguments.command, witnessed=True)
    with identities.witnessed(runtime.platform if runtime else host.platform()) as (added, known):
        return known(process.run_on_terminal(words, variables | added, arguments.timeout))


def _read(target: TraceFile, ended: Exit) -> Summary | None:
    """None if no process loaded the profiler. That must not be said of one that had no room."""
    if not target.path.exists() or _is_empty(target.path):
        target.require_room()
        if target.path.exists() and not _was_killed(ended):
            raise target.refusal(f"when the app started, {NO_ROOM}")
        return None
    summary = summaries.read(target.path)
    if not (summary.ready or summary.complete):
        raise target.refusal(summary.stop_reason)
    return summary


def _is_empty(trace: Path) -> bool:
    """The profiler leaves it so if it cannot have the first page."""
    return trace.stat().st_size == 0


def _variables(
    arguments: argparse.Namespace, trace_path: Path, runtime: Runtime | None
) -> dict[str, str]:
    groups = events.parse(arguments.events)
    if (arguments.include or arguments.exclude) and "calls" not in groups:
        raise SetupError("--include and --exclude choose the methods for calls; add it to --events")
    if "" in arguments.include + arguments.exclude:
        raise SetupError("an --include or --exclude pattern is empty")
    if set(groups) == {"time"}:
        raise SetupError("time stamps other events; use --events calls,time")

    variables = environment.for_users_app(host.initial_variables())
    if runtime:
        variables = lending.variables(runtime, arguments.command, variables)
    if "calls" in groups:
        groups.append("exceptions")  # a frame that one ends gets no hook
        variables["CORCHECK_EVERY_CALL"] = "1"
        variables["DOTNET_TailCallLoopOpt"] = "0"  # recursion turned into a loop gets no hooks
    if "time" in groups:
        variables["CORCHECK_TIME"] = "1"
    if arguments.max_size is not None:
        variables["CORCHECK_MAX_SIZE"] = str(_size(arguments.max_size))
    mask, platform = events.mask(groups), runtime.platform if runtime else host.platform()
    variables |= environment.of_our_profiler(layout.REFERENCE, trace_path, mask, platform)
    if {"heap", "references"} & set(groups):
        variables["CORCHECK_HEAP_MAP"] = "references" if "references" in groups else "1"
    for group in groups:
        variables |= events.SETTINGS.get(group, {})
    if arguments.deterministic:
        variables |= environment.DETERMINISTIC
    patterns = {"CORCHECK_INCLUDE": arguments.include, "CORCHECK_EXCLUDE": arguments.exclude}
    variables |= {name: "\n".join(lines) for name, lines in patterns.items() if lines}
    windows.require_directory(platform, Path.cwd())
    return windows.variables(platform, variables, os.environ)


def _size(text: str) -> int:
    parts = re.fullmatch(r"([0-9]{1,18})([KMG]?)", text.upper())
    if not parts:
        raise SetupError(f"--max-size takes bytes, or a number and K, M or G, not {text!r}")
    size = int(parts[1]) * _UNITS[parts[2]]
    if size < _LEAST_SIZE:
        raise SetupError(f"--max-size must be at least 1M, not {text}")
    return size


def _was_killed(ended: Exit) -> bool:
    return ended.status is None or ended.status < 0


def _tell(
    ended: Exit,
    summary: Summary | None,
    path: Path,
    children: list[Path],
    findings: list[Finding],
) -> None:
    lines = [closing.describe_command(ended)]
    if summary:
        lines.append(f"{counted(sum(summary.events.values()), 'event')} in {short_path(path)}")
        lines += [f"the profiler reported: {error}" for error in summary.errors]
        if not summary.complete:
            lines.append(f"the trace is incomplete: recording stopped: {summary.stop_reason}")
        elif not summary.finished:
            lines.append(f"the trace is unfinished; {summary.describe_in_progress()}")
    for child in children:
        lost = f", is empty: {NO_ROOM}" if _is_empty(child) else ""
        lines.append(f"a child process's trace{',' if lost else ':'} {short_path(child)}{lost}")
    lines += [f"{finding.rule.id}: {finding.message}" for finding in findings]
    tell(lines)
