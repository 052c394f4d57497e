"""A subject that is ready for a session: its set-up command has run."""

import contextlib
import glob
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.model.cell import Platform
from corcheck.model.subject import Settings, Subject
from corcheck.model.watch import Families
from corcheck.product import layout
from corcheck.subjects import config, placeholders, setup_command, targets
from corcheck.system.wine import paths


@dataclass(frozen=True)
class Trial:
    subject: Subject
    prepared: Settings = ()  # what its set-up command handed back
    attach: bool = False
    abort_on_finding: bool = False
    watch: Families | None = None  # None for the default of each kind of app

    @property
    def is_ours(self) -> bool:
        return self.subject.clsid in (layout.REFERENCE.clsid, layout.MISBEHAVING.clsid)

    def places(self, platform: Platform, directory: Path) -> dict[str, object]:
        """The placeholders' values, for the app whose scratch directory is DIRECTORY."""
        session = dict(self.prepared).get("CORCHECK_SESSION_DIR")
        return {
            "config_dir": self.subject.setup_directory,
            "session_dir": session and Path(session),
            "scenario_dir": directory,
            **placeholders.of_platform(platform),
            **placeholders.of_launcher(self.subject.launched),
        }

    def files(self) -> list[Path]:
        """Those that the subject's description names, or may: a word of a command can be one."""
        subject, home = self.subject, self.subject.setup_directory or Path()
        words = [*(subject.setup or ()), *(subject.check or ()), *dict(subject.settings).values()]
        words += subject.launched.command if subject.launched else ()
        named = (home / placeholders.expand(word, {"config_dir": home}) for word in words)
        return [subject.library, *subject.libraries.values(), *named]

    def settings(self, platform: Platform, directory: Path) -> Settings:
        """The subject's own, for the app whose scratch directory is DIRECTORY."""
        settings = dict([*self.subject.on(platform).settings, *self.prepared])
        places = self.places(platform, directory)
        settings = {name: placeholders.expand(value, places) for name, value in settings.items()}
        if file := settings.get("CORCHECK_READY_FILE"):
            path = directory / os.path.expanduser(paths.on_host(file))
            settings["CORCHECK_READY_FILE"] = str(path)
            # A file that an earlier app left says nothing of this one, until it is written again.
            if written := list(_times_written(path)):
                settings["CORCHECK_READY_STALE"] = str(max(written))
        return list(settings.items())


def _times_written(ready_file: Path) -> Iterator[int]:
    """For any process ID, since Windows soon gives one out again."""
    for each in glob.glob(glob.escape(str(ready_file)).replace("${pid}", "[0-9]*")):
        with contextlib.suppress(OSError):
            yield os.stat(each).st_mtime_ns


def prepare(
    subject: Subject, directory: Path, offered: targets.Offer = targets.compute
) -> Settings:
    """Runs the set-up command. DIRECTORY must last as long as the session."""
    if subject.setup_directory is None:
        return []
    session = subject.launched.session_directory if subject.launched else directory / "session"
    session.mkdir(parents=True, exist_ok=True)
    prepared = [("CORCHECK_SESSION_DIR", str(session))]
    if subject.setup:
        for name, value in setup_command.run(subject, session, offered):
            builds = [subject.library, *subject.libraries.values()]
            if problem := config.activation_conflict(name, value, builds, subject.clsid):
                raise SetupError(f"the set-up command handed back {name}, which {problem}")
            if not config.is_activation(name):
                prepared.append((name, value))
    if subject.ready_file:
        prepared.append(("CORCHECK_READY_FILE", subject.ready_file))
        prepared.append(("CORCHECK_READY_TIMEOUT", repr(subject.ready_timeout)))
    if subject.ready_seconds:
        prepared.append(("CORCHECK_READY_DELAY", repr(subject.ready_seconds)))
    return prepared
