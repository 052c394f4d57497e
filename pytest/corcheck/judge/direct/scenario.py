"""One run of a scenario under `run --no-layer`. Only the app's own ending and results count."""

from corcheck.judge import endings, layered, sanitized
from corcheck.judge.terms import Terms
from corcheck.model.evidence import Evidence
from corcheck.model.result import Outcome, Result, SubjectDetails
from corcheck.model.tally import Tally
from corcheck.product.catalogue import finding

UNCHECKED = "the profiler loaded; without the layer, no rule was checked but the app's own results"

_WATCHED = ("app.crash", "app.hang", "app.wrong-result")
_NOT_KEPT = "the runtime did not keep the profiler; run without --no-layer to learn why"
_UNPROVEN = (
    "the profiler's library stays in the process even if the runtime refuses it, and under the"
    " layer it did not load"
)


def judge(evidence: Evidence, terms: Terms) -> Result:
    (process,), scenario = evidence.processes, evidence.scenario
    assert scenario
    report = scenario.report
    # An app that reached its end without the subject owes nothing to it.
    counts = not report.unready and (process.loaded or report.expectations is None)
    flaws = endings.of_scenario(evidence, scenario) if counts else []
    if not (flaws or process.loaded):
        flaws = list(evidence.obstacles) or [finding("load.not-loaded", _NOT_KEPT)]
    found = layered.with_fit(flaws, process, evidence)
    found = terms.weighed(sanitized.with_reports(found, process))

    if any(each.fails for each in found):
        outcome, reason = Outcome.FAILED, "\n".join(endings.quoted_output(evidence))
    elif trouble := sanitized.trouble(process):
        outcome, reason = Outcome.ERROR, trouble
    elif not process.loaded:
        outcome, reason = Outcome.NOT_EXERCISED, "\n".join(endings.quoted_output(evidence))
    elif report.unready or not (flaws or report.expectations):
        outcome, reason = Outcome.ERROR, report.unready or endings.checked_nothing(scenario)
    else:
        outcome, reason = Outcome.PASSED, UNCHECKED
    checked = [*_WATCHED, *sanitized.checked(process)] if process.loaded else []
    return terms.blank.but(
        outcome=outcome,
        reason=reason,
        findings=found,
        runs=layered.one_run(evidence, outcome),
        details=SubjectDetails(process.loaded, tally=layered.with_checks(Tally(), checked)),
    )


def confirmed(result: Result, under_layer: Result) -> Result:
    """For a library that cannot be unloaded, whose presence in a process proves nothing."""
    if under_layer.subject.loaded:
        return result
    causes = tuple(each for each in under_layer.findings if each.means_not_loaded)
    return result.but(
        outcome=Outcome.NOT_EXERCISED,
        reason=_UNPROVEN,
        findings=causes or (finding("load.not-loaded", _UNPROVEN),),
        details=SubjectDetails(),
    )
