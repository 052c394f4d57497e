"""Runs LLVM's FileCheck on a log, and reads its diagnostics.

FileCheck sees only the directives in question, each on its original line. -ONLY is not left to
--implicit-check-not, which overlooks lines among and after -DAG matches. Instead, a second pass
looks for the pattern in the lines that no directive matched.
"""

import dataclasses
import functools
import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.base.statuses import describe_exit
from corcheck.base.text import clipped, short_path
from corcheck.model.check import PREFIXES, Check, Directive, MalformedCheck
from corcheck.system import llvm

_DIAGNOSTIC = re.compile(r"^(directives|<stdin>):(\d+):\d+: (error|remark|note): (.*)$", re.M)
_LINES_BEFORE, _LINES_AFTER = 2, 4
_TIME_LIMIT = 120  # seconds; a regex with back-references can take for ever


@dataclass(frozen=True)
class Match:
    directive: Directive
    line: str  # of the log


class Mismatch(Exception):
    """The log is not what the check file says. The message shows both."""


@dataclass(frozen=True)
class _Diagnostic:
    directive: Directive
    is_error: bool
    message: str
    notes: list[tuple[int, str]]  # a line of the log, and what FileCheck says of it


@functools.cache
def find() -> str:
    if chosen := os.environ.get("FILECHECK"):
        if found := shutil.which(chosen):
            return os.path.abspath(found)
        raise SetupError(f"FILECHECK names {chosen}, which is not a program")
    if found := llvm.find("FileCheck"):
        return found
    raise SetupError(
        "LLVM's FileCheck is missing: install llvm-NN-tools or conda-forge's llvmdev,"
        " or set FILECHECK"
    )


def validate(check: Check, scratch: Path) -> None:
    """Raises MalformedCheck for what FileCheck cannot parse, before any app has run."""
    _run(check, check.directives, [], scratch)


def verify(check: Check, prefix: str, log: Path) -> list[Match]:
    """Checks LOG against the directives with PREFIX, and returns what the positive ones matched."""
    directives = [directive for directive in check.directives if directive.prefix == prefix]
    if not directives:
        return []
    lines = log.read_bytes().decode(errors="replace").removesuffix("\n").split("\n")

    def passing(chosen: list[Directive], visible: list[str]) -> list[_Diagnostic]:
        diagnostics = _run(check, chosen, visible, log.parent) if chosen else []
        for diagnostic in diagnostics:
            if diagnostic.is_error:
                raise Mismatch(_explain(check, diagnostic, log.name, lines))
        return diagnostics

    remarks = passing([d for d in directives if d.suffix != "-ONLY"], lines)
    matched = {(r.notes[0][0], r.directive) for r in remarks if r.directive.positive and r.notes}
    # Success is believed only with proof, whatever program FILECHECK names.
    if unproven := {d for d in directives if d.positive} - {d for _, d in matched}:
        raise SetupError(f"{find()} reported no match for line {min(d.line for d in unproven)}")
    if only := [d for d in directives if d.suffix == "-ONLY"]:
        listed = {number for number, _ in matched}
        passing(only, ["" if number in listed else line for number, line in enumerate(lines, 1)])
    return [Match(d, lines[number - 1]) for number, d in matched if number <= len(lines)]


def difference(check: Check, prefix: str, log: Path) -> str | None:
    try:
        verify(check, prefix, log)
    except Mismatch as mismatch:
        return str(mismatch)
    return None


def _run(
    check: Check, directives: Sequence[Directive], lines: Sequence[str], scratch: Path
) -> list[_Diagnostic]:
    by_line = {directive.line: directive for directive in directives}
    copy = [""] * max(by_line)
    for number, directive in by_line.items():
        suffix = directive.suffix.replace("-ONLY", "-NOT")
        copy[number - 1] = str(dataclasses.replace(directive, suffix=suffix))
    (scratch / "directives").write_text("\n".join(copy) + "\n", encoding="utf-8")

    prefixes = ",".join(p for p in PREFIXES if any(d.prefix == p for d in directives))
    options = ["-v", "--dump-input=never", "--match-full-lines", "--allow-empty"]
    try:
        tool = subprocess.run(
            [find(), "directives", f"--check-prefixes={prefixes}", *options],
            cwd=scratch,
            env={name: value for name, value in os.environ.items() if name != "FILECHECK_OPTS"},
            input="\n".join([*lines, ""]).encode(),
            capture_output=True,
            timeout=_TIME_LIMIT,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise SetupError(f"FileCheck took over {_TIME_LIMIT} s on {check.path}") from None
    output = tool.stderr.decode(errors="replace")

    diagnostics: list[_Diagnostic] = []
    for source, number, kind, message in _DIAGNOSTIC.findall(output):
        if source == "directives" and kind != "note" and int(number) in by_line:
            diagnostics.append(_Diagnostic(by_line[int(number)], kind == "error", message, []))
        elif source == "<stdin>" and diagnostics:
            diagnostics[-1].notes.append((int(number), message))
    errors = [diagnostic for diagnostic in diagnostics if diagnostic.is_error]
    for error in errors:
        if tool.returncode == 2 or error.message.startswith("undefined variable"):
            raise MalformedCheck(check.path, error.directive.line, error.message)
    if tool.returncode != 0 and not errors:
        cause = output.strip().partition("\n")[0]
        raise SetupError(f"{find()} ended with {describe_exit(tool.returncode)}: {cause}")
    return diagnostics


def _explain(check: Check, error: _Diagnostic, log_name: str, lines: Sequence[str]) -> str:
    directive = error.directive
    if directive.suffix == "-ONLY":
        cause = "a line matches, but no directive lists it"
    else:
        cause = error.message.removeprefix(directive.prefix).partition(": ")[2] or error.message
    report = [f"{short_path(check.path)}:{directive.line}: {cause}", f"  {clipped(str(directive))}"]

    # Notes that only give a variable's value belong to no line in particular.
    report += [f"  {clipped(note)}" for _, note in error.notes if note.startswith("with ")]
    notes = {n: note for n, note in reversed(error.notes) if not note.startswith("with ")}
    shown = {
        number
        for noted in notes
        for number in range(noted - _LINES_BEFORE, noted + _LINES_AFTER + 1)
        if 1 <= number <= len(lines)
    }
    report.append(f"{log_name}:")
    for number in sorted(shown):
        if number - 1 not in shown and number != min(shown):
            report.append("    ...")
        note = f"    <-- {notes[number]}" if number in notes else ""
        report.append(f"  {number:5} | {clipped(lines[number - 1])}{note}")
    return "\n".join(report)
