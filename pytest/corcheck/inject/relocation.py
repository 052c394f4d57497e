"""Fits a replay key to where the profiler is now. A launcher may unpack it anew at each start.

The key's hash then decides whether the files are the same.
"""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from corcheck.inject import callers

_LEVELS = 3  # of directories that a profiler's libraries may lie apart
SEPARATOR = re.compile(r":(?=/)")  # between the paths of `others`


def relocated(parts: Mapping[str, str], subject: Path) -> dict[str, str]:
    result = dict(parts)
    for name in ("library", "others"):
        if name in parts:
            paths = SEPARATOR.split(parts[name]) if name == "others" else [parts[name]]
            result[name] = ":".join(_found(path, subject) for path in paths)

    # A site with no library of its own is in the subject, whatever its file was called then.
    was, plus, offset = parts.get("site", "").rpartition("+")
    if plus and "library" not in parts and was not in (subject.name, subject.resolve().name):
        result["site"] = f"{subject.name}+{offset}"
        if parts.get("callers", callers.NONE) != callers.NONE:
            steps = (step.rpartition("+") for step in parts["callers"].split("/"))
            renamed = ((subject.name if n == was else n) + mark + at for n, mark, at in steps)
            result["callers"] = "/".join(renamed)
    return result


def _found(path: str, subject: Path) -> str:
    """A file that has gone is sought near the subject, by the end of its path."""
    if os.path.isfile(path):
        return path
    ends = [Path(*Path(path).parts[1:][-length:]) for length in range(_LEVELS + 1, 0, -1)]
    near = (home / end for end in ends for home in subject.parents[:_LEVELS])
    return str(next((each for each in near if os.path.isfile(each)), path))
