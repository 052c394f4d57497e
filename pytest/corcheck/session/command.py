"""Runs the user's command with a subject: on the terminal, then again for controls and plans."""

import dataclasses
import functools
import shutil
from collections.abc import Sequence

from corcheck.base.errors import Interrupted
from corcheck.base.text import describe_ending, tell
from corcheck.judge import blame, layered, merging, verdict
from corcheck.judge.command import lost_children
from corcheck.judge.terms import Expectation, Terms
from corcheck.launch import launcher, start
from corcheck.launch.request import Command, Launch
from corcheck.model.cell import Cell
from corcheck.model.evidence import Evidence, Profiling
from corcheck.model.plan import SURVEY, Plan
from corcheck.model.result import EXEC, Result
from corcheck.session.context import Session
from corcheck.system import host

_CONTROLS = {Profiling.BARE: "with no profiler", Profiling.DIRECT: "with the profiler but no layer"}
_UNCONTROLLED = "Nothing was rerun: --control would say whose fault this is."
_INDISTINCT = "The command ends with status 0 either way, so no control run can tell."
_PATIENCE = 10  # a rerun's time limit, in times what the first run took, if none was given


class UsersCommand:
    def __init__(self, session: Session, words: Sequence[str]) -> None:
        """Makes the first run."""
        self._session, self._words = session, words
        self._blank = Result(EXEC, Cell(host.arch()))
        self._control_status = functools.cache(self._run_control)
        profiling = Profiling.DIRECT if session.options.no_layer else Profiling.LAYERED
        self.first = self._run(session.launch(Command(words), profiling))

    def results(self) -> list[Result]:
        """Of the first run, after any control runs."""
        results = verdict.judge(self.first, self._session.terms(self._blank))
        found = [each for result in results for each in result.findings if not each.is_ending]
        stopped = self.first.ended.interrupt or layered.may_have_aborted(self.first, found)
        if self._session.options.control and not stopped:
            expected = Expectation(self._control_status(Profiling.BARE), "with no profiler")
            results = verdict.judge(self.first, self._session.terms(self._blank, (), expected))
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
        launch = self._session.launch(Command(self._words, False), Profiling.LAYERED, plan)
        timeout = self.first.timeout or max(start.DEFAULT_TIMEOUT, _PATIENCE * self.first.seconds)
        evidence = self._run(dataclasses.replace(launch, timeout=timeout))
        shutil.rmtree(evidence.directory)
        expected = Expectation(self.first.ended.status, "the first time", lost_children(self.first))
        results = verdict.judge(evidence, dataclasses.replace(terms, expectation=expected))
        return merging.merged(terms.blank, [results])

    def _run(self, launch: Launch) -> Evidence:
        return launcher.run(launch, self._session.workspace.for_session() / "run")

    def _run_control(self, profiling: Profiling) -> int | None:
        if profiling is self.first.profiling:
            return self.first.ended.status
        tell([f"control run, {_CONTROLS[profiling]}"])
        ended = self._run(self._session.launch(Command(self._words), profiling)).ended
        if ended.interrupt:
            raise Interrupted(ended.interrupt)
        return ended.status

    def _blamed(self, result: Result) -> Result:
        if not self._session.options.control or self.first.ended.interrupt:
            return result.but(reason=f"{_UNCONTROLLED}\n{result.reason}".rstrip())
        status, bare = self.first.ended.status, self._control_status(Profiling.BARE)
        if status == bare == 0:
            return result.but(reason=_INDISTINCT)
        if bare is None or bare < 0 or bare == status:
            controls = blame.Controls(f"the app {describe_ending(bare)}")
        else:
            controls = blame.Controls(None, self._control_status(Profiling.DIRECT) != bare, 1)
        return blame.assign(result, controls)
