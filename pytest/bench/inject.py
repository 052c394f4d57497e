"""The targets of injection: the sweep's speed, its budget, hung plans, and replays."""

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
BUDGET_SECONDS, MOST_OVERRUN = 4, 1.1
LIMIT_SECONDS = 60
MOST_OF_THE_LIMIT = {"blocks": 0.1, "spins": 0.2, "polls": 0.3}
MANY_SITES = (
    "--profiler",
    layout.library("corcheck_many_sites"),
    "--clsid",
    layout.REFERENCE.clsid,
)


def report_of(*arguments: object) -> Any:
    with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
        report = Path(scratch, "report.json")
        command = list(map(str, (layout.LAUNCHER, "run", *arguments, "--json", report)))
        subprocess.run(
            command, stdout=subprocess.DEVNULL, env=os.environ | {"TMPDIR": scratch}, check=False
        )
        return json.loads(report.read_text())


def timed(*arguments: object) -> tuple[float, Any]:
    started = time.monotonic()
    found = report_of(*arguments)
    return time.monotonic() - started, found


def sweep() -> bool:
    seconds, found = timed("--inject", *MANY_SITES)
    facts = found["injection"]
    figures = (
        f"{facts['sites_injected']} sites and {facts['injected']} injections in {seconds:.1f} s,"
        f" the suite's own run included, against the {TARGET_SECONDS} s allowed"
    )
    whole = found["status"] == 0 and facts["sites_injected"] >= 50
    return judge("the sweep", figures, seconds / TARGET_SECONDS, 1) and bool(whole)


def budget() -> bool:
    """Beyond a run that injects nothing, the command takes its budget and no more."""
    words = (layout.CHECKS / "loader/startup.check", *MANY_SITES, "--jobs", 1, "--inject")
    without, _ = timed(*words, "--inject-budget", 0.001)
    seconds, found = timed(*words, "--inject-budget", BUDGET_SECONDS)
    facts, spent = found["injection"], seconds - without
    figures = (
        f"{facts['injected']} plans injected and {facts['plans_left_out']} left out in"
        f" {spent:.1f} s, of a budget of {BUDGET_SECONDS} s"
    )
    was_cut = facts["injected"] > 0 and facts["plans_left_out"] > 0
    return judge("the budget", figures, spent / BUDGET_SECONDS, MOST_OVERRUN) and was_cut


def hangs() -> bool:
    """Three of the profiler's plans hang, one at a time."""
    words: list[object] = [layout.CHECKS / "exceptions/catch-in-caller.check", "--jobs", 1]
    words += ["--profiler", layout.library("subject_wrapped"), "--clsid", layout.REFERENCE.clsid]
    words += ["--inject", "--inject-kinds", "failure", "--timeout", LIMIT_SECONDS]
    without, met = timed(*words)[0], True
    for way, most in MOST_OF_THE_LIMIT.items():
        seconds, found = timed(*words, f"--env=WRAPPED={way}")
        hung = sum(each["rule"] == "app.hang" for each in found["findings"])
        each = (seconds - without) / max(hung, 1)
        figures = f"{hung} plans ended after {each:.1f} s each, of a limit of {LIMIT_SECONDS} s"
        met &= judge(f"a callback that {way}", figures, each / LIMIT_SECONDS, most) and hung > 0
    return met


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
    run_chosen(sweep, budget, hangs, replays)
