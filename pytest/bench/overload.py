"""The targets of `repro gc-overload`, with its default settings."""

import json
import subprocess
import tempfile
import time
from pathlib import Path

from measure import judge, run_chosen

from corcheck.product import layout

TARGET_SECONDS = 60
LEAST_RATIO = 5


def overload() -> bool:
    with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
        report, started = Path(scratch, "report.json"), time.monotonic()
        command = [layout.LAUNCHER, "repro", "gc-overload", "--json", report]
        subprocess.run(list(map(str, command)), capture_output=True, check=True)
        seconds = time.monotonic() - started
        variants = json.loads(report.read_text())["variants"]
    figures = f"{seconds:.0f} s against the {TARGET_SECONDS} s allowed"
    met = judge("repro gc-overload", figures, seconds / TARGET_SECONDS, 1)
    p99 = {(each["gc"], each["name"]): each["p99_ms"] for each in variants}
    for gc in ("server", "workstation"):
        basic, declining = p99[gc, "basic-gc"], p99[gc, "monitor-gc-notimpl"]
        figures = f"{basic:.1f} ms for basic-gc, {declining:.1f} ms for monitor-gc-notimpl"
        met &= judge(f"p99 under {gc} GC", figures, basic / declining, 1 / LEAST_RATIO)
    return met


if __name__ == "__main__":
    run_chosen(overload)
