"""Each .NET process of a user's own app."""

import dataclasses
from collections.abc import Sequence
from pathlib import PurePath

from corcheck.base.statuses import describe_ending, describe_exit
from corcheck.judge import endings, fates, layered, sanitized
from corcheck.judge.layered import Verdict
from corcheck.judge.terms import Terms
from corcheck.model.cell import WINDOWS
from corcheck.model.evidence import NOT_YET_AVAILABLE, Bypass, Evidence, Exit, Process, Profiling
from corcheck.model.finding import Finding
from corcheck.model.result import FromProcess, Outcome, Result, SubjectDetails
from corcheck.model.summary import Summary
from corcheck.model.tally import Tally
from corcheck.product.catalogue import finding

NOT_ON_MUSL = (
    "did not run on the musl runtime; start an app as `dotnet APP.dll`, with the"
    " `dotnet` that corcheck puts on PATH, which has no SDK"
)

_IDLE = "the profiler got no event but Initialize and Shutdown, and made no call worth checking"
_NOT_ATTACHED = (
    "the command itself loaded the profiler at start-up, so no attach was tested; have it leave"
    " the profiler's variables unset"
)
_END_UNKNOWN = "this child ended before Shutdown, and corcheck cannot see why"
_UNLAYERED = "the profiler loaded; without the layer, only the app's ending was checked"
_MAYBE_REFUSED = (
    "without the layer, corcheck cannot tell whether the runtime accepted the profiler here: its"
    " library stays in the process either way"
)
_LIFE_CALLBACKS = (
    "LoadAsNotificationOnly",
    "Initialize",
    "InitializeForAttach",
    "ProfilerAttachComplete",
    "Shutdown",
)
# What a profiler that does nothing may still call while it starts, in any version.
_STARTUP_CALLS = (
    "QueryInterface",
    "AddRef",
    "Release",
    "GetEventMask",
    "SetEventMask",
    "GetRuntimeInformation",
    "GetEnvironmentVariable",
    "GetClrInstanceId",
    "InitializeCurrentThread",
    "SetEnterLeaveFunctionHooks",
    "SetFunctionIDMapper",
)


def judge(evidence: Evidence, terms: Terms) -> list[Result]:
    run = _Run(evidence, terms)
    if evidence.profiling is Profiling.LAYERED:
        results = _without_declines([run.under_layer(each) for each in evidence.processes])
        # If none had the layer, the load's finding says why.
        results += [run.around_layer(each) for each in evidence.bypasses if results]
    elif evidence.profiling is Profiling.DIRECT:
        results = [run.without_layer(each) for each in evidence.processes]
        if results and not any(result.subject.loaded for result in results):
            cause = "the runtime did not keep the profiler; run without --no-layer to learn why"
            unloaded = finding("load.not-loaded", cause)
            results[0] = results[0].but(findings=(*results[0].findings, unloaded))
    else:
        raise ValueError(f"an app's run with {evidence.profiling.value} has no subject to judge")
    return run.with_command(results)


def judge_whole(evidence: Evidence, terms: Terms, expected_exit: int | None) -> list[Result]:
    """For `exec`, where the command's own failure may mean that nothing was tested, or be wrong."""
    results = judge(evidence, terms)
    mismatch = () if expected_exit is None else fates.unexpected_exit(evidence.ended, expected_exit)
    if mismatch or not expected_exit:
        results = fates.without_app(results, evidence)
    # A crash or a hang that stands has said it already.
    if not mismatch or any(result.ended_badly for result in results):
        return results
    return _Run(evidence, terms).with_status(results, mismatch)


def lost_children(evidence: Evidence) -> int:
    """How many had the subject, and ended before Shutdown though nothing stopped them."""
    return sum(
        each.pid != evidence.ended.pid
        and not (each.running or each.summary.finished or each.ending.stopped_by)
        for each in evidence.processes
        if each.summary and each.summary.ready and not each.summary.asked_to_detach
    )


def is_inside_subject(summary: Summary) -> bool:
    """A sampler is often inside an API call, or a thread in a hook, when an app is killed."""
    return any(call.activity.kind not in ("api", "hook") for call in summary.in_progress)


class _Run:
    def __init__(self, evidence: Evidence, terms: Terms) -> None:
        self.evidence, self.terms, self.ended = evidence, terms, evidence.ended
        self.ending = fates.of_command(evidence) or self._difference()
        self.watched = ["app.crash"]
        self.watched += ["app.hang"] if evidence.timeout else []
        self.watched += ["app.wrong-result"] if terms.expectation else []

    def _difference(self) -> list[Finding]:
        """Between the command's status and that of another run."""
        status, expected = fates.plain_status(self.ended), self.terms.expectation
        if not expected or self.ended.interrupt or status in (None, expected.status):
            return []
        other = f"{expected.occasion} it {describe_ending(expected.status)}"
        return [finding("app.wrong-result", f"the app {describe_ending(status)}; {other}")]

    def _fate(self, process: Process) -> list[Finding]:
        is_top = process.pid == self.ended.pid
        return fates.of_process(process, self.evidence) or (self._difference() if is_top else [])

    def under_layer(self, process: Process) -> Result:
        summary, is_top, own = process.summary, process.pid == self.ended.pid, process.ending
        ending = self._fate(process)
        was_stopped = bool(own.stopped_by or own.from_outside)
        # If the app ended badly, whatever broke it broke the trace, and is the news.
        if process.unreadable and not (ending or was_stopped):
            return self._about(process, self.terms.blank.but(reason=process.unreadable))

        found = layered.findings_of(process, self._as_exit(process))
        cut_short = not (process.running or was_stopped or (summary and summary.finished))
        died = self.ended.aborted if is_top else cut_short or own.aborted
        aborted = layered.may_have_aborted(self.evidence, found) and died
        ending = [] if aborted else ending or self._end_inside_subject(process)
        if summary and cut_short and not aborted:
            if self._loader_failed(process) and summary.in_progress:
                cause = "the process ended with status 127: see the dynamic loader's message above"
                found.append(layered.unresolved_symbol(cause, summary))
                death = self._death(process, summary) or ending
                ending = death if layered.took_part(summary) else []
            elif summary.ready or summary.in_progress:
                ending = ending or self._death(process, summary)
        # A profiler that is detaching gets no Shutdown, so its trace says nothing of the end.
        if summary and summary.asked_to_detach and not (is_top or process.running or ending):
            ending = self._passed_on_crash(process)
            cut_short = cut_short and is_inside_subject(summary)
        found = layered.with_ending(found, _in_program(ending, process), process)
        if not (process.running or was_stopped or aborted):
            refusal = 0 if process.loaded else process.refusal
            found = layered.with_load_cause(found, summary, refusal)

        def exercise(_: Sequence[Finding]) -> Verdict:
            if self.evidence.attached and summary and _was_never_attached(summary.tally):
                return Outcome.NOT_EXERCISED, _NOT_ATTACHED
            worked = summary and _did_any_work(summary.tally)
            return (Outcome.PASSED, "") if worked else (Outcome.NOT_EXERCISED, _IDLE)

        lost = _END_UNKNOWN if process.loaded and cut_short and not (is_top or ending) else ""
        obstacle = lost if self._loses_more_children() else ""
        unproven = lost or ("" if ending else fates.doubt(process))
        case = layered.Case(process, found, aborted, self.watched, exercise, obstacle, unproven)
        result = layered.conclude(case, self.evidence, self.terms)
        if result.outcome is Outcome.NOT_EXERCISED and not ending:
            result = result.with_subject(maybe_deadlocked=fates.may_be_deadlocked(process))
        if not result.reason and not result.injection and not ending:
            result = result.but(reason=_remark(process, self.evidence.os))
        return self._about(process, result)

    def around_layer(self, bypass: Bypass) -> Result:
        """No other process's pass may speak for it."""
        reason = f"the profiler ran outside the layer, from {bypass.setting}; {bypass.remedy}"
        return self._about(Process(bypass.pid, bypass.command), self.terms.blank.but(reason=reason))

    def without_layer(self, process: Process) -> Result:
        is_top, own = process.pid == self.ended.pid, process.ending
        ending = self._fate(process) or ([] if is_top else self._passed_on_crash(process))
        ending = ending or endings.in_crash_handler(own)
        placed = [layered.with_stacks(each, process) for each in _in_program(ending, process)]
        found = layered.with_fit(placed, process, self.evidence)
        found = self.terms.weighed(sanitized.with_reports(found, process))
        is_unseen = own.status is None and not (is_top or ending or own.stopped_by)
        if any(each.fails for each in found):
            outcome, reason = Outcome.FAILED, ""
        elif trouble := sanitized.trouble(process):
            outcome, reason = Outcome.ERROR, trouble
        elif not process.loaded:
            outcome, reason = Outcome.NOT_EXERCISED, "the runtime did not keep the profiler"
        elif process.pinned_library:
            outcome, reason = Outcome.NOT_EXERCISED, _MAYBE_REFUSED
        elif is_unseen and self.ended.status != 0:
            outcome = Outcome.NOT_EXERCISED
            reason = "the command failed, and corcheck cannot see this child's exit status"
        elif not ending and (doubt := fates.doubt(process)):
            outcome, reason = Outcome.NOT_EXERCISED, doubt
        else:
            outcome, reason = Outcome.PASSED, _UNLAYERED
        checked = [*self.watched, *sanitized.checked(process)] if process.loaded else []
        tally = layered.with_checks(Tally(), checked)
        details = SubjectDetails(process.loaded, tally=tally)
        result = self.terms.blank.but(
            outcome=outcome, reason=reason, findings=found, details=details
        )
        return self._about(process, result)

    def with_command(self, results: list[Result]) -> list[Result]:
        """Adds the command itself, if it has news that no .NET process accounts for."""
        told = any(each.is_ending for result in results for each in result.findings)
        told |= any(map(sanitized.ended_at_report, self.evidence.processes))
        told |= any(process.pid == self.ended.pid for process in self.evidence.processes)
        if results and (told or not self.ending):
            return results
        if results or self.ended.timed_out:
            found = self.terms.weighed(self.ending)
        else:
            found = self.terms.weighed(self.evidence.obstacles or [self._none_loaded()])
        outcome = Outcome.FAILED if any(each.fails for each in found) else Outcome.NOT_EXERCISED
        own = self.terms.blank.but(outcome=outcome, findings=found)
        return [*results, self._about(Process(self.ended.pid), own)]

    def _loses_more_children(self) -> bool:
        """Than with nothing injected. Another process's survival must not then speak for them."""
        before = self.terms.expectation.lost_children if self.terms.expectation else 0
        return self.terms.blank.injection is not None and lost_children(self.evidence) > before

    def _about(self, process: Process, result: Result) -> Result:
        is_top, cell = process.pid == self.ended.pid, result.cell
        if process.summary and cell.runtime is None:
            cell = dataclasses.replace(cell, runtime=process.summary.runtime_major)
        command = process.command or (self.evidence.command if is_top else None)
        runs = layered.one_run(self.evidence, result.outcome)
        runs = dataclasses.replace(runs, failed=0, seconds=runs.seconds if is_top else 0.0)
        if result.injection and result.outcome is Outcome.FAILED:
            lines = [result.reason, *endings.quoted_output(self.evidence)]
            result = result.but(reason="\n".join(filter(None, lines)))
        return result.but(cell=cell, origin=FromProcess(process.pid, command), runs=runs)

    def with_status(self, results: list[Result], mismatch: Sequence[Finding]) -> list[Result]:
        """Puts a MISMATCH of the command's status on its own result, which is made if need be."""
        pids = [result.process and result.process.pid for result in results]
        if self.ended.pid not in pids:
            results = [*results, self._about(Process(self.ended.pid), self.terms.blank)]
        elif results[pids.index(self.ended.pid)].outcome is Outcome.ERROR:
            return results
        return [
            each.but(outcome=Outcome.FAILED, reason="", findings=(*each.findings, *mismatch))
            if each.process and each.process.pid == self.ended.pid
            else each
            for each in results
        ]

    def _as_exit(self, process: Process) -> Exit:
        """With the process's own time, and with no status unless it ended by itself."""
        own = process.ending
        if process.running:
            return Exit(None, process.pid, self.ended.at_ns)
        if process.pid == self.ended.pid and not own.stopped_by:
            return self.ended
        status = None if own.stopped_by else self.ended.status if own.status is None else own.status
        return Exit(status, process.pid, own.at_ns or self.ended.at_ns)

    def _loader_failed(self, process: Process) -> bool:
        is_own = process.pid != self.ended.pid and process.ending.status is not None
        return process.ending.loader_failed if is_own else self.ended.loader_failed

    def _end_inside_subject(self, process: Process) -> list[Finding]:
        """A call of exit(), or a deadlock."""
        status, place = process.ending.status, process.ending.place
        if status is None or status < 0 or not place:
            return fates.deadlock(process, self.evidence.stop.grace)
        if place.swallowed:
            return endings.in_crash_handler(process.ending)
        cause = f"the app ended with {describe_exit(status)} inside the profiler, which called exit"
        wrong = finding("app.wrong-result", cause)
        return [dataclasses.replace(wrong, during=place.during, stack=place.stack)]

    def _death(self, process: Process, summary: Summary) -> list[Finding]:
        """What to make of a process that ended with no Shutdown, and no signal that we saw."""
        is_top = process.pid == self.ended.pid
        failed_call = self._loader_failed(process) and summary.in_progress
        inside = failed_call or is_inside_subject(summary)
        if (status := self.ended.status if is_top else process.ending.status) is not None:
            cause = f"the app ended with {describe_exit(status)} inside the profiler"
            fatal = failed_call or (inside and not process.ending.called_exit)
            return [finding("app.wrong-result", cause)] if fatal else []
        if self.ended.timed_out:
            return self.ending
        if self._passed_on_crash(process, only_last=False):
            cause = f"the process had no Shutdown, and {self._meaning_of_status()}"
        elif inside and not process.ending.was_watched:
            cause = "the process died inside the profiler: it crashed, unless something killed it"
        else:
            return []
        return [finding("app.crash", cause)]

    def _passed_on_crash(self, process: Process, *, only_last: bool = True) -> list[Finding]:
        """A status may tell of a crash that nothing saw. That is taken to be the last child's."""
        crash, everyone = self.ended.child_crash, self.evidence.processes
        is_explained = any(each.ending.status == crash for each in everyone)
        is_suspect = process.ending.status is None and (process is everyone[-1] or not only_last)
        if not crash or is_explained or not is_suspect:
            return []
        return [finding("app.crash", self._meaning_of_status())]

    def _meaning_of_status(self) -> str:
        signal = describe_exit(self.ended.child_crash or 0)
        return f"the command's status {self.ended.status} means {signal}"

    def _none_loaded(self) -> Finding:
        cause = self._why_none_loaded()
        return finding("load.not-loaded", cause) if cause else endings.none_loaded(self.ended)

    def _why_none_loaded(self) -> str:
        """Empty if that is not known."""
        for pid, refusal in self.evidence.refusals:
            if refusal in (0, NOT_YET_AVAILABLE):
                return f"process {pid} ended before it could be attached to"
            return endings.refusal(refusal)
        if outsiders := self.evidence.outsiders:
            return f"{outsiders[0]} {NOT_ON_MUSL}"
        return ""


def _in_program(ending: Sequence[Finding], process: Process) -> list[Finding]:
    """Names the process's assembly, or else its executable."""
    words = [word.strip("'") for word in (process.command or "").split()]
    named = next((word for word in words if word.endswith(".dll")), words[0] if words else "")
    return [dataclasses.replace(each, program=PurePath(named).name) for each in ending]


def _remark(process: Process, system: str) -> str:
    if process.running:
        return "still running; checked up to the end of the command"
    if not process.ending.stopped_by:
        return ""
    if process.is_build_server:
        return "a build server, stopped so that it keeps no profiler; see --disable-build-servers"
    means = describe_exit(-process.ending.stopped_by)
    if system == WINDOWS:
        means = "TerminateProcess" if means == "SIGKILL" else "Ctrl-C"
    return f"stopped by {means}"


def _without_declines(results: list[Result]) -> list[Result]:
    """To choose its processes is a profiler's right, if it chooses any."""
    if not any(result.subject.loaded for result in results):
        return results

    def forgiven(result: Result) -> Result:
        others = tuple(each for each in result.findings if each.rule.id != "load.declined")
        if others == result.findings:
            return result
        reason = result.reason or "the profiler declined this process"
        return result.but(findings=others, reason=reason)

    return list(map(forgiven, results))


def _was_never_attached(tally: Tally) -> bool:
    return all(each.name != "InitializeForAttach" for each in tally.activities)


def _did_any_work(tally: Tally) -> bool:
    return any(
        each.kind != "load"
        and each.name not in _LIFE_CALLBACKS
        and not (each.kind == "api" and each.method.startswith(_STARTUP_CALLS))
        for each in tally.activities
    )
