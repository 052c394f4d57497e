"""A check file's lines for a subject: what it must have done (EXERCISES), and how (SUBJECT)."""

import re
from collections.abc import Sequence
from pathlib import Path

from corcheck.checks import filecheck
from corcheck.model.check import SUBJECT, Check

_CHANGED_REGISTERS = re.compile(rb'^(\s*HookChecked .* changed=)".*"$', re.M)


def unmet(check: Check, log: Path) -> tuple[tuple[str, ...], ...]:
    """The EXERCISES lines that no line of the canonical LOG meets."""
    left = {prefixes: _pattern(prefixes) for prefixes in check.exercises}
    with log.open(encoding="utf-8", errors="replace", newline="\n") as lines:
        for line in lines:
            left = {key: pattern for key, pattern in left.items() if not pattern.match(line)}
            if not left:
                break
    return tuple(left)


def difference_beyond_registers(check: Check, log: Path) -> str | None:
    """How LOG would differ from the SUBJECT lines if no hook had changed a register."""
    accepted = log.with_name("accepted.log")
    accepted.write_bytes(_CHANGED_REGISTERS.sub(rb'\1""', log.read_bytes()))
    return filecheck.difference(check, SUBJECT, accepted)


def _pattern(prefixes: Sequence[str]) -> re.Pattern[str]:
    """A bare event name must be a whole word: FunctionEnter is not FunctionEnter3."""
    return re.compile("|".join(re.escape(p) + ("" if " " in p else r"(?!\S)") for p in prefixes))
