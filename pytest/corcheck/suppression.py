"""Findings that a vendor has accepted, each with its reason."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from corcheck import layout

_EXEC_SCENARIO = "exec"


@dataclass(frozen=True)
class Suppression:
    rule: str
    scenario: str = "*"
    method: str = "*"
    reason: str = ""
    where: str = ""  # FILE:LINE

    def covers(self, rule: str, scenario: str, method: str) -> bool:
        # A pattern with no parameter list stands for every overload.
        names = (method, method.partition("(")[0])
        return (
            matches(self.rule, rule)
            and matches(self.scenario, scenario)
            and any(matches(self.method, name) for name in names)
        )

    def describe(self) -> str:
        limits = (("in", self.scenario), ("for", self.method))
        words = [self.rule, *(f"{word} {pattern}" for word, pattern in limits if pattern != "*")]
        return f"{self.where}: {' '.join(words)} ({self.reason})"


def matches(pattern: str, name: str) -> bool:
    """Only * is special: method names hold brackets."""
    expression = ".*".join(re.escape(part) for part in re.split(r"\*+", pattern))
    return re.fullmatch(expression, name, re.DOTALL) is not None


def find(
    suppressions: Iterable[Suppression], rule: str, scenario: str, method: str | None
) -> Suppression | None:
    return next((s for s in suppressions if s.covers(rule, scenario, method or "")), None)


def stale(
    suppressions: Iterable[Suppression], used: Iterable[Suppression], scenarios_run: Iterable[str]
) -> list[Suppression]:
    """Those that matched nothing, although every scenario that they could match has run."""
    needed, ran = set(used), set(scenarios_run)
    suite = {f"{path.parent.name}/{path.stem}" for path in layout.CHECKS.glob("*/*.check")}

    def had_its_chance(suppression: Suppression) -> bool:
        if suppression.scenario == _EXEC_SCENARIO:
            return _EXEC_SCENARIO in ran
        concerned = {name for name in suite | ran if matches(suppression.scenario, name)}
        # Only the whole suite shows that a pattern names no scenario at all.
        return (concerned or suite) <= ran

    return [s for s in suppressions if s not in needed and had_its_chance(s)]
