"""Another project's pytest run, with corcheck's entry point loaded as an installation has it."""

import sys
import textwrap
from pathlib import Path

import corcheck
from corcheck import layout

REFERENCE = (f"--profiler={layout.REFERENCE.library}", f"--clsid={layout.REFERENCE.clsid}")
PRELUDE = """\
import pytest
from corcheck.layout import RUNNER
from corcheck.testing import Failure, Trace
"""


class Project:
    def __init__(self, shell):
        self.shell, self.root = shell, shell.directory
        self.ini("")

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        return path

    def ini(self, text):
        self.write("pytest.ini", f"[pytest]\nfilterwarnings = error\nnorecursedirs = tmp*\n{text}")

    def tests(self, text):
        self.write("test_own.py", PRELUDE + textwrap.dedent(text))

    def config(self, rest=""):
        """For the reference profiler as a subject."""
        library, clsid = layout.REFERENCE.library, layout.REFERENCE.clsid
        text = f'format = 1\nlibrary = "{library}"\nclsid = "{clsid}"\n{rest}'
        return self.write("corcheck.toml", text)

    def pytest(self, *arguments, cwd=None):
        command, env = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider"], {}
        if not layout.INSTALLED:
            command += ["-p", "no:corcheck", "-p", "corcheck.dormant"]
            env["PYTHONPATH"] = str(Path(corcheck.__file__).parents[1])
        started = self.shell.start([*command, *arguments], env, cwd=cwd or self.root)
        return self.shell.finish(started)
