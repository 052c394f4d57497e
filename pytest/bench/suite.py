"""The targets of the command: the suite, what the harness adds to it, the matrix, and --help."""

import os
import re
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import judge, medians, run_chosen

from corcheck import api, app, checkfile, dotnet, layout, options

DEFAULT_SECONDS, X64_SECONDS, ARM64_SECONDS, HELP_SECONDS = 30, 180, 600, 0.2
CORES = len(os.sched_getaffinity(0))


def seconds_of(*arguments: str) -> float:
    started = time.monotonic()
    subprocess.run([layout.LAUNCHER, *arguments], stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - started


def started_apps(scratch: Path) -> list[tuple[list[str], app.AppRun]]:
    """The processes that `run` starts: each one's command, and a first run with its variables."""
    runtime, chosen, found = dotnet.find(), options.defaults(None), []
    for number, file in enumerate(sorted(layout.CHECKS.glob("*/*.check"))):
        check = checkfile.parse(file, api.load().flags, runtime)
        if not check.unmet_requirement(runtime):
            first = app.run(check, chosen, runtime, scratch / str(number))
            found.append((runtime.command(layout.RUNNER, check.app), first))
    return found


def alone(apps: list[tuple[list[str], app.AppRun]]) -> float:
    """As many at a time as under `run`, with nothing read or judged."""

    def start(command: list[str], first: app.AppRun) -> None:
        quiet = subprocess.DEVNULL
        ended = subprocess.run(
            command, env=first.variables, cwd=first.directory, stdout=quiet, stderr=quiet
        )
        said = (first.directory / app.RESULT).read_text()
        if ended.returncode != first.status or not re.fullmatch(r"(finished \d+\n)+", said):
            raise SystemExit(f"{command[-1]} ended with {ended.returncode} this time: {said}")

    for _, first in apps:
        for old in first.directory.iterdir():
            if old.suffix != ".so":  # all but a companion's library is the last run's
                old.unlink()
    started = time.monotonic()
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(lambda each: start(*each), apps))
    return time.monotonic() - started


def default() -> bool:
    with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
        apps = started_apps(Path(scratch))
        whole, bare = medians(3, lambda: seconds_of("run"), lambda: alone(apps))
    allowed = f"{whole:.1f} s against the {DEFAULT_SECONDS} s allowed"
    met = judge("the suite", allowed, whole / DEFAULT_SECONDS, 1)
    figures = f"{whole:.1f} s against {bare:.1f} s for its {len(apps)} apps alone"
    return judge("the harness", figures, whole / bare, 1.5) and met


def matrix() -> bool:
    met = True
    for limit, *cells in ((X64_SECONDS, "--runtime=8,9,10"), (ARM64_SECONDS, "--arch=arm64")):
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
    run_chosen(default, matrix, usage)
