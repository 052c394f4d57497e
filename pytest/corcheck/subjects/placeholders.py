"""The ${name} placeholders in a config's values. $${ stands for a literal ${."""

import os
import re
from collections.abc import Iterable, Mapping

from corcheck.base.errors import unknown
from corcheck.model.cell import MACHINES, Platform
from corcheck.model.subject import Launched

PLATFORM = ("arch", "machine", "os", "rid")
SESSION = ("config_dir", "session_dir")
SCENARIO = (*SESSION, *PLATFORM, "scenario_dir")

_PLACEHOLDER = re.compile(r"\$\$\{|\$\{([^{}]*)\}")
_INHERITED = "env:"


def complaint(text: str, allowed: Iterable[str]) -> str | None:
    names = list(allowed)
    for match in _PLACEHOLDER.finditer(text):
        name = match[1]
        if name is None or name in names or name.startswith(_INHERITED):
            continue
        if name in (*SCENARIO, "targets", "pid", "app"):
            return f"{match[0]} has no value here"
        if name.isupper() and name.lower() not in names:
            return f"unknown placeholder '{match[0]}'; did you mean ${{{_INHERITED}{name}}}?"
        return unknown("placeholder", match[0], [f"${{{known}}}" for known in names])
    return None


def expand(text: str, values: Mapping[str, object]) -> str:
    """A name that VALUES lacks stays as it is, unless it is a variable's."""

    def value(match: re.Match[str]) -> str:
        if match[1] is None:
            return "${"
        if match[1].startswith(_INHERITED) and match[1] not in values:
            return os.environ.get(match[1].removeprefix(_INHERITED), "")
        return str(values.get(match[1], match[0]))

    return _PLACEHOLDER.sub(value, text)


def escaped(text: str) -> str:
    """What expand() turns into TEXT."""
    return text.replace("${", "$${")


def of_variable(name: str) -> str:
    return f"${{{_INHERITED}{name}}}"


def names_in(text: str) -> list[str]:
    return _PLACEHOLDER.findall(text)


def variables_in(text: str) -> list[str]:
    """The names of those that TEXT refers to."""
    return [name.removeprefix(_INHERITED) for name in names_in(text) if name.startswith(_INHERITED)]


def of_launcher(launched: Launched | None) -> dict[str, str]:
    """Its variables come before corcheck's own."""
    return {_INHERITED + n: value for n, value in launched.variables.items()} if launched else {}


def of_platform(platform: Platform) -> dict[str, str]:
    values = platform.arch, MACHINES[platform.arch], platform.os, platform.rid
    return dict(zip(PLATFORM, values, strict=True))
