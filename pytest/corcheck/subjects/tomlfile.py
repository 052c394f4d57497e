"""Typed access to a TOML file. Every complaint is one line that names the line and the key."""

import re
import sys
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from corcheck.base.errors import SetupError, unknown
from corcheck.base.text import clipped, short_path
from corcheck.system import files

_MAX_BYTES = 1 << 20
_MAX_SECONDS = 10_000_000
_HEADER = re.compile(r"\s*\[(\[?)([^\]=]+)\]\]?\s*(#.*)?$")
_ASSIGNMENT = re.compile(r"([^=#\[]+)=")
# The parser's memory grows with the square of a key's parts. No key of a config has more than 2.
_MAX_KEY_PARTS = 16
_LONG_KEY = re.compile(rf"(\.[ \t]*[\w-]+[ \t]*){{{_MAX_KEY_PARTS}}}")
_STRING_OR_COMMENT = re.compile(
    r'"""(\\.|[^\\])*?("{3,5}|\Z)|"(\\.|[^"\\\n])*"?|#[^\n]*|' r"'{3}.*?('{3,5}|\Z)|'[^'\n]*'?",
    re.DOTALL,
)
_POSITION = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")
_KINDS = {
    str: "a string",
    bool: "a boolean",
    int: "a number",
    float: "a number",
    list: "an array",
    dict: "a table",
}

Keys = tuple[str | int, ...]


@dataclass(frozen=True)
class Table:
    values: dict[str, Any]
    file: str
    lines: dict[Keys, int]
    keys: Keys = ()  # the way here from the top

    def where(self, key: str = "") -> str:
        keys = (*self.keys, key)
        while keys and keys not in self.lines:  # as in an inline table
            keys = keys[:-1]
        return f"{self.file}:{self.lines[keys]}" if keys else self.file

    def refuse(self, key: str, problem: str) -> NoReturn:
        name = ".".join(part for part in (*self.keys, key) if isinstance(part, str) and part)
        raise SetupError(f"{self.where(key)}: {name + ': ' if name else ''}{problem}")

    def refuse_type(self, key: str, expected: str) -> NoReturn:
        kind = _KINDS.get(type(self.values[key]), "a date or time")
        self.refuse(key, f"expected {expected}, not {kind}")

    def allow(self, known: Collection[str]) -> None:
        for key in self.values:
            if key not in known:
                raise SetupError(f"{self.where(key)}: {unknown('key', key, known)}")

    def text(self, key: str, default: str | None = None) -> str:
        """With no DEFAULT, the key is required."""
        if key not in self.values:
            if default is None:
                self.refuse("", f"the key '{key}' is required")
            return default
        value = self.values[key]
        if not isinstance(value, str):
            self.refuse_type(key, "a string in quotes")
        if not value.strip() or "\0" in value:
            self.refuse(key, "must not hold a NUL" if value.strip() else "must not be empty")
        return value

    def texts(self, key: str) -> list[str]:
        """An absent array is an empty one."""
        values = self.values.get(key, [])
        if not isinstance(values, list):
            self.refuse_type(key, 'an array of strings, like ["a", "b"]')
        if not all(isinstance(value, str) and value.strip() for value in values):
            self.refuse(key, "expected only strings in the array, none of them empty")
        return [value.strip() for value in values]

    def count(self, key: str) -> int | None:
        value = self.values.get(key)
        if value is not None and (type(value) is not int or value < 1):
            self.refuse(key, "expected a whole number above 0")
        return value

    def seconds(self, key: str, *, zero_allowed: bool = False) -> float | None:
        value = self.values.get(key)
        if value is None:
            return None
        if type(value) not in (int, float):
            self.refuse_type(key, "a number of seconds")
        if not 0 <= value <= _MAX_SECONDS or (value == 0 and not zero_allowed):
            self.refuse(key, f"expected seconds above 0, up to {_MAX_SECONDS}, not {value}")
        return float(value)

    def table(self, key: str) -> "Table":
        """An absent table is an empty one."""
        values = self.values.get(key, {})
        if not isinstance(values, dict):
            self.refuse_type(key, f"a table, headed [{key}]")
        return Table(values, self.file, self.lines, (*self.keys, key))

    def tables(self, key: str) -> list["Table"]:
        rows = self.values.get(key, [])
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            self.refuse(key, f"expected tables, each headed [[{key}]]")
        return [Table(r, self.file, self.lines, (*self.keys, key, i)) for i, r in enumerate(rows)]


def load(path: Path) -> Table:
    name, text = short_path(path), files.read_text(path, _MAX_BYTES)
    lines = text.split("\n")
    bare = _STRING_OR_COMMENT.sub(lambda found: "_" + "\n" * found[0].count("\n"), text)
    if long_key := _LONG_KEY.search(bare):
        number = bare.count("\n", 0, long_key.start()) + 1
        raise SetupError(f"{name}:{number}: a dotted key may have at most {_MAX_KEY_PARTS} parts")
    try:
        return Table(_parse(text), name, _locate(lines))
    except RecursionError:
        raise SetupError(f"{name}: not valid TOML: nested too deeply") from None
    except ValueError as error:
        position = _POSITION.search(str(error))
        number = int(position[1]) if position and position[1] else text.rstrip().count("\n") + 1
        problem, line = _POSITION.sub("", str(error)), clipped(lines[number - 1].strip(), 80)
        raise SetupError(f"{name}:{number}: not valid TOML: {problem}: {line}") from None


def _parse(text: str) -> dict[str, Any]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        try:
            import tomli as tomllib
        except ImportError:
            raise SetupError(f"{sys.executable} lacks tomli; install python3-tomli") from None
    document: dict[str, Any] = tomllib.loads(text)
    return document


def _locate(lines: list[str]) -> dict[Keys, int]:
    """The line of each header and key, which the parser does not tell."""

    def split(dotted: str) -> Keys:
        return tuple(part.strip(" \t\"'") for part in dotted.split(".", _MAX_KEY_PARTS))

    found: dict[Keys, int] = {}
    rows: dict[Keys, int] = {}
    table: Keys = ()
    for number, line in enumerate(lines, 1):
        if header := _HEADER.match(line):
            keys = table = split(header[2])
            if header[1]:
                rows[table] = rows.get(table, -1) + 1
                keys = table = (*table, rows[table])
        elif assignment := _ASSIGNMENT.match(line):
            keys = table + split(assignment[1])
        else:
            continue
        for length in range(1, len(keys) + 1):
            found.setdefault(keys[:length], number)
    return found
