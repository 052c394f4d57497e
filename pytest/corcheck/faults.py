"""The catalogue of the misbehaving profiler's faults, each with the rule that it trips."""

import configparser
from dataclasses import dataclass

from corcheck import layout, rules

CATALOGUE = layout.ROOT / "profiler/faults/faults.ini"
NEAR_MISS = "CORCHECK_NEAR_MISS=1"


@dataclass(frozen=True)
class Fault:
    """The head of the catalogue explains the fields."""

    name: str
    rule: rules.Rule
    scenario: str
    summary: str
    near_miss: str
    settings: list[tuple[str, str]]
    also: frozenset[str]
    near_miss_also: frozenset[str]


def _fault(section: configparser.SectionProxy) -> Fault:
    settings = (word.partition("=") for word in section.get("settings", "").split())
    return Fault(
        section.name,
        rules.RULES[section["rule"]],
        section["scenario"],
        section["summary"],
        section["near_miss"],
        [(name, value) for name, _, value in settings],
        frozenset(section.get("also", "").split()),
        frozenset(section.get("near_miss_also", "").split()),
    )


def _read() -> dict[str, Fault]:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(CATALOGUE.read_text("utf-8"))
    return {name: _fault(parser[name]) for name in parser.sections()}


FAULTS = _read()
