"""Runs the user's command with a subject: on the terminal, then again for controls and plans."""

import contextlib
import dataclasses
import functools
import shutil
from collections.abc import Sequence
from dataclasses import dataclass

from corcheck.base.errors import Interrupted
from corcheck.base.statuses import describe_ending
from corcheck.base.text import clipped, tell
from corcheck.doctor import clsids
from corcheck.judge import blame, command, fates, layered, merging, verdict
from corcheck.judge.terms import Expectation, Terms
from corcheck.launch import launcher, start
from corcheck.launch.request import Command, Launch
from corcheck.model.cell import Cell
from corcheck.model.evidence import Evidence, Profiling
from corcheck.model.plan import SURVEY, Plan
from corcheck.model.result import EXEC, Result
from corcheck.runtimes import lending
from corcheck.runtimes.dotnet import Runtime
from corcheck.session.context import Session
from corcheck.system import host, replay

_CONTROLS = {
    Profiling.BARE: "with no profiler",
    Profiling.DIRECT: "with the profiler but no layer",
    Profiling.LAYERED: "under the layer again",
}
_UNCONTROLLED = "Nothing was rerun: --control would say whose fault this is."
_INDISTINCT = "The command ends the same way with no profiler, so no control run can tell."
_TYPED = (
    "no control run was made: the command read from the terminal, and that input cannot be"
    " repeated; give it from a file or a pipe"
)
_UNREPEATABLE = (
    "the control runs show nothing: every run but the first ended the same way, with the profiler"
    " too, so the first run must have changed or used up something that the command needs"
)
_PATIENCE = 10  # a rerun's time limit, in times what the first run took, if none was given


@dataclass(frozen=True)
class _Ended:
    """What can be compared between runs with and without the layer."""

    status: int | None
    bad: frozenset[str]

    @staticmethod
    def of(evidence: Evidence) -> "_Ended":
        return _Ended(fates.plain_status(evidence.ended), fates.bad_endings(evidence))

    def is_worse_than(self, other: "_Ended") -> bool:
        return self.status != other.status or bool(self.bad - other.bad)


class UsersCommand:
    def __init__(
        self,
        session: Session,
        words: Sequence[str],
        stdin: replay.Input | None,
        runtime: Runtime | None,
    ) -> None:
        """Makes the first run. STDIN is needed for control runs."""
        self._session, self._stdin = session, stdin
        self._command = Command(words, stop=session.options.stop, runtime=runtime)
        self._blank = Result(EXEC, Cell(runtime.platform if runtime else host.platform()))
        self._control = functools.cache(self._run_control)
        profiling = Profiling.DIRECT if session.options.no_layer else Profiling.LAYERED
        self.first = self._without_refused(self._on_terminal(profiling))
        lending.require_used(runtime, [each.major for each in self.first.processes])
        tell(
            f"process {each.pid} ({clipped(each.command or '', 100)}) ran on .NET {each.major},"
            f" not on {runtime}"
            for each in self.first.processes
            if runtime and each.major not in (None, runtime.major)
        )
        if self.first.processes:  # or else a finding says it
            tell(f"{each} {command.NOT_ON_MUSL}" for each in self.first.outsiders)
        self._was_typed = bool(stdin and stdin.is_used_up)

    def results(self) -> list[Result]:
        """Of the first run, after any control runs."""
        results = self._judged(None)
        found = [each for result in results for each in result.findings if not each.is_ending]
        stopped = self.first.ended.interrupt or layered.may_have_aborted(self.first, found)
        if self._session.options.control and not stopped:
            if obstacle := _TYPED if self._was_typed else _UNREPEATABLE * self._spoils_reruns():
                tell([obstacle])
                return [blame.undecided(r, obstacle) if r.ended_badly else r for r in results]
            results = self._judged(Expectation(self._bare.status, _CONTROLS[Profiling.BARE]))
        return [self._blamed(result) if result.ended_badly else result for result in results]

    def as_one(self, results: Sequence[Result]) -> Result:
        """For injection, which treats the command as one scenario."""
        cell = next((each.cell for each in results if each.cell.runtime), self._blank.cell)
        return merging.merged(self._blank.but(cell=cell), [results])

    def why_unrepeatable(self) -> str:
        again = self.rerun(SURVEY, self._session.terms(self._blank))
        when = "when the command was run again with no input and nothing injected"
        return next((f"{when}, {each.message}" for each in again.findings if each.is_ending), "")

    def rerun(self, plan: Plan, terms: Terms) -> Result:
        """With no input, and with its output hidden."""
        hidden = dataclasses.replace(self._command, on_terminal=False)
        plan = dataclasses.replace(plan, natural_seconds=self.first.seconds)
        launch = self._session.launch(hidden, Profiling.LAYERED, plan)
        timeout = self.first.timeout or max(start.DEFAULT_TIMEOUT, _PATIENCE * self.first.seconds)
        evidence = self._run(dataclasses.replace(launch, timeout=timeout))
        shutil.rmtree(evidence.directory)
        status, lost = fates.plain_status(self.first.ended), command.lost_children(self.first)
        expected = Expectation(status, "the first time", lost)
        results = verdict.judge(evidence, dataclasses.replace(terms, expectation=expected))
        return merging.merged(terms.blank, [results])

    def _judged(self, expectation: Expectation | None) -> list[Result]:
        terms = self._session.terms(self._blank, (), expectation)
        return command.judge_whole(self.first, terms, self._session.options.expected_exit)

    def _run(self, launch: Launch) -> Evidence:
        return launcher.run(launch, self._session.workspace.for_session() / "run")

    def _on_terminal(self, profiling: Profiling) -> Evidence:
        with self._stdin.for_run() if self._stdin else contextlib.nullcontext() as stdin:
            app = dataclasses.replace(self._command, stdin=stdin)
            launch = self._session.launch(app, profiling)
            probed = self._session.options.no_layer and launch.has_subject
            probed = probed and not launch.attaches_subject  # the runtime answers an attach
            return self._run(dataclasses.replace(launch, probed=probed))

    def _without_refused(self, evidence: Evidence) -> Evidence:
        """Only a notification-only profiler can be active while the main slot is free."""
        if not any(each.may_be_refused for each in evidence.processes):
            return evidence
        if self._session.ask_library(self._command, clsids.Search.is_notification_only):
            return evidence
        refused = functools.partial(dataclasses.replace, kept_library=False)
        processes = (refused(each) if each.may_be_refused else each for each in evidence.processes)
        return dataclasses.replace(evidence, processes=tuple(processes))

    def _run_control(self, profiling: Profiling, number: int) -> _Ended:
        """NUMBER counts the runs of that kind, from 0."""
        if profiling is self.first.profiling and number == 0:
            return _Ended.of(self.first)
        tell([f"control run, {_CONTROLS[profiling]}"])
        evidence = self._on_terminal(profiling)
        if evidence.ended.interrupt:
            raise Interrupted(evidence.ended.interrupt)
        return _Ended.of(evidence)

    @property
    def _bare(self) -> _Ended:
        return self._control(Profiling.BARE, 0)

    def _spoils_reruns(self) -> bool:
        """Whether the command succeeds only once, as one that begins with mkdir does."""
        first = _Ended.of(self.first)
        if first.bad or first.status != 0 or self._bare.status == 0:
            return False
        return self._control(self.first.profiling, 1) == self._bare

    def _blamed(self, result: Result) -> Result:
        if blame.proof(result):
            return blame.assign(result, blame.Controls(None))
        if not self._session.options.control or self.first.ended.interrupt:
            return result.but(reason=f"{_UNCONTROLLED}\n{result.reason}".rstrip())
        first, bare = _Ended.of(self.first), self._bare
        messages = [each.message for each in result.findings if each.is_ending]
        if same := [bad for bad in sorted(bare.bad) if any(m.startswith(bad) for m in messages)]:
            return blame.assign(result, blame.Controls(same[0]))
        is_broken = bare.status is None or bare.status < 0
        if is_broken or not first.is_worse_than(bare):
            if is_broken or all(each.startswith(fates.UNEXPECTED) for each in messages):
                return blame.assign(
                    result, blame.Controls(f"the app {describe_ending(bare.status)}")
                )
            return blame.undecided(result, _INDISTINCT)

        def fails(profiling: Profiling, number: int) -> bool:
            return self._control(profiling, number).is_worse_than(bare)

        if any(fails(Profiling.DIRECT, number) for number in range(blame.DIRECT_RUNS)):
            return blame.assign(result, blame.Controls(None, True))
        again = iter(range(1, blame.LAYERED_RUNS))
        runs, failed = blame.under_layer(1, 1, lambda: fails(Profiling.LAYERED, next(again)))
        return blame.assign(
            result, blame.Controls(None, False, blame.DIRECT_RUNS, False, runs, failed)
        )
