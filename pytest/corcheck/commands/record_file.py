"""The file that `record` writes to, and the traces of child processes beside it."""

import contextlib
import hashlib
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.system import locks
from corcheck.traces import room

NO_ROOM = "the disk was full, or a quota or a limit on the size of files was reached"


class TraceFile:
    """The profiler creates the file itself, and only if it is absent; that is how the first
    process is told from its children. So an older file waits aside until the outcome is known."""

    def __init__(self, name: str) -> None:
        self.path = Path(os.path.realpath(name))
        self._name = name
        self._aside: Path | None = None
        self._older_children: set[Path] = set()
        if self.path.is_dir() or name.endswith("/"):
            raise self.refusal("it is a directory")
        if os.path.exists(name) and not self.path.is_file():
            raise self.refusal("a trace needs a regular file")
        if self.path.exists() and not os.access(self.path, os.W_OK):
            raise self.refusal("Permission denied")

    def refusal(self, cause: str | None) -> SetupError:
        return SetupError(f"cannot write {self._name}: {cause}")

    @contextlib.contextmanager
    def reserved(self) -> Iterator[None]:
        """Another `record` would take this one's trace for an older file, and delete it."""
        digest = hashlib.sha256(os.fsencode(self.path.name)).hexdigest()[:16]
        with contextlib.ExitStack() as held:
            try:
                held.enter_context(locks.alone(self.path.with_name(f".corcheck-{digest}.lock")))
                self._older_children = self._list_children()
            except BlockingIOError:
                raise self.refusal("another `corcheck record` is writing it") from None
            except OSError as error:
                raise self.refusal(error.strerror) from error
            self.require_room()
            yield

    def require_room(self) -> None:
        if cause := room.lacking(self.path.parent):
            raise self.refusal(cause)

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
