"""The findings of an earlier run, read from its JSON report, so that only new ones fail."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corcheck import output, textfile
from corcheck.errors import SetupError
from corcheck.text import short_path

_MAX_BYTES = 256 << 20
_HOW = "a baseline is the --json report of run or exec"

# What an optimiser appends to the name of a function that it splits or specialises.
_CLONE = re.compile(r"(\.(cold|part|isra|constprop|lto_priv|llvm)(\.\d+)?| \[clone [^\]]*\])+$")
_REGISTER = re.compile(r"\b(r[a-d]x|r[sd]i|rbp|r\d+|[xy]mm\d+|[xvdq]\d+)\b")
_API = re.compile(r"\bI(?:CorProfiler|MetaData|MethodMalloc)\w*::(\w+)")

Finding = Mapping[str, Any]


@dataclass(frozen=True)
class Baseline:
    findings: list[Finding]

    def contains(self, finding: Finding) -> bool:
        return any(_same(known, finding) for known in self.findings)

    def fixed(self, findings: Iterable[Finding], places_run: Sequence[Finding]) -> list[Finding]:
        """The known findings that are gone, of those whose scenario has run in their cell."""
        present = Baseline(list(findings))

        def has_run(known: Finding) -> bool:
            return any(all(known.get(k, v) == v for k, v in at.items()) for at in places_run)

        return [f for f in self.findings if has_run(f) and not present.contains(f)]


def load(path: Path | str) -> Baseline:
    """Reads the whole file at once, so that the new report may then replace it."""
    name = short_path(Path(path))
    text = textfile.read(Path(path), _MAX_BYTES)
    if not text.strip():
        raise SetupError(f"{name} is empty, as an interrupted run leaves it; {_HOW}")
    try:
        report = json.loads(text)
    except json.JSONDecodeError as error:
        raise SetupError(f"{name}:{error.lineno}: not JSON ({error.msg}); {_HOW}") from None
    except (RecursionError, ValueError):
        report = None
    schema = report.get("schema") if isinstance(report, dict) else None
    if type(schema) is int and schema > output.SCHEMA:
        raise SetupError(f"{name} has schema {schema}, from a newer corcheck; upgrade this one")
    if schema != output.SCHEMA or not all(
        isinstance(report.get(key), list) for key in ("scenarios", "findings")
    ):
        raise SetupError(f"{name} is not a baseline: {_HOW}")
    for number, finding in enumerate(report["findings"], 1):
        if not _is_finding(finding):
            raise SetupError(f"{name}: finding {number} is damaged; {_HOW}")
    return Baseline(report["findings"])


def _is_finding(finding: object) -> bool:
    if not isinstance(finding, dict) or not isinstance(finding.get("site") or {}, dict):
        return False
    texts = [finding.get(key) for key in ("scenario", "method", "message")]
    texts.append((finding.get("site") or {}).get("symbol"))
    return isinstance(finding.get("rule"), str) and all(isinstance(t or "", str) for t in texts)


def _same(known: Finding, found: Finding) -> bool:
    """Ignores what a rebuild or a move changes: paths, lines, offsets, addresses and counts.

    Also the method: a finding names only the first that it struck, which can be a race.
    """
    if any((known.get(k) or "") != (found.get(k) or "") for k in ("rule", "scenario", "injected")):
        return False
    symbols = _symbol(known), _symbol(found)
    # A stripped build has no symbol, which is no evidence of another site.
    return (symbols[0] == symbols[1] or not all(symbols)) and _details(found) <= _details(known)


def _symbol(finding: Finding) -> str:
    return _CLONE.sub("", (finding.get("site") or {}).get("symbol") or "")


def _details(finding: Finding) -> set[str]:
    """One function may lose several registers, or misuse several APIs: each is a bug of its own."""
    family = finding["rule"].partition(".")[0]
    if family in ("app", "load"):  # what was in progress at a crash differs from run to run
        return set()
    return set((_REGISTER if family == "hook" else _API).findall(finding.get("message") or ""))
