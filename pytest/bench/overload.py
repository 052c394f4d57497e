"""The targets of `repro gc-overload` and of `overhead`, with their default settings."""

import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from measure import judge, run_chosen

from corcheck.product import layout
from corcheck.runtimes import dotnet

TARGET_SECONDS = 60
LEAST_RATIO = 5
OVERHEAD_SECONDS = 120
MOST_FALSE_COST = 0.02  # the probe, and the loading of any library, cost a little
MOST_UNEXPLAINED = 0.5


def _timed(*words: object) -> tuple[Any, float]:
    """The JSON report of a corcheck command, and its seconds."""
    with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
        report, started = Path(scratch, "report.json"), time.monotonic()
        command = [layout.LAUNCHER, words[0], "--json", report, *words[1:]]
        subprocess.run(list(map(str, command)), capture_output=True, check=True)
        return json.loads(report.read_text()), time.monotonic() - started


def overload() -> bool:
    report, seconds = _timed("repro", "gc-overload")
    figures = f"{seconds:.0f} s against the {TARGET_SECONDS} s allowed"
    met = judge("repro gc-overload", figures, seconds / TARGET_SECONDS, 1)
    return met & _cures("basic-gc", report)


def skipped_class_counts() -> bool:
    report, _ = _timed("repro", "gc-overload", f"--runtime={max(dotnet.MAJORS)}")
    return _cures("monitor-gc-skip", report)


def _cures(variant: str, report: Any) -> bool:
    p99 = {(each["gc"], each["name"]): each["p99_ms"] for each in report["variants"]}
    met = True
    for gc in ("server", "workstation"):
        cured, declining = p99[gc, variant], p99[gc, "monitor-gc-notimpl"]
        figures = f"{cured:.1f} ms for {variant}, {declining:.1f} ms for monitor-gc-notimpl"
        met &= judge(f"p99 under {gc} GC", figures, cured / declining, 1 / LEAST_RATIO)
    return met


def empty_profiler() -> bool:
    """`overhead` must be quick, and must not find a cost in a profiler that does nothing."""
    empty = f"--profiler={layout.library('subject_quiet')}", f"--clsid={layout.REFERENCE.clsid}"
    report, seconds = _timed("overhead", *empty)
    figures = f"{seconds:.0f} s against the {OVERHEAD_SECONDS} s allowed"
    met = judge("overhead", figures, seconds / OVERHEAD_SECONDS, 1)
    intervals = {key: each["interval"] for key, each in report["figures"].items()}
    figures = ", ".join(f"{key} {low:.2f} to {high:.2f}" for key, (low, high) in intervals.items())
    # Chance alone puts 1 a little outside one of the intervals in one run of twelve.
    farthest = max(max(low, 1 / high) for low, high in intervals.values())
    return met & judge("overhead of an empty profiler", figures, farthest, 1 + MOST_FALSE_COST)


def known_costs() -> bool:
    """`overhead` must find each fault's cost, and give most of it to the right cause."""
    app = "--", *dotnet.find().command(layout.RUNNER, "Gc.Generations")
    cases = (
        ("stub-for-object-references", (), "gc_pause", "MONITOR_GC"),
        ("disable-precompiled-code", app, "startup", "DISABLE_ALL_NGEN_IMAGES"),
    )
    met = True
    for fault, command, key, flag in cases:
        report, _ = _timed("overhead", f"--fault={fault}", "--rounds=6", *command)
        found = report["explanations"].get(key, {"seconds": 1, "causes": []})
        share = sum(e["seconds"] for e in found["causes"] if flag in e["what"]) / found["seconds"]
        figures = f"{key} is {report['figures'][key]['ratio']:.1f} times, {share:.0%} from {flag}"
        met &= judge(f"overhead of {fault}", figures, 1 - share, MOST_UNEXPLAINED)
    return met


if __name__ == "__main__":
    run_chosen(overload, skipped_class_counts, empty_profiler, known_costs)
