"""What the layer's trace of one process proves, for `run` and `exec` alike."""

import dataclasses
import signal
from collections.abc import Callable, Sequence

from corcheck import findings, loading, process, rules, tally, verdict
from corcheck.findings import Finding
from corcheck.results import Outcome
from corcheck.text import clipped, counted
from corcheck.trace import Summary
from corcheck.trial import Trial

LOADER_FAILURE = 127  # how the dynamic loader ends a process that calls an undefined function
FAULT_NEVER_FIRED = "the fault never fired here"

_STUCK_NS = 500_000_000
_DETACH_STUCK_NS = 2_000_000_000
_NEVER_STARTED = "the runtime never started the layer: there is no trace"


def layer_findings(summary: Summary | None, ended: process.Exit) -> list[Finding]:
    """A process may end during any suspension or detach, so those count only if they lasted."""
    stopped = ended.status is None or ended.interrupt is not None

    def stands(rule: str, age_ns: int) -> bool:
        if rule == rules.DETACH_STUCK.id:
            # No callback begins after the request, so any that is running is older than it.
            running = summary.in_progress if summary else []
            least_ns = _STUCK_NS if stopped else _DETACH_STUCK_NS
            return age_ns > least_ns and any("::" not in call["event"] for call in running)
        return rule != rules.NOT_RESUMED.id or (stopped and age_ns > _STUCK_NS)

    found = findings.from_layer(
        record
        for record in (summary.findings if summary else [])
        if stands(record["rule"], ended.at_ns - record["since_ns"])
    )
    where = summary.describe_in_progress() if summary else ""
    return [
        dataclasses.replace(each, message=f"{each.message}; {where}")
        if each.rule == rules.DETACH_STUCK.id
        else each
        for each in found
    ]


def was_aborted(trial: Trial, found: Sequence[Finding], status: int | None) -> bool:
    errors = any(finding.severity == "error" for finding in found)
    return trial.abort_on_finding and errors and status == -signal.SIGABRT


def with_ending(
    found: Sequence[Finding], ending: Sequence[Finding], summary: Summary | None
) -> list[Finding]:
    """FOUND, and how the app ended badly. Before Initialize has returned, that is a failed load."""
    ending = [verdict.with_callbacks(finding, summary) for finding in ending]
    if ending and not (summary and summary.ready) and not _load_findings(found):
        ending = [Finding(rules.INITIALIZE_CRASHED.id, ending[-1].message)]
    return [*found, *ending]


def with_load_cause(found: Sequence[Finding], summary: Summary | None) -> list[Finding]:
    """A subject that did not load always has a finding that says so."""
    if (summary and summary.ready) or _load_findings(found):
        return list(found)
    causes = ["the profiler's Initialize never succeeded", *summary.errors] if summary else []
    return [*found, Finding(rules.NOT_LOADED.id, "; ".join(causes) or _NEVER_STARTED)]


def with_refusal(found: Sequence[Finding], refusal: int) -> list[Finding]:
    """The runtime may refuse an attach for a cause that the layer does not see."""
    if not refusal or _load_findings(found):
        return list(found)
    return [*found, Finding(rules.NOT_LOADED.id, loading.refusal(refusal))]


def counters(
    summary: Summary | None, found: Sequence[Finding], watched: Sequence[rules.Rule]
) -> tally.Counters:
    """The layer's counters, and the checks of the harness: the load, and the WATCHED app rules."""
    checked = [finding.rule for finding in found]
    if summary and summary.ready:
        passed = [rule for rule in tally.load_rules() if rule != rules.NOT_ATTACHABLE.id]
        checked += [*passed, *(rule.id for rule in watched)]
    return tally.with_checks(summary.counters if summary else {}, checked)


def outcome(
    found: Sequence[Finding],
    summary: Summary | None,
    aborted: bool,
    otherwise: Callable[[], tuple[Outcome, str]],
) -> tuple[Outcome, str]:
    """The outcome and its reason. OTHERWISE decides when the subject loaded and broke nothing."""
    dropped = tally.findings_dropped(summary.counters) if summary else 0
    overflow = f"the layer had no room for {counted(dropped, 'more finding')}" if dropped else ""
    if any(finding.fails for finding in found):
        return Outcome.FAILED, "stopped by --abort-on-finding" if aborted else overflow
    if summary is None or not summary.ready:
        return Outcome.NOT_EXERCISED, ""
    if aborted:
        return Outcome.ERROR, "--abort-on-finding stopped the app at a finding that is suppressed"
    if tally.errors_dropped(summary.counters):
        return Outcome.ERROR, f"{overflow}, errors among them; fix those that are shown"
    if not summary.complete:
        return Outcome.ERROR, verdict.INCOMPLETE
    if summary.errors:
        return Outcome.ERROR, f"the layer reported: {clipped(summary.errors[0])}"
    return otherwise()


def without_ending(found: Sequence[Finding]) -> list[Finding]:
    """For an app that fails with no profiler too: its ending says nothing of the subject."""
    return [finding for finding in found if not is_ending(finding)]


def is_ending(finding: Finding) -> bool:
    return finding.family == "app" or finding.rule == rules.INITIALIZE_CRASHED.id


def unresolved_symbol(message: str, summary: Summary | None) -> Finding:
    return verdict.with_callbacks(Finding(rules.UNRESOLVED_SYMBOL.id, message), summary)


def _load_findings(found: Sequence[Finding]) -> bool:
    return any(finding.family == "load" for finding in found)
