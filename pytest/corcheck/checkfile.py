"""Parses a check file: a header that says what to run, then FileCheck directives.

FileCheck ignores any line that it does not recognise, so a typo would quietly turn a check off.
Here every line has to be understood.
"""

import codecs
import os
import re
import signal
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from corcheck import arches, conditions, corpus, dotnet, environment, modes
from corcheck.conditions import Where
from corcheck.errors import SetupError, unknown
from corcheck.text import one_line, short_path

FORMAT = 1
SUFFIX = ".check"
MAX_BYTES = 1 << 20
SHAPE_MARK = f"{SUFFIX}::"  # as in corpus.check::switch, the path of one shape's scenario

CANONICAL, TEXT = "CHECK", "TEXT"  # each checks one view of the reference's trace
SUBJECT = "SUBJECT"  # checks the canonical view of the layer's trace
HEAP = "HEAP"  # checks the last heap map of the reference's trace
OTHER = "OTHER"  # checks the canonical view of the companion's trace, and of each later attach's
PREFIXES = (CANONICAL, TEXT, SUBJECT, HEAP, OTHER)

_SUFFIXES = ("", "-NEXT", "-NOT", "-DAG", "-LABEL", "-EMPTY")
_DIRECTIVE = re.compile(
    rf"({'|'.join(PREFIXES)})({'|'.join(_SUFFIXES)}|-COUNT-[1-9][0-9]{{0,8}})(\{{LITERAL\}})?"
)
_UNCONDITIONAL = ("FORMAT", "APP", "FOR-EACH", "DIFFERS")
_USE = re.compile(r"%\{([a-z][a-z0-9-]*)\}")
_LOADING = ("ATTACHES", "COMPANION")
_ROLES = ("main", "notification-only")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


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


@dataclass
class Check:
    path: Path
    app: str = ""
    app_line: int = 0
    mask: int = 0
    settings: list[tuple[str, str]] = field(default_factory=list)
    exit_status: int = 0  # negative for a signal
    arch: str | None = None
    oldest_runtime: int = 0
    fewest_cores: int = 0
    for_each_shape: bool = False
    attaches: int = 0  # how often the app attaches the profiler itself
    companion: str | None = None  # the role of a second reference in the process
    directives: list[Directive] = field(default_factory=list)
    exercises: list[tuple[str, ...]] = field(default_factory=list)  # each needs one of its prefixes
    differs: list[str] = field(default_factory=list)  # what the lines with a prefix are about
    qemu_failure: str | None = None  # why the app may fail under QEMU with no profiler
    exclusion: str | None = None  # why the scenario has no meaning in this cell

    def unmet_requirement(self, runtime: dotnet.Runtime) -> str | None:
        if self.arch not in (None, runtime.arch):
            return f"requires {self.arch}"
        if runtime.major < self.oldest_runtime:
            return f"requires runtime>={self.oldest_runtime}"
        if len(os.sched_getaffinity(0)) < self.fewest_cores:
            return f"requires cores>={self.fewest_cores}"
        if variable := modes.overridden(runtime.mode, self.settings):
            return f"needs its own {variable}, which is not that of the mode"
        return self.exclusion


def split(path: Path) -> tuple[Path, str | None]:
    """The file, and the shape if the path names one."""
    stem, mark, shape = path.name.rpartition(SHAPE_MARK)
    is_shape = mark and not shape.endswith(SUFFIX)
    return (path.with_name(stem + SUFFIX), shape) if is_shape else (path, None)


def scenario_name(path: Path) -> str:
    return split(path)[1] or path.stem


def scenario_id(path: Path) -> str:
    return one_line(f"{path.parent.name}/{scenario_name(path)}")


def shape_paths(file: Path) -> list[Path]:
    """The scenarios that a file has besides its own. What is wrong with it shows when it runs."""
    try:
        repeats = re.search(r"^[ \t]*FOR-EACH:", _read(file), re.M)
    except (MalformedCheck, OSError):
        return []
    return [file.with_name(f"{file.name}::{shape}") for shape in corpus.shapes()] if repeats else []


def parse(path: Path, flags: Mapping[str, int], runtime: dotnet.Runtime | None = None) -> Check:
    """As it reads in RUNTIME's cell, or the default one. Every line must be well formed."""
    path, shape = split(path)
    parser = _Parser(Check(path), flags)
    where = Where(f"{dotnet.DEFAULT_MAJOR}.0.0", arches.host())
    if runtime:
        where = Where(runtime.version, runtime.arch, runtime.mode)
    numbered = numbered_lines(path)
    # FORMAT goes first: lines of a newer format would otherwise be reported as typos.
    for number, line in sorted(numbered, key=lambda item: not item[1].startswith("FORMAT:")):
        try:
            condition, rest = conditions.split(line)
            if condition.words and rest.partition(":")[0] in _UNCONDITIONAL:
                raise ValueError(f"{rest.partition(':')[0]}: takes no prefix")
            if not condition.words and rest.startswith("SKIP:"):
                raise ValueError("SKIP: needs a prefix, such as [net8]")
            if condition.holds(where):
                parser.take(number, _USE.sub(parser.definition_of, rest))
            else:
                _Parser(Check(path), flags).take(number, rest)
        except ValueError as error:
            raise MalformedCheck(path, number, str(error)) from None
    for header in ("FORMAT", "APP", "MASK"):
        if header not in parser.first_line:
            raise MalformedCheck(path, 1, f"the {header}: line is missing")
    for number, line in numbered:
        if (
            line.startswith("[")
            and not re.search(r"^[^]]*\]\s*SKIP:", line)
            and not parser.check.differs
        ):
            raise MalformedCheck(path, number, "a prefix needs a DIFFERS: line that explains it")
    directives = parser.check.directives
    if not any(d.positive and d.prefix not in (SUBJECT, OTHER) for d in directives):
        raise MalformedCheck(path, 1, "no CHECK: or TEXT: line, so an empty log would pass")
    for directive in directives:
        if directive.prefix == SUBJECT and not parser.check.exercises:
            raise MalformedCheck(path, directive.line, "never checked without an EXERCISES: line")
        if directive.prefix == OTHER and not (parser.check.companion or parser.check.attaches > 1):
            raise MalformedCheck(path, directive.line, "needs COMPANION:, or ATTACHES: above 1")
    if shape:
        parser.check.settings.append(("CORCHECK_SHAPES", shape))
    return parser.check


def numbered_lines(path: Path) -> list[tuple[int, str]]:
    """Without comments and blank lines."""
    lines = [line.strip(" \t\r") for line in _read(path).split("\n")]
    return [(n, line) for n, line in enumerate(lines, 1) if line and not line.startswith("#")]


def _read(path: Path) -> str:
    with path.open("rb") as stream:
        data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise MalformedCheck(path, 1, f"larger than {MAX_BYTES >> 20} MiB")
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise MalformedCheck(path, data.count(b"\n", 0, error.start) + 1, "not UTF-8") from None


class _Parser:
    """Each method takes a line's value, and raises ValueError with the cause if it is bad."""

    def __init__(self, check: Check, flags: Mapping[str, int]) -> None:
        self.check = check
        self.flags = {"NONE": 0, **flags}
        self.first_line: dict[str, int] = {}
        self.definitions: dict[str, str] = {}
        self.headers: dict[str, Callable[[str], None]] = {
            "FORMAT": self._format,
            "APP": self._app,
            "ASSEMBLY": self._assembly,
            "MASK": self._mask,
            "ENV": self._env,
            "EXIT": self._exit,
            "REQUIRES": self._requires,
            "EXERCISES": self._exercises,
            "FOR-EACH": self._for_each,
            "DEFINE": self._define,
            "ATTACHES": self._attaches,
            "COMPANION": self._companion,
            "DIFFERS": check.differs.append,
            "QEMU-FAILS": self._qemu_fails,
            "SKIP": self._skip,
        }

    def take(self, number: int, line: str) -> None:
        if control := _CONTROL.search(line):
            raise ValueError(f"control character {control[0]!r}")
        key, colon, value = line.partition(":")
        value = value.strip(" \t")
        only = {f"{prefix}-ONLY": prefix for prefix in PREFIXES}
        directive = _DIRECTIVE.fullmatch(key)
        if not colon or not (directive or key in only or key in self.headers):
            raise ValueError(self._explain(line, [*self.headers, *only]))
        if not value and not (directive and directive[2] == "-EMPTY"):
            raise ValueError(f"nothing follows {key}:")

        if directive:
            prefix, suffix, literal = directive.groups()
            self.check.directives.append(Directive(number, prefix, suffix, value, bool(literal)))
        elif key in only:
            self.check.directives.append(Directive(number, only[key], "-ONLY", value))
        else:
            first = self.first_line.setdefault(key, number)
            if first != number and key in ("FORMAT", "APP", "ASSEMBLY", "EXIT", *_LOADING):
                raise ValueError(f"a second {key}: line; the first is line {first}")
            self.headers[key](value)

    @staticmethod
    def _explain(line: str, headers: list[str]) -> str:
        keys = headers + [p + s for p in PREFIXES for s in (*_SUFFIXES, "-COUNT-n")]
        word = re.split(r"[:\s]", line, maxsplit=1)[0]
        if word in headers or _DIRECTIVE.fullmatch(word):
            return f"expected ':' directly after {word}"
        if word in [f"{prefix}-SAME" for prefix in PREFIXES]:
            return f"{word} can never match, since every directive matches a whole line"
        return unknown("header or directive", word, keys)

    def _format(self, value: str) -> None:
        if value == str(FORMAT):
            return
        if re.fullmatch(r"[1-9][0-9]*", value):
            raise ValueError(f"format {value} needs a newer corcheck; this one reads {FORMAT}")
        raise ValueError(f"expected FORMAT: {FORMAT}, not '{value}'")

    def _app(self, value: str) -> None:
        if len(value.split()) != 1:
            raise ValueError(f"expected one class name, not '{value}'")
        self.check.app, self.check.app_line = value, self.first_line["APP"]

    def _assembly(self, value: str) -> None:
        file = (self.check.path.parent / value).resolve()
        if not file.is_file():
            raise ValueError(f"there is no assembly {short_path(file)}; build it first")
        with file.open("rb") as stream:
            if stream.read(2) != b"MZ":
                raise ValueError(f"{short_path(file)} is not a .NET assembly")
        self.check.settings.append(("CORCHECK_ASSEMBLY", str(file)))

    def _mask(self, value: str) -> None:
        for name in (part.strip() for part in value.split("|")):
            if name not in self.flags:
                raise ValueError(unknown("flag", name, self.flags))
            self.check.mask |= self.flags[name]

    def _env(self, value: str) -> None:
        name, setting = environment.parse_setting(value)
        # Patterns are one to a line, and a header line cannot hold a line feed: repeats add up.
        earlier = dict(self.check.settings).get(name)
        if earlier is not None and name not in environment.PATTERN_LISTS:
            raise ValueError(f"{name} is set twice")
        self.check.settings.append((name, f"{earlier}\n{setting}" if earlier else setting))

    def _exit(self, value: str) -> None:
        signals = signal.Signals.__members__
        if value in signals:
            self.check.exit_status = -signals[value]
        elif re.fullmatch(r"[0-9]{1,3}", value) and int(value) <= 255:
            self.check.exit_status = int(value)
        elif value[0].isalpha():
            raise ValueError(unknown("signal", value, signals))
        else:
            raise ValueError(f"expected a status from 0 to 255 or a signal's name, not '{value}'")

    def _exercises(self, value: str) -> None:
        # A bar with no space round it belongs to a prefix, as in a list of flags.
        prefixes = tuple(part.strip() for part in re.split(r"(?<!\S)\|(?!\S)", value))
        if "" in prefixes:
            raise ValueError("expected PREFIX [| PREFIX]..., and one is empty")
        self.check.exercises.append(prefixes)

    def _for_each(self, value: str) -> None:
        if value != "shape":
            raise ValueError(f"expected FOR-EACH: shape, not '{value}'")
        self.check.for_each_shape = True

    def _define(self, value: str) -> None:
        name, equals, text = value.partition("=")
        if not equals or not _USE.fullmatch(f"%{{{name}}}"):
            raise ValueError(f"expected name=TEXT, with a name in lower case, not '{value}'")
        if name in self.definitions:
            raise ValueError(f"{name} is defined twice; prefixes must leave one for each cell")
        self.definitions[name] = text

    def definition_of(self, use: re.Match[str]) -> str:
        if use[1] not in self.definitions:
            raise ValueError(f"no DEFINE: line above gives {use[0]} a value in this cell")
        return self.definitions[use[1]]

    def _attaches(self, value: str) -> None:
        if not re.fullmatch(r"[1-9][0-9]?", value):
            raise ValueError(f"expected a number from 1 to 99, not '{value}'")
        self.check.attaches = int(value)

    def _companion(self, value: str) -> None:
        if value not in _ROLES:
            raise ValueError(unknown("role", value, _ROLES))
        self.check.companion = value

    def _qemu_fails(self, value: str) -> None:
        self.check.qemu_failure = value

    def _skip(self, value: str) -> None:
        self.check.exclusion = value

    def _requires(self, value: str) -> None:
        for requirement in (part.strip() for part in value.split(",")):
            if oldest := re.fullmatch(r"runtime *>= *([0-9]{1,3})", requirement):
                self.check.oldest_runtime = max(self.check.oldest_runtime, int(oldest[1]))
            elif cores := re.fullmatch(r"cores *>= *([0-9]{1,3})", requirement):
                self.check.fewest_cores = max(self.check.fewest_cores, int(cores[1]))
            elif requirement not in arches.KNOWN:
                known = [*arches.KNOWN, "runtime>=N", "cores>=N"]
                raise ValueError(unknown("requirement", requirement, known))
            elif self.check.arch not in (None, requirement):
                raise ValueError(f"no machine is both {self.check.arch} and {requirement}")
            else:
                self.check.arch = requirement
