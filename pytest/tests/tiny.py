"""Builds third-party profilers from tiny_profiler.c, and asks the runtime alone if they load."""

import os
import subprocess
from pathlib import Path

from corcheck.product import layout
from support import PATIENCE, PLATFORM, compiler, runtime

CLSID = "{ABCDEF01-2345-6789-ABCD-EF0123456789}"
OTHER_CLSID = "{11111111-2345-6789-ABCD-EF0123456789}"
SOURCE = Path(__file__).with_name("tiny_profiler.c")


def build(path, *flags, platform=PLATFORM):
    path.parent.mkdir(parents=True, exist_ok=True)
    command = [*compiler(platform), "-shared", "-fPIC", "-w", "-o", path, SOURCE, *flags]
    subprocess.run(command, check=True)
    return path


def compile_text(path, text, *flags, platform=PLATFORM):
    path.parent.mkdir(parents=True, exist_ok=True)
    command = [*compiler(platform), "-fPIC", "-w", "-o", path, "-x", "c", "-", *flags]
    subprocess.run(command, input=text, text=True, check=True)
    return path


def activation(library):
    return {
        "CORECLR_ENABLE_PROFILING": "1",
        "CORECLR_PROFILER": CLSID,
        "CORECLR_PROFILER_PATH": str(library),
    }


def really_loads(variables, directory, on=None):
    """With nothing of corcheck in the way."""
    app = subprocess.run(
        (on or runtime()).command(layout.RUNNER, "--probe"),
        env={**os.environ, "TMPDIR": str(directory), **variables},
        cwd=directory,
        capture_output=True,
        timeout=PATIENCE,
    )
    return b"tiny profiler initialised" in app.stdout
