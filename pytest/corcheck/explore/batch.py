"""Takes some methods of one assembly through as many processes as their crashes make necessary."""

import dataclasses
import itertools
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corcheck.base.text import clipped
from corcheck.explore import allowance, job, listing
from corcheck.explore.allowance import Allowance
from corcheck.explore.record import CRASHES, UNSATISFIED, Obstacle, Record
from corcheck.judge import blame, exploration, merging
from corcheck.judge.exploration import Attempt
from corcheck.judge.terms import Terms
from corcheck.launch import launcher
from corcheck.model.evidence import Evidence, Profiling
from corcheck.model.exploration import ASSEMBLY, Definition, Failure, Journal, Listed
from corcheck.model.finding import Finding
from corcheck.model.result import Outcome, Result
from corcheck.runtimes.dotnet import Runtime
from corcheck.session import workspace
from corcheck.session.context import Session
from corcheck.subjects import trial
from corcheck.traces import summaries

Methods = Sequence[Definition]


@dataclass(frozen=True)
class Batch:
    blank: Result  # the assembly's
    runtime: Runtime
    assembly: Listed
    methods: Methods
    file: Path  # for its Record

    def run(self, session: Session, allowed: Allowance) -> Result:
        with session.workspace.scratch() as scratch:
            work = _Work(self, session, allowed, scratch)
            if allowed.allows_start():
                work.explore(self.methods, session)
        if not work.record.parts:
            return self.blank.but(outcome=Outcome.NOT_EXERCISED)
        return self.blank.but(outcome=min(work.record.parts, key=merging.rank).outcome)

    def record(self, session: Session) -> Record:
        """With what the layer had found in a process that was interrupted."""
        record = Record.load(self.file, (method.token for method in self.methods))
        traces = record.running.glob("layer-trace") if record.running else ()
        for summary in filter(None, map(summaries.read_if_possible, traces)):
            assert record.running
            attempt = self.attempt(session, self.methods, job.journal(record.running))
            named, terms = summaries.with_sources(summary), session.terms(self.blank)
            record.parts.append(exploration.interrupted(named, attempt, terms))
            record.compiled |= attempt.journal.compiled & record.left
            record.left -= attempt.journal.compiled
        return record

    def attempt(self, session: Session, methods: Methods, journal: Journal) -> Attempt:
        by_token = {method.token: method for method in methods}
        return Attempt(self.assembly.module, by_token, journal, _can_aim(session))


def _can_aim(session: Session) -> bool:
    return bool(session.trial and (session.trial.is_ours or session.trial.subject.setup))


@dataclass(frozen=True)
class _Run:
    evidence: Evidence
    attempt: Attempt

    @property
    def ended_badly(self) -> bool:
        return bool(exploration.bad_ending(self.evidence))

    @property
    def suspect(self) -> Definition | None:
        return self.attempt.methods.get(self.attempt.journal.in_progress or ASSEMBLY)

    def knowing(self, **facts: Any) -> "_Run":
        return _Run(self.evidence, dataclasses.replace(self.attempt, **facts))


class _Work:
    def __init__(self, batch: Batch, session: Session, allowed: Allowance, scratch: Path) -> None:
        self.batch, self.session, self.allowed, self.scratch = batch, session, allowed, scratch
        self.terms: Terms = session.terms(batch.blank)
        self.record = Record(left={method.token for method in batch.methods})
        self.numbers = itertools.count(1)
        self.own_failures: dict[tuple[int, int], Failure] = {}
        self.local_causes: set[object] = set()  # each was seen to come from one method alone

    def explore(self, methods: Methods, aim: Session) -> None:
        """AIM is the session whose set-up command has aimed the subject."""
        while methods:
            run = self._controlled(self._once(Profiling.LAYERED, methods, aim))
            if innocent := self._rejected_in_vain(run):
                self._set_aside(innocent)
            elif not run.evidence.processes[0].loaded or self._is_unready(run):
                self.allowed.spend(allowance.SLOW)
                self._accept(run)
                return
            elif not run.ended_badly:
                self._accept(run)
            else:
                self._recover(run, aim)
            remaining = [method for method in methods if method.token in self.record.left]
            is_spent = run.ended_badly and not self.allowed.allows_restart()
            methods = [] if is_spent or len(remaining) == len(methods) else remaining

    def _once(self, profiling: Profiling, methods: Methods, aim: Session) -> _Run:
        batch, directory = self.batch, self.scratch / str(next(self.numbers))
        file = directory.with_suffix(".job")
        asked = job.launch(aim, batch.runtime, batch.assembly, methods, profiling, file)
        if profiling is Profiling.LAYERED:
            self.record.running = directory
            self.record.save(batch.file)
        evidence = launcher.run(asked, directory)
        return _Run(evidence, batch.attempt(aim, methods, job.journal(directory)))

    def _aimed_at(self, methods: Methods) -> Session:
        """Runs the set-up command again, with these targets alone."""
        tried = self.session.trial
        if not (tried and tried.subject.setup):  # each job aims our own profilers by itself
            return dataclasses.replace(self.session)
        offered = [listing.target(self.batch.assembly, method) for method in methods]
        directory = self.scratch / f"aim-{next(self.numbers)}"
        prepared = trial.prepare(tried.subject, directory, lambda: offered)
        return dataclasses.replace(
            self.session, trial=dataclasses.replace(tried, prepared=prepared)
        )

    def _controlled(self, run: _Run) -> _Run:
        """Learns which of the run's failures to compile come with no profiler too."""
        failed = {token for token, _ in run.attempt.journal.failures.keys() - self.own_failures}
        waiting = [method for token, method in run.attempt.methods.items() if token in failed]
        while failed:
            control = self._once(Profiling.BARE, waiting, self.session)
            journal = control.attempt.journal
            self.own_failures |= journal.failures
            done = {*journal.ended, journal.in_progress}
            if not done & failed or not (waiting := [m for m in waiting if m.token not in done]):
                break
        return run.knowing(own_failures=self.own_failures)

    def _rejected_in_vain(self, run: _Run) -> set[int]:
        """The layer cannot always tell that the JIT would have rejected the original too."""
        rewrites = run.attempt.rewrites(run.evidence.processes[0].summary)
        rejected = {each.token for each in rewrites if each.rule == exploration.JIT_REJECTED}
        return rejected & {token for token, _ in run.attempt.own_failures}

    def _set_aside(self, tokens: set[int]) -> None:
        """Those of TOKENS that fail with no profiler; all methods, if the assembly's load does."""
        record = self.record
        for (token, _), failure in self.own_failures.items():
            struck = {*record.left} if token == ASSEMBLY else record.left & {token} & tokens
            record.obstacles |= dict.fromkeys(struck, Obstacle.of(failure))
            record.left -= struck

    @staticmethod
    def _is_unready(run: _Run) -> bool:
        return bool(run.evidence.scenario and run.evidence.scenario.report.unready)

    def _recover(self, run: _Run, aim: Session) -> None:
        """Finds out which method a bad ending came from, if it came from one."""
        methods, suspect = list(run.attempt.methods.values()), run.suspect
        self.allowed.spend(allowance.SLOW if run.evidence.ended.timed_out else 1)
        if run.attempt.journal.settled:
            self._accept(run)
        elif self._ends_badly_anyway(run):
            tokens = [method.token for method in ([suspect] if suspect else methods)]
            said = clipped(run.evidence.output.partition("\n")[0])
            self.record.obstacles |= dict.fromkeys(tokens, Obstacle(CRASHES, said))
            self.record.left -= {*tokens}
            self._accept(run.knowing(ends_badly_anyway=True))
        elif suspect and (len(methods) == 1 or self._comes_alone(run, suspect)):
            self._accept(run.knowing(culprit=suspect))
        elif not self._aim_may_help(aim):
            self._accept(run)
        elif len(methods) == 1 and aim is not self.session:
            self._accept(run.knowing(culprit=methods[0]))
        else:
            self._halve(run, methods)

    def _aim_may_help(self, aim: Session) -> bool:
        if not (_can_aim(aim) and self.allowed.allows_restart()):
            return False
        is_known = aim is not self.session
        return is_known or not self._once(Profiling.LAYERED, [], self._aimed_at([])).ended_badly

    def _ends_badly_anyway(self, run: _Run) -> bool:
        place = run.evidence.processes[0].ending.place
        if place and place.in_profiler:
            return False
        methods = [run.suspect] if run.suspect else []
        return self._once(Profiling.BARE, methods, self.session).ended_badly

    def _comes_alone(self, run: _Run, suspect: Definition) -> bool:
        """The subject's own thread may have been busy with quite another method."""
        ending = self._ending(exploration.judge(run.evidence, run.attempt, self.terms))
        cause = ending and ending.identity
        if cause not in self.local_causes:
            alone = self._once(Profiling.LAYERED, [suspect], self._aimed_at([suspect]))
            if not (alone.ended_badly and alone.suspect):
                return False
            self.local_causes.add(cause)
        return True

    def _halve(self, run: _Run, methods: Methods) -> None:
        """A subject that rewrites as the module loads can be kept from a method only by its aim."""
        before, middle = len(self.record.parts), len(methods) // 2
        for half in (methods[:middle], methods[middle:]):
            if half and self.allowed.allows_restart():
                self.explore(half, self._aimed_at(half))
        if not any(part.has_ending for part in self.record.parts[before:]):
            self._accept(run)

    @staticmethod
    def _ending(result: Result) -> Finding | None:
        return next((each for each in result.findings if each.is_ending), None)

    def _accept(self, run: _Run) -> None:
        result = exploration.judge(run.evidence, run.attempt, self.terms)
        culprit, record, journal = run.attempt.culprit, self.record, run.attempt.journal
        ending = self._ending(result)
        if culprit:
            record.lost[culprit.token] = ending.rule.id if ending else "app.hang"  # a deadlock
        if result.subject.loaded:
            done = journal.ended
            if journal.rejits and not journal.settled:  # a request may yet have come for the others
                done &= {*journal.again, *journal.unsatisfied, *(t for t, _ in journal.failures)}
            self._note(done & record.left, run.attempt)
        record.left -= record.lost.keys()
        record.parts.append(self._kept(result, run.evidence.directory))
        record.running = None
        record.save(self.batch.file)
        cause = self.batch.runtime.label, ending and ending.identity
        if culprit and ending and ending.stands and self.allowed.is_first(cause):
            record.parts[-1] = self._blamed(record.parts[-1], culprit)
            record.save(self.batch.file)

    def _note(self, done: frozenset[int], attempt: Attempt) -> None:
        record, journal = self.record, attempt.journal
        for key, failure in journal.failures.items():
            if key not in attempt.own_failures and key[0] in done:
                record.refused[key[0]] = failure.exception
        record.compiled |= (done & journal.compiled) - record.refused.keys()
        record.obstacles |= dict.fromkeys(done & journal.unsatisfied, Obstacle(UNSATISFIED))
        self._set_aside({*done} - record.compiled - record.refused.keys())
        record.left -= done

    def _kept(self, result: Result, directory: Path) -> Result:
        """Of many processes that end alike, the first is enough."""
        session, rules = self.session, {each.rule.id for each in result.findings}
        cause = self.batch.blank.label, result.outcome, sorted(rules)
        if not (session.options.keep or (result.needs_attention and self.allowed.is_first(cause))):
            shutil.rmtree(directory)
            return result
        name = f"{self.batch.runtime.label}/" * self.batch.runtime.among_others + result.id
        destination = session.workspace.fresh(session.options.keep, name)
        workspace.keep(directory, destination)
        return result.but(kept=destination)

    def _blamed(self, result: Result, culprit: Definition) -> Result:
        if blame.proof(result):
            return blame.assign(result, blame.Controls(None))
        aim, runs = self._aimed_at([culprit]), blame.DIRECT_RUNS

        def fails(profiling: Profiling) -> bool:
            return self._once(profiling, [culprit], aim).ended_badly

        if any(fails(Profiling.DIRECT) for _ in range(runs)):
            return blame.assign(result, blame.Controls(None, True, runs))
        layered = blame.under_layer(1, 1, lambda: fails(Profiling.LAYERED))
        self.record.running = None
        return blame.assign(result, blame.Controls(None, False, runs, False, *layered))
