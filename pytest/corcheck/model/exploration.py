"""The data of `explore`: an assembly's methods, and what one process said of compiling them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

AREA = "explore/"  # starts the ID of each assembly's result
ASSEMBLY = 0  # the token that stands for the loading of the assembly

_ARITY = re.compile(r"`\d+(?=\+|$)")
_ESCAPE = re.compile(r"\\(.)")


class Definition(NamedTuple):
    """A method. Types are spelled as reflection spells them."""

    token: int
    type: str
    name: str
    returns: str
    parameters: Sequence[str]
    static: bool
    generic_arity: int
    bodiless: str  # why it has no IL, if it has none

    @property
    def owner(self) -> str:
        """Its type as the layer spells it, less the type parameters."""
        return _ESCAPE.sub(r"\1", _ARITY.sub("", self.type))

    @property
    def label(self) -> str:
        return f"{self.owner}::{self.name}({', '.join(self.parameters)})"


@dataclass(frozen=True)
class Listed:
    """A file that was to be explored."""

    path: Path
    obstacle: str = ""  # why it cannot be; then nothing else is known
    name: str = ""
    methods: Sequence[Definition] = ()
    # The file to load, as the app writes it. It may be a copy. Empty if the runtime has it already.
    load: str = ""
    missing: Sequence[str] = ()  # the assemblies that it refers to, and that were not found
    dependencies: Sequence[Sequence[str]] = ()  # each one's name, its path, and the file to load

    @property
    def module(self) -> str:
        """As the layer names it."""
        return self.path.name if self.load else f"{self.name}.dll"

    @property
    def offered(self) -> list[Definition]:
        return [method for method in self.methods if not method.bodiless]


class Failure(NamedTuple):
    exception: str
    message: str  # for a missing assembly, its name


# By the method's token and the number of its instantiation.
Failures = Mapping[tuple[int, int], Failure]


@dataclass(frozen=True)
class Journal:
    compiled: frozenset[int] = frozenset()
    ended: frozenset[int] = frozenset()  # they have had their turn, whatever came of it
    again: frozenset[int] = frozenset()  # they were compiled again, after a ReJIT request
    unsatisfied: frozenset[int] = frozenset()  # no type arguments were found for them
    failures: Failures = field(default_factory=dict)
    in_progress: int | None = None
    rejits: bool = False  # the profiler has enabled ReJIT
    settled: bool = False  # nothing more was to be awaited for those that had ended
