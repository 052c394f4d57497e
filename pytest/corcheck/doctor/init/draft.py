"""The text of a first config."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.doctor import clsids
from corcheck.doctor.init import secrets
from corcheck.subjects import clsid, config, placeholders

_AIMING = """\
# If the profiler instruments only chosen methods, have a command tell it of the scenarios' methods.
# [setup]
# command = ["python3", "aim.py", "${targets}"]"""


@dataclass(frozen=True)
class Draft:
    library: Path | None  # None if the launcher names it
    clsid: str | None
    variables: Mapping[str, str] = field(default_factory=dict)
    launcher: Sequence[str] = ()
    left_out: Sequence[str] = ()  # the shell's other variables

    @property
    def referred(self) -> list[str]:
        """The variables whose values the config takes from the environment."""
        return [
            name
            for name, value in self.variables.items()
            if secrets.is_secret(name, value) or not _is_writable(value)
            if not (self.clsid and clsid.normalized(value) == self.clsid)
        ]

    def text(self, directory: Path) -> str:
        """For a file in DIRECTORY."""
        lines = [f"format = {config.FORMAT}"]
        if self.library:
            lines.append(f"library = {_quoted(_library(self.library, directory))}")
        if self.clsid:
            note = "    # the library takes any" * (self.clsid == clsids.ANY)
            lines.append(f"clsid = {_quoted(self.clsid.strip('{}'))}{note}")
        if self.launcher:
            words = (_within(word, directory) for word in self.launcher)
            lines += ["", "[launcher]", f"command = [{', '.join(map(_quoted, words))}]"]
        lines += ["", "[env]"] * bool(self.variables)
        for name, value in self.variables.items():
            key = name if re.fullmatch(r"[\w-]+", name, re.ASCII) else _quoted(name)
            if name in self.referred:
                written = placeholders.of_variable(name)
            else:
                written = _within(placeholders.escaped(value), directory)
            lines.append(f"{key} = {_quoted(written)}")
        return "\n".join([*lines, "", _AIMING, ""])


def _library(path: Path, directory: Path) -> str:
    for file, home in ((path, directory), (path.parent.resolve() / path.name, directory.resolve())):
        if file.is_relative_to(home) and home != home.parent:
            relative = str(file.relative_to(home))
            return placeholders.escaped("./" * relative.startswith("~") + relative)
    return placeholders.escaped(str(path))


def _within(template: str, directory: Path) -> str:
    """With each path that lies in DIRECTORY made to move with it."""
    for home in {str(directory), os.path.realpath(directory)} - {os.sep}:
        pattern = rf"(?<![^:;,= ]){re.escape(placeholders.escaped(home))}(?![^/:;,])"
        template = re.sub(pattern, "${config_dir}", template)
    return template


def _is_writable(text: str) -> bool:
    """TOML is UTF-8, and a config takes blanks alone for a mistake."""
    return not (text.isspace() or re.search("[\ud800-\udfff]", text))


def _quoted(text: str) -> str:
    """JSON's strings are TOML's, except that TOML also wants DEL escaped."""
    if not _is_writable(text):
        raise SetupError(f"a config cannot hold {text!r}, which is blank or not UTF-8")
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
