"""What the tests of call traces share."""

import re

from corcheck.product import layout
from support import runtime


def scenario(name):
    return runtime().command(layout.RUNNER, name)


def record(shell, name, groups="calls", *options, include="Tracing.*", env=None):
    chosen = ["--events", groups, "--include", include, *options]
    ran = shell.record(*chosen, "--", *scenario(name), env=env)
    assert (ran.status, ran.json["app_exit"], ran.json["errors"]) == (0, 0, []), ran
    return ran


def shown(shell, view):
    ran = shell.corcheck("show", "trace", "--format", view)
    assert ran.status == 0, ran.err
    return ran.out


def counts(text):
    return {name: int(calls) for calls, name in re.findall(r"^ *(\d+) (.*)$", text, re.M)}
