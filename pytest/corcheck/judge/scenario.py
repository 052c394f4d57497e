"""One run of a scenario with a subject, or with no profiler."""

from collections.abc import Sequence

from corcheck.judge import endings, lacks, layered
from corcheck.judge.layered import Verdict
from corcheck.judge.terms import Terms
from corcheck.model.evidence import ALREADY_ACTIVE, Evidence, ScenarioEvidence
from corcheck.model.finding import Finding
from corcheck.model.result import Lack, Outcome, Result, Why
from corcheck.model.summary import Summary

_WATCHED = ("app.crash", "app.hang", "app.wrong-result")
_NOT_BESIDE = "the scenario is for a notification-only profiler"


def by_ending_alone(evidence: Evidence, scenario: ScenarioEvidence, terms: Terms) -> Result:
    """A control run. Nothing shows that a profiler took part, so it can fail but never pass."""
    found = tuple(endings.of_scenario(evidence, scenario))
    outcome = Outcome.FAILED if found else Outcome.NOT_EXERCISED
    reason = "\n".join(endings.quoted_output(evidence)) if found else ""
    runs = layered.one_run(evidence, outcome)
    return terms.blank.but(outcome=outcome, reason=reason, findings=found, runs=runs)


def under_layer(evidence: Evidence, scenario: ScenarioEvidence, terms: Terms) -> Result:
    (process,), report = evidence.processes, scenario.report
    summary, flaws = process.summary, endings.of_scenario(evidence, scenario)
    flaws = flaws or endings.in_crash_handler(process.ending)
    # If the app ended badly, whatever broke it broke the trace, and is the news.
    obstacle = "" if flaws else process.unreadable
    if report.unready and evidence.attached and not process.loaded:
        obstacle = report.unready
    if obstacle:
        return terms.blank.but(reason=obstacle, runs=layered.one_run(evidence, Outcome.ERROR))

    found = layered.findings_of(process, evidence.ended)
    aborted = layered.may_have_aborted(evidence, found) and evidence.ended.aborted
    if scenario.undefined_symbol:
        found.append(layered.unresolved_symbol(scenario.undefined_symbol, summary))
    # An app that reached its end without the subject owes nothing to it.
    cut_short = report.expectations is None and not scenario.undefined_symbol
    counts = (layered.took_part(summary) or cut_short) and not (aborted or report.unready)
    ending = flaws if counts else []
    if summary is None and not ending:
        found += evidence.obstacles
    found = layered.with_ending(found, ending, process)
    crowded_out = process.refusal == ALREADY_ACTIVE and scenario.check.companion == "main"
    if not (crowded_out or aborted):
        found = layered.with_load_cause(found, summary, process.refusal)

    def exercise(weighed: Sequence[Finding]) -> Verdict:
        return _exercise(evidence, scenario, weighed, ended_well=not flaws)

    unready = (report.unready or "") if process.loaded else ""
    case = layered.Case(process, found, aborted, _WATCHED, exercise, unready)
    result = layered.conclude(case, evidence, terms)

    lines, failed = [result.reason], any(finding.fails for finding in result.findings)
    if result.injection:
        lines += endings.quoted_output(evidence) if failed and ending else []
        return result.but(reason="\n".join(filter(None, lines))).with_subject(
            attach=evidence.attached
        )
    if crowded_out:
        lines.append(_NOT_BESIDE)
    reached = result.outcome
    if failed and process.loaded and not flaws:  # the check file may have more to say
        reached, difference = exercise(result.findings)
        lines += [difference] if reached is Outcome.FAILED else []
    if not process.loaded:
        lines += endings.reported(evidence.own_errors)
    if ending or not process.loaded:
        lines += endings.quoted_output(evidence)
    unmet = scenario.comparison.unmet if scenario.comparison else ()
    is_lacking = result.outcome is Outcome.NOT_EXERCISED and not _lacks_only_tiering(unmet, summary)
    lacking = lacks.events(unmet[0]) if unmet and is_lacking else ()
    # Any other reason came first, such as a check file that is for the reference alone.
    lack, reason = _shortfall(scenario, summary) if unmet and summary else (None, "")
    has_error = any(finding.severity == "error" for finding in result.findings)
    return result.but(reason="\n".join(filter(None, lines))).with_subject(
        lacking=lacking,
        lack=lack if reason == result.reason else None,
        undisturbed=process.loaded and bool(report.expectations) and not (flaws or has_error),
        attach=evidence.attached,
        exercised=process.loaded and not flaws and reached in (Outcome.PASSED, Outcome.FAILED),
        races=bool(scenario.check.race),
        reference_only=not scenario.check.exercises,
    )


def _exercise(
    evidence: Evidence, scenario: ScenarioEvidence, found: Sequence[Finding], *, ended_well: bool
) -> Verdict:
    """Whether the subject did what the scenario is about, and did it as the check file says."""
    check, report, comparison = scenario.check, scenario.report, scenario.comparison
    summary = evidence.processes[0].summary
    if ended_well and not report.expectations:
        return Outcome.ERROR, endings.checked_nothing(scenario)
    if summary is None or comparison is None:
        return Outcome.ERROR, "the log was not compared with the check file"
    if comparison.obstacle:
        return Outcome.ERROR, comparison.obstacle
    if report.undetached and summary.events.get("SubjectUnloaded"):
        again = "though it had done so after an earlier attach"
        return Outcome.FAILED, f"{report.undetached}, {again}"
    if not check.exercises:
        return Outcome.NOT_EXERCISED, "the scenario is for the reference profiler alone"
    if comparison.unmet:
        return Outcome.NOT_EXERCISED, _shortfall(scenario, summary)[1]
    if check.companion and not scenario.companion_loaded:
        return Outcome.NOT_EXERCISED, "the reference did not load beside the profiler"

    # Each changed register is a finding too. One that is accepted there must not fail here.
    hooks = [finding for finding in found if finding.rule.family == "hook"]
    accepted = hooks and not any(finding.fails for finding in hooks)
    difference = comparison.difference_beyond_registers if accepted else comparison.difference
    # If the app ended badly, that has been accepted, and has cut the log short.
    if not (difference and ended_well):
        return Outcome.PASSED, ""
    if summary.asked_to_detach and not check.attaches:
        return Outcome.NOT_EXERCISED, "the profiler detached before the scenario's end"
    return Outcome.FAILED, difference


def _shortfall(scenario: ScenarioEvidence, summary: Summary) -> tuple[Lack, str]:
    """What the subject lacked of the EXERCISES lines, and the reason to give."""
    assert scenario.comparison
    unmet = scenario.comparison.unmet
    if _lacks_only_tiering(unmet, summary):
        return lacks.NO_TIERING, lacks.NO_TIERING.words
    lack, reason = lacks.explain(unmet, summary.mask, summary.tally)
    if not (stayed := _why_it_stayed(scenario)):
        return lack, reason
    return Lack(Why.OTHER, f"{lack.words}; {stayed}"), f"{reason}; {stayed}"


def _lacks_only_tiering(unmet: Sequence[Sequence[str]], summary: Summary | None) -> bool:
    """An app calls its NoteNewCode once it has run in code that was compiled again."""
    is_off = summary is not None and "DISABLE_TIERED_COMPILATION" in (summary.mask or "")
    return is_off and bool(unmet) and all("::NoteNewCode(" in line[-1] for line in unmet)


def _why_it_stayed(scenario: ScenarioEvidence) -> str | None:
    """For a scenario that needs the subject to detach."""
    if not any("SubjectUnloaded" in lacks.events(line) for line in scenario.check.exercises):
        return None
    if scenario.detach_requested:
        return scenario.report.undetached
    return "attach.detach in a config says how to ask for that"
