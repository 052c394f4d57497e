"""The Python API, for a project's own tests. It is stable; no other module of corcheck is.

docs/python.md is its manual.
"""

from corcheck.testing._harness import Harness
from corcheck.testing._run import Failure, Finding, Run
from corcheck.testing._trace import Event, Trace

__all__ = ["Event", "Failure", "Finding", "Harness", "Run", "Trace"]
