"""Check files: their names, and what must hold for one as a whole."""

import dataclasses
import re
from collections.abc import Mapping
from pathlib import Path

from corcheck.base.text import one_line
from corcheck.checks import conditions
from corcheck.checks.conditions import Where
from corcheck.checks.lines import LineParser
from corcheck.model.check import OTHER, SUBJECT, Check, MalformedCheck
from corcheck.product import corpus, layout
from corcheck.runtimes import dotnet, modes
from corcheck.system import host

SUFFIX = ".check"
MAX_BYTES = 1 << 20
SHAPE_MARK = f"{SUFFIX}::"  # as in corpus.check::switch, the path of one shape's scenario

_UNCONDITIONAL = ("FORMAT", "APP", "FOR-EACH", "DIFFERS")


def split(path: Path) -> tuple[Path, str | None]:
    """The file, and the shape if the path names one."""
    stem, mark, shape = path.name.rpartition(SHAPE_MARK)
    is_shape = mark and not shape.endswith(SUFFIX)
    return (path.with_name(stem + SUFFIX), shape) if is_shape else (path, None)


def scenario_name(path: Path) -> str:
    return split(path)[1] or path.stem


def scenario_id(path: Path) -> str:
    return one_line(f"{path.parent.name}/{scenario_name(path)}")


def suite() -> list[Path]:
    return sorted(layout.CHECKS.glob(f"*/*{SUFFIX}"))


def shape_path(file: Path, shape: str) -> Path:
    return file.with_name(f"{file.name}::{shape}")


def shape_paths(file: Path) -> list[Path]:
    """The scenarios that a file has besides its own. What is wrong with it shows when it runs."""
    try:
        repeats = re.search(r"^[ \t]*FOR-EACH:", _read(file), re.M)
    except (MalformedCheck, OSError):
        return []
    return [shape_path(file, shape) for shape in corpus.shapes()] if repeats else []


def parse(path: Path, flags: Mapping[str, int], runtime: dotnet.Runtime | None = None) -> Check:
    """As it reads in RUNTIME's cell, or the default one. Every line must be well formed."""
    path, shape = split(path)
    parser = LineParser(path, flags)
    where = Where(f"{dotnet.DEFAULT_MAJOR}.0.0", host.platform())
    if runtime:
        where = Where(runtime.version, runtime.platform, runtime.mode)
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
                parser.take(number, parser.expanded(rest))
            else:
                LineParser(path, flags).take(number, rest)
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
    only_shape = [("CORCHECK_SHAPES", shape)] if shape else []
    return dataclasses.replace(
        parser.check,
        settings=(*parser.check.settings, *only_shape),
        oldest_runtime=max(
            parser.check.oldest_runtime, corpus.first_runtime(shape) if shape else 0
        ),
    )


def unmet_requirement(check: Check, runtime: dotnet.Runtime) -> str | None:
    if check.arch not in (None, runtime.arch):
        return f"requires {check.arch}"
    if runtime.major < check.oldest_runtime:
        return f"requires runtime>={check.oldest_runtime}"
    if host.cores() < check.fewest_cores:
        return f"requires cores>={check.fewest_cores}"
    if variable := modes.overridden(runtime.mode, check.settings, runtime.platform):
        return f"needs its own {variable}, which is not that of the mode"
    return check.exclusion


def numbered_lines(path: Path) -> list[tuple[int, str]]:
    """Without comments and blank lines."""
    lines = [line.strip(" \t\r") for line in _read(path).split("\n")]
    return [(n, line) for n, line in enumerate(lines, 1) if line and not line.startswith("#")]


def _read(path: Path) -> str:
    with path.open("rb") as stream:
        data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise MalformedCheck(path, 1, f"larger than {MAX_BYTES >> 20} MiB")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise MalformedCheck(path, line, "not UTF-8") from None
