"""Between this machine's paths and those of a program under Wine, whose drive Z: is our root."""

import contextlib
import os
import re
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.system.wine import server

_ON_DRIVE = re.compile(r"(?:\\\\\?\\|\\\?\?\\)?([A-Za-z]):([\\/].*)", re.S)
# Windows refuses these characters, drops a name's last dot or space, and has no bytes but UTF-16's.
_UNSPEAKABLE = re.compile(r'[\\:*?"<>|\x00-\x1f\udc80-\udcff]|(?<=[^/.])[. ](?=/|$)')


def can_name(path: Path | str) -> bool:
    return not _UNSPEAKABLE.search(str(path))


def of_host(path: Path | str) -> str:
    """A relative PATH stays relative."""
    if flaw := _UNSPEAKABLE.search(str(path)):
        raise SetupError(
            f"Windows cannot name {path}, because of the {flaw[0]!a}; use another path"
        )
    return "Z:" * os.path.isabs(path) + str(path).replace("/", "\\")


def on_host(text: str) -> str:
    """All that is not a whole Windows path stays as it is. So does C:, where no Wine runs."""
    if not (parts := _ON_DRIVE.fullmatch(text)):
        return text
    letter, rest = parts[1].lower(), parts[2].replace("\\", "/")
    if letter == "z":
        return _as_spelled(rest)
    if running := server.current():
        return os.path.realpath(_as_spelled(f"{running.prefix}/dosdevices/{letter}:{rest}"))
    return f"{parts[1]}:{rest}"


def _as_spelled(path: str) -> str:
    """Windows ignores case, and names a DLL as whoever loaded it has written it."""
    parent, name = os.path.split(path)
    if not name or os.path.lexists(path):
        return path
    parent = _as_spelled(parent)
    with contextlib.suppress(OSError, ValueError):
        if not os.path.lexists(os.path.join(parent, name)):
            name = next((each for each in os.listdir(parent) if each.lower() == name.lower()), name)
    return os.path.join(parent, name)
