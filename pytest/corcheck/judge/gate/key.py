"""What makes a finding the same as one that an earlier run recorded."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from corcheck.model.exploration import AREA
from corcheck.model.finding import Finding, kind_of_defect, kind_of_report
from corcheck.model.result import Result

# What an optimiser appends to the name of a function that it splits or specialises, and the hash
# that Rust appends to every name.
_CLONE = re.compile(
    r"(\.(cold|part|isra|constprop|lto_priv|llvm)(\.\d+)?| \[clone [^\]]*\]|::h[0-9a-f]{16})+$"
)
# xmm0, ymm0 and zmm0 are one register.
_REGISTER = re.compile(r"\b(?:[xyz](?=mm))?(r[a-d]x|r[sd]i|rbp|r\d+|mm\d+|[xvdq]\d+)\b")
_API = re.compile(r"\bI(?:CorProfiler|MetaData|MethodMalloc)\w*::(\w+)")
_SIGNAL = re.compile(r"\b(?:died of|means) (SIG[A-Z0-9]+|0x[0-9A-F]{8}|abort)\b")
_IN_PROGRESS = re.compile(r"(?:^|, )([^,]+?) on thread ")
_WHERE = re.compile(r"; (in progress: |no callback was in progress).*", re.DOTALL)
_NUMBER = re.compile(r"\b\d\w*")
# One bug can give either rule: a race may strike before or after Initialize has returned, and the
# first release had no rule of its own for a type load.
_SAME_RULE = {"load.initialize-crashed": "app.crash", "call.type-load": "id.early"}

Record = Mapping[str, Any]  # a finding or a scenario, as a JSON report has it


@dataclass(frozen=True)
class Key:
    """Without what a rebuild or a move changes: paths, lines, addresses and counts."""

    rule: str
    scenario: str
    injected: bool
    message: str
    is_error: bool = True
    symbol: str = ""  # of the site; empty in a stripped build
    offset: int | None = None  # of the site; it tells sites apart only within one build
    build: str | None = None  # of the site's library
    caller: str = ""  # the function that called the site's
    program: str = ""
    during: str = ""
    method: str = ""
    of_one_method: bool = False
    injected_at: str = ""  # the function whose call was made to fail
    from_first_release: bool = False  # whose severities differ, and whose crashes have no place
    library: str = ""  # behind a loader

    @staticmethod
    def of(finding: Finding, result: Result) -> "Key":
        site = finding.anchor or (finding.place[0] if finding.place else None)
        failed_call = result.injection.site if result.injection else ()
        return Key(
            finding.rule.id,
            result.id,
            result.injection is not None,
            finding.message,
            finding.severity == "error",
            function_name(site.symbol if site else None),
            site.offset if site else None,
            site.build if site else None,
            function_name(finding.place[1].symbol if finding.place[1:] else None),
            finding.program,
            finding.during,
            finding.method,
            finding.of_one_method,
            function_name(failed_call[0].symbol if failed_call else None),
            library=finding.library,
        )

    @staticmethod
    def of_record(record: Record) -> "Key":
        site, stack = record.get("anchor") or record.get("site") or {}, record.get("stack") or []
        callers = [frame for frame in stack[1:] if site and not frame.get("managed")]
        return Key(
            record["rule"],
            record.get("scenario") or "",
            bool(record.get("injected")),
            record.get("message") or "",
            record.get("severity") != "warning",
            function_name(site.get("symbol")),
            site.get("offset"),
            site.get("build"),
            function_name(callers[0].get("symbol") if callers else None),
            record.get("program") or "",
            record.get("during") or "",
            record.get("method") or "",
            from_first_release="signal" not in record,
            library=record.get("library") or "",
        )

    @property
    def kind(self) -> tuple[str, str, bool]:
        """Only findings of one kind can be the same."""
        called_exit = self.rule == "app.wrong-result" and "inside the profiler" in self.message
        rule = "app.crash" if called_exit else _SAME_RULE.get(self.rule, self.rule)
        return rule, self.scenario, self.injected

    def covers(self, found: "Key") -> bool:
        is_worse = found.is_error and not self.is_error and not self.from_first_release
        if self.kind != found.kind or is_worse or not _agree(self.library, found.library):
            return False
        signal = signal_in(self.message)
        if signal != signal_in(found.message) and (signal or not self.from_first_release):
            return False
        if self.build and self.build == found.build and self.offset != found.offset:
            return False
        if self.kind[0] == "app.crash":
            return self._covers_crash(found)
        if not _agree(self.symbol, found.symbol):
            return False
        if self.rule == "app.hang":
            return _overlap(self._in_progress(), found._in_progress())
        # A finding with no method stands for all those that the layer had no room to name.
        if found.of_one_method and self.method not in ("", found.method):
            return False
        return found._details() <= self._details()

    def _covers_crash(self, found: "Key") -> bool:
        if self.from_first_release:  # it recorded the injection's site, and what all threads did
            is_placed = found.during and found._in_progress()
            was_there = not is_placed or _overlap(self._in_progress(), found._in_progress())
            return _agree(self.symbol, found.injected_at) and was_there
        if self.during != found.during or (self.offset is None) != (found.offset is None):
            return False
        if self.offset is None:
            return _agree(self.program, found.program)
        # Many bugs may end in one helper that aborts.
        return _agree(self.symbol, found.symbol) and _agree(self.caller, found.caller)

    def _in_progress(self) -> set[str]:
        threads = _IN_PROGRESS.findall(self.message.partition("in progress: ")[2])
        return {name for calls in threads for name in calls.split(" > ")}

    def _details(self) -> set[str]:
        """Each lost register, misused API or failed expectation of the app's is a bug."""
        family = self.rule.partition(".")[0]
        if family == "app":
            lines = _NUMBER.sub("", _WHERE.sub("", self.message)).split("\n")
            return {line.partition(" is ")[0] for line in lines}
        if family == "san":
            return {kind_of_report(self.message)}
        if family == "il" and self.scenario.startswith(AREA):  # one finding has all its methods
            return {kind_of_defect(self.message)}
        if family == "load":
            return set()
        return set((_REGISTER if family == "hook" else _API).findall(self.message))


def signal_in(message: str) -> str | None:
    """The signal that the app died of, or on Windows the code."""
    named = _SIGNAL.search(message)
    return named[1] if named else None


def function_name(symbol: str | None) -> str:
    return _CLONE.sub("", symbol or "")


def _agree(one: str, other: str) -> bool:
    """A name that is missing, as from a stripped build, is no evidence of a difference."""
    return one == other or not (one and other)


def _overlap(one: set[str], other: set[str]) -> bool:
    """What the other threads were doing differs from run to run."""
    return one == other or not one.isdisjoint(other)
