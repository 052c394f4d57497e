"""The targets of the command: the suite, what the harness adds to it, the matrix, and --help."""

import functools
import re
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import judge, medians, run_chosen

from corcheck.checks import checkfile
from corcheck.launch import files, start
from corcheck.launch.request import Launch, Scenario
from corcheck.model.evidence import Profiling
from corcheck.product import api, layout
from corcheck.runtimes import dotnet
from corcheck.subjects import naming
from corcheck.subjects.trial import Trial
from corcheck.system import host

DEFAULT_SECONDS, X64_SECONDS, ARM64_SECONDS, HELP_SECONDS = 30, 180, 600, 0.2
PROVOKING_SECONDS = 15
PROVOKING = "soak/ or metadata/ or startup/ or signals/ or sampling/while- or shutdown/while-"


def seconds_of(*arguments: str) -> float:
    started = time.monotonic()
    subprocess.run([layout.LAUNCHER, *arguments], stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - started


def launches() -> list[Launch]:
    """Those that `run` makes."""
    runtime = dotnet.find()
    checks = [checkfile.parse(file, api.load().flags, runtime) for file in checkfile.suite()]
    able = [check for check in checks if not checkfile.unmet_requirement(check, runtime)]
    return [Launch(Scenario(check, runtime), Profiling.REFERENCE) for check in able]


def alone(apps: list[Launch]) -> float:
    """As many at a time as under `run`, with nothing read or judged."""

    def run(launch: Launch, begun: start.Start) -> None:
        assert isinstance(launch.app, Scenario)
        quiet = subprocess.DEVNULL
        # The loader's log is corcheck's proof of a load, and so one of its costs.
        variables = {k: v for k, v in begun.variables.items() if not k.startswith("LD_DEBUG")}
        status = subprocess.call(
            begun.words, env=variables, cwd=begun.directory, stdout=quiet, stderr=quiet
        )
        said = (begun.directory / files.RESULT).read_text()
        if status != launch.app.check.exit_status or not re.fullmatch(r"(finished \d+\n)+", said):
            raise SystemExit(f"{launch.app.check.app} ended with {status} this time: {said}")

    with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
        starts = [start.of(launch, Path(tempfile.mkdtemp(dir=scratch))) for launch in apps]
        started = time.monotonic()
        with ThreadPoolExecutor(host.cores()) as pool:
            list(pool.map(run, apps, starts))
        return time.monotonic() - started


def default() -> bool:
    apps = launches()
    whole, bare = medians(3, lambda: seconds_of("run"), lambda: alone(apps))
    allowed = f"{whole:.1f} s against the {DEFAULT_SECONDS} s allowed"
    met = judge("the suite", allowed, whole / DEFAULT_SECONDS, 1)
    figures = f"{whole:.1f} s against {bare:.1f} s for its {len(apps)} apps alone"
    return judge("the harness", figures, whole / bare, 1.5) and met


def slow_start() -> bool:
    """Alone, the apps load the profiler directly: the layer and its watch count as our cost."""
    subject = naming.of_library(layout.library("corcheck_slow_start"), layout.REFERENCE.clsid)
    apps = [
        Launch(each.app, Profiling.DIRECT, Trial(subject), alone=True)
        for each in launches()
        if isinstance(each.app, Scenario) and not each.app.check.attaches
    ]
    whole = seconds_of("run", f"--profiler={subject.library}", f"--clsid={subject.clsid}")
    bare = alone(apps)
    figures = f"{whole:.1f} s against {bare:.1f} s for its {len(apps)} apps alone"
    return judge("a profiler that needs 0.5 s to start", figures, whole / bare, 1.25)


def provoking() -> bool:
    """What the scenarios for the watch add, with the reference alone and under the layer."""
    layered = f"--profiler={layout.REFERENCE.library}", f"--clsid={layout.REFERENCE.clsid}"
    met = True
    for what, subject in (("alone", ()), ("under the layer", layered)):
        (taken,) = medians(3, functools.partial(seconds_of, "run", *subject, "-k", PROVOKING))
        figures = f"{taken:.1f} s against the {PROVOKING_SECONDS} s allowed"
        met &= judge(f"the watch's scenarios, {what}", figures, taken / PROVOKING_SECONDS, 1)
    return met


def matrix() -> bool:
    met = True
    each_runtime = f"--runtime={','.join(map(str, dotnet.MAJORS))}"
    for limit, *cells in ((X64_SECONDS, each_runtime), (ARM64_SECONDS, "--arch=arm64")):
        seconds_of("run", *cells, "-k", "catch-in-caller")  # fetches and builds
        taken = seconds_of("run", *cells)
        met &= judge(
            " ".join(cells), f"{taken:.0f} s against the {limit} s allowed", taken / limit, 1
        )
    return met


def usage() -> bool:
    (taken,) = medians(11, lambda: seconds_of("--help"))
    figures = f"{taken:.3f} s against the {HELP_SECONDS} s allowed"
    return judge("--help", figures, taken / HELP_SECONDS, 1)


if __name__ == "__main__":
    run_chosen(default, slow_start, provoking, matrix, usage)
