"""Has the explorer read assemblies, with no profiler. apps/Explorer/Listing is the other side."""

import json
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from corcheck.base.errors import SetupError
from corcheck.base.statuses import describe_exit
from corcheck.base.text import clipped
from corcheck.model.exploration import Definition, Listed
from corcheck.product import layout
from corcheck.runtimes import environment, windows
from corcheck.runtimes.dotnet import Runtime
from corcheck.system.wine import paths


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
        "files": [_text(each, runtime) for each in files],
        "directories": [_text(each, runtime) for each in directories],
        "copies": copies and _text(copies, runtime),
    }
    variables = environment.for_scenario(os.environ) | runtime.variables
    if runtime.under_wine:  # its home is not the user's
        packages = os.environ.get("NUGET_PACKAGES") or os.path.expanduser("~/.nuget/packages")
        variables["NUGET_PACKAGES"] = _text(Path(packages), runtime)
    ran = subprocess.run(
        runtime.command(layout.built(layout.EXPLORER), "--list"),
        env=variables,
        input=json.dumps(request).encode(),
        capture_output=True,
        check=False,
    )
    said = ran.stderr.decode(errors="replace").strip().partition("\n")[0]
    ending = clipped(said or describe_exit(ran.returncode)) if ran.returncode else ""
    return [json.loads(line) for line in ran.stdout.split(b"\n")[:-1]], ending


def _text(path: Path, runtime: Runtime) -> str:
    """.NET cannot name a file whose path is not UTF-8, or not for Windows. It will not find it."""
    theirs = windows.path(runtime.platform, path) if paths.can_name(path) else str(path)
    return os.fsencode(theirs).decode(errors="replace")


def _listed(path: Path, answer: dict[str, Any]) -> Listed:
    methods = list(map(Definition._make, answer.pop("methods", ())))
    needed = [(n, paths.on_host(file), load) for n, file, load in answer.pop("dependencies", ())]
    return Listed(path, methods=methods, dependencies=needed, **answer)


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
        "path": paths.on_host(assembly.load) or str(assembly.path),
    }
