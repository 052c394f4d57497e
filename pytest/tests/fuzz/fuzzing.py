"""Runs generated programs in this process, for tests that need less than the whole command."""

import contextlib

from corcheck.fuzz import generator, trial
from corcheck.fuzz.runner import Runner
from corcheck.session import arguments, context, preflight
from support import PATIENCE

UNNAMED = dict.fromkeys(("profiler", "clsid", "config", "arch"))


@contextlib.contextmanager
def runner_for(fault=None, *settings):
    values = UNNAMED | {"fault": fault, "env": settings, "runtime": "10", "mode": "default"}
    options = arguments.read_layered(values | {"watch": "none", "timeout": PATIENCE})
    with context.opened(options, preflight.runtimes(options)) as session:
        (runtime,) = session.runtimes.values()
        yield Runner(session, runtime, session.workspace.for_session())


def learnt_program(seed, directory):
    plan = generator.program(seed, directory)
    with runner_for() as runner:
        return plan, runner.learn(plan.samples, trial.LEAST_INPUTS)


def fuzz(shell, *words):
    usual = ["--json=report.json", "--seed=1", "--programs=1", f"--timeout={PATIENCE}"]
    return shell.corcheck("fuzz", *usual, *words)
