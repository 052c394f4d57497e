"""Writes docs/differences.md from the check files: python3 -m corcheck.manual.differences_page"""

from collections.abc import Iterable
from pathlib import Path

from corcheck.checks import checkfile, conditions

_INTRODUCTION = """\
# Where runtimes differ

The runtime's callbacks differ between .NET versions, systems and modes. Each entry names the
scenarios that show a difference, explains it, and quotes the check lines that apply only in
[some cells](scenarios.md#differences-between-cells). This page is generated from the check files.
"""
_HEADINGS = {
    "runtime": "Between versions",
    "os": "Between operating systems",
    "arch": "Between architectures",
    "mode": "Between modes",
}
_FAILS_UNDER = {"QEMU-FAILS": "QEMU", "WINE-FAILS": "Wine"}
_LIMITS = ("SKIP", "REQUIRES", *_FAILS_UNDER)


def page(files: Iterable[Path]) -> str:
    # Scenarios with the same explanation share an entry.
    entries: dict[tuple[str, tuple[str, ...]], dict[str, list[str]]] = {}
    limits = []
    for file in sorted(files):
        name, kinds, said, lines = checkfile.scenario_id(file), set(), [], []
        for _, line in checkfile.numbered_lines(file):
            condition, rest = conditions.split(line)
            key, _, value = rest.partition(":")
            if key == "DIFFERS":
                said.append(value.strip())
            elif key in _LIMITS:
                limits.append(f"| `{name}` | {_limit(condition, key, value.strip())} |")
            elif condition.words:
                kinds |= condition.kinds
                lines.append(f"{condition} {key}: {value.strip()}")
        if kind := next((kind for kind in _HEADINGS if kind in kinds), None):
            entries.setdefault((kind, tuple(said)), {})[name] = lines

    parts = [_INTRODUCTION]
    for wanted, heading in _HEADINGS.items():
        ours = [_entry(said, found) for (kind, said), found in entries.items() if kind == wanted]
        parts += [f"## {heading}\n", *ours] if ours else []
    parts += ["## Scenarios that some cells skip\n", "| Scenario | Where | Why |\n|---|---|---|"]
    return "\n".join([*parts, *limits]) + "\n"


def _entry(said: Iterable[str], by_scenario: dict[str, list[str]]) -> str:
    names = ", ".join(f"`{name}`" for name in by_scenario)
    lines = dict.fromkeys(line for each in by_scenario.values() for line in each)
    explanation = "\n".join(f"- {_escaped(sentence)}" for sentence in said)
    return f"### {names}\n\n{explanation}\n\n```\n" + "\n".join(lines) + "\n```\n"


def _limit(condition: conditions.Condition, key: str, value: str) -> str:
    if key == "REQUIRES":
        return f"without `{value}` | "
    under = _FAILS_UNDER.get(key)
    where = f"under {under}, if it fails with no profiler" if under else f"`{condition}`"
    return f"{where} | {_escaped(value)}"


def _escaped(text: str) -> str:
    return text.replace("|", "\\|").replace("<", "\\<")


if __name__ == "__main__":
    print(page(checkfile.suite()), end="")
