"""The catalogue of the misbehaving profiler's faults, each with the rule that it trips."""

import configparser
import re
from dataclasses import dataclass

from corcheck import layout, rules

CATALOGUE = layout.ROOT / "profiler/faults"
NEAR_MISS = "CORCHECK_NEAR_MISS=1"


@dataclass(frozen=True)
class Fault:
    """A section of an .ini file in the catalogue."""

    name: str
    rule: rules.Rule  # the rule that the fault trips
    scenario: str  # a check file in which it does so every time
    summary: str  # what the profiler does
    symptom: str  # what the app's owner sees when it runs unchecked
    report: str  # a public report of such a bug, as an address; empty if none is known
    jit: str  # for a fault in IL, whether the JIT rejects it too
    inject: str  # if only --inject exposes it, the kind of injection that does
    near_miss: str  # what it does instead with CORCHECK_NEAR_MISS=1, which is legal
    settings: list[tuple[str, str]]  # variables that the fault needs, written as NAME=VALUE
    library: str  # for a fault of deployment: the file that is deployed in place of ours,
    deployment: list[tuple[str, str]]  # or the variables that are wrong
    also: frozenset[str]  # other errors that follow from the fault
    near_miss_also: frozenset[str]  # errors that the near miss needs in order to reach the rule
    arch: str  # the one architecture that has the fault; empty if all do

    def exists_on(self, arch: str) -> bool:
        return self.arch in ("", arch)


def _address(report: str) -> str:
    """Spells out `owner/repo#number`. GitHub redirects from an issue to a pull request."""
    return re.sub(r"^([\w.-]+/[\w.-]+)#(\d+)$", r"https://github.com/\1/issues/\2", report)


def _variables(text: str) -> list[tuple[str, str]]:
    return [(name, value) for name, _, value in (word.partition("=") for word in text.split())]


def _fault(section: configparser.SectionProxy) -> Fault:
    return Fault(
        section.name,
        rules.RULES[section["rule"]],
        section["scenario"],
        section["summary"],
        section.get("symptom", ""),
        _address(section.get("report", "")),
        section.get("jit", ""),
        section.get("inject", ""),
        section["near_miss"],
        _variables(section.get("settings", "")),
        section.get("library", ""),
        _variables(section.get("deployment", "")),
        frozenset(section.get("also", "").split()),
        frozenset(section.get("near_miss_also", "").split()),
        section.get("arch", ""),
    )


def _read() -> dict[str, Fault]:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(sorted(CATALOGUE.glob("*.ini")), "utf-8")
    return {name: _fault(parser[name]) for name in parser.sections()}


FAULTS = _read()
