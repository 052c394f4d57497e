"""A trace, for a test to read."""

import contextlib
import dataclasses
import functools
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from corcheck.base.errors import SetupError, unknown
from corcheck.checks import checkfile, filecheck
from corcheck.judge import endings, reference
from corcheck.launch import files
from corcheck.model.check import CANONICAL, TEXT, Check, MalformedCheck
from corcheck.product import api
from corcheck.traces import summaries, tool

_QUOTED = r'"(?:\\.|[^"\\])*"'
_ESCAPE = re.compile(r"\\(?:u([0-9a-f]{4})|(.))")
_VIEWS = {
    CANONICAL: (files.CANONICAL_LOG, tool.write_canonical),
    TEXT: (files.TEXT_LOG, tool.write_text),
}


@dataclass(frozen=True, kw_only=True)
class Event:
    """A line of the text view."""

    name: str
    thread: str
    """Such as "t1", which is the main thread."""
    fields: Mapping[str, str]
    """As that view shows them, without quotes and escapes."""


class Trace:
    """A run's trace, or a file from `corcheck record`."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        """Raises ValueError unless the file is the whole trace of a profiler that loaded."""
        __tracebackhide__ = True
        self._path = Path(path).absolute()
        with _as_value_error():
            summary = summaries.read(self.path)
        if not summary.ready:
            raise ValueError(f"{path}: {reference.not_loaded(summary).message}")
        if not summary.complete:
            raise ValueError(f"{path}: {endings.incomplete(summary)}")

    def __repr__(self) -> str:
        return f"Trace({str(self.path)!r})"

    @property
    def path(self) -> Path:
        """The file. That of a run lasts until its test ends."""
        return self._path

    def events(self, *names: str) -> list[Event]:
        """The events with these NAMES, or all, in order. An unknown name is a ValueError."""
        __tracebackhide__ = True
        known = api.load().events
        for name in names:
            if name not in known:
                raise ValueError(unknown("event", name, known))
        with _scratch() as scratch:
            tool.write_text(self.path, log := scratch / files.TEXT_LOG)
            with log.open(encoding="utf-8", errors="replace", newline="\n") as lines:
                return list(_parse(lines, names or tuple(known)))

    def filecheck(self, directives: str) -> None:
        """Raises AssertionError unless the trace matches, and ValueError for a bad directive.

        CHECK lines are for the canonical view and TEXT lines for the text view, as in a check file.
        """
        __tracebackhide__ = True
        try:
            with _scratch() as scratch:
                check = _as_check(directives, scratch)
                filecheck.validate(check, scratch)
                for prefix in dict.fromkeys(each.prefix for each in check.directives):
                    name, write = _VIEWS[prefix]
                    write(self.path, scratch / name)
                    filecheck.verify(check, prefix, scratch / name)
        except filecheck.Mismatch as mismatch:
            raise AssertionError(str(mismatch)) from None


class JudgedTrace(Trace):
    """That of a run which the harness has accepted: the profiler may have given up on the way."""

    def __init__(self, path: Path) -> None:
        self._path = path


@contextlib.contextmanager
def _as_value_error() -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        raise ValueError(str(error)) from None


@contextlib.contextmanager
def _scratch() -> Iterator[Path]:
    with _as_value_error(), tempfile.TemporaryDirectory(prefix="corcheck-") as directory:
        yield Path(directory)


def _parse(lines: Iterator[str], names: tuple[str, ...]) -> Iterator[Event]:
    wanted = frozenset(names)
    for line in lines:
        thread, _, rest = line.removesuffix("\n").partition(" ")
        name = rest.partition(" ")[0]
        if thread and name in wanted:  # a listing's lines are indented
            if not (match := _pattern(name).fullmatch(rest)):
                raise SetupError(f"cannot read the event {rest!r}")
            fields = {key: _plain(value) for key, value in match.groupdict().items()}
            yield Event(name=name, thread=thread, fields=fields)


@functools.cache
def _pattern(name: str) -> re.Pattern[str]:
    """Values hold spaces, so only the known keys tell where one ends."""
    keys = api.load().events[name]
    return re.compile(name + "".join(f" {key}=(?P<{key}>{_QUOTED}|.*?)" for key in keys))


def _plain(value: str) -> str:
    bare = value[1:-1] if re.fullmatch(_QUOTED, value) else value
    return _ESCAPE.sub(lambda found: found[2] or chr(int(found[1], 16)), bare)


def _as_check(directives: str, scratch: Path) -> Check:
    """Gives them a header, at the end so that they keep their line numbers."""
    name, file = Path("<directives>"), scratch / f"directives{checkfile.SUFFIX}"
    for number, line in enumerate(directives.split("\n"), 1):
        if line.strip() and not line.strip().startswith(("#", *_VIEWS)):
            cause = "expected a CHECK or TEXT directive, or a comment"
            raise MalformedCheck(name, number, cause)
    file.write_text(f"{directives}\nFORMAT: 1\nAPP: None\nMASK: NONE\n", encoding="utf-8")
    try:
        check = checkfile.parse(file, {})
    except MalformedCheck as error:
        raise SetupError(f"{name}:{str(error).partition(f'{file.name}:')[2]}") from None
    return dataclasses.replace(check, path=name)
