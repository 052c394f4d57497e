"""The result of one shape of the corpus, from a run that had that shape in it."""

from collections.abc import Mapping, Sequence

from corcheck.model.result import REPLACED, STAGES, Method, Outcome, ReferenceDetails, Result, Runs
from corcheck.model.summary import Rewrite
from corcheck.model.tally import Tally


def speaks_for_all(whole: Result) -> bool:
    """If not, each shape must run alone. A baseline knows its findings shape by shape."""
    has_error = any(f.severity == "error" and f.suppression is None for f in whole.findings)
    return whole.not_loaded or not (whole.needs_attention or whole.has_ending or has_error)


def share(whole: Result, blank: Result) -> Result:
    """Findings and counts stay with the whole corpus, so that none is reported twice."""
    runs = Runs(whole.runs.count, app_exit=whole.runs.app_exit)
    part = blank.but(outcome=whole.outcome, reason=whole.reason, runs=runs, details=whole.details)
    if isinstance(whole.details, ReferenceDetails):
        return part.but(details=ReferenceDetails(probed=whole.details.probed))
    staged = frozenset(each for each in whole.subject.rewrites if each.stage != REPLACED)
    return part.with_subject(tally=Tally(), blame=None, rewrites=staged) if whole.details else part


def judge(result: Result, methods: Sequence[Method]) -> Result:
    if isinstance(result.details, ReferenceDetails):
        if result.outcome is Outcome.PASSED and methods[0].module not in result.details.probed:
            return result.but(outcome=Outcome.FAILED, reason="none of the shape's probes ran")
        return result
    if result.details is None:
        return result
    rewrites = result.details.rewrites
    reached = {
        each: frozenset(s for s in STAGES if Rewrite(each.module, each.token, s) in rewrites)
        for each in methods
    }
    cause = shortfall(reached)
    exercised = result.subject.exercised and not cause
    replaced = frozenset(each for each in rewrites if each.stage == REPLACED)
    result = result.with_subject(methods=reached, rewrites=replaced, exercised=exercised)
    is_sound = result.subject.loaded and result.outcome in (Outcome.PASSED, Outcome.NOT_EXERCISED)
    if is_sound and cause:
        return result.but(outcome=Outcome.NOT_EXERCISED, reason=cause).with_subject(lacking=())
    return result


def shortfall(reached: Mapping[Method, frozenset[str]]) -> str | None:
    """Why a shape is not exercised. The hard part may be in any of its methods."""
    for method, stages in reached.items():
        if missed := next((stage for stage in STAGES if stage not in stages), None):
            which = f"{method.name}: " if len(reached) > 1 else ""
            if missed == STAGES[0]:
                return f"{which}no rewrite was requested"
            return f"{which}{STAGES[STAGES.index(missed) - 1]}, but never {missed}"
    return None
