"""Reads a baseline: the JSON report of an earlier run."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from corcheck.base import outfile
from corcheck.base.errors import SetupError
from corcheck.base.text import short_path
from corcheck.model.cell import LINUX
from corcheck.model.result import EXEC
from corcheck.system import files

_MAX_BYTES = 256 << 20
# A report of that size has about a third as many. Each takes some 70 bytes of memory, though 3 of
# the file may spell it.
_MAX_CONTAINERS = 4_000_000
_HOW = "a baseline is the --json report of run or exec"

Records = list[dict[str, Any]]


def read(path: Path) -> tuple[Records, Records]:
    """Its findings, and the scenarios that its subject exercised."""
    name, report = short_path(path), _document(path)
    findings = _records(name, report, "findings", _is_finding)
    scenarios = _records(name, report, "scenarios", _is_scenario)
    carried = _records(name, report, "carried_scenarios", _is_scenario)
    loaded = [each for each in scenarios if each.get("loaded") and _is_check_file(each["id"])]
    # The first release recorded neither `exercised` nor `attach`.
    attach = any(each["id"].startswith("attach/") for each in loaded)
    exercised = [each for each in loaded if each.get("exercised", each.get("outcome") == "passed")]
    return findings, [{"attach": attach} | each for each in (*exercised, *carried)]


def _is_check_file(scenario: str) -> bool:
    """A user's command and a project's own test are not about any one event."""
    return scenario != EXEC and "::" not in scenario


def _document(path: Path) -> dict[str, Any]:
    name, text = short_path(path), files.read_text(path, _MAX_BYTES)
    if not text or text.isspace():
        raise SetupError(f"{name} is empty; {_HOW}")
    if text.count("{") + text.count("[") > _MAX_CONTAINERS:
        limit = f"over {_MAX_CONTAINERS:,} objects and arrays"
        raise SetupError(f"{name} has {limit}, the limit for a baseline; is it the right file?")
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
    document: dict[str, Any] = report
    return document


def _records(
    name: str, report: dict[str, Any], key: str, is_sound: Callable[[dict[str, Any]], bool]
) -> Records:
    records = report.get(key, [])
    if not isinstance(records, list):
        raise SetupError(f"{name}: {key} is damaged; {_HOW}")
    for number, record in enumerate(records, 1):
        if not (isinstance(record, dict) and is_sound(record)):
            raise SetupError(f"{name}: {key.removesuffix('s')} {number} is damaged; {_HOW}")
    return [{"os": LINUX} | record for record in records]  # earlier releases knew no other


def _is_finding(finding: dict[str, Any]) -> bool:
    stack = finding.get("stack") or []
    sites = [finding.get(key) or {} for key in ("site", "anchor")]
    frames = [*sites, *stack] if isinstance(stack, list) else [None]
    if not all(isinstance(f, dict) and isinstance(f.get("offset") or 0, int) for f in frames):
        return False
    texts = [frame.get(key) for frame in frames if frame for key in ("symbol", "build")]
    texts += map(finding.get, ("scenario", "method", "message", "during", "program"))
    return isinstance(finding.get("rule"), str) and all(isinstance(t or "", str) for t in texts)


def _is_scenario(scenario: dict[str, Any]) -> bool:
    place = map(scenario.get, ("runtime", "os", "arch", "mode", "attach"))
    return isinstance(scenario.get("id"), str) and not any(
        isinstance(v, list | dict) for v in place
    )
