"""Reads a baseline: the JSON report of an earlier run."""

import json
from pathlib import Path
from typing import Any

from corcheck.base import outfile
from corcheck.base.errors import SetupError
from corcheck.base.text import short_path
from corcheck.system import files

_MAX_BYTES = 256 << 20
_HOW = "a baseline is the --json report of run or exec"


def findings(path: Path) -> tuple[dict[str, Any], ...]:
    """Reads the whole file at once, so that the new report may then replace it."""
    name = short_path(path)
    text = files.read_text(path, _MAX_BYTES)
    if not text.strip():
        raise SetupError(f"{name} is empty, as an interrupted run leaves it; {_HOW}")
    try:
        report = json.loads(text)
    except json.JSONDecodeError as error:
        raise SetupError(f"{name}:{error.lineno}: not JSON ({error.msg}); {_HOW}") from None
    except (RecursionError, ValueError):
        report = None
    schema = report.get("schema") if isinstance(report, dict) else None
    if type(schema) is int and schema > outfile.SCHEMA:
        raise SetupError(f"{name} has schema {schema}, from a newer corcheck; upgrade this one")
    if schema != outfile.SCHEMA or not all(
        isinstance(report.get(key), list) for key in ("scenarios", "findings")
    ):
        raise SetupError(f"{name} is not a baseline: {_HOW}")
    for number, finding in enumerate(report["findings"], 1):
        if not _is_finding(finding):
            raise SetupError(f"{name}: finding {number} is damaged; {_HOW}")
    return tuple(report["findings"])


def _is_finding(finding: object) -> bool:
    if not isinstance(finding, dict) or not isinstance(finding.get("site") or {}, dict):
        return False
    texts = [finding.get(key) for key in ("scenario", "method", "message")]
    texts.append((finding.get("site") or {}).get("symbol"))
    return isinstance(finding.get("rule"), str) and all(isinstance(t or "", str) for t in texts)
