"""Another project's pytest run, with corcheck's entry point loaded as an installation has it."""

import textwrap
from pathlib import Path

import corcheck
from corcheck.product import layout
from support import PATIENCE, Shell

REFERENCE = (f"--profiler={layout.REFERENCE.library}", f"--clsid={layout.REFERENCE.clsid}")
PRELUDE = """\
import pytest
from corcheck.product.layout import RUNNER
from corcheck.testing import Failure, Trace
"""


class Project:
    def __init__(self, pytester, monkeypatch):
        self.pytester, self.root, self.shell = pytester, pytester.path, Shell(pytester.path)
        monkeypatch.setenv("TMPDIR", str(self.shell.temporary))
        self.plugins = ["-p", "no:cacheprovider"]
        if not layout.INSTALLED:
            self.plugins += ["-p", "no:corcheck", "-p", "corcheck.dormant"]
            monkeypatch.setenv("PYTHONPATH", str(Path(corcheck.__file__).parents[1]))
        self.ini("")

    def ini(self, text):
        settings = f"[pytest]\nfilterwarnings = error\nnorecursedirs = tmp* runpytest-*\n{text}"
        self.pytester.makefile(".ini", pytest=settings)

    def tests(self, text):
        self.pytester.makepyfile(test_own=PRELUDE + textwrap.dedent(text))

    def config(self, rest=""):
        """For the reference profiler as a subject."""
        library, clsid = layout.REFERENCE.library, layout.REFERENCE.clsid
        text = f'format = 1\nlibrary = "{library}"\nclsid = "{clsid}"\n{rest}'
        return self.pytester.makefile(".toml", corcheck=text)

    def pytest(self, *arguments):
        """Its result has corcheck's JSON report too, and pytester's assert_outcomes."""
        done = self.pytester.runpytest_subprocess(*self.plugins, *arguments, timeout=PATIENCE)
        ran = self.shell.conclude(done.ret, done.stdout.str(), done.stderr.str())
        ran.assert_outcomes = done.assert_outcomes
        return ran
