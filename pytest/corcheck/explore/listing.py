"""Has the explorer read assemblies, with no profiler. apps/Explorer/Listing is the other side."""

import json
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from corcheck.base.errors import SetupError
from corcheck.base.text import clipped, describe_exit
from corcheck.model.exploration import Definition, Listed
from corcheck.product import layout
from corcheck.runtimes import environment
from corcheck.runtimes.dotnet import Runtime


def read(
    files: Sequence[Path],
    runtime: Runtime,
    directories: Sequence[Path] = (),
    copies: Path | None = None,
) -> list[Listed]:
    """With COPIES, a scratch directory, it also finds out how RUNTIME can load each of them."""
    listed: list[Listed] = []
    while waiting := files[len(listed) :]:
        answers, ending = _ask(waiting, runtime, directories, copies)
        listed += map(_listed, waiting, answers)
        if len(answers) < len(waiting):
            if cause := _ask([], runtime, directories, copies)[1]:
                raise SetupError(f"cannot list any assembly's methods: {cause}")
            listed.append(Listed(waiting[len(answers)], f"the file cannot be read: {ending}"))
    return listed


def _ask(
    files: Sequence[Path], runtime: Runtime, directories: Sequence[Path], copies: Path | None
) -> tuple[list[dict[str, Any]], str]:
    """The answers, and how the explorer failed if it did."""
    request = {
        "files": list(map(_text, files)),
        "directories": list(map(_text, directories)),
        "copies": copies and _text(copies),
    }
    ran = subprocess.run(
        runtime.command(layout.built(layout.EXPLORER), "--list"),
        env=environment.for_scenario(os.environ) | runtime.variables,
        input=json.dumps(request).encode(),
        capture_output=True,
        check=False,
    )
    said = ran.stderr.decode(errors="replace").strip().partition("\n")[0]
    ending = clipped(said or describe_exit(ran.returncode)) if ran.returncode else ""
    return [json.loads(line) for line in ran.stdout.split(b"\n")[:-1]], ending


def _text(path: Path) -> str:
    """.NET cannot name a file whose path is not UTF-8, and so will not find it."""
    return os.fsencode(path).decode(errors="replace")


def _listed(path: Path, answer: dict[str, Any]) -> Listed:
    methods = list(map(Definition._make, answer.pop("methods", ())))
    return Listed(path, methods=methods, **answer)


def target(assembly: Listed, method: Definition) -> dict[str, object]:
    """With the keys that the scenarios' targets have."""
    return {
        "assembly": assembly.name,
        "type": method.type,
        "method": method.name,
        "signature": f"{method.returns}({', '.join(method.parameters)})",
        "returns": method.returns,
        "parameters": method.parameters,
        "static": method.static,
        "generic_arity": method.generic_arity,
        "token": method.token,
        "path": assembly.load or str(assembly.path),
    }
