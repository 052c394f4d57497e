"""The rules and the faults, from the file that the build generates from their .ini sources."""

import functools
from collections.abc import Mapping
from typing import Any

from corcheck.model.finding import Finding
from corcheck.model.rule import Fault, Rule
from corcheck.product import layout


@functools.cache
def rules() -> Mapping[str, Rule]:
    with layout.generated(layout.CATALOGUE) as table:
        return {row["id"]: _rule(row) for row in table["rules"]}


@functools.cache
def faults() -> Mapping[str, Fault]:
    with layout.generated(layout.CATALOGUE) as table:
        return {row["name"]: _fault(row) for row in table["faults"]}


def finding(rule: str, message: str) -> Finding:
    """One that the harness makes itself."""
    return Finding(rules()[rule], message)


def _rule(row: Mapping[str, Any]) -> Rule:
    typed: dict[str, Any] = {"leads_to": tuple(row["leads_to"])}
    return Rule(**{**row, **typed})


def _fault(row: Mapping[str, Any]) -> Fault:
    typed: dict[str, Any] = {"rule": rules()[row["rule"]]}
    typed |= {key: tuple(map(tuple, row[key])) for key in ("settings", "deployment")}
    typed |= {key: frozenset(row[key]) for key in ("also", "near_miss_also")}
    return Fault(**{**row, **typed})
