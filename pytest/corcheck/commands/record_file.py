"""The file that `record` writes to, and the traces of child processes beside it."""

import os
import re
import tempfile
from pathlib import Path

from corcheck.base.errors import SetupError


class TraceFile:
    """The profiler creates the file itself, and only if it is absent; that is how the first
    process is told from its children. So an older file waits aside until the outcome is known."""

    def __init__(self, name: str) -> None:
        self.path = Path(os.path.realpath(name))
        self._aside: Path | None = None
        if self.path.is_dir() or name.endswith("/"):
            raise SetupError(f"cannot write {name}: it is a directory")
        if os.path.exists(name) and not self.path.is_file():
            raise SetupError(f"cannot write {name}: a trace needs a regular file")
        if self.path.exists() and not os.access(self.path, os.W_OK):
            raise SetupError(f"cannot write {name}: Permission denied")
        try:
            tempfile.TemporaryFile(dir=self.path.parent).close()
            self._older_children = self._list_children()
        except OSError as error:
            raise SetupError(f"cannot write {name}: {error.strerror}") from error

    def make_way(self) -> None:
        if self.path.exists():
            prefix = f"{self.path.name[:40]}.previous-"
            descriptor, aside = tempfile.mkstemp(prefix=prefix, dir=self.path.parent)
            os.close(descriptor)
            self._aside = self.path.replace(aside)

    def settle(self, *, recorded: bool) -> None:
        """Keeps the new trace, or else leaves things as they were."""
        if recorded:
            if self._aside:
                self._aside.unlink(missing_ok=True)
        elif self._aside:
            self._aside.replace(self.path)
        else:
            self.path.unlink(missing_ok=True)

    def new_children(self) -> list[Path]:
        return sorted(self._list_children() - self._older_children)

    def _list_children(self) -> set[Path]:
        child = re.compile(re.escape(self.path.name) + r"\.pid\d+(-\d+)?")
        return {path for path in self.path.parent.iterdir() if child.fullmatch(path.name)}
