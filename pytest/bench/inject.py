"""The targets of injection: the sweep's speed, and how often a replay reproduces."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from measure import judge, run_chosen

from corcheck.product import catalogue, layout

TARGET_SECONDS = 30
REPLAYS, MAY_MISS = 20, 1
HANG_SECONDS = 2


def report_of(*arguments: object) -> Any:
    with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
        report = Path(scratch, "report.json")
        command = list(map(str, (layout.LAUNCHER, "run", *arguments, "--json", report)))
        subprocess.run(
            command, stdout=subprocess.DEVNULL, env=os.environ | {"TMPDIR": scratch}, check=False
        )
        return json.loads(report.read_text())


def sweep() -> bool:
    subject = layout.LAYER.with_name("libcorcheck_many_sites.so")
    started = time.monotonic()
    found = report_of("--inject", "--profiler", subject, "--clsid", layout.REFERENCE.clsid)
    seconds, facts = time.monotonic() - started, found["injection"]
    figures = (
        f"{facts['sites_injected']} sites and {facts['injected']} injections in {seconds:.1f} s,"
        f" the suite's own run included, against the {TARGET_SECONDS} s allowed"
    )
    whole = found["status"] == 0 and facts["sites_injected"] >= 50
    return judge("the sweep", figures, seconds / TARGET_SECONDS, 1) and bool(whole)


def replays() -> bool:
    met = True
    for fault in (f for f in catalogue.faults().values() if f.inject and f.severity == "error"):
        words = [layout.CHECKS / f"{fault.scenario}.check", "--fault", fault.name]
        words += ["--timeout", str(HANG_SECONDS)] if fault.rule.id == "app.hang" else []
        found = report_of(*words, "--inject")["findings"]
        key = next(each["replay_key"] for each in found if each["rule"] == fault.rule.id)
        (run,) = report_of(*words, "--replay", key, "--repeat", REPLAYS)["injection"]["runs"]
        figures = f"reproduced {run['failed_runs']} times in {REPLAYS}"
        met &= judge(fault.name, figures, (REPLAYS - run["failed_runs"]) / MAY_MISS, 1)
    return met


if __name__ == "__main__":
    run_chosen(sweep, replays)
