"""A finding: one broken rule at one place, however often it was broken."""

import dataclasses
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from corcheck import rules, symbols
from corcheck.symbols import Frame

# Addresses, thread numbers, counts and times differ between two sightings of one bug.
_VARYING = re.compile(r"\b(0x[0-9a-fA-F]{9,}|t?\d+(\.\d+)?)\b")
_STACK_LINE = re.compile(r"^0x([0-9a-fA-F]+) (\S+) (.+)$", re.M)


@dataclass(frozen=True)
class Finding:
    rule: str
    message: str
    count: int = 1
    thread: str = ""
    during: str = ""  # the callback
    method: str = ""  # the managed method or type that it concerns
    history: str = ""
    stack: list[Frame] = field(default_factory=list)  # the subject's call site first
    contained: bool = False
    followed: str = ""  # the rule of an earlier contained error on the thread
    runs: int = 1  # how many of the scenario's runs had it
    suppression: int | None = None  # which of the subject's suppressions covers it
    excuse: str = ""  # why it does not fail the run, if it is suppressed or baselined

    @property
    def severity(self) -> str:
        return rules.RULES[self.rule].severity

    @property
    def family(self) -> str:
        return rules.RULES[self.rule].family

    @property
    def stands(self) -> bool:
        return self.severity == "error" and not self.excuse

    @property
    def means_not_loaded(self) -> bool:
        return self.family == "load" and self.rule != rules.INITIALIZE_CRASHED.id

    @property
    def fails(self) -> bool:
        return self.stands and not self.means_not_loaded

    @property
    def identity(self) -> tuple[object, ...]:
        """Equal for the same bug in another run or scenario."""
        site = [(frame.library, frame.offset) for frame in self.stack[:1]]
        return self.rule, _VARYING.sub("", self.message), self.excuse, *site

    @staticmethod
    def from_fields(fields: Mapping[str, Any]) -> "Finding":
        return Finding(**dict(fields, stack=[Frame(**frame) for frame in fields["stack"]]))


def from_layer(records: Iterable[Mapping[str, Any]]) -> list[Finding]:
    """The findings of a trace's summary, with their stacks symbolised in one batch."""
    located = [(record, _addresses(record["stack"])) for record in records]
    frames = symbols.resolve(address for _, stack in located for address in stack)
    copied = ("rule", "message", "count", "thread", "during", "method", "contained", "followed")
    return [
        Finding(
            **{key: record[key] for key in copied},
            history=record["history"].strip("\n"),
            stack=[frame for address in stack for frame in frames[address]],
        )
        for record, stack in located
    ]


def across_runs(runs: Iterable[Iterable[Finding]]) -> list[Finding]:
    """Each finding once, with its total count and the number of runs that had it."""
    merged: dict[tuple[object, ...], Finding] = {}
    for run in runs:
        seen = set()
        for finding in run:
            key = (*finding.identity, finding.method)
            if first := merged.get(key):
                count, having = first.count + finding.count, first.runs + (key not in seen)
                finding = dataclasses.replace(first, count=count, runs=having)
            merged[key] = finding
            seen.add(key)
    return list(merged.values())


def _addresses(stack: str) -> list[symbols.Address]:
    return [
        symbols.Address(library, int(offset, 16), None if symbol == "-" else symbol)
        for offset, symbol, library in _STACK_LINE.findall(stack)
    ]
