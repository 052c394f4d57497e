"""The profiler under test, as the user has described it."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from corcheck.model.budget import Budget
from corcheck.model.cell import Platform
from corcheck.model.suppression import Suppression

Settings = Sequence[tuple[str, str]]  # variables, in order; an empty value unsets

SETUP_TIMEOUT = 60.0
READY_TIMEOUT = 10.0
CHECK_TIMEOUT = 60.0
LAUNCHER_TIMEOUT = 60.0


@dataclass(frozen=True)
class Requirements:
    """What a run must have tested."""

    scenarios: Sequence[str] = ()  # patterns
    rules: Sequence[str] = ()  # patterns
    rewritten_methods: int = 0


@dataclass(frozen=True)
class Launched:
    """A profiler's own launcher, which is running."""

    command: Sequence[str]  # as the config has it
    variables: Mapping[str, str]  # those that it set or changed for its app
    files: Path  # through which corcheck attends it
    session_directory: Path


@dataclass(frozen=True)
class Subject:
    library: Path  # absolute; it need not exist
    clsid: str  # upper case, in braces
    settings: Settings = ()  # with placeholders, and without --env
    fault: str | None = None
    setup: Sequence[str] | None = None
    setup_directory: Path | None = None  # the config's directory
    setup_timeout: float = SETUP_TIMEOUT
    ready_file: str | None = None
    ready_seconds: float = 0.0  # a delay, after the file has come
    ready_timeout: float = READY_TIMEOUT
    timeout: float | None = None
    suppressions: Sequence[Suppression] = ()
    required: Requirements = Requirements()
    check: Sequence[str] | None = None  # a command that examines its output after each app
    check_timeout: float = CHECK_TIMEOUT
    arguments: Sequence[str] = ()  # the words that name it, without --env
    libraries: Mapping[Platform, Path] = field(default_factory=dict)  # if they differ
    by_system: Mapping[str, Settings] = field(default_factory=dict)  # they come after `settings`
    budgets: Sequence[Budget] = ()  # for `overhead`
    launched: Launched | None = None

    def on(self, platform: Platform) -> "Subject":
        library = self.libraries.get(platform, self.library)
        settings = [*self.settings, *self.by_system.get(platform.os, ())]
        return dataclasses.replace(self, library=library, settings=settings, by_system={})

    def has_build_for(self, platform: Platform) -> bool:
        """Only a config that lists its builds can lack one."""
        return not self.libraries or platform in self.libraries

    @property
    def longest_wait(self) -> float:
        """To be added to an app's time limit, so that waiting is never taken for a hang."""
        return self.ready_seconds + (self.ready_timeout if self.ready_file else 0.0)
