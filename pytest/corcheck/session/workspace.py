"""Scratch space for runs, and the files that are kept from them."""

import contextlib
import itertools
import os
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.launch import files
from corcheck.traces import tool

_OURS = (
    files.TRACE,
    files.LAYER_TRACE,
    files.OUTPUT,
    files.RESULT,
    files.CANONICAL_LOG,
    files.TEXT_LOG,
    files.HEAP_LOG,
    files.FIRST_CANONICAL_LOG,
    files.OTHER_TRACE,
    files.OTHER_LOG,
)
_MANIFEST = ".kept"  # the names of what was moved into its directory
_SCRATCH_PREFIX = ".run-"


@dataclass(frozen=True)
class Workspace:
    """One temporary directory for all workers. It survives only if a failure was kept in it."""

    root: Path

    @staticmethod
    def create() -> "Workspace":
        return Workspace(Path(tempfile.mkdtemp(prefix="corcheck-")).absolute())

    @contextlib.contextmanager
    def scratch(self) -> Iterator[Path]:
        directory = self.for_session()
        try:
            yield directory
        finally:
            shutil.rmtree(directory, ignore_errors=True)  # a user's daemon may still write there

    def for_session(self) -> Path:
        """A directory that lasts until clean()."""
        return Path(tempfile.mkdtemp(prefix=_SCRATCH_PREFIX, dir=self.root))

    def shared(self) -> Path:
        """Like for_session(), but the same for all workers."""
        directory = self.root / f"{_SCRATCH_PREFIX}shared"
        directory.mkdir(exist_ok=True)
        return directory

    def fresh(self, parent: Path | None, name: str) -> Path:
        """A new directory for files to be kept: the first free NAME/NUMBER in PARENT, or here."""
        for number in itertools.count(1):
            with contextlib.suppress(FileExistsError):
                (directory := (parent or self.root) / name / str(number)).mkdir(parents=True)
                break
        return directory

    def clean(self) -> None:
        for abandoned in self.root.glob(f"{_SCRATCH_PREFIX}*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        with contextlib.suppress(OSError):
            self.root.rmdir()


def keep(run: Path, destination: Path) -> None:
    """Moves all of a run's files, the subject's own too, with both views of the trace rendered.

    Nothing else in DESTINATION is touched.
    """
    views = {files.CANONICAL_LOG: tool.write_canonical, files.TEXT_LOG: tool.write_text}
    source = run / (files.LAYER_TRACE if (run / files.LAYER_TRACE).exists() else files.TRACE)
    for name, render in views.items():
        if source.exists() and source.stat().st_size and not (run / name).exists():
            with contextlib.suppress(SetupError):  # a corrupt trace is worth keeping too
                render(source, run / name)
    destination.mkdir(parents=True, exist_ok=True)
    _remove_earlier(destination)
    names = (os.fsencode(entry.name) for entry in run.iterdir())
    (destination / _MANIFEST).write_bytes(b"\0".join(names))
    _move_contents(run, destination)


def _remove_earlier(destination: Path) -> None:
    """What an earlier run kept there would pass for this one's."""
    manifest = destination / _MANIFEST
    earlier = {
        *_OURS,
        *os.fsdecode(manifest.read_bytes() if manifest.exists() else b"").split("\0"),
    }
    for entry in (each for each in list(destination.iterdir()) if each.name in earlier):
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        else:
            entry.unlink()


def _move_contents(source: Path, destination: Path) -> None:
    """Leaves sockets and pipes, and follows no link: it may lead out of either directory."""
    for entry in source.iterdir():
        target = destination / entry.name
        is_directory = entry.is_dir() and not entry.is_symlink()
        if target.is_symlink() or target.is_file():
            target.unlink()
        if is_directory:
            target.mkdir(exist_ok=True)
            _move_contents(entry, target)
        elif entry.is_file() or entry.is_symlink():
            shutil.move(entry, target)
