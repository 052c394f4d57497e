"""The findings of an earlier run, so that only new ones fail."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from corcheck.model.finding import Finding
from corcheck.model.result import Result

# What an optimiser appends to the name of a function that it splits or specialises.
_CLONE = re.compile(r"(\.(cold|part|isra|constprop|lto_priv|llvm)(\.\d+)?| \[clone [^\]]*\])+$")
_REGISTER = re.compile(r"\b(r[a-d]x|r[sd]i|rbp|r\d+|[xy]mm\d+|[xvdq]\d+)\b")
_API = re.compile(r"\bI(?:CorProfiler|MetaData|MethodMalloc)\w*::(\w+)")

Record = Mapping[str, Any]  # a finding, as a JSON report has it


@dataclass(frozen=True)
class Key:
    """Without what a rebuild or a move changes: paths, lines, offsets, addresses and counts.

    Also without the method: a finding names only the first that it struck, which can be a race.
    """

    rule: str
    scenario: str
    injected: bool
    symbol: str
    message: str

    @staticmethod
    def of(finding: Finding, result: Result) -> "Key":
        symbol = finding.stack[0].symbol if finding.stack else None
        injected = result.injection is not None
        return Key(finding.rule.id, result.id, injected, symbol or "", finding.message)

    @staticmethod
    def of_record(record: Record) -> "Key":
        scenario, injected = record.get("scenario") or "", bool(record.get("injected"))
        symbol = (record.get("site") or {}).get("symbol") or ""
        return Key(record["rule"], scenario, injected, symbol, record.get("message") or "")

    def covers(self, found: "Key") -> bool:
        if any(getattr(self, k) != getattr(found, k) for k in ("rule", "scenario", "injected")):
            return False
        symbols = _CLONE.sub("", self.symbol), _CLONE.sub("", found.symbol)
        # A stripped build has no symbol, which is no evidence of another site.
        same_site = symbols[0] == symbols[1] or not all(symbols)
        return same_site and found._details() <= self._details()

    def _details(self) -> set[str]:
        """One function may lose several registers, or misuse several APIs: each is a bug."""
        family = self.rule.partition(".")[0]
        if family in ("app", "load"):  # what was in progress at a crash differs from run to run
            return set()
        return set((_REGISTER if family == "hook" else _API).findall(self.message))


class Baseline:
    def __init__(self, records: Iterable[Record] = ()) -> None:
        self._known = [(Key.of_record(record), record) for record in records]

    def contains(self, found: Key) -> bool:
        return any(known.covers(found) for known, _ in self._known)

    def fixed(self, results: Sequence[Result]) -> list[Record]:
        """The known findings that are gone, of those whose scenario has run in their cell."""
        present = [Key.of(finding, result) for result in results for finding in result.findings]
        places = [place_of(result) for result in results if result.subject.loaded]
        injected = any(result.injection for result in results)
        return [
            record
            for known, record in self._known
            if (injected or not known.injected)
            and any(all(record.get(k, v) == v for k, v in at.items()) for at in places)
            and not any(found.covers(known) for found in present)
        ]


def place_of(result: Result) -> dict[str, object]:
    """As a record says where it was seen."""
    cell = result.cell
    return {"scenario": result.id, "runtime": cell.runtime, "arch": cell.arch, "mode": cell.mode}
