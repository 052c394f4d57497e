"""Reads traces through corcheck-trace, the one program that knows their format."""

import dataclasses
import json
import os
import re
import signal
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, NoReturn

from corcheck import layout
from corcheck.errors import SetupError
from corcheck.tally import Counters
from corcheck.text import describe_exit, listed

FORMATS = ("text", "canonical", "tree", "counts", "chrome", "speedscope", "heap")
_THREADS_SHOWN = 16


@dataclass(frozen=True)
class Summary:
    ready: bool  # Initialize succeeded
    finished: bool  # Shutdown was seen
    complete: bool  # recording never stopped for lack of space
    fault_fired: bool
    errors: list[str]  # what the profiler itself reported
    events: dict[str, int]
    in_progress: list[dict[str, str]]  # callbacks that never returned: thread, event
    invariants: dict[str, int]  # how often each was checked
    violations: list[str]  # the first few
    violation_count: int
    runtime: str | None  # its version
    stop_reason: str | None = None  # unless it is complete

    # Only in the layer's traces.
    mask: str | None = None
    counters: Counters = field(default_factory=dict)
    findings: list[dict[str, Any]] = field(default_factory=list)

    @property
    def runtime_major(self) -> int | None:
        major = re.search(r"\d+", self.runtime or "")
        return int(major[0]) if major else None

    @property
    def asked_to_detach(self) -> bool:
        return any(key.endswith("::RequestProfilerDetach") for key in self.counters)

    def describe_in_progress(self) -> str:
        by_thread: dict[str, list[str]] = {}
        for call in self.in_progress:
            by_thread.setdefault(call["thread"], []).append(call["event"])
        calls = [f"{' > '.join(events)} on thread {name}" for name, events in by_thread.items()]
        if not calls:
            return "no callback was in progress"
        return f"in progress: {listed(calls, _THREADS_SHOWN)}"


def summarize(trace: Path) -> Summary:
    fields = json.loads(_run_tool("summary", trace, subprocess.PIPE).decode(errors="replace"))
    known = {each.name for each in dataclasses.fields(Summary)}
    return Summary(**{name: value for name, value in fields.items() if name in known})


def summarize_if_readable(trace: Path) -> Summary | None:
    try:
        return summarize(trace) if trace.exists() else None
    except SetupError:
        return None


def write_canonical(trace: Path, log: Path) -> None:
    with log.open("wb") as output:
        _run_tool("canonical", trace, output)


def write_text(trace: Path, log: Path) -> None:
    """The text view without its sequence numbers, which no check file could predict."""
    numbered = log.with_suffix(".numbered")
    with numbered.open("wb") as output:
        _run_tool("text", trace, output)
    sequence = re.compile(rb"^(?:\d+|-) ")
    with numbered.open("rb") as lines, log.open("wb") as output:
        output.writelines(sequence.sub(b"", line) for line in lines)
    numbered.unlink()


def show(trace: str, view: str) -> NoReturn:
    tool = layout.built(layout.TRACE_TOOL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and `| head` needs it
    os.execv(tool, [tool.name, view, trace])


def _run_tool(view: str, trace: Path, output: IO[bytes] | int) -> bytes:
    tool = subprocess.run(
        [layout.built(layout.TRACE_TOOL), view, trace],
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=subprocess.PIPE,
        check=False,
    )
    if tool.returncode != 0:
        cause = tool.stderr.decode(errors="replace").strip().removeprefix("corcheck: ")
        raise SetupError(cause or f"corcheck-trace ended with {describe_exit(tool.returncode)}")
    return tool.stdout
