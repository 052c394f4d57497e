"""Findings that a vendor has accepted, each with its reason."""

import re
from dataclasses import dataclass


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
