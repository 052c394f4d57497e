"""The target for the speed of `corcheck fuzz`. ci/bench runs this."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import ROOT, judge, run_chosen

LEAST_METHODS_A_SECOND = 500
SECONDS = 60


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


if __name__ == "__main__":
    run_chosen(throughput)
