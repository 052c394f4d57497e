"""What the end of each process of a user's command means, and the command's own status."""

import dataclasses
from collections.abc import Sequence

from corcheck.base.statuses import describe_ending, describe_exit
from corcheck.judge import endings
from corcheck.model.cell import WINDOWS
from corcheck.model.evidence import NOT_STARTED, Evidence, Exit, Process
from corcheck.model.finding import Finding
from corcheck.model.result import Outcome, Result
from corcheck.model.summary import Call, describe_calls
from corcheck.product.catalogue import finding

UNEXPECTED = "--expect-exit asks for status"

_NO_APP_RAN = (
    "only the .NET SDK ran, and the command failed before an app started; see its message above"
)
_UNSENT = ", and its sender is unknown (it may be the out-of-memory killer)"
_TOO_SOON = "it was stopped too soon to tell a slow callback from a deadlock"
_STUCK_SECONDS = 2.0  # in one callback, at a kill; a busy server is often inside one for a moment
_SUSPECT_SECONDS = 0.5
_MAY_BE_SLOW = ("Initialize", "InitializeForAttach", "ProfilerAttachComplete", "Shutdown")


def of_command(evidence: Evidence) -> list[Finding]:
    """Of the process that we started, by its status alone."""
    ended = evidence.ended
    if ended.timed_out:
        return [endings.hang(evidence.timeout)]
    if ended.status is not None and ended.status < 0 and not ended.was_stopped:
        return [] if ended.status == -(ended.interrupt or 0) else [endings.crash(ended.status)]
    return []


def of_process(process: Process, evidence: Evidence) -> list[Finding]:
    """A crash, or an end that did not come. This needs no layer."""
    ending, ended = process.ending, evidence.ended
    if ending.overdue and ended.timed_out:
        return [endings.hang(evidence.timeout)]
    if ending.overdue:
        asked = describe_exit(-ended.stopped_with) if ended.stopped_with else "it should have ended"
        asked = "Ctrl-C" if ended.stopped_with and evidence.os == WINDOWS else asked
        cause = f"the app was still running {evidence.stop.grace:g} s after {asked} (see --grace)"
        return [finding("app.hang", cause)]
    if ending.stopped_by and ending.status == -ending.stopped_by:
        return []
    if ending.status is not None and ending.status < 0 and not ending.from_outside:
        crash = endings.crash(ending.status)
        is_unexplained = describe_exit(ending.status) == "SIGKILL" and not ending.place
        return [dataclasses.replace(crash, message=crash.message + _UNSENT * is_unexplained)]
    return of_command(evidence) if process.pid == ended.pid else []


def bad_endings(evidence: Evidence) -> frozenset[str]:
    """The messages of a whole run, by which to compare it with a control run."""
    found = [each for process in evidence.processes for each in of_process(process, evidence)]
    return frozenset(each.message for each in [*found, *of_command(evidence)])


def plain_status(ended: Exit) -> int | None:
    """For comparing two runs. To be stopped on request is to end well."""
    return 0 if ended.was_stopped and ended.status is not None else ended.status


def deadlock(process: Process, grace: float) -> list[Finding]:
    """A callback that had not returned for long when its process ended."""
    patience = min(grace, _STUCK_SECONDS) if process.ending.stopped_by else grace
    calls = process.stuck or [
        call
        for call in _unreturned(process, patience)
        if call.activity.name not in _MAY_BE_SLOW or call in _unreturned(process, grace)
    ]
    if not calls:
        return []
    first = min(calls, key=lambda call: call.since_ns)  # the others may be waiting for this one
    hang = finding("app.hang", f"a callback never returned; {describe_calls(calls)}")
    return [dataclasses.replace(hang, thread=first.thread, during=first.activity.name)]


def doubt(process: Process) -> str:
    """Why a process that something else ended is not known to have been well."""
    ending = process.ending
    if ending.from_outside:
        return f"something unknown ended this process with {describe_exit(ending.status or 0)}"
    if ending.stopped_by and (calls := _unreturned(process, _SUSPECT_SECONDS)):
        return f"{_TOO_SOON}; {describe_calls(calls)}"
    return ""


def may_be_deadlocked(process: Process) -> bool:
    """The other processes' passes must not then speak for this one."""
    calls = _unreturned(process, _SUSPECT_SECONDS) if process.ending.stopped_by else []
    return any(call.activity.name not in _MAY_BE_SLOW for call in calls)


def _unreturned(process: Process, seconds: float) -> list[Call]:
    calls = process.summary.in_progress if process.summary else ()
    return [call for call in calls if 0 < call.since_ns < process.ending.at_ns - seconds * 1e9]


def without_app(results: Sequence[Result], evidence: Evidence) -> list[Result]:
    """With a mistyped path or a broken build, the SDK's own processes are all that ran."""
    processes = evidence.processes
    failed = any(each.ending.status and not each.ending.stopped_by for each in processes)
    failed |= evidence.ended.status in NOT_STARTED
    if not (failed and all(each.is_sdk for each in processes)):
        return list(results)
    untested = {"outcome": Outcome.NOT_EXERCISED, "reason": _NO_APP_RAN}
    return [each.but(**untested) if each.outcome is Outcome.PASSED else each for each in results]


def unexpected_exit(ended: Exit, expected: int) -> tuple[Finding, ...]:
    """For --expect-exit. No baseline or suppression excuses it: the option asks for this check."""
    if ended.shell_status == expected or ended.interrupt or ended.was_stopped:
        return ()
    cause = f"{UNEXPECTED} {expected}, but the command {describe_ending(ended.status)}"
    return (finding("app.wrong-result", cause),)
