"""A correct profiler with its own copy of libstdc++, which describes the program that hosts it."""

import subprocess
from pathlib import Path

import tiny
from corcheck.model.cell import MACHINES
from corcheck.product import layout
from corcheck.system import host

STARTUP = layout.CHECKS / "loader/startup.check"
CXX_HALF = Path(__file__).with_suffix(".cpp")


def build(directory, arch):
    compiler = "c++" if arch == host.arch() else f"{MACHINES[arch]}-linux-gnu-g++"
    c_half, library = directory / "tiny.o", directory / "static_cxx.so"
    as_c = ["-c", "-w", "-DON_INITIALIZE=elsewhere()", "-x", "c", tiny.SOURCE]
    subprocess.run([compiler, "-fPIC", *as_c, "-o", c_half], check=True)
    flags = ["-std=c++17", "-shared", "-fPIC", "-static-libstdc++"]
    subprocess.run([compiler, *flags, CXX_HALF, c_half, "-ldl", "-o", library], check=True)
    return library


def facts(shell, library, *cell, env=None):
    """What the profiler saw of its host, in a run that found no fault with it."""
    file = shell.directory / "facts"
    file.unlink(missing_ok=True)
    subject = ["--profiler", library, "--clsid", tiny.CLSID, f"--env=HOST_FACTS={file}"]
    ran = shell.run(STARTUP, *subject, *cell, env=env)
    assert (ran.rules, ran.scenario["app_exit"]) == ([], 0), ran.out
    return file.read_text().splitlines()


def linking(seen):
    """Microsoft's own hosts differ in the order of libdl and libpthread."""
    return [
        line.replace("libdl.so.2", "libpthread.so.0")
        for line in seen
        if not line.startswith(("program ", "word ", "host/", "shared/"))
    ]
