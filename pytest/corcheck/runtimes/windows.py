"""What differs for an app that runs under Wine: its command, and the paths that it is given.

The harness keeps this machine's paths throughout, and turns them into Windows' as an app starts.
For any other platform, each function leaves things as they are.
"""

import functools
import os
import re
from collections.abc import Mapping
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.model.cell import WINDOWS, Platform
from corcheck.product import layout
from corcheck.runtimes import cache, lookup
from corcheck.system import wine
from corcheck.system.binaries.dll_search import Search
from corcheck.system.wine import paths, prefix, program, server

SEARCH_PATH = "WINEPATH"  # Wine puts it first in the PATH of its programs

_LONGEST_DIRECTORY = 258
_ANSI = "cp1252"  # in the locale that Wine is given
_LISTED = re.compile(r"(?<![^;])/[^;=]*(?==)")  # a path in a list of notification profilers
_LISTS = lookup.spellings(lookup.LIST)
# If Windows cannot name one of these, nothing can be tested.
_PATHS = (*lookup.PATHS, *(f"CORCHECK_{n}" for n in ("SUBJECT", "TRACE", "LAYER_TRACE", "RESULT")))


@functools.cache
def find_wine() -> program.Wine:
    own = f"install Wine {program.LEAST_MAJOR}" if layout.INSTALLED else "run ci/setup wine"
    return program.find(layout.PRIVATE_WINE, f"{own}, or set {program.VARIABLE} to another Wine")


def running_wine() -> server.Server:
    """The first call starts it."""
    if running := server.current():
        return running
    found, place = find_wine(), cache.directory() / "wine"
    try:
        template = prefix.template(found, place)
    except OSError as error:
        raise SetupError(
            f"cannot keep Wine's files in {place}: {error.strerror};"
            f" set {cache.VARIABLE} to a directory with room that you may write to"
        ) from None
    return server.start(found, template)


def command(
    platform: Platform, *words: Path | str, variables: Mapping[str, str] | None = None
) -> list[str]:
    """Starts a program for PLATFORM. The WORDS that are Paths are given as it would write them.

    Under Wine it gets the VARIABLES, which are thus kept from this machine's own programs.
    """
    start = running_wine().command(variables) if wine.is_needed(platform) else ()
    return [*start, *(path(platform, each) if isinstance(each, Path) else each for each in words)]


def path(platform: Platform, file: Path | str) -> str:
    """As an app for PLATFORM would write it."""
    return paths.of_host(file) if wine.is_needed(platform) else str(file)


def require_directory(platform: Platform, working: Path) -> None:
    """That an app can be started there."""
    if wine.is_needed(platform) and (length := len(paths.of_host(working))) > _LONGEST_DIRECTORY:
        raise SetupError(
            f"Windows cannot start an app in {working}: that path has {length} characters there,"
            f" and may have {_LONGEST_DIRECTORY}"
        )


def recode(platform: Platform, output: Path) -> None:
    """Makes a file of an app's OUTPUT UTF-8. With no console, .NET writes the ANSI code page."""

    def recoded(line: bytes) -> bytes:
        try:
            return line.decode().encode()  # as a profiler may well write
        except UnicodeDecodeError:
            return line.decode(_ANSI, "replace").encode()

    if wine.is_needed(platform) and output.exists() and not (said := output.read_bytes()).isascii():
        output.write_bytes(b"".join(map(recoded, said.splitlines(keepends=True))))


def variables(
    platform: Platform, given: Mapping[str, str], inherited: Mapping[str, str]
) -> dict[str, str]:
    """With the paths in them as Windows has them. What is merely INHERITED stays as it is."""
    if not wine.is_needed(platform):
        return dict(given)
    # To Windows, names that differ only in case are one variable.
    own = {name.upper() for name, value in given.items() if value != inherited.get(name)}
    return {
        name: value if value == inherited.get(name) else _value(name, value)
        for name, value in given.items()
        if value != inherited.get(name) or name.upper() not in own
    }


def in_usual_case(platform: Platform, given: Mapping[str, str]) -> dict[str, str]:
    """Windows ignores the case of a variable's name, so the runtime's get their usual spelling."""
    return _in_usual_case(given) if platform.os == WINDOWS else dict(given)


def _in_usual_case(given: Mapping[str, str]) -> dict[str, str]:
    return {lookup.usual_spelling(name): value for name, value in given.items()}


def dll_search(platform: Platform, given: Mapping[str, str]) -> Search:
    """For an app that has the GIVEN variables."""
    listed = filter(None, given.get(SEARCH_PATH, "").split(";"))
    folders = (Path(paths.on_host(each).replace("\\", "/")) for each in listed)
    return Search(platform, running_wine().prefix / "drive_c/windows/system32", tuple(folders))


def variables_on_host(theirs: Mapping[str, str]) -> dict[str, str]:
    """Those of a Windows program, fit to be given to another by way of this machine."""
    result = {}
    for name, value in _in_usual_case(theirs).items():
        if name.upper() == "PATH":
            result[SEARCH_PATH] = value
        else:
            result[name] = paths.on_host(value) if name in lookup.PATHS else value
    return result


def with_wine(given: Mapping[str, str]) -> dict[str, str]:
    """For a script of this machine's. If our Wine is running, `wine` then leads to it."""
    if not (running := server.current()):
        return dict(given)
    return {**given, "PATH": os.pathsep.join([_script(running), given.get("PATH", os.defpath)])}


@functools.cache
def _script(running: server.Server) -> str:
    return str(running.scripts({"wine": running.command()}))


def _value(name: str, value: str) -> str:
    if name.startswith(_LISTS):
        return _LISTED.sub(lambda entry: paths.of_host(entry[0]), value)
    if not value.startswith("/") or name in (
        "PATH",
        "HOME",
        "TMPDIR",
    ):  # Wine passes none of them on
        return value
    if name in _PATHS:
        return paths.of_host(value)
    # A profiler's setting may also be a switch or a route, such as /verbose or /health/live.
    top, slash, _ = value[1:].partition("/")
    is_path = bool(top and slash) and os.path.isdir(f"/{top}") and paths.can_name(value)
    return paths.of_host(value) if is_path else value
