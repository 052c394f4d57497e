"""What the layer's trace of one process proves, whatever the app is, with or without injection.

conclude() is the only way for such a process to pass, or for an injection to be survived.
"""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from corcheck.base.text import clipped, counted
from corcheck.judge import endings, hangs, sanitized
from corcheck.judge.terms import Terms
from corcheck.model import opening
from corcheck.model.evidence import Evidence, Exit, Process
from corcheck.model.finding import Finding
from corcheck.model.result import Outcome, Result, Runs, SubjectDetails
from corcheck.model.summary import Summary
from corcheck.model.tally import Tally
from corcheck.product import catalogue

NEVER_STRUCK = "the profiler did not reach the point of injection"

_DEADLOCKED = "the deadlock really happened, so corcheck ended the app"
_FAULT_MISSED = "the fault never fired here"
_NEVER_STARTED = "the runtime never started the layer: there is no trace"
_STUCK_NS = 500_000_000
_DETACH_STUCK_NS = 2_000_000_000

Verdict = tuple[Outcome, str]


@dataclass(frozen=True)
class Case:
    """What one kind of app has made of a process."""

    process: Process
    found: Sequence[Finding]
    aborted: bool  # --abort-on-finding ended it, or the layer did at a deadlock
    watched: Sequence[str]  # the app rules that would have noticed a bad ending
    # Decides if the subject loaded, broke no rule, and left a sound trace.
    exercise: Callable[[Sequence[Finding]], Verdict]
    obstacle: str = ""  # why the app could not be judged, though its trace is sound
    unproven: str = ""  # why the process can neither pass nor survive, though nothing is wrong


def conclude(case: Case, evidence: Evidence, terms: Terms) -> Result:
    summary, found = case.process.summary, with_fit(case.found, case.process, evidence)
    found = [_with_variable(each, evidence) for each in found]
    found = terms.weighed(sanitized.with_reports(found, case.process))
    outcome, reason = _verdict(case, found, evidence, injected=terms.blank.injection is not None)
    checked = [each.rule.id for each in found]
    if case.process.loaded:
        load = (rule.id for rule in catalogue.rules().values() if rule.family == "load")
        checked += [*(rule for rule in load if rule != "load.not-attachable"), *case.watched]
        checked += sanitized.checked(case.process)
    tally = sanitized.with_notes(summary.tally if summary else Tally(), case.process)
    details = SubjectDetails(
        case.process.loaded,
        summary.mask if summary else None,
        _without_other_systems(with_checks(tally, checked), evidence.os),
        aborted=case.aborted,
        rewrites=summary.rewrites if summary else frozenset(),
    )
    runs = one_run(evidence, outcome)
    return terms.blank.but(
        outcome=outcome, reason=reason, findings=found, runs=runs, details=details
    )


def _verdict(
    case: Case, found: Sequence[Finding], evidence: Evidence, *, injected: bool
) -> Verdict:
    summary = case.process.summary
    dropped = summary.tally.findings_dropped if summary else 0
    overflow = f"the layer had no room for {counted(dropped, 'more finding')}" if dropped else ""
    deadlock = _DEADLOCKED if summary and summary.deadlocked else ""
    if any(finding.fails for finding in found):
        stop = deadlock or "stopped by --abort-on-finding"
        return Outcome.FAILED, stop if case.aborted else overflow
    if deadlock:
        return Outcome.ERROR, f"{deadlock}, at a finding that does not count"
    if trouble := sanitized.trouble(case.process):
        return Outcome.ERROR, trouble
    if case.aborted:
        return Outcome.ERROR, "--abort-on-finding stopped the app at a finding that does not count"
    if summary is None or not (injected or took_part(summary)):
        return Outcome.NOT_EXERCISED, NEVER_STRUCK * injected

    if summary.tally.errors_dropped:
        return Outcome.ERROR, f"{overflow}, errors among them; fix those that are shown"
    if not summary.complete:
        return Outcome.ERROR, endings.incomplete(summary)
    if summary.errors:
        return Outcome.ERROR, f"the layer reported: {clipped(summary.errors[0])}"
    if case.obstacle:
        return Outcome.ERROR, case.obstacle
    if case.unproven:
        return Outcome.NOT_EXERCISED, case.unproven

    if injected:
        struck = summary.tally.injections > 0
        return (Outcome.PASSED, "") if struck else (Outcome.NOT_EXERCISED, NEVER_STRUCK)
    if not summary.ready:
        return Outcome.NOT_EXERCISED, ""
    verdict = case.exercise(found)
    missed = verdict[0] is Outcome.PASSED and evidence.fault_missed
    return (Outcome.NOT_EXERCISED, _FAULT_MISSED) if missed else verdict


def took_part(summary: Summary | None) -> bool:
    """An injection that struck proves the load, though Initialize may then have given up."""
    return summary is not None and (summary.ready or summary.tally.injections > 0)


def one_run(evidence: Evidence, outcome: Outcome) -> Runs:
    return Runs(1, int(outcome is Outcome.FAILED), evidence.seconds, evidence.ended.code)


def with_checks(tally: Tally, checked: Sequence[str]) -> Tally:
    """Counts one check of each rule that the harness, and not the layer, has looked into."""
    return dataclasses.replace(tally, checks={**dict.fromkeys(checked, 1), **tally.checks})


def _without_other_systems(tally: Tally, system: str) -> Tally:
    """A rule that cannot be broken here has not been checked, whoever has counted it."""
    foreign = {rule.id for rule in catalogue.rules().values() if not rule.applies_under([system])}
    checks = {rule: count for rule, count in tally.checks.items() if rule not in foreign}
    return dataclasses.replace(tally, checks=checks)


def findings_of(process: Process, ended: Exit) -> list[Finding]:
    """A process may end during any suspension or detach, so those count only if they lasted."""
    summary, own = process.summary, process.ending
    if summary is None:
        return []
    stopped = ended.status is None or ended.interrupt is not None
    # A crash dump may take seconds, in which nothing else can finish.
    crashed = own.at_ns and (own.status or 0) < 0 and not own.stopped_by
    end_ns = own.at_ns if crashed else ended.at_ns
    callbacks = [call for call in summary.in_progress if call.activity.kind != "api"]
    found = []
    for each in summary.findings:
        age_ns = end_ns - each.since_ns
        if each.rule.id == "life.detach-stuck":
            # ProfilerDetachSucceeded may begin long after the request.
            held_ns = max((min(age_ns, end_ns - call.since_ns) for call in callbacks), default=0)
            if held_ns > (_STUCK_NS if stopped else _DETACH_STUCK_NS):
                found.append(endings.with_callbacks(each, summary))
        elif each.rule.id == "load.unresolved-symbol":  # under Wine, a call may show it at any time
            found.append(dataclasses.replace(each, latent=process.loaded))
        elif each.rule.id != "call.not-resumed" or (stopped and age_ns > _STUCK_NS):
            found.append(each)
    return found


def may_have_aborted(evidence: Evidence, found: Sequence[Finding]) -> bool:
    if any(each.summary and each.summary.deadlocked for each in evidence.processes):
        return any(finding.rule.family == "lock" for finding in found)
    return evidence.abort_on_finding and any(finding.severity == "error" for finding in found)


def with_ending(
    found: Sequence[Finding], ending: Sequence[Finding], process: Process
) -> list[Finding]:
    """FOUND, and how the app ended badly. Before Initialize has returned, that is a failed load."""
    if process.summary and process.summary.deadlocked:
        found = hangs.at_deadlock(found, process.ending, process.summary.in_progress)
    ending = [located(finding, process) for finding in ending]
    if ending and (place := process.ending.place) and place.overflowed:
        # The overflow is the same bug, and has the better stack.
        found = [f for f in found if (f.rule.id, f.during) != ("mem.stack-use", place.during)]
    if ending and not process.loaded and process.ending.place and process.ending.place.swallowed:
        found = [each for each in found if each.rule.family != "load"]  # the crash is why
    if ending and not process.loaded and not _any_about_load(found):
        rule = catalogue.rules()["load.initialize-crashed"]
        ending = [dataclasses.replace(ending[-1], rule=rule)]
    return [*found, *ending]


def located(ending: Finding, process: Process) -> Finding:
    own, summary = process.ending, process.summary
    if ending.rule.id == "app.crash" and own.place:
        found = endings.at_place(ending, own.place, summary)
    else:
        found = with_stacks(endings.with_callbacks(ending, summary), process)
    return endings.with_injected_call(found, own)


def with_stacks(ending: Finding, process: Process) -> Finding:
    """Those that the witness noted. This needs no layer."""
    own, calls = process.ending, process.summary.in_progress if process.summary else ()
    if ending.rule.id == "app.hang" and own.overdue and own.place:
        return endings.hung_in_crash(ending, own.place)
    if ending.rule.id == "app.hang":
        return hangs.with_threads(ending, own, calls)
    is_placed = ending.rule.id == "app.crash" or ending.stack or (own.place and own.place.caught)
    return endings.with_stack(ending, own.place) if own.place and is_placed else ending


def with_load_cause(
    found: Sequence[Finding], summary: Summary | None, refusal: int
) -> list[Finding]:
    """A subject that did not load always has a finding that says so."""
    if _any_about_load(found) or (summary and summary.ready and not refusal):
        return list(found)
    if refusal:  # the runtime may have a cause that the layer does not see
        cause = endings.refusal(refusal)
    elif summary:
        cause = "; ".join(["the profiler's Initialize never succeeded", *summary.errors])
    else:
        cause = _NEVER_STARTED
    return [*found, catalogue.finding("load.not-loaded", cause)]


def with_fit(found: Sequence[Finding], process: Process, evidence: Evidence) -> Sequence[Finding]:
    """The loader names only its first obstacle, and may take an unsuitable library."""
    if not (process.summary or process.loaded):
        return found
    own = process.summary.findings if process.summary else ()
    flaws = [each.rule.id for each in evidence.if_refused]
    symptoms = opening.symptoms(flaws, [each.rule.id for each in own])
    if process.loaded or not symptoms:
        return [*evidence.if_opened, *found]
    if not evidence.if_refused:
        return found
    return [*evidence.if_refused, *(each for each in found if each.rule.id not in symptoms)]


def _with_variable(finding: Finding, evidence: Evidence) -> Finding:
    """The library may have refused another CLSID than the one that the user named."""
    taken = next((each for each in evidence.obstacles if each.rule.id == "load.slot-taken"), None)
    if not taken or finding.rule.id != "load.wrong-clsid":
        return finding
    message = f"{finding.message}; {taken.message}"
    return dataclasses.replace(finding, message=message, special_fix=taken.fix)


def unresolved_symbol(message: str, summary: Summary | None) -> Finding:
    return endings.with_callbacks(catalogue.finding("load.unresolved-symbol", message), summary)


def _any_about_load(found: Sequence[Finding]) -> bool:
    return any(finding.rule.family == "load" for finding in found)
