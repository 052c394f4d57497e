"""The catalogue of rules, from the files that the layer's report calls are generated from."""

import configparser
from dataclasses import dataclass

from corcheck import layout


@dataclass(frozen=True)
class Rule:
    """A section of FAMILY.ini."""

    id: str  # never changes and is never reused: users' files name it
    severity: str  # "error": a broken contract; "warning": legal, but costly or risky
    summary: str
    source: str  # where the contract comes from
    fix: str
    needs: str  # what the subject must do for the rule to be checked at all

    @property
    def family(self) -> str:
        return self.id.partition(".")[0]


def _read() -> dict[str, Rule]:
    catalogue = configparser.ConfigParser(interpolation=None)
    catalogue.read(sorted(layout.RULES.glob("*.ini")), "utf-8")
    return {name: Rule(name, **catalogue[name]) for name in catalogue.sections()}


RULES = _read()

# Those that the harness itself reports, or treats apart.
APP_CRASH = RULES["app.crash"]
APP_HANG = RULES["app.hang"]
APP_WRONG_RESULT = RULES["app.wrong-result"]
NOT_LOADED = RULES["load.not-loaded"]
DECLINED = RULES["load.declined"]
INITIALIZE_CRASHED = RULES["load.initialize-crashed"]
UNRESOLVED_SYMBOL = RULES["load.unresolved-symbol"]
NOT_RESUMED = RULES["call.not-resumed"]
DETACH_STUCK = RULES["life.detach-stuck"]
NOT_ATTACHABLE = RULES["load.not-attachable"]
