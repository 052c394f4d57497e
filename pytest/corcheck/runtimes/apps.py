"""Finds the .NET app in a user's command, and reads which frameworks it asks for."""

import contextlib
import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.runtimes import dotnet
from corcheck.system import elf, files

_CONFIG = ".runtimeconfig.json"
_CONFIG_START = re.compile(rb'\{\s*"runtimeOptions"\s*:')
_MAX_CONFIG_BYTES = 1 << 20


@dataclass(frozen=True)
class App:
    """One that a command names, as its assembly or its own executable."""

    file: Path
    frameworks: Mapping[str, str] = field(default_factory=dict)  # their least versions, by name
    is_self_contained: bool = False  # it brings them

    @property
    def major(self) -> int | None:
        found = filter(None, map(dotnet.VERSION.fullmatch, self.frameworks.values()))
        return max((int(version[1]) for version in found), default=None)

    @property
    def suited_major(self) -> int:
        """Of those that corcheck has."""
        return max(self.major, min(dotnet.MAJORS)) if self.major else dotnet.DEFAULT_MAJOR

    @property
    def needs_web(self) -> bool:
        return Path(dotnet.WEB_FRAMEWORKS).name in self.frameworks and not self.is_self_contained


def app_in(words: Sequence[str]) -> App | None:
    """The last, since a launcher may be a .NET program too. None for a script."""
    for word in reversed(words):
        config = re.sub(r"\.(dll|exe)$", "", word) + _CONFIG
        if os.path.isfile(word) and os.path.isfile(config):
            return _described(Path(word), _text_of(Path(config)))
        if word.lower().endswith(".exe") and (bundled := _bundled_config(Path(word))):
            return _described(Path(word), bundled)
    return None


def _text_of(config: Path) -> str:
    with contextlib.suppress(SetupError):
        return files.read_text(config, _MAX_CONFIG_BYTES)
    return ""


def _bundled_config(program: Path) -> str:
    """A single-file app holds it as plain text, with other files after it."""
    with contextlib.suppress(OSError, ValueError):
        if program.is_file():
            with elf.mapped(program) as image:
                if start := _CONFIG_START.search(image):
                    return image[start.start() : start.start() + _MAX_CONFIG_BYTES].decode(
                        errors="replace"
                    )
    return ""


def _described(file: Path, config: str) -> App:
    """The host takes more than JSON, and has the last word on the CONFIG."""
    with contextlib.suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError):
        options = json.JSONDecoder().raw_decode(config.lstrip())[0]["runtimeOptions"]
        own = options.get("includedFrameworks")
        named = own or options.get("frameworks") or [options["framework"]]
        return App(file, {str(each["name"]): str(each["version"]) for each in named}, bool(own))
    return App(file)
