"""One process of `explore`, which had some methods of one assembly compiled under the layer."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from corcheck.judge import endings, layered, unrewritten
from corcheck.judge.layered import Verdict
from corcheck.judge.terms import Terms
from corcheck.model.evidence import Evidence
from corcheck.model.exploration import ASSEMBLY, Definition, Failures, Journal
from corcheck.model.finding import Finding, kind_of_defect
from corcheck.model.result import REJECTED, Outcome, Result, SubjectDetails
from corcheck.model.summary import Rewrite, Summary
from corcheck.product.catalogue import finding

JIT_REJECTED = "il.jit-rejected"

_WATCHED = ("app.crash", "app.hang", "app.wrong-result")
_OUT_OF_TURN = (
    "This comes of aiming the profiler at the method, but not while corcheck has it compiled.\n"
    "The profiler works on it at another time, or the process itself runs it."
)
_INTERRUPTED = "the run was interrupted"


@dataclass(frozen=True)
class Attempt:
    module: str
    methods: Mapping[int, Definition]  # those that the process was given, by token
    journal: Journal
    is_aimed: bool  # the subject has been told of them
    own_failures: Failures = field(default_factory=dict)  # they come with no profiler too
    culprit: Definition | None = None  # the method that a crash or a hang is known to come from
    ends_badly_anyway: bool = False  # with no profiler too

    def rewrites(self, summary: Summary | None) -> frozenset[Rewrite]:
        every = summary.rewrites if summary else ()
        return frozenset(r for r in every if r.module == self.module and r.token in self.methods)


def bad_ending(evidence: Evidence) -> list[Finding]:
    assert evidence.scenario
    if evidence.scenario.report.unready:
        return []
    found = endings.of_scenario(evidence, evidence.scenario)
    return found or endings.in_crash_handler(evidence.processes[0].ending)


def judge(evidence: Evidence, attempt: Attempt, terms: Terms) -> Result:
    assert evidence.scenario
    (process,), report = evidence.processes, evidence.scenario.report
    summary, flaws = process.summary, bad_ending(evidence)
    # If the app ended badly, whatever broke it broke the trace, and is the news.
    if process.unreadable and not flaws:
        runs = layered.one_run(evidence, Outcome.ERROR)
        return terms.blank.but(reason=process.unreadable, runs=runs)

    found, rewrites = layered.findings_of(process, evidence.ended), attempt.rewrites(summary)
    aborted = layered.may_have_aborted(evidence, found) and evidence.ended.aborted
    if symbol := evidence.scenario.undefined_symbol:
        found.append(layered.unresolved_symbol(symbol, summary))
    counts = layered.took_part(summary) or (report.expectations is None and not symbol)
    ending = flaws if counts and not (aborted or attempt.ends_badly_anyway) else []
    if summary is None and not ending:
        found += evidence.obstacles
    found = [_of_culprit(each, attempt) for each in layered.with_ending(found, ending, process)]
    if not aborted:
        found = layered.with_load_cause(found, summary, process.refusal)
    if refusals := _refusals(attempt, rewrites) if process.loaded else []:
        found += refusals
    else:  # the control run has settled what the layer was unsure of
        found = [each for each in found if not (each.rule.id == JIT_REJECTED and each.harmless)]

    def exercise(_: Sequence[Finding]) -> Verdict:
        if any(each.token in attempt.journal.compiled for each in rewrites):
            return Outcome.PASSED, ""
        return Outcome.NOT_EXERCISED, _why_nothing(attempt, summary)

    unready = (report.unready or "") if process.loaded else ""
    case = layered.Case(process, list(map(_by_cause, found)), aborted, _WATCHED, exercise, unready)
    result = layered.conclude(case, evidence, terms)
    lines = [result.reason]
    if not process.loaded:
        lines += endings.reported(evidence.own_errors)
    if ending or not process.loaded:
        lines += endings.quoted_output(evidence)
    return result.but(reason="\n".join(filter(None, lines))).with_subject(rewrites=rewrites)


def interrupted(summary: Summary, attempt: Attempt, terms: Terms) -> Result:
    """What the layer had found in a process that corcheck has killed. It cannot pass."""
    lasting = ("life.detach-stuck", "call.not-resumed")
    settled = (each for each in summary.findings if each.rule.id not in lasting)
    found = terms.weighed(map(_by_cause, settled))
    details = SubjectDetails(
        summary.ready, summary.mask, summary.tally, rewrites=attempt.rewrites(summary)
    )
    failed = any(each.fails for each in found)
    outcome, reason = (Outcome.FAILED, "") if failed else (Outcome.NOT_EXERCISED, _INTERRUPTED)
    return terms.blank.but(outcome=outcome, reason=reason, findings=found, details=details)


def _of_culprit(found: Finding, attempt: Attempt) -> Finding:
    if not (attempt.culprit and found.is_ending):
        return found
    is_early = attempt.journal.in_progress != attempt.culprit.token
    history = "\n".join(filter(None, [_OUT_OF_TURN * is_early, found.history]))
    return dataclasses.replace(found, method=attempt.culprit.label, history=history)


def _by_cause(found: Finding) -> Finding:
    """One bug strikes thousands of methods, with other offsets and names in each."""
    if found.rule.family != "il":
        return dataclasses.replace(found, of_one_method=False)
    return dataclasses.replace(found, of_one_method=False, kind=kind_of_defect(found.message))


def _refusals(attempt: Attempt, rewrites: frozenset[Rewrite]) -> list[Finding]:
    """What compiles only without the subject, unless the layer has already said why."""
    explained = {each.token for each in rewrites if each.stage == REJECTED}
    found = []
    for (token, number), failure in attempt.journal.failures.items():
        if token in explained or (token, number) in attempt.own_failures:
            continue
        what = "the assembly loads" if token == ASSEMBLY else "the method compiles"
        message = f"{what} with no profiler, and gives {failure.exception} with the profiler"
        method = attempt.methods[token].label if token in attempt.methods else ""
        history = f"{failure.exception}: {failure.message}"
        wrong = finding("app.wrong-result", message)
        found.append(dataclasses.replace(wrong, method=method, history=history))
    return found


def _why_nothing(attempt: Attempt, summary: Summary | None) -> str:
    if not attempt.journal.compiled:
        return "none of its methods could be compiled"
    why = summary and unrewritten.why(summary, [attempt.module], aimed=attempt.is_aimed)
    return why or "The profiler rewrote only other methods than those that were compiled."
