"""`corcheck rules` and `corcheck faults`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from corcheck import output
from corcheck.errors import Status
from corcheck.faults import FAULTS
from corcheck.rules import RULES


def list_rules(arguments: argparse.Namespace) -> Status:
    rows = [{"id": r.id, "severity": r.severity, "summary": r.summary} for r in RULES.values()]
    return _list("rules", rows, arguments.json)


def list_faults(arguments: argparse.Namespace) -> Status:
    rows = [{"name": f.name, "rule": f.rule.id, "summary": f.summary} for f in FAULTS.values()]
    return _list("faults", rows, arguments.json)


def _list(key: str, rows: Sequence[dict[str, str]], json_file: str | None) -> Status:
    if json_file:
        output.write_json(Path(json_file), {key: rows})
    widths = {column: max(len(row[column]) for row in rows) for column in rows[0]}
    for row in rows:
        print("  ".join(value.ljust(widths[column]) for column, value in row.items()).rstrip())
    return Status.PASSED
