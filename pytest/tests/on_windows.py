"""For tests on the real Windows runtime, under Wine. ci/test has built what they need."""

import contextlib
import os
import subprocess
from pathlib import Path

from corcheck.model.cell import WINDOWS_X64
from corcheck.product import layout
from corcheck.system import procfs
from support import compiler

OS = ("--os", "windows")
LENT = (*OS, "--runtime=10")  # for `exec` and `record`
DLL = layout.twin(layout.REFERENCE.library, WINDOWS_X64)
REFERENCE = ("--profiler", DLL, "--clsid", layout.REFERENCE.clsid)


def app(name):
    return ["dotnet", layout.RUNNER, f"Harness.{name}"]


def compile_program(path, text):
    """TEXT has a `wmain`."""
    command = [*compiler(WINDOWS_X64), "-municode", "-w", "-x", "c", "-", "-o", path]
    subprocess.run(command, input=text, text=True, check=True)
    return path


def wine_processes(temporary):
    """Of each run whose TMPDIR is TEMPORARY: its apps, and Wine's own."""
    found = []
    for pid in procfs.everyone():
        with contextlib.suppress(OSError):
            if os.fsencode(f"WINEPREFIX={temporary}/") in Path(f"/proc/{pid}/environ").read_bytes():
                found.append(pid)
    return found
