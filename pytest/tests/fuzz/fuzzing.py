"""Runs generated programs in this process, for tests that need less than the whole command."""

import contextlib

from corcheck.fuzz import generator, trial
from corcheck.fuzz.runner import Runner
from corcheck.session import arguments, context, preflight
from support import PATIENCE

UNNAMED = dict.fromkeys(("profiler", "clsid", "config", "os", "arch"))


@contextlib.contextmanager
def runner_for(fault=None, *settings, major=10):
    values = UNNAMED | {"fault": fault, "env": settings, "runtime": str(major), "mode": "default"}
    options = arguments.read_layered(values | {"watch": "none", "timeout": PATIENCE})
    with context.opened(options, preflight.runtimes(options)) as session:
        (runtime,) = session.runtimes.values()
        yield Runner(session, runtime, session.workspace.for_session())


def learnt_program(seed, directory, major=10):
    """The samples, and what was learnt of them; only the runtime-async ones, if there are any."""
    plan = generator.program(seed, directory, major)
    samples = [each for each in plan.samples if each.needs_async] or plan.samples
    with runner_for(major=major) as runner:
        return samples, runner.learn(samples, trial.LEAST_INPUTS)


def fuzz(shell, *words):
    usual = ["--json=report.json", "--seed=1", "--programs=1", f"--timeout={PATIENCE}"]
    return shell.corcheck("fuzz", *usual, *words)
