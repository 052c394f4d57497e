"""Parses the lines of a check file: headers that say what to run, and FileCheck directives.

FileCheck ignores any line that it does not recognise, so a typo would quietly turn a check off.
Here every line has to be understood.
"""

import dataclasses
import re
import signal
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from corcheck.base import statuses
from corcheck.base.errors import unknown
from corcheck.base.text import short_path
from corcheck.model.cell import ARCHES
from corcheck.model.check import PREFIXES, Check, Directive
from corcheck.product import layout
from corcheck.runtimes import environment

FORMAT = 1

_SUFFIXES = ("", "-NEXT", "-NOT", "-DAG", "-LABEL", "-EMPTY")
_DIRECTIVE = re.compile(
    rf"({'|'.join(PREFIXES)})({'|'.join(_SUFFIXES)}|-COUNT-[1-9][0-9]{{0,8}})(\{{LITERAL\}})?"
)
_USE = re.compile(r"%\{([a-z][a-z0-9-]*)\}")
_LOADING = ("ATTACHES", "COMPANION")
_PROGRAMS = ("ASSEMBLY", "ENTRY")
_ROLES = ("main", "notification-only")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


class LineParser:
    """Each method takes a line's value, and raises ValueError with the cause if it is bad."""

    def __init__(self, path: Path, flags: Mapping[str, int]) -> None:
        self.check = Check(path)
        self.flags = {"NONE": 0, **flags}
        self.first_line: dict[str, int] = {}
        self.definitions: dict[str, str] = {}
        self.headers: dict[str, Callable[[str], None]] = {
            "FORMAT": self._format,
            "APP": self._app,
            "ASSEMBLY": self._assembly,
            "ENTRY": self._entry,
            "MASK": self._mask,
            "ENV": self._env,
            "EXIT": self._exit,
            "REQUIRES": self._requires,
            "EXERCISES": self._exercises,
            "RACES": lambda value: self._set(race=value),
            "FOR-EACH": self._for_each,
            "DEFINE": self._define,
            "ATTACHES": self._attaches,
            "COMPANION": self._companion,
            "DIFFERS": lambda value: self._append("differs", value),
            "QEMU-FAILS": lambda value: self._set(qemu_failure=value),
            "WINE-FAILS": lambda value: self._set(wine_failure=value),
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
            self._append("directives", Directive(number, prefix, suffix, value, bool(literal)))
        elif key in only:
            self._append("directives", Directive(number, only[key], "-ONLY", value))
        else:
            first = self.first_line.setdefault(key, number)
            if first != number and key in ("FORMAT", "APP", "EXIT", *_PROGRAMS, *_LOADING):
                raise ValueError(f"a second {key}: line; the first is line {first}")
            self.headers[key](value)

    def _set(self, **fields: Any) -> None:
        self.check = dataclasses.replace(self.check, **fields)

    def _append(self, field: str, item: object) -> None:
        self._set(**{field: (*getattr(self.check, field), item)})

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
        self._set(app=value, app_line=self.first_line["APP"])

    def _assembly(self, value: str) -> None:
        file = (self.check.path.parent / value).resolve()
        if not file.is_file():
            raise ValueError(f"there is no assembly {short_path(file)}; build it first")
        with file.open("rb") as stream:
            if stream.read(2) != b"MZ":
                raise ValueError(f"{short_path(file)} is not a .NET assembly")
        self._load_class_from(file)

    def _entry(self, value: str) -> None:
        if not re.fullmatch(r"Startup\.\w+", value):
            raise ValueError(
                f"expected a program of apps/Startup, as in Startup.Hot, not '{value}'"
            )
        program = layout.RUNNER.with_name(f"{value}.dll")
        self._set(entry=program)
        self._load_class_from(program)

    def _load_class_from(self, assembly: Path) -> None:
        if self.first_line.keys() >= set(_PROGRAMS):
            raise ValueError("ASSEMBLY: and ENTRY: both say where the class is; keep one")
        self._append("settings", ("CORCHECK_ASSEMBLY", str(assembly)))

    def _mask(self, value: str) -> None:
        for name in (part.strip() for part in value.split("|")):
            if name not in self.flags:
                raise ValueError(unknown("flag", name, self.flags))
            self._set(mask=self.check.mask | self.flags[name])

    def _env(self, value: str) -> None:
        name, setting = environment.parse_setting(value)
        # Patterns are one to a line, and a header line cannot hold a line feed: repeats add up.
        earlier = dict(self.check.settings).get(name)
        if earlier is not None and name not in environment.PATTERN_LISTS:
            raise ValueError(f"{name} is set twice")
        self._append("settings", (name, f"{earlier}\n{setting}" if earlier else setting))

    def _exit(self, value: str) -> None:
        signals = signal.Signals.__members__
        if value in signals:
            self._set(exit_status=-signals[value])
        elif re.fullmatch(r"[0-9]{1,3}", value) and int(value) <= 255:
            self._set(exit_status=int(value))
        elif re.fullmatch(r"0x[0-9A-Fa-f]{8}", value):  # Windows'
            code = int(value, 16)
            self._set(
                exit_status=statuses.crashed(code) if statuses.is_exception_code(code) else code
            )
        elif value[0].isalpha():
            raise ValueError(unknown("signal", value, signals))
        else:
            raise ValueError(
                "expected a status from 0 to 255, a signal's name, or a Windows code such as"
                f" 0xE0434352, not '{value}'"
            )

    def _exercises(self, value: str) -> None:
        # A bar with no space round it belongs to a prefix, as in a list of flags.
        prefixes = tuple(part.strip() for part in re.split(r"(?<!\S)\|(?!\S)", value))
        if "" in prefixes:
            raise ValueError("expected PREFIX [| PREFIX]..., and one is empty")
        self._append("exercises", prefixes)

    def _for_each(self, value: str) -> None:
        if value != "shape":
            raise ValueError(f"expected FOR-EACH: shape, not '{value}'")
        self._set(for_each_shape=True)

    def _define(self, value: str) -> None:
        name, equals, text = value.partition("=")
        if not equals or not _USE.fullmatch(f"%{{{name}}}"):
            raise ValueError(f"expected name=TEXT, with a name in lower case, not '{value}'")
        if name in self.definitions:
            raise ValueError(f"{name} is defined twice; prefixes must leave one for each cell")
        self.definitions[name] = text

    def expanded(self, line: str) -> str:
        return _USE.sub(self._definition_of, line)

    def _definition_of(self, use: re.Match[str]) -> str:
        if use[1] not in self.definitions:
            raise ValueError(f"no DEFINE: line above gives {use[0]} a value in this cell")
        return self.definitions[use[1]]

    def _attaches(self, value: str) -> None:
        if not re.fullmatch(r"[1-9][0-9]?", value):
            raise ValueError(f"expected a number from 1 to 99, not '{value}'")
        self._set(attaches=int(value))

    def _companion(self, value: str) -> None:
        if value not in _ROLES:
            raise ValueError(unknown("role", value, _ROLES))
        self._set(companion=value)

    def _skip(self, value: str) -> None:
        self._set(exclusion=value)

    def _requires(self, value: str) -> None:
        for requirement in (part.strip() for part in value.split(",")):
            if oldest := re.fullmatch(r"runtime *>= *([0-9]{1,3})", requirement):
                self._set(oldest_runtime=max(self.check.oldest_runtime, int(oldest[1])))
            elif cores := re.fullmatch(r"cores *>= *([0-9]{1,3})", requirement):
                self._set(fewest_cores=max(self.check.fewest_cores, int(cores[1])))
            elif requirement not in ARCHES:
                known = [*ARCHES, "runtime>=N", "cores>=N"]
                raise ValueError(unknown("requirement", requirement, known))
            elif self.check.arch not in (None, requirement):
                raise ValueError(f"no machine is both {self.check.arch} and {requirement}")
            else:
                self._set(arch=requirement)
