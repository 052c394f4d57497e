"""How a config's commands start: the launcher, the set-up command and the check command.

One whose program is for Windows runs in the apps' own Wine, and is given Windows' paths. So it
shares their registry, pipes and named objects.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from corcheck.model.cell import WINDOWS_X64
from corcheck.runtimes import apps, dotnet, lending, windows
from corcheck.runtimes.dotnet import Runtime
from corcheck.subjects import placeholders
from corcheck.system import process, wine


@dataclass(frozen=True)
class Start:
    words: list[str]
    variables: dict[str, str]
    before_program: Sequence[str] = ()  # the words with which Wine would start another in its place


def is_for_wine(command: Sequence[str]) -> bool:
    return wine.is_needed(WINDOWS_X64) and lending.is_of_windows(command[0])


def start(
    command: Sequence[str], places: Mapping[str, object], given: Mapping[str, str], home: Path
) -> Start:
    """PLACES are the values of its placeholders. It is to run in HOME, with the GIVEN variables."""
    own = _filled(command, places)
    if not is_for_wine(command):
        return Start(process.through_shell(own), windows.with_wine(given))
    located = [str(home / each) if os.path.isfile(home / each) else each for each in own]
    runtime = _runtime(located)
    theirs = {
        name: windows.path(WINDOWS_X64, value) if isinstance(value, Path) else value
        for name, value in places.items()
    }
    words = lending.command(runtime, [located[0], *_filled(command, theirs)[1:]])
    lent = lending.variables(runtime, located, given)
    variables = windows.variables(WINDOWS_X64, lent, os.environ)
    return Start(words, variables, lending.under_wine(runtime))


def _filled(command: Sequence[str], places: Mapping[str, object]) -> list[str]:
    program, *arguments = (placeholders.expand(word, places) for word in command)
    return [os.path.expanduser(program), *arguments]


def _runtime(words: Sequence[str]) -> Runtime:
    """A vendor's tools are often .NET programs themselves."""
    from corcheck.runtimes import packs  # its imports are slow

    windows.find_wine()  # before any download
    app = apps.app_in(words)
    runtime = packs.get(str(app.suited_major if app else dotnet.DEFAULT_MAJOR), WINDOWS_X64)
    if app and app.needs_web:
        packs.add_web_framework(runtime)
    return runtime
