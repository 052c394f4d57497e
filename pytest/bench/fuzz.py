"""The targets of `corcheck fuzz`: its speed, and how soon it finds a fault. ci/bench runs this."""

import dataclasses
import functools
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import ROOT, judge, run_chosen

from corcheck.fuzz import campaign, generator, trial
from corcheck.fuzz.runner import Runner
from corcheck.product import catalogue
from corcheck.runtimes import dotnet
from corcheck.session import arguments, context, preflight
from corcheck.subjects import naming
from corcheck.subjects.trial import Trial
from corcheck.system import workers

LEAST_METHODS_A_SECOND = 500
SECONDS = 60
SEEDS = 10
PROGRAMS_A_MINUTE = 29  # at the least speed


def throughput() -> bool:
    with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
        report = Path(scratch, "report.json")
        command = [str(ROOT / "ci/corcheck"), "fuzz", f"--seconds={SECONDS}", "--seed=1"]
        command += ["--jobs=2", "-o", scratch, f"--json={report}"]
        ran = subprocess.run(command, capture_output=True, text=True, check=False)
        if ran.returncode != 0:
            sys.exit(f"corcheck: fuzzing the reference failed:\n{ran.stdout}{ran.stderr}")
        fuzzed = json.loads(report.read_bytes())["fuzz"]
    rate = fuzzed["methods_per_second"]
    figures = f"{fuzzed['rewritten']:,} methods rewritten and compared, {rate:.0f} a second"
    figures += f" against the {LEAST_METHODS_A_SECOND} asked for"
    return judge("fuzzing the reference's probes", figures, LEAST_METHODS_A_SECOND / rate, 1)


def subtle_faults() -> bool:
    """Each program is generated and learnt once, and then tried with each fault not yet found."""
    faults = [name for name, fault in catalogue.faults().items() if fault.needs_fuzz]
    latest = dict.fromkeys(faults, 0)
    for first in range(1, SEEDS + 1):
        hidden = list(faults)
        for number, seed in enumerate(campaign.seeds(first), 1):
            for fault in _found_among(hidden, seed):
                hidden.remove(fault)
                latest[fault] = max(latest[fault], number)
            if not hidden or number > PROGRAMS_A_MINUTE:
                latest |= dict.fromkeys(hidden, number)
                break
    worst = max(latest, key=lambda fault: latest[fault])
    figures = f"{sum(n == 1 for n in latest.values())} of {len(faults)} always in the first program"
    figures += (
        f"; the slowest, {worst}, in program {latest[worst]} of a minute's {PROGRAMS_A_MINUTE}"
    )
    ratio = latest[worst] / PROGRAMS_A_MINUTE
    return judge(f"finding each fault from {SEEDS} seeds", figures, ratio, 1)


def _found_among(faults: list[str], seed: int) -> list[str]:
    by_major: dict[int, list[str]] = {}
    for fault in faults:
        major = catalogue.faults()[fault].first_runtime or dotnet.DEFAULT_MAJOR
        by_major.setdefault(major, []).append(fault)
    found = []
    for major, its_faults in by_major.items():
        with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
            found += _found_on(major, its_faults, seed, Path(scratch))
    return found


def _found_on(major: int, faults: list[str], seed: int, scratch: Path) -> list[str]:
    values = dict.fromkeys(("profiler", "clsid", "config", "fault", "os", "arch", "env"))
    options = arguments.read_layered(values | {"runtime": str(major), "mode": "default"})
    with context.opened(options, preflight.runtimes(options)) as session:
        (runtime,) = session.runtimes.values()
        plan = generator.program(seed, scratch / "program", major)
        samples = Runner(session, runtime, scratch).learn(plan.samples, trial.LEAST_INPUTS).samples

        def fails(fault: str) -> bool:
            tested = Trial(naming.of_fault(catalogue.faults()[fault]), watch=())
            faulty = dataclasses.replace(session, trial=tested)
            return bool(
                Runner(faulty, runtime, session.workspace.for_session()).compare(samples).failed
            )

        found: dict[int, bool | None] = {}
        jobs = [functools.partial(fails, fault) for fault in faults]
        workers.call_each(jobs, 2, found.__setitem__, lambda: None)
    return [fault for index, fault in enumerate(faults) if found[index]]


if __name__ == "__main__":
    run_chosen(throughput, subtle_faults)
