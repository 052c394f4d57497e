"""The target of the watch: the suite under a C++ profiler that allocates a great deal."""

import subprocess
import time

from measure import judge, medians, run_chosen

from corcheck.product import layout

SUBJECT = ("--profiler", layout.library("corcheck_allocating"), "--clsid", layout.REFERENCE.clsid)


def seconds_watching(families: str) -> float:
    started = time.monotonic()
    command = [layout.LAUNCHER, "run", *SUBJECT, f"--watch={families}"]
    subprocess.run([str(word) for word in command], stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - started


def watch() -> bool:
    on, off = medians(3, lambda: seconds_watching("all"), lambda: seconds_watching("none"))
    return judge("the watch", f"{on:.1f} s against {off:.1f} s with --watch none", on / off, 2)


if __name__ == "__main__":
    run_chosen(watch)
