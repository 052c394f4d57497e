"""The ${name} placeholders in a config's values. $${ stands for a literal ${."""

import os
import re
from collections.abc import Iterable, Mapping

from corcheck.base.errors import unknown
from corcheck.model.cell import MACHINES

ARCH = ("arch", "machine")
SESSION = ("config_dir", "session_dir")
SCENARIO = (*SESSION, *ARCH, "scenario_dir")

_PLACEHOLDER = re.compile(r"\$\$\{|\$\{([^{}]*)\}")
_INHERITED = "env:"


def complaint(text: str, allowed: Iterable[str]) -> str | None:
    names = list(allowed)
    for match in _PLACEHOLDER.finditer(text):
        name = match[1]
        if name is None or name in names or name.startswith(_INHERITED):
            continue
        if name in (*SCENARIO, "targets", "pid"):
            return f"{match[0]} has no value here"
        if name.isupper() and name.lower() not in names:
            return f"unknown placeholder '{match[0]}'; did you mean ${{{_INHERITED}{name}}}?"
        return unknown("placeholder", match[0], [f"${{{known}}}" for known in names])
    return None


def expand(text: str, values: Mapping[str, object]) -> str:
    """A name that VALUES lacks stays as it is."""

    def value(match: re.Match[str]) -> str:
        if match[1] is None:
            return "${"
        if match[1].startswith(_INHERITED):
            return os.environ.get(match[1].removeprefix(_INHERITED), "")
        return str(values.get(match[1], match[0]))

    return _PLACEHOLDER.sub(value, text)


def of_arch(arch: str) -> dict[str, str]:
    return dict(zip(ARCH, (arch, MACHINES[arch]), strict=True))
