"""From the command line's ASSEMBLY words to files, and to the places of their dependencies."""

import os
from collections.abc import Sequence
from pathlib import Path

from corcheck.model.exploration import Listed
from corcheck.runtimes import dotnet
from corcheck.runtimes.dotnet import Runtime

_ENDINGS = (".dll", ".exe")
_ASPNET = "shared/Microsoft.AspNetCore.App"


def find(words: Sequence[str], runtime: Runtime) -> tuple[list[Path], list[Listed]]:
    """Each file once, and the words that name none."""
    files: dict[str, Path] = {}
    mistakes = []
    for word in dict.fromkeys(words):
        found, mistake = _named_by(word, runtime)
        if mistake:
            mistakes.append(Listed(Path(word).absolute(), mistake))
        for file in found:
            files.setdefault(os.path.realpath(file), file)
    return list(files.values()), mistakes


def _named_by(word: str, runtime: Runtime) -> tuple[list[Path], str]:
    if not word:
        return [], "the path is empty"
    path, own = Path(word).absolute(), runtime.framework / f"{word.removesuffix('.dll')}.dll"
    try:
        if path.is_dir():
            inside = (each for each in path.iterdir() if each.suffix.lower() in _ENDINGS)
            files = sorted(each for each in inside if each.is_file())
            return files, "" if files else "the directory itself has no .dll or .exe file"
        if path.exists():
            return ([path], "") if path.is_file() else ([], "this is not a regular file")
        if "/" not in word and own.is_file():
            return [own], ""
    except OSError as error:
        return [], f"it cannot be read: {error.strerror}"
    return [], "there is no such file or directory"


def aspnet(runtime: Runtime) -> list[Path]:
    """The runtime's own ASP.NET Core, or that of an installation with the same major version."""
    installed = dotnet.installed(str(runtime.major), runtime.platform)
    for root in (each.host.parent / _ASPNET for each in (runtime, installed) if each):
        if version := dotnet.newest((each.name for each in root.glob("*")), str(runtime.major)):
            return [root / version]
    return []
