"""For tests on the real arm64 runtime; under QEMU unless this is such a machine."""

import functools
import subprocess

import launching
from corcheck.model.cell import LINUX_ARM64
from corcheck.product import layout
from corcheck.runtimes import dotnet, packs

ARCH = "arm64"


@functools.cache
def runtime():
    subprocess.run([layout.ROOT / "ci/setup", ARCH], check=True)
    subprocess.run([layout.ROOT / "ci/build", ARCH, "arm64-examples"], check=True)
    wanted = str(dotnet.DEFAULT_MAJOR)
    return dotnet.installed(wanted, LINUX_ARM64) or packs.get(wanted, LINUX_ARM64)


def misbehave(directory, check, settings, *, layer):
    """`corcheck run` would start a second process, to prove the cell."""
    run = launching.run(
        layout.MISBEHAVING, check, directory / "run", settings, layered=layer, on=runtime()
    )
    assert run.report.expectations is not None
    assert run.fault_fired
    return run
