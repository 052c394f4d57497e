"""Runs the user's command with a subject, and its control runs."""

import argparse
import contextlib
import dataclasses
import functools
import re
import shlex
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from corcheck import (
    app,
    blame,
    census,
    environment,
    events,
    layered,
    layout,
    loading,
    options,
    process,
    rules,
    users_app,
)
from corcheck.attacher import Attacher
from corcheck.errors import SetupError
from corcheck.exec_verdict import Execution, Judge
from corcheck.findings import Finding
from corcheck.plans import Plan
from corcheck.results import Outcome, Result
from corcheck.text import describe_exit
from corcheck.trial import LAYER_TRACE, Mode, Trial

_CONTROL_NAMES = {Mode.BARE: "with no profiler", Mode.DIRECT: "with the profiler but no layer"}
_UNCONTROLLED = "Nothing was rerun: --control would say whose fault this is."


class Command:
    def __init__(
        self,
        arguments: argparse.Namespace,
        chosen: options.SubjectOptions,
        trial: Trial,
        scratch: Path,
    ) -> None:
        self.words: list[str] = arguments.command
        self.timeout: float | None = arguments.timeout or trial.subject.timeout
        self.mode = Mode.DIRECT if arguments.no_layer else Mode.LAYERED
        if arguments.no_layer and trial.attach:
            raise SetupError("--attach needs the layer; drop --no-layer")
        self.controlled: bool = arguments.control
        self.settings, self.trial, self.scratch = chosen.settings, trial, scratch
        self.seconds = 0.0  # that test() took
        self.control_status = functools.cache(self._run_control)

    def test(self) -> tuple[process.Exit, list[Result]]:
        execution = self._execute(self.trial, self.timeout)
        ended, self.seconds = execution.ended, execution.seconds
        results = self._judge(execution, None, compared=False)
        stopped = self.trial.abort_on_finding and any(
            finding.severity == "error" and not layered.is_ending(finding)
            for result in results
            for finding in result.findings
        )
        if self.controlled and not ended.interrupt and not stopped:
            expected = self.control_status(Mode.BARE)
            changed = None
            if ended.status != expected and ended.status is not None:
                cause = f"the app {_ending(ended.status)}; with no profiler it {_ending(expected)}"
                changed = Finding(rules.APP_WRONG_RESULT.id, cause)
            results = self._judge(execution, changed, compared=True)
        for result in results:
            if any(layered.is_ending(finding) and finding.stands for finding in result.findings):
                self._assign_blame(result, ended)
        return ended, results

    def rerun(self, plan: Plan, timeout: float, expected: int | None) -> tuple[list[Result], str]:
        """With no input. Returns a result for each process, and the end of the output."""
        hostile = dataclasses.replace(self.trial, plan=plan)
        execution = self._execute(hostile, timeout + hostile.extra_seconds, quiet=True)
        status, changed = execution.ended.status, None
        if status not in (expected, None):
            cause = f"the app {_ending(status)}; the first time it {_ending(expected)}"
            changed = Finding(rules.APP_WRONG_RESULT.id, cause)
        results = self._judge(execution, changed, compared=True)
        said = app.last_output(execution.directory)
        shutil.rmtree(execution.directory)
        return results, said

    def _judge(self, run: Execution, changed: Finding | None, *, compared: bool) -> list[Result]:
        judge = Judge(run, changed, compared)
        return judge.under_layer() if self.mode is Mode.LAYERED else judge.without_layer()

    def _execute(self, trial: Trial, timeout: float | None, *, quiet: bool = False) -> Execution:
        directory, variables = self._prepare(self.mode, trial)
        if self.mode is Mode.LAYERED:
            # With the plain name taken, every process names its trace by its ID.
            (directory / LAYER_TRACE).touch()
            watch = census.Census(directory, f"{LAYER_TRACE}.pid")
            if not trial.attach:
                preloaded = [variables.get("LD_PRELOAD"), preloadable(layout.INHERIT, directory)]
                variables["LD_PRELOAD"] = ":".join(library for library in preloaded if library)
        else:
            watch, logging = census.without_layer(directory)
            variables |= logging
        started = time.monotonic()
        with self._attaching(self.mode, variables, directory) as (given, attacher):
            if quiet and timeout:
                log = directory / app.OUTPUT
                ended = process.run_isolated(self.words, given, log, timeout, directory=Path.cwd())
            else:
                ended = process.run_attached(self.words, given, timeout, watch.look)
        seconds, members = round(time.monotonic() - started, 3), watch.members()
        survivors = frozenset(member.pid for member in members if census.is_running(member.pid))
        command = shlex.join(self.words)
        refusals = attacher.refusals() if attacher else {}
        return Execution(
            trial, command, ended, timeout, seconds, members, directory, survivors, given, refusals
        )

    @contextlib.contextmanager
    def _attaching(
        self, mode: Mode, variables: dict[str, str], directory: Path
    ) -> Iterator[tuple[dict[str, str], Attacher | None]]:
        """The variables to start the command with."""
        if not self.trial.attach or mode is Mode.BARE:
            yield variables, None
            return
        variables = loading.attached(variables, directory)
        attacher = Attacher(variables, directory)
        with attacher.serving() as port:
            yield variables | port, attacher

    def _prepare(self, mode: Mode, trial: Trial) -> tuple[Path, dict[str, str]]:
        directory = Path(tempfile.mkdtemp(dir=self.scratch))
        base = users_app.variables()
        if self.trial.subject.fault or self.trial.subject.clsid == layout.REFERENCE.clsid:
            mask = events.mask(events.parse(events.DEFAULT))
            base |= environment.recording(directory / app.TRACE, mask)
        return directory, trial.variables(base, self.settings, mode, directory)

    def _run_control(self, mode: Mode) -> int | None:
        users_app.tell([f"control run, {_CONTROL_NAMES[mode]}"])
        directory, variables = self._prepare(mode, self.trial)
        with self._attaching(mode, variables, directory) as (given, _):
            ended = process.run_attached(self.words, given, self.timeout)
        if ended.interrupt:
            raise process.Interrupted(ended.interrupt)
        return ended.status

    def _assign_blame(self, result: Result, ended: process.Exit) -> None:
        if not self.controlled or ended.interrupt:
            result.reason = f"{_UNCONTROLLED}\n{result.reason}".rstrip()
            return
        expected = self.control_status(Mode.BARE)
        died = expected is None or expected < 0
        if expected == ended.status and not died and ended.status == 0:
            result.reason = "The command ends with status 0 either way, so no control run can tell."
            return

        def control(mode: Mode) -> str | None:
            status = ended.status if mode is self.mode else self.control_status(mode)
            failed = (died or status == ended.status) if mode is Mode.BARE else status != expected
            return f"the app {_ending(status)}" if failed else None

        found = blame.assign(control, result.findings, bare_runs=1, direct_runs=1)
        result.blame, result.reason = found.culprit, found.explanation
        if found.culprit == blame.SETUP:
            result.outcome = Outcome.ERROR
            result.findings = layered.without_ending(result.findings)


def _ending(status: int | None) -> str:
    return "ran out of time" if status is None else f"ended with {describe_exit(status)}"


def preloadable(library: Path, directory: Path) -> str:
    """LD_PRELOAD is split at spaces and colons, and has no way to quote them."""
    link = directory / library.name
    link.symlink_to(layout.built(library))
    for path in (str(library), str(link)):
        if not re.search(r"[\s:]", path):
            return path
    raise SetupError(f"LD_PRELOAD cannot name {link}; set TMPDIR to a path with no space or colon")
