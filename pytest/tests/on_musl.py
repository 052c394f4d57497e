"""For tests on the real musl runtime. ci/test has built what they need."""

import subprocess

import pytest

import tiny
from corcheck.system import host

OS = ("--os", "linux-musl")
x64_only = pytest.mark.skipif(host.arch() != "x64", reason="corcheck runs musl on x64 only")


def compile_text(path, text, *flags):
    """A shared library for musl."""
    path.parent.mkdir(parents=True, exist_ok=True)
    command = ["musl-gcc", "-shared", "-fPIC", "-fno-builtin", "-w", "-o", path]
    source = ["-x", "c", "-", "-x", "none"]
    subprocess.run([*command, *source, *flags], input=text, text=True, check=True)
    return path


def build_tiny(path, *flags, before=""):
    return compile_text(path, before + tiny.SOURCE.read_text(), *flags)


def named(library):
    return ["--profiler", library, "--clsid", tiny.CLSID]
