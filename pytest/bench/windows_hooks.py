"""What a call costs on Windows with each kind of hook. ci/bench runs this."""

import dataclasses
import functools
import sys
import tempfile
from pathlib import Path

import measure
from measure import judge, medians, run_chosen

from corcheck.launch import files
from corcheck.model.cell import WINDOWS_X64
from corcheck.model.evidence import Profiling
from corcheck.product import events
from corcheck.runtimes import dotnet, packs
from corcheck.traces import tool

CALLS = 7_049_155 + 3


def call_nanoseconds(hooks: str) -> float:
    """HOOKS is none, record, timed, checked, or a kind that the library of empty hooks knows."""
    is_recording = hooks in ("record", "timed")
    if is_recording:
        settings = {"CORCHECK_EVERY_CALL": "1", "CORCHECK_INCLUDE": "Bench.*"}
        settings["CORCHECK_TIME"] = "1" if hooks == "timed" else ""
    else:
        settings = {"CORCHECK_HOOKS": "3" if hooks == "checked" else hooks, "CORCHECK_TRACE": ""}
    how = {"none": Profiling.BARE, "checked": Profiling.LAYERED}.get(hooks, Profiling.DIRECT)
    app = measure.app("Bench.Calls", events.mask(["calls", "exceptions"]))
    app = dataclasses.replace(app, runtime=packs.get(str(dotnet.DEFAULT_MAJOR), WINDOWS_X64))
    launch = measure.launch(app, how, settings, "reference" if is_recording else "empty_hooks")
    with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
        evidence = measure.run(launch, Path(scratch, "run"))
        trace = evidence.directory / files.TRACE
        if is_recording and int(tool.render("counts", trace).split()[0]) != CALLS:
            sys.exit("corcheck: the benchmark's trace lacks calls")
        return float(evidence.output)


def hooks() -> bool:
    kinds = ("none", "count", "3WithInfo", "record", "timed", "checked")
    measures = (functools.partial(call_nanoseconds, kind) for kind in kinds)
    none, floor, with_info, record, timed, checked = medians(7, *measures)
    print(f"a call on Windows with no hooks: {none:.1f} ns; with hooks that count: {floor:.1f} ns")
    print(f"with checked hooks: {checked:.1f} ns; recording with time: {timed:.1f} ns")
    figures = f"{record:.1f} ns a call against {with_info:.1f} ns"
    return judge("recording, against empty WithInfo hooks", figures, record / with_info, 0.5)


if __name__ == "__main__":
    run_chosen(hooks)
