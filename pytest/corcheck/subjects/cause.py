"""The reasons why a profiler does not load."""

from dataclasses import dataclass
from pathlib import Path

from corcheck.product import catalogue


@dataclass(frozen=True)
class Cause:
    rule: str
    message: str
    special_fix: str = ""  # where the rule's own does not fit
    is_note: bool = False  # it did not stop this load, but might stop another

    @property
    def fix(self) -> str:
        return self.special_fix or catalogue.rules()[self.rule].fix

    @property
    def severity(self) -> str:
        return "warning" if self.is_note else "error"


@dataclass(frozen=True)
class Fit:
    """Between a library and a platform."""

    if_refused: tuple[Cause, ...] = ()  # the reasons, should the loader refuse the library
    if_opened: tuple[Cause, ...] = ()  # what is wrong with it all the same
    libraries: tuple[Path, ...] = ()  # on musl: itself and its own dependencies
