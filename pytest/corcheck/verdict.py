"""Judges one run of a scenario. A pass needs proof of every step, not just an absence of errors."""

from collections.abc import Callable
from dataclasses import dataclass, field

from corcheck import coverage, filecheck, heap, other_traces, rules, trace
from corcheck.app import TRACE, AppRun
from corcheck.check import CANONICAL, HEAP, TEXT, Check
from corcheck.errors import SetupError
from corcheck.findings import Finding
from corcheck.results import Outcome
from corcheck.text import clipped, counted, describe_exit, indented

CANONICAL_LOG = "canonical.log"
TEXT_LOG = "text.log"
HEAP_LOG = "heap.log"
INCOMPLETE = "the trace is incomplete: recording stopped (disk full?)"


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    reason: str = ""
    findings: list[Finding] = field(default_factory=list)
    checked: frozenset[str] = frozenset()


def read_summary(run: AppRun, name: str = TRACE) -> trace.Summary | None:
    path = run.directory / name
    try:
        return trace.summarize(path) if path.exists() else None
    except SetupError:
        if run.findings:
            return None  # whatever broke the app broke the trace, and is the news
        raise


def judge(
    check: Check, run: AppRun, summary: trace.Summary | None, run_control: Callable[[], AppRun]
) -> Verdict:
    if run.unready:
        return Verdict(Outcome.ERROR, run.unready)
    if summary is None or not summary.ready:
        # An app that did not reach its end may have been stopped by the profiler's start.
        if run.findings and run.expectations is None:
            return _assign_blame(run, summary, run_control())
        return Verdict(Outcome.NOT_EXERCISED, findings=[not_loaded(summary)])
    if run.findings:
        return _assign_blame(run, summary, run_control())
    if not run.expectations:
        return Verdict(Outcome.ERROR, checked_nothing(check))
    if not summary.complete:
        return Verdict(Outcome.ERROR, INCOMPLETE)
    if problem := _trace_problem(check, summary):
        return Verdict(Outcome.FAILED, problem)
    if problem := other_traces.problem(check, run, lambda other: _trace_problem(check, other)):
        return Verdict(Outcome.FAILED, problem)
    return _match_logs(check, run)


def checked_nothing(check: Check) -> str:
    return f"{check.app} checked none of its own results"


def not_loaded(summary: trace.Summary | None) -> Finding:
    if summary is None:
        cause = "the runtime never started the profiler: there is no trace"
    else:
        cause = "; ".join(["the profiler's Initialize failed", *summary.errors])
    return Finding(rules.NOT_LOADED.id, cause)


def with_callbacks(finding: Finding, summary: trace.Summary | None) -> Finding:
    """Adds where each thread was."""
    if finding.rule == rules.APP_WRONG_RESULT.id and not (summary and summary.in_progress):
        return finding
    where = summary.describe_in_progress() if summary else "there is no readable trace"
    return Finding(finding.rule, f"{finding.message}; {where}")


def _assign_blame(run: AppRun, summary: trace.Summary | None, control: AppRun) -> Verdict:
    if control.findings:
        lines = [finding.message for finding in control.findings]
        lines.append("It fails with no profiler too: the scenario or the set-up is at fault.")
        return Verdict(Outcome.ERROR, "\n".join(lines + quoted_output(control)))
    lines = ["With no profiler the app passes: the profiler is at fault."]
    lines += reported_errors(summary) + quoted_output(run)
    findings = [with_callbacks(finding, summary) for finding in run.findings]
    return Verdict(Outcome.FAILED, "\n".join(lines), findings)


def quoted_output(run: AppRun) -> list[str]:
    output = run.last_output()
    return ["The app's last output:", indented(output)] if output else []


def reported_errors(summary: trace.Summary | None) -> list[str]:
    errors = summary.errors[:5] if summary else []
    return [f"the profiler reported: {clipped(error)}" for error in errors]


def _trace_problem(check: Check, summary: trace.Summary) -> str | None:
    if summary.errors:
        return "\n".join(reported_errors(summary))
    if check.exit_status >= 0 and not summary.finished:
        return f"the trace is unfinished: Shutdown never came; {summary.describe_in_progress()}"
    if check.exit_status < 0 and summary.finished:
        return f"Shutdown came, though the app was to die of {describe_exit(check.exit_status)}"
    if summary.violation_count:
        heading = f"{counted(summary.violation_count, 'violation')} of the trace's invariants:"
        return "\n".join([heading, *(indented(clipped(text)) for text in summary.violations)])
    return None


def _match_logs(check: Check, run: AppRun) -> Verdict:
    canonical, text = run.directory / CANONICAL_LOG, run.directory / TEXT_LOG
    trace.write_canonical(run.trace, canonical)
    if any(directive.prefix == TEXT for directive in check.directives):
        trace.write_text(run.trace, text)
    try:
        matches = filecheck.verify(check, CANONICAL, canonical)
        matches += filecheck.verify(check, TEXT, text)
        if any(directive.prefix == HEAP for directive in check.directives):
            heap.write_log(run.trace, run.directory / HEAP_LOG)
            filecheck.verify(check, HEAP, run.directory / HEAP_LOG)
    except filecheck.Mismatch as mismatch:
        return Verdict(Outcome.FAILED, str(mismatch))
    events = (coverage.event_checked_by(match) for match in matches)
    return Verdict(Outcome.PASSED, checked=frozenset(event for event in events if event))
