"""How soon `corcheck --help` answers."""

import subprocess
import sys
import time

from measure import medians, run_chosen

from corcheck import layout

ROUNDS = 15
TARGET_SECONDS = 0.2


def _seconds(*command: str) -> float:
    started = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def usage() -> bool:
    launcher = str(layout.LAUNCHER)
    ours, of_run, bare = medians(
        ROUNDS,
        lambda: _seconds(launcher, "--help"),
        lambda: _seconds(launcher, "run", "--help"),
        lambda: _seconds(sys.executable, "-I", "-c", ""),
    )
    met = ours < TARGET_SECONDS
    print(
        f"corcheck --help: {ours:.3f} s, {ours / bare:.1f} times an empty Python program"
        f" (target: under {TARGET_SECONDS} s, {'met' if met else 'MISSED'});"
        f" run --help: {of_run:.3f} s"
    )
    return met


if __name__ == "__main__":
    run_chosen(usage)
