"""One run of a scenario with the reference profiler, which the check file describes exactly."""

from corcheck.base.statuses import describe_exit
from corcheck.base.text import clipped, counted, indented
from corcheck.judge import endings, layered
from corcheck.judge.layered import Verdict
from corcheck.judge.terms import Terms
from corcheck.model.check import Check
from corcheck.model.evidence import Comparison, Evidence, ScenarioEvidence
from corcheck.model.finding import Finding
from corcheck.model.result import Outcome, ReferenceDetails, Result
from corcheck.model.summary import Summary
from corcheck.product import catalogue


def judge(evidence: Evidence, scenario: ScenarioEvidence, terms: Terms) -> Result:
    (process,), report = evidence.processes, scenario.report
    summary, flaws = process.summary, endings.of_scenario(evidence, scenario)
    found: list[Finding] = []
    if obstacle := report.unready or ("" if flaws else process.unreadable):
        outcome, reason = Outcome.ERROR, obstacle
    # An app that did not reach its end may have been stopped by the profiler's start.
    elif flaws and (process.loaded or report.expectations is None):
        found = [endings.with_callbacks(finding, summary) for finding in flaws]
        lines = endings.reported(summary.errors if summary else ())
        outcome, reason = Outcome.FAILED, "\n".join(lines + endings.quoted_output(evidence))
    elif summary is None or not summary.ready:
        outcome, reason, found = Outcome.NOT_EXERCISED, "", [not_loaded(summary)]
    else:
        outcome, reason = _verdict(scenario, summary)

    passed = scenario.comparison if outcome is Outcome.PASSED else None
    details = ReferenceDetails(
        provoked=frozenset(summary.events if summary else ()),
        checked=passed.checked if passed else frozenset(),
        invariants=summary.invariants if summary else {},
        logs=(passed.digest,) if passed else (),
        probed=passed.probed if passed else frozenset(),
    )
    runs = layered.one_run(evidence, outcome)
    return terms.blank.but(
        outcome=outcome, reason=reason, findings=tuple(found), runs=runs, details=details
    )


def not_loaded(summary: Summary | None) -> Finding:
    if summary is None:
        cause = "the runtime never started the profiler: there is no trace"
    else:
        cause = "; ".join(["the profiler's Initialize failed", *summary.errors])
    return catalogue.finding("load.not-loaded", cause)


def _verdict(scenario: ScenarioEvidence, summary: Summary) -> Verdict:
    comparison = scenario.comparison
    if not scenario.report.expectations or comparison is None:
        return Outcome.ERROR, endings.checked_nothing(scenario)
    if not summary.complete:
        return Outcome.ERROR, endings.incomplete(summary)
    if flaw := _flaw(scenario.check, summary):
        return Outcome.FAILED, flaw
    if comparison.obstacle:
        return Outcome.ERROR, comparison.obstacle
    if problem := _flaw_in_others(scenario, comparison) or comparison.difference:
        return Outcome.FAILED, problem
    return Outcome.PASSED, ""


def _flaw(check: Check, summary: Summary) -> str | None:
    if summary.errors:
        return "\n".join(endings.reported(summary.errors))
    if check.exit_status >= 0 and not summary.finished:
        return f"the trace is unfinished: Shutdown never came; {summary.describe_in_progress()}"
    if check.exit_status < 0 and summary.finished:
        return f"Shutdown came, though the app was to die of {describe_exit(check.exit_status)}"
    if summary.violation_count:
        heading = f"{counted(summary.violation_count, 'violation')} of the trace's invariants:"
        return "\n".join([heading, *(indented(clipped(text)) for text in summary.violations)])
    return None


def _flaw_in_others(scenario: ScenarioEvidence, comparison: Comparison) -> str | None:
    check, refusal = scenario.check, scenario.report.refusal
    attaches = 1 + len(comparison.others) - bool(check.companion)
    if check.attaches and attaches != check.attaches:
        cause = f"; {endings.refusal(refusal)}" if refusal else ""
        return f"the profiler attached {counted(attaches, 'time')}, not {check.attaches}{cause}"
    for other in comparison.others:
        if other.summary is None:
            return f"{other.name} did not load"
        unloaded = None if other.summary.ready else "it did not load"
        if problem := _flaw(check, other.summary) or unloaded or other.difference:
            return f"{other.name}: {problem}"
    return None
