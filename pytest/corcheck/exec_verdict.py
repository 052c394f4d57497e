"""Judges each .NET process of a user's command. Only the command's own exit status is known."""

import signal
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from corcheck import app, arches, census, layered, loading, process, rules, tally, trace, users_app
from corcheck.census import Member
from corcheck.errors import SetupError
from corcheck.findings import Finding
from corcheck.results import Outcome, Result
from corcheck.text import describe_exit
from corcheck.trace import Summary
from corcheck.trial import Trial

SCENARIO = "exec"  # for every process: suppressions and baselines need a name that lasts

# What a shell, or `dotnet run`, returns for a child that crashed.
_CHILD_CRASHED = {
    128 + number: number
    for number in (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGILL, signal.SIGFPE)
}
_IDLE = "the profiler got no event but Initialize and Shutdown, and made no call worth checking"
_END_UNKNOWN = "it crashed, threw or was killed before Shutdown, and only its parent knows which"
_HOOKS = ("direct ", "FunctionHook", "FunctionEnter2", "FunctionLeave2", "FunctionTailcall2")
_UNLAYERED = "the profiler loaded; without the layer, only the app's ending was checked"


@dataclass(frozen=True)
class Execution:
    """One run of the command."""

    trial: Trial
    command: str
    ended: process.Exit
    timeout: float | None
    seconds: float
    members: Sequence[Member]
    directory: Path
    survivors: frozenset[int]  # the members that outlived the command
    variables: Mapping[str, str]
    refusals: Mapping[int, int] = field(default_factory=dict)  # as Attacher gives them

    def ending(self) -> list[Finding]:
        status = self.ended.status
        if self.ended.interrupt:
            return []
        if status is None:
            return [app.hang(self.timeout or 0)]
        return [app.crash(status)] if status < 0 else []


def is_suspect(in_progress: str) -> bool:
    """A sampler is often inside an API call, or a thread in a hook, when an app is killed."""
    return "::" not in in_progress and not in_progress.startswith(_HOOKS)


class Judge:
    def __init__(self, execution: Execution, changed: Finding | None, compared: bool) -> None:
        """CHANGED is the finding of a control run that ended otherwise, if one was COMPARED."""
        self.execution, self.trial, self.ended = execution, execution.trial, execution.ended
        self.ending = execution.ending() or ([changed] if changed else [])
        self.watched = [rules.APP_CRASH]
        self.watched += [rules.APP_HANG] if execution.timeout else []
        self.watched += [rules.APP_WRONG_RESULT] if compared else []

    def under_layer(self) -> list[Result]:
        results = [self._traced(member) for member in self.execution.members]
        if self.trial.subject.fault and not self._fault_fired():
            for result in results:
                if result.outcome is Outcome.PASSED:
                    result.outcome = Outcome.NOT_EXERCISED
                    result.reason = layered.FAULT_NEVER_FIRED
        if any(result.loaded for result in results):
            # To choose its processes is a profiler's right.
            for result in results:
                if any(finding.rule == rules.DECLINED.id for finding in result.findings):
                    result.findings = [f for f in result.findings if f.rule != rules.DECLINED.id]
                    result.reason = result.reason or "the profiler declined this process"
        return self._with_command(results)

    def without_layer(self) -> list[Result]:
        results = []
        for member in self.execution.members:
            opened, kept = census.read_linker_log(member.file, self.trial.subject.library)
            if opened:
                result = self._result(member.pid, member.command)
                is_top = member.pid == self.ended.pid
                ending = self.ending if is_top else self._passed_on_crash(member)
                result.findings = [self.trial.excused(finding, result) for finding in ending]
                result.loaded = kept
                result.outcome = Outcome.PASSED if kept else Outcome.NOT_EXERCISED
                result.reason = _UNLAYERED if kept else "the runtime did not keep the profiler"
                if kept and not is_top and not ending and self.ended.status != 0:
                    result.outcome = Outcome.NOT_EXERCISED
                    result.reason = "the command failed, and only it knows how this process ended"
                if any(finding.fails for finding in result.findings):
                    result.outcome, result.reason = Outcome.FAILED, ""
                if kept:
                    result.counters = tally.with_checks({}, (rule.id for rule in self.watched))
                results.append(result)
        if results and not any(result.loaded for result in results):
            cause = "the runtime did not keep the profiler; run without --no-layer to learn why"
            results[0].findings.append(Finding(rules.NOT_LOADED.id, cause))
        return self._with_command(results)

    def _passed_on_crash(self, member: Member) -> list[Finding]:
        """A status that tells of a child's crash is taken to be about the last child."""
        status = self.ended.status
        if status not in _CHILD_CRASHED or member is not self.execution.members[-1]:
            return []
        name = describe_exit(-_CHILD_CRASHED[status])
        return [Finding(rules.APP_CRASH.id, f"the command's status {status} means {name}")]

    def _result(self, pid: int, command: str | None) -> Result:
        is_top = pid == self.ended.pid
        return Result(
            SCENARIO,
            "",
            pid=pid,
            command=command or (self.execution.command if is_top else None),
            arch=arches.host(),
            seconds=self.execution.seconds if is_top else 0.0,
            app_exit=self.ended.status,
            runs=1,
        )

    def _with_command(self, results: list[Result]) -> list[Result]:
        """Adds the command itself, if it has news that no .NET process accounts for."""
        told = any(layered.is_ending(f) for result in results for f in result.findings)
        told |= any(result.pid == self.ended.pid for result in results)
        if results and (told or not self.ending):
            return results
        result = self._result(self.ended.pid, None)
        if results or (self.ending and self.ended.status is None):
            found = self.ending
        else:
            found = self.trial.obstacles(self.execution.variables)
            found = found or [Finding(rules.NOT_LOADED.id, self._why_none_loaded())]
        result.findings = [self.trial.excused(finding, result) for finding in found]
        failed = any(finding.fails for finding in result.findings)
        result.outcome = Outcome.FAILED if failed else Outcome.NOT_EXERCISED
        return [*results, result]

    def _why_none_loaded(self) -> str:
        for pid, refusal in self.execution.refusals.items():
            if refusal in (0, loading.NOT_YET_AVAILABLE):
                return f"process {pid} ended before it could be attached to"
            return loading.refusal(refusal)
        return users_app.NO_PROCESS_LOADED

    def _traced(self, member: Member) -> Result:
        result = self._result(member.pid, member.command)
        is_top = member.pid == self.ended.pid
        running = member.pid in self.execution.survivors
        try:
            summary: Summary | None = trace.summarize(member.file)
        except SetupError as error:
            if not (is_top and self.ending):
                result.reason = str(error)
                return result
            summary = None  # whatever broke the app broke the trace, and is the news
        result.loaded = summary is not None and summary.ready
        if summary:
            result.runtime, result.mask = summary.runtime_major, summary.mask

        found = layered.layer_findings(summary, self.ended)
        cut_short = not running and not (summary and summary.finished)
        status = self.ended.status if is_top else -signal.SIGABRT if cut_short else 0
        aborted = layered.was_aborted(self.trial, found, status)
        ending = [] if aborted else self.ending if is_top else []
        if summary and cut_short and not aborted and not self.ended.interrupt:
            if self.ended.status == layered.LOADER_FAILURE and summary.in_progress:
                cause = "the process ended with status 127: see the dynamic loader's message above"
                found.append(layered.unresolved_symbol(cause, summary))
                ending = self._death(summary, is_top) if summary.ready else []
            elif summary.ready or summary.in_progress:
                ending = ending or self._death(summary, is_top)
        # A profiler that is detaching gets no Shutdown, so its trace says nothing of the end.
        if summary and summary.asked_to_detach and not (is_top or running or ending):
            ending = self._passed_on_crash(member)
            cut_short = any(is_suspect(call["event"]) for call in summary.in_progress)
        found = layered.with_ending(found, ending, summary)
        if not running and not self.ended.interrupt:
            refusal = 0 if result.loaded else self.execution.refusals.get(member.pid, 0)
            found = layered.with_load_cause(layered.with_refusal(found, refusal), summary)
        result.findings = [self.trial.excused(finding, result) for finding in found]
        result.counters = layered.counters(summary, found, self.watched)

        worked = tally.did_any_work(result.counters)
        judged = (Outcome.PASSED, "") if worked else (Outcome.NOT_EXERCISED, _IDLE)
        if cut_short and not is_top and not ending:
            judged = (Outcome.NOT_EXERCISED, _END_UNKNOWN)
        result.outcome, result.reason = layered.outcome(
            result.findings, summary, aborted, lambda: judged
        )
        if running and not result.reason:
            result.reason = "still running; checked up to the end of the command"
        return result

    def _death(self, summary: Summary, is_top: bool) -> list[Finding]:
        """What to make of a process that ended with no Shutdown, and no signal that we saw."""
        status = self.ended.status
        if status is None:
            return self.ending
        inside = any(is_suspect(call["event"]) for call in summary.in_progress)
        if is_top:
            fatal = inside and (status == layered.LOADER_FAILURE or not summary.ready)
            cause = f"the app ended with {describe_exit(status)} inside the profiler"
            return [Finding(rules.APP_WRONG_RESULT.id, cause)] if fatal else []
        if status in _CHILD_CRASHED:
            name = describe_exit(-_CHILD_CRASHED[status])
            cause = f"the process had no Shutdown, and the command's status {status} means {name}"
        elif inside:
            cause = "the process died inside the profiler: it crashed, unless something killed it"
        else:
            return []
        return [Finding(rules.APP_CRASH.id, cause)]

    def _fault_fired(self) -> bool:
        own = map(trace.summarize_if_readable, self.execution.directory.glob(f"{app.TRACE}*"))
        return any(summary and summary.fault_fired for summary in own)
