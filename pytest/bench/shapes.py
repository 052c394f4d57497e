"""What a failing corpus costs against a passing one, control runs included. ci/bench runs this."""

import functools
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import judge, medians, run_chosen

from corcheck.product import layout

TARGET = 3
ROUNDS = 3
STARTS_MS = {"a quick profiler": 0, "one that takes 2 s to start": 2000}
VICTIMS = {1: "Size63", 16: "Size", 48: "Size,ward1"}  # by how many shapes they name
LIMIT = 10  # seconds, for the runs that hang


def seconds(start_ms: int, harm: str = "", failing: int = 0) -> float:
    """Fails unless just that many shapes have failed."""
    settings = {
        "WHEN": "jit",
        "START_MS": start_ms,
        "HARM": harm,
        "VICTIM": VICTIMS.get(failing, ""),
    }
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report.json")
        command = [
            *(layout.LAUNCHER, "run", layout.CHECKS / "shapes", f"--json={report}"),
            *("--profiler", layout.library("subject_rewriting"), "--clsid", layout.REFERENCE.clsid),
            *(f"--env=REWRITING_{name}={value}" for name, value in settings.items()),
            *([f"--timeout={LIMIT}"] if harm == "loop" else []),
            *([f"--keep={scratch}"] if failing else []),
        ]
        started = time.monotonic()
        subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, check=False)
        taken = time.monotonic() - started
        counts = json.loads(report.read_text())["counts"]
    failed = failing + bool(failing)  # the corpus fails with them
    if counts["failed"] != failed or counts["passed"] + failed != sum(counts.values()):
        sys.exit(f"corcheck: {failing} shapes were to fail, and the outcomes were {counts}")
    return taken


def failing() -> bool:
    cases = {
        "a wrong result": ("wrong", 1),
        "48 wrong results": ("wrong", 48),
        "a rejected body": ("invalid", 1),
        "48 rejected bodies": ("invalid", 48),
        "a crash": ("crash", 1),
    }
    met = True
    for who, start in STARTS_MS.items():
        runs = (functools.partial(seconds, start, *case) for case in [("", 0), *cases.values()])
        passing, *taken = medians(ROUNDS, *runs)
        for what, each in zip(cases, taken, strict=True):
            figures = f"{each:.1f} s against {passing:.1f} s"
            met &= judge(f"the corpus with {what}, for {who}", figures, each / passing, TARGET)
    return met


def crashing() -> bool:
    """A crash ends its process, so each one after the first costs the profiler's start again."""
    runs = (functools.partial(seconds, 0, "crash", count) for count in (0, 1, 48))
    passing, one, many = medians(ROUNDS, *runs)
    figures = f"{many:.1f} s for 48, {one:.1f} s for one, and {passing:.1f} s for none"
    return judge("each further crash", figures, (many - one) / 47 / passing, 0.25)


def hanging() -> bool:
    """Only the time limit proves a hang: once, in its control run, and for each 16 further ones."""
    passing, met = seconds(0), True
    for count, waits in ((1, 2), (16, 3)):
        taken = seconds(0, "loop", count)
        figures = f"{taken:.1f} s with {waits} waits of {LIMIT} s, against {passing:.1f} s"
        ratio = (taken - waits * LIMIT) / passing
        met &= judge(f"the corpus with {count} hanging, less the waits", figures, ratio, TARGET)
    return met


if __name__ == "__main__":
    run_chosen(failing, crashing, hanging)
