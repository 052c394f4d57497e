"""`corcheck targets`: the methods of the scenarios that a subject should instrument."""

import argparse
import json
import os
import subprocess
from pathlib import Path

from corcheck import dotnet, environment, layout, output
from corcheck.errors import SetupError, Status
from corcheck.text import describe_exit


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


def main(arguments: argparse.Namespace) -> Status:
    """ARGUMENTS has json, a path or None."""
    found = compute()
    if arguments.json:
        output.write_json(Path(arguments.json), {"targets": found})
    for target in found:
        print("{assembly}  {type}::{method}  {signature}".format_map(target))
    return Status.PASSED
