"""The corpus of method shapes, and how far a subject's rewrite of each method got."""

import functools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corcheck import layout
from corcheck.text import counted

STAGES = ("requested", "rewritten", "compiled", "executed")

_REACHED = re.compile(r'RewriteReached stage="(\w+)" module="([^"]+)" token=(\d+) ')
_PROBED = re.compile(r"ProbeEnter method=(Corpus\.\w+)")

Progress = dict[str, Any]  # a method's type, name and token, and a flag for each stage


@dataclass(frozen=True)
class Method:
    module: str
    token: int
    type: str
    name: str


@functools.cache
def shapes() -> dict[str, list[Method]]:
    found: dict[str, list[Method]] = {}
    for row in layout.built(layout.CORPUS).read_text("utf-8").splitlines():
        _, shape, module, token, type_name, name = row.split("\t")
        found.setdefault(shape, []).append(Method(module, int(token), type_name, name))
    return found


def progress(log: Path) -> dict[str, list[Progress]]:
    """By shape, from the canonical view of the layer's trace."""
    reached = {(found[2], int(found[3]), found[1]) for found in _matches(_REACHED, log)}
    return {
        shape: [
            {"type": each.type, "method": each.name, "token": each.token}
            | {stage: (each.module, each.token, stage) in reached for stage in STAGES}
            for each in methods
        ]
        for shape, methods in shapes().items()
    }


def probed(log: Path) -> set[str]:
    """The shapes whose probes ran, from the canonical view of the reference's trace."""
    modules = {f"{found[1]}.dll" for found in _matches(_PROBED, log)}
    return {shape for shape, methods in shapes().items() if methods[0].module in modules}


def shortfall(methods: Sequence[Progress]) -> str | None:
    """Why a shape is not exercised. The hard part may be in any of its methods."""
    for method in methods:
        if missed := next((stage for stage in STAGES if not method[stage]), None):
            which = f"{method['method']}: " if len(methods) > 1 else ""
            if missed == STAGES[0]:
                return f"{which}no rewrite was requested"
            return f"{which}{STAGES[STAGES.index(missed) - 1]}, but never {missed}"
    return None


def summary(methods: Sequence[Progress]) -> str:
    counts = (f"{sum(method[stage] for method in methods)} {stage}" for stage in STAGES)
    return f"corpus: {counted(len(methods), 'method')}: {', '.join(counts)}"


def _matches(pattern: re.Pattern[str], log: Path) -> Iterable[re.Match[str]]:
    if log.exists():
        with log.open(encoding="utf-8", errors="replace", newline="\n") as lines:
            yield from filter(None, map(pattern.match, lines))
