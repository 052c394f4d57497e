"""Files that a command writes. Each is claimed before the work, so that a bad path costs no run."""

import json
from collections.abc import Mapping
from pathlib import Path

from corcheck.base.errors import SetupError

SCHEMA = 1


def claim(*paths: Path | None) -> None:
    """Empties each file: an interrupted run must not leave an older run's verdict there."""
    named = [path for path in paths if path]
    for index, path in enumerate(named):
        if path.resolve() in [other.resolve() for other in named[:index]]:
            raise SetupError(f"{path} is named for two reports")
    for path in named:
        write(path, "")


def write(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise SetupError(f"cannot write {path}: {error.strerror}") from error


def write_json(path: Path, document: Mapping[str, object]) -> None:
    write(path, json.dumps({"schema": SCHEMA, **document}, indent=2) + "\n")
