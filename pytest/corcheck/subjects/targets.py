"""The methods of the scenarios that a subject should instrument."""

import json
import os
import subprocess
from collections.abc import Callable

from corcheck.base.errors import SetupError
from corcheck.base.statuses import describe_exit
from corcheck.product import layout
from corcheck.runtimes import dotnet, environment

Offer = Callable[[], list[dict[str, object]]]  # called only if a set-up command needs the list


def compute() -> list[dict[str, object]]:
    """Asks the runner, which reads them from the built scenarios."""
    runtime = dotnet.find()
    runner = subprocess.run(
        runtime.command(layout.built(layout.RUNNER), "--targets"),
        env=environment.for_scenario(os.environ),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if runner.returncode != 0:
        cause = runner.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise SetupError(f"cannot list the targets: {cause or describe_exit(runner.returncode)}")
    found: list[dict[str, object]] = json.loads(runner.stdout)
    return found
