"""Scratch space for runs, and the files that are kept from them."""

import contextlib
import itertools
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from corcheck import app, other_traces, trace, verdict
from corcheck.errors import SetupError
from corcheck.trial import LAYER_TRACE

FIRST_CANONICAL_LOG = "first-canonical.log"  # with --repeat, the log that a later one differs from

_KEPT = (
    app.TRACE,
    LAYER_TRACE,
    app.OUTPUT,
    app.RESULT,
    verdict.CANONICAL_LOG,
    verdict.TEXT_LOG,
    verdict.HEAP_LOG,
    FIRST_CANONICAL_LOG,
    other_traces.OTHER_TRACE,
    other_traces.OTHER_LOG,
)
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
        with tempfile.TemporaryDirectory(prefix=_SCRATCH_PREFIX, dir=self.root) as directory:
            yield Path(directory)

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
    """Moves a run's files, with both views rendered. Nothing else in DESTINATION is touched."""
    views = {verdict.CANONICAL_LOG: trace.write_canonical, verdict.TEXT_LOG: trace.write_text}
    source = run / (LAYER_TRACE if (run / LAYER_TRACE).exists() else app.TRACE)
    for name, render in views.items():
        if source.exists() and not (run / name).exists():
            with contextlib.suppress(SetupError):  # a corrupt trace is worth keeping too
                render(source, run / name)
    destination.mkdir(parents=True, exist_ok=True)
    for name in (*_KEPT, *(dump.name for dump in run.glob("core*") if dump.is_file())):
        (destination / name).unlink(missing_ok=True)
        if (run / name).exists():
            shutil.move(run / name, destination / name)
