"""Whether a subject did what a scenario is about, and did it as the check file says."""

import re
from collections.abc import Sequence
from pathlib import Path

from corcheck import filecheck
from corcheck.check import SUBJECT, Check
from corcheck.findings import Finding

_CHANGED_REGISTERS = re.compile(rb'^(\s*HookChecked .* changed=)".*"$', re.M)


def lacking(check: Check, log: Path) -> str | None:
    """What the canonical LOG would need in order to meet the EXERCISES lines."""
    if not check.exercises:
        return "the scenario is for the reference profiler alone"
    unmet = {prefixes: _pattern(prefixes) for prefixes in check.exercises}
    with log.open(encoding="utf-8", errors="replace", newline="\n") as lines:
        for line in lines:
            unmet = {key: pattern for key, pattern in unmet.items() if not pattern.match(line)}
            if not unmet:
                return None
    return "lacks " + "; ".join(" or ".join(prefixes) for prefixes in unmet)


def mismatch(check: Check, log: Path, found: Sequence[Finding]) -> str | None:
    """How LOG differs from the SUBJECT lines."""
    hooks = [finding for finding in found if finding.family == "hook"]
    if hooks and not any(finding.fails for finding in hooks):
        # Each change is a finding too. One that is accepted there must not fail here.
        accepted = log.with_name("accepted.log")
        accepted.write_bytes(_CHANGED_REGISTERS.sub(rb'\1""', log.read_bytes()))
        log = accepted
    try:
        filecheck.verify(check, SUBJECT, log)
    except filecheck.Mismatch as difference:
        return str(difference)
    return None


def _pattern(prefixes: Sequence[str]) -> re.Pattern[str]:
    """A bare event name must be a whole word: FunctionEnter is not FunctionEnter3."""
    return re.compile("|".join(re.escape(p) + ("" if " " in p else r"(?!\S)") for p in prefixes))
