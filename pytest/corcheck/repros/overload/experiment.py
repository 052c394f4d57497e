"""Runs every variant's server side by side, and gives each the load in turn."""

import contextlib
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.base.text import tell
from corcheck.launch import files, notes
from corcheck.launch.request import Command, Launch
from corcheck.launch.start import with_profiler
from corcheck.model.evidence import Profiling
from corcheck.model.subject import Settings
from corcheck.product import layout
from corcheck.repros.overload import load, server
from corcheck.repros.overload.figures import Measured
from corcheck.repros.overload.server import Server
from corcheck.runtimes import environment
from corcheck.subjects.trial import Trial
from corcheck.traces import summaries

NONE, BASIC, DECLINING, ACCEPTING = "none", "basic-gc", "monitor-gc-notimpl", "monitor-gc-ok"
SKIPPING, SUBJECT = "monitor-gc-skip", "subject"
FIRST_RUNTIME_TO_SKIP = 11
GC_KINDS = ("server", "workstation")

_ROUNDS = 3
_HEAP_STEPS = 4
_WARM_UP_SECONDS = 0.2


@dataclass(frozen=True)
class Experiment:
    command: list[str]
    major: int  # of the command's runtime
    trial: Trial | None
    settings: Settings
    scratch: Path
    port: int  # the first; 0 for any
    rate: int
    seconds: float  # of load, for all variants under one kind of GC
    objects: int

    def run(self, gc: str) -> list[Measured]:
        names = [NONE, BASIC, DECLINING, ACCEPTING]
        names += [SKIPPING] if self.major >= FIRST_RUNTIME_TO_SKIP else []
        names += [SUBJECT] if self.trial else []
        found = [Measured(name, gc) for name in names]
        with contextlib.ExitStack() as stack:
            _tell(f"{gc} GC: starting {len(names)} servers")
            servers = [
                stack.enter_context(self._start(name, gc, self.port and self.port + number))
                for number, name in enumerate(names)
            ]
            for each, name in zip(servers, names, strict=True):
                self._await(each, name, gc)
            pairs = list(zip(servers, found, strict=True))
            _tell(f"{gc} GC: growing the heaps")
            self._grow_heaps(pairs)
            self._apply_load(pairs, gc)
            for each, measured in pairs:
                measured.background_gc = bool(each.ask("/background-gc"))
        if self.trial:
            _tell(f"{gc} GC: counting the subject's callbacks under the layer")
            self._watch_subject(found[-1])
        return found

    @contextlib.contextmanager
    def _start(
        self, name: str, gc: str, port: int, how: Profiling = Profiling.DIRECT
    ) -> Iterator[Server]:
        directory = Path(tempfile.mkdtemp(dir=self.scratch))
        variables = environment.for_scenario(os.environ) | {
            "DOTNET_gcServer": str(int(gc == "server")),
            "DOTNET_gcConcurrent": "1",
            "DOTNET_GCDynamicAdaptationMode": "0",
            # Otherwise the size of the CPU's cache decides how often it collects.
            "DOTNET_GCgen0size": "0x4000000",
        }
        if name == SUBJECT and self.trial:
            launch = Launch(Command(self.command), how, self.trial, self.settings)
            variables = with_profiler(launch, variables, directory)
        elif name != NONE:
            watcher = layout.Profiler(layout.library("corcheck_gc_watcher"), layout.REFERENCE.clsid)
            variables |= environment.of_our_profiler(watcher, directory / files.TRACE, 0)
            variables["CORCHECK_GC_VARIANT"] = name
        variables, title = notes.with_stopwatch(variables, directory), f"the server of {name}"
        with server.started(title, self.command, port, variables, directory) as started:
            yield started

    def _await(self, each: Server, name: str, gc: str) -> None:
        each.await_start(self.trial.subject.longest_wait if self.trial else 0)
        if each.ask("/server-gc") != (gc == "server"):
            raise SetupError(f"the runtime did not use {gc} GC; it needs two processors")
        if name == SUBJECT and self.trial and not each.has_mapped(self.trial.subject.library):
            raise SetupError("the profiler did not load in the server; corcheck doctor says why")

    def _grow_heaps(self, pairs: Sequence[tuple[Server, Measured]]) -> None:
        for step in range(1, _HEAP_STEPS + 1):
            for each, measured in pairs:
                live = each.ask(f"/stock?objects={self.objects * step // _HEAP_STEPS}")
                start = time.monotonic()
                each.ask("/collect")
                pauses = each.pauses(start, time.monotonic())
                measured.by_heap += [(live, (b - a) * 1e3) for a, b in pauses[:1]]

    def _apply_load(self, pairs: Sequence[tuple[Server, Measured]], gc: str) -> None:
        for each, _ in pairs:
            load.drive(each, self.rate, _WARM_UP_SECONDS)
        before = [_callbacks(each.directory / files.TRACE) for each, _ in pairs]
        for number in range(_ROUNDS):
            _tell(f"{gc} GC: load, round {number + 1} of {_ROUNDS}")
            for each, measured in (*pairs[number:], *pairs[:number]):
                burst = load.drive(each, self.rate, self.seconds / _ROUNDS / len(pairs))
                measured.bursts.append(burst)
                measured.pauses.append(each.pauses(burst.start, burst.end))
        for (each, measured), earlier in zip(pairs, before, strict=True):
            if measured.name != SUBJECT:
                measured.callbacks = _since(earlier, _callbacks(each.directory / files.TRACE))

    def _watch_subject(self, measured: Measured) -> None:
        """In a run of its own, since the layer would add to the latency."""
        with self._start(SUBJECT, measured.gc, self.port, Profiling.LAYERED) as each:
            self._await(each, SUBJECT, measured.gc)
            each.ask(f"/stock?objects={self.objects}")
            before = _callbacks(each.directory / files.LAYER_TRACE)
            each.ask("/collect")
            measured.callbacks = _since(before, _callbacks(each.directory / files.LAYER_TRACE))
        found = summaries.read(each.directory / files.LAYER_TRACE).findings
        measured.advice = [f"{f.rule.id}: {f.message}" for f in found if f.rule.family == "cost"]


def _callbacks(file: Path) -> dict[str, int]:
    summary = summaries.read_if_possible(file)
    return summary.tally.calls("callback") if summary else {}


def _since(before: dict[str, int], now: dict[str, int]) -> dict[str, int]:
    return {k: count - before.get(k, 0) for k, count in now.items() if count > before.get(k, 0)}


def _tell(progress: str) -> None:
    tell([progress])
