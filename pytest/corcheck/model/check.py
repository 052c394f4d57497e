"""What a check file says, for one cell of the matrix."""

from dataclasses import dataclass
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.base.text import one_line, short_path

CANONICAL, TEXT = "CHECK", "TEXT"  # each checks one view of the reference's trace
SUBJECT = "SUBJECT"  # checks the canonical view of the layer's trace
HEAP = "HEAP"  # checks the last heap map of the reference's trace
OTHER = "OTHER"  # checks the canonical view of the companion's trace, and of each later attach's
PREFIXES = (CANONICAL, TEXT, SUBJECT, HEAP, OTHER)


class MalformedCheck(SetupError):
    def __init__(self, path: Path, line: int, cause: str) -> None:
        super().__init__(one_line(f"{short_path(path)}:{line}: {cause}"))


@dataclass(frozen=True)
class Directive:
    line: int
    prefix: str
    suffix: str  # "", "-NEXT", "-COUNT-3" and so on; "-ONLY" for that header
    pattern: str
    literal: bool = False

    @property
    def positive(self) -> bool:
        return self.suffix not in ("-NOT", "-ONLY", "-EMPTY")

    def __str__(self) -> str:
        return f"{self.prefix}{self.suffix}{'{LITERAL}' * self.literal}: {self.pattern}".rstrip()


@dataclass(frozen=True)
class Check:
    path: Path
    app: str = ""
    app_line: int = 0
    entry: Path | None = None  # the program to start, if it is not the runner
    mask: int = 0
    settings: tuple[tuple[str, str], ...] = ()
    exit_status: int = 0  # negative for a signal
    arch: str | None = None
    oldest_runtime: int = 0
    fewest_cores: int = 0
    for_each_shape: bool = False
    attaches: int = 0  # how often the app attaches the profiler itself
    companion: str | None = None  # the role of a second reference in the process
    directives: tuple[Directive, ...] = ()
    exercises: tuple[tuple[str, ...], ...] = ()  # each needs one of its prefixes
    differs: tuple[str, ...] = ()  # what the lines with a prefix are about
    race: str | None = None  # why a subject may exercise it in one run and not in the next
    qemu_failure: str | None = None  # why the app may fail under QEMU with no profiler
    wine_failure: str | None = None  # the same, under Wine
    exclusion: str | None = None  # why the scenario has no meaning in this cell
