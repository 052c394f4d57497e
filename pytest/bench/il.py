"""The IL verifier's targets for speed. ci/bench runs this."""

import functools
import subprocess
import time

from measure import judge, medians, run_chosen

from corcheck.product import layout
from corcheck.runtimes import dotnet

TOOLS = layout.TRACE_TOOL.parent
TARGET_SECONDS = 2


def framework() -> bool:
    directory = dotnet.find().framework
    command = [TOOLS / "il-survey", directory / "libcoreclr.so", *sorted(directory.glob("*.dll"))]

    def seconds() -> float:
        started = time.monotonic()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        return time.monotonic() - started

    (taken,) = medians(5, seconds)
    figures = f"{taken:.2f} s against the {TARGET_SECONDS} s allowed"
    return judge("verifying the shared framework", figures, taken / TARGET_SECONDS, 1)


def scaling() -> bool:
    def milliseconds(shape: str, count: int) -> float:
        return float(subprocess.check_output([TOOLS / "il-scaling", shape, str(count)])) / 1e6

    met = True
    for shape in ("flat", "nested", "joins"):
        sizes = (functools.partial(milliseconds, shape, count) for count in (10_000, 100_000))
        small, large = medians(21, *sizes)
        figures = f"{small:.1f} ms for 10,000 blocks, {large:.1f} ms for 100,000"
        met &= judge(f"verifying one {shape} body, for each byte", figures, large / small / 10, 1.5)
    return met


if __name__ == "__main__":
    run_chosen(framework, scaling)
