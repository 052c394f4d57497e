"""`corcheck repro`: known production problems, reproduced and measured.

A repro is a module of this package and a line in REPROS. The module has
    declare(add)      adds its options, besides NAME and --json; ADD is argparse's add_argument
    main(arguments)   runs it and returns a Status; its JSON has `variants`, each with a `name`
"""

import argparse
import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Protocol, cast

from corcheck.base import outfile
from corcheck.base.errors import SetupError, Status, unknown

# Each repro's module and summary.
REPROS: dict[str, tuple[str, str]] = {
    "gc-overload": ("overload", "a GC mask makes a web server queue its requests"),
    "silent-non-load": ("from_faults", "a profiler does not load, and nothing says so"),
    "crash-at-exit": ("from_faults", "an app does all its work, then crashes"),
    "corrupted-float": ("from_faults", "a hook changes a floating-point argument"),
    "observer-effect": ("observer_effect", "tracing inflates small methods; sampling cannot count"),
}


class Repro(Protocol):
    def declare(self, add: Callable[..., object]) -> None: ...

    def main(self, arguments: argparse.Namespace) -> Status: ...


def load(name: str) -> Repro:
    if name not in REPROS:
        raise SetupError(unknown("repro", name, REPROS))
    return cast(Repro, importlib.import_module(f"{__name__}.{REPROS[name][0]}"))


def listing() -> str:
    width = max(map(len, REPROS), default=0)
    return "\n".join(f"{name:{width}}  {summary}" for name, (_, summary) in REPROS.items())


def list_all(json_file: str | None) -> Status:
    if json_file:
        rows = [{"name": name, "summary": summary} for name, (_, summary) in REPROS.items()]
        outfile.write_json(Path(json_file), {"repros": rows})
    print(listing())
    return Status.PASSED
