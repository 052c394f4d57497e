"""All that was asked of a run, as one value. arguments.py makes it from a command line."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from corcheck.inject.sweep import Request
from corcheck.model.ending import Stop
from corcheck.model.subject import Settings, Subject
from corcheck.model.watch import Families
from corcheck.runtimes.matrix import Choice
from corcheck.session.shards import Shard


@dataclass(frozen=True)
class Options:
    subject: Subject | None = None  # None for the reference, without the layer
    settings: Settings = ()
    baseline: Path | None = None
    abort_on_finding: bool = False
    attach: bool = False
    no_layer: bool = False
    watch: Families | None = None  # None for the default of each kind of app
    timeout: float | None = None
    injection: Request | None = None

    # For scenarios.
    choices: Sequence[Choice] = ()
    matrix_arguments: Sequence[str] = ()  # the words that made those
    repeat: int = 1
    shard: Shard | None = None
    keep: Path | None = None
    jobs: int | None = None

    # For a user's command.
    control: bool = False
    expected_exit: int | None = None
    stop: Stop = field(default_factory=Stop)

    @property
    def replays(self) -> bool:
        return bool(self.injection and self.injection.replayed)

    def verdict_arguments(self) -> list[str]:
        """The options that can change a scenario's outcome, for a command that reproduces it."""
        arguments = list(self.subject.arguments) if self.subject else []
        arguments += [f"--env={name}={value}" for name, value in self.settings]
        if self.repeat != 1:
            arguments += ["--repeat", str(self.repeat)]
        if self.timeout:
            arguments += ["--timeout", f"{self.timeout:g}"]
        if self.watch is not None:
            arguments += ["--watch", ",".join(self.watch) or "none"]
        if self.baseline:
            arguments += ["--baseline", str(self.baseline)]
        arguments += ["--no-layer"] * self.no_layer
        return (
            arguments + ["--abort-on-finding"] * self.abort_on_finding + ["--attach"] * self.attach
        )
