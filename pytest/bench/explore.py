"""The target for the speed of `corcheck explore`. ci/bench runs this."""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import ROOT, judge, run_chosen

TARGET_SECONDS = 180
LEAST_REWRITTEN = 0.99  # of the methods offered; it would be quick to skip them


def framework() -> bool:
    with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
        report, started = Path(scratch, "report.json"), time.monotonic()
        command = [str(ROOT / "ci/corcheck"), "explore", "--framework", f"--json={report}"]
        ran = subprocess.run(command, capture_output=True, text=True, check=False)
        taken = time.monotonic() - started
        if ran.returncode != 0:
            sys.exit(f"corcheck: exploring the framework failed:\n{ran.stdout}{ran.stderr}")
        explored = json.loads(report.read_bytes())["explore"]
    share = f"{explored['rewritten']:,} of {explored['offered']:,} methods rewritten"
    if explored["rewritten"] < LEAST_REWRITTEN * explored["offered"]:
        sys.exit(f"corcheck: the framework was not explored: only {share}")
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    figures = f"{share} in {taken:.0f} s against the {TARGET_SECONDS} s allowed"
    figures += f", with {used.ru_utime + used.ru_stime:.0f} s of processor time"
    return judge("exploring the shared framework", figures, taken / TARGET_SECONDS, 1)


if __name__ == "__main__":
    run_chosen(framework)
