"""Findings about how an app ended, and the words that go with them."""

import dataclasses
from collections.abc import Sequence

from corcheck.base import statuses
from corcheck.base.statuses import describe_exit
from corcheck.base.text import clipped, indented
from corcheck.model.ending import Ending, Place
from corcheck.model.evidence import (
    ALREADY_ACTIVE,
    BACKGROUND_GC_TIMEOUT,
    NOT_YET_AVAILABLE,
    Evidence,
    Exit,
    ScenarioEvidence,
)
from corcheck.model.finding import Finding, Related
from corcheck.model.summary import Summary, describe_calls
from corcheck.product.catalogue import finding, rules

_NO_PROCESS_LOADED = (
    "no process loaded the profiler. Likely causes: the command started no .NET runtime, or only"
    " a Native AOT, Mono or 32-bit one; it cleared its environment, or set CORECLR_ or DOTNET_"
    " profiler variables of its own; it handed the work to a server that was already running; or"
    " it ran as a user who cannot write the trace"
)
_NO_FRAMEWORK = (0x80008096, 0x96)  # the host's FrameworkMissingFailure; Linux has its low byte
_CAUGHT = "a crash handler ended it, on"
_SWALLOWED = "it was in a DllMain, so Windows' loader hid it and went on"
_FAILURES_SHOWN = 3
_ERRORS_SHOWN = 5
# In KB. glibc gives 8 MB to both kinds of thread.
_STACKS_ON_MUSL = {
    128: "the thread has musl's default stack of 128 KB",
    1536: "the thread has the stack of 1.5 MB that .NET gives on musl",
}
_STACK_ROUNDING = 16  # musl adds the rest of a page
_SMASHED = "the stack protector failed: a buffer on the stack was overrun"
_ABORTS = {
    "stack smashing detected": _SMASHED,
    "buffer overflow detected": "a check of _FORTIFY_SOURCE failed: a buffer was too small",
}
_FAST_FAILS = {  # by the reason that __fastfail is given
    2: _SMASHED,
    3: "a linked list was found damaged",
    5: "the C runtime was given an invalid parameter",
    7: "the C runtime's abort was called",
    8: "a range check failed: a buffer was too small",
    10: "Control Flow Guard refused a call",
}
_REFUSALS = {
    ALREADY_ACTIVE: "another profiler is loaded",
    NOT_YET_AVAILABLE: "the runtime had not finished starting",
    BACKGROUND_GC_TIMEOUT: "a background collection did not end in time",
}


def incomplete(summary: Summary) -> str:
    return f"the trace is incomplete, since recording stopped early: {summary.stop_reason}"


def hang(timeout: float | None) -> Finding:
    return finding("app.hang", f"the app was still running after {timeout or 0:g} s")


def crash(status: int) -> Finding:
    return finding("app.crash", f"the app died of {describe_exit(status)}")


def of_scenario(evidence: Evidence, scenario: ScenarioEvidence) -> list[Finding]:
    """How the run differs from a good one, by the app's own report and its exit status."""
    report, expected, status = scenario.report, scenario.check.exit_status, evidence.ended.status
    shown = list(report.failures[:_FAILURES_SHOWN])
    if len(report.failures) > len(shown):
        shown.append(f"and {len(report.failures) - len(shown)} more")
    wrong = [finding("app.wrong-result", "\n".join(shown))] if shown else []

    if status is None:
        return [*wrong, hang(evidence.timeout)]
    if status < 0 and (status != expected or report.expectations is None):
        return [*wrong, crash(status)]
    ended = f"the app ended with {describe_exit(status)}"
    if not wrong and report.expectations is None:
        return [finding("app.wrong-result", f"{ended} before it had finished")]
    if not wrong and status != expected:
        return [finding("app.wrong-result", f"{ended}, expected {describe_exit(expected)}")]
    return wrong


def with_callbacks(ending: Finding, summary: Summary | None) -> Finding:
    """Adds where each thread was, unless the finding has its own place."""
    if ending.during:
        return ending
    if ending.rule.id == "app.wrong-result" and not (summary and summary.in_progress):
        return ending
    where = summary.describe_in_progress() if summary else "there is no readable trace"
    return dataclasses.replace(ending, message=f"{ending.message}; {where}")


def at_place(ending: Finding, place: Place, summary: Summary | None) -> Finding:
    """Adds where the thread was that ended the process. Only the history has the other threads."""
    calls = summary.in_progress if summary else ()
    own = [call for call in calls if call.thread.startswith(f"t{place.thread}:")]
    others = [call for call in calls if call not in own]
    where = describe_calls(own) + " on the thread that crashed" * (not own)
    placed = dataclasses.replace(
        ending,
        message=f"{ending.message}; {where}" if summary and not place.swallowed else ending.message,
        thread=own[0].thread if own else "",
        during=place.during,
        history=f"on other threads, {describe_calls(others)}" if others else "",
    )
    return with_stack(placed, place)


def with_stack(ending: Finding, place: Place) -> Finding:
    """Adds the frames, and names what is special about the crash."""
    related = [
        Related("it died in code that frame #0 had called", place.inner),
        Related("further out, the profiler's frames go on", place.outer),
    ]
    said = f"the C library said: {place.last_words}" if place.last_words else ""
    if place.exception == statuses.ACCESS_VIOLATION:
        said = f"the address that it could not access was {place.detail:#x}"
    return dataclasses.replace(
        ending,
        message="; ".join([ending.message, *_peculiarities(ending, place)]),
        stack=place.stack,
        unplaced=not place.in_profiler,
        related=(*(each for each in related if each.stack), *ending.related),
        history="\n".join(filter(None, (said, ending.history))),
    )


def hung_in_crash(hung: Finding, place: Place) -> Finding:
    """The runtime's handler of a stack overflow takes a lock that the thread may have had then.

    Where the stack runs out is a matter of chance, so both outcomes must be one finding.
    """
    message = f"{hung.message}; it had crashed, and hung in the runtime's handler"
    return with_stack(dataclasses.replace(hung, rule=rules()["app.crash"], message=message), place)


def _peculiarities(ending: Finding, place: Place) -> list[str]:
    named = [name for words, name in _ABORTS.items() if words in place.last_words]
    if not named and any(frame.symbol == "__stack_chk_fail" for frame in place.inner):
        named.append(_SMASHED)  # musl crashes there without a word
    size = place.stack_bytes >> 10
    named += [
        text for asked, text in _STACKS_ON_MUSL.items() if 0 <= size - asked < _STACK_ROUNDING
    ]
    if place.exception == statuses.FAST_FAIL:
        named.append(_FAST_FAILS.get(place.detail, f"its reason was {place.detail}"))
    raised = statuses.describe_code(place.exception)
    if place.exception and not (place.caught or place.overflowed or raised in ending.message):
        named.append(f"it began with the exception {raised}")
    if place.overflowed:
        named.append("it was a stack overflow")
    if place.swallowed:
        named.append(_SWALLOWED)
    elif place.caught:
        named.append(f"{_CAUGHT} {describe_exit(-place.caught)}")
    if place.after_shutdown and (ending.rule.id == "app.crash" or place.caught):
        named.append("the crash came after Shutdown")
    return named


def in_crash_handler(ending: Ending) -> list[Finding]:
    """A crash that no exit status shows, since its handler has chosen one."""
    caught = ending.place.caught if ending.place else 0
    return [crash(-caught)] if caught else []


def was_hidden_by_handler(found: Finding) -> bool:
    """A control run sees only the exit status, and so would pass."""
    is_hidden = _CAUGHT in found.message or _SWALLOWED in found.message
    return found.is_ending and bool(found.place) and is_hidden


def with_injected_call(found: Finding, ending: Ending) -> Finding:
    injected = [Related("the injected call", ending.injected)] if ending.injected else []
    return dataclasses.replace(found, related=(*found.related, *injected))


def checked_nothing(scenario: ScenarioEvidence) -> str:
    return f"{scenario.check.app} checked none of its own results"


def none_loaded(ended: Exit) -> Finding:
    """For a user's command."""
    if ended.status not in _NO_FRAMEWORK:
        return finding("load.not-loaded", _NO_PROCESS_LOADED)
    cause = f"no process loaded the profiler; status {ended.status} means a missing .NET framework"
    fix = "Give --runtime the version that the app was built for, or install its framework."
    return dataclasses.replace(finding("load.not-loaded", cause), special_fix=fix)


def refusal(result: int) -> str:
    cause = f": {_REFUSALS[result]}" if result in _REFUSALS else ""
    return f"the runtime refused the attach with {result:#010x}{cause}"


def quoted_output(evidence: Evidence) -> list[str]:
    return ["The app's last output:", indented(evidence.output)] if evidence.output else []


def reported(errors: Sequence[str]) -> list[str]:
    return [f"the profiler reported: {clipped(error)}" for error in errors[:_ERRORS_SHOWN]]
