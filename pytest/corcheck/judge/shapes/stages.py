"""The result of one shape of the corpus, from a run that had that shape in it."""

from collections.abc import Mapping, Sequence

from corcheck.judge import lacks
from corcheck.model.result import (
    REJECTED,
    REPLACED,
    STAGES,
    Method,
    Outcome,
    ReferenceDetails,
    Result,
    Runs,
)
from corcheck.model.summary import Rewrite
from corcheck.model.tally import Tally


def speaks_for_all(whole: Result) -> bool:
    """If not, the shapes must be told apart. A baseline knows its findings shape by shape."""
    has_error = any(f.severity == "error" and f.suppression is None for f in whole.findings)
    return whole.not_loaded or not (whole.needs_attention or whole.has_ending or has_error)


def share(
    whole: Result, blanks: Mapping[str, Result], shapes: Mapping[str, Sequence[Method]]
) -> dict[str, Result]:
    """For each of BLANKS. Findings and counts stay with the corpus, so none is reported twice."""
    staged: dict[str, set[Rewrite]] = {}
    for each in whole.subject.rewrites:
        if each.stage != REPLACED:
            staged.setdefault(each.module, set()).add(each)
    runs = Runs(whole.runs.count, app_exit=whole.runs.app_exit)

    def part(blank: Result, module: str) -> Result:
        own = blank.but(outcome=whole.outcome, reason=whole.reason, runs=runs)
        if isinstance(whole.details, ReferenceDetails):
            return own.but(details=ReferenceDetails(probed=whole.details.probed & {module}))
        if whole.details is None:
            return own
        rewrites = frozenset(staged.get(module, ()))
        return own.but(details=whole.details).with_subject(
            tally=Tally(), blame=None, rewrites=rewrites
        )

    return {name: part(blank, shapes[name][0].module) for name, blank in blanks.items()}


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
    broken = {(r.module, r.token): r.rule for r in sorted(rewrites, key=str) if r.stage == REJECTED}
    rejected = {m: broken[m.module, m.token] for m in methods if (m.module, m.token) in broken}
    # The profiler did set such a body, though the layer may have kept it from the runtime.
    reached |= {each: reached[each].union(STAGES[:2]) for each in rejected}
    cause = shortfall(reached, rejected)
    exercised = result.subject.exercised and not cause
    replaced = frozenset(each for each in rewrites if each.stage == REPLACED)
    result = result.with_subject(
        methods=reached, rejected=rejected, rewrites=replaced, exercised=exercised
    )
    is_sound = result.subject.loaded and result.outcome in (Outcome.PASSED, Outcome.NOT_EXERCISED)
    if is_sound and cause:
        is_left_alone = not rejected and any(STAGES[1] not in each for each in reached.values())
        return result.but(outcome=Outcome.NOT_EXERCISED, reason=cause).with_subject(
            lacking=(), lack=lacks.NO_REWRITE if is_left_alone else None
        )
    return result


def shortfall(
    reached: Mapping[Method, frozenset[str]], rejected: Mapping[Method, str]
) -> str | None:
    """Why a shape is not exercised. The hard part may be in any of its methods."""
    for method, stages in sorted(reached.items(), key=lambda item: item[0] not in rejected):
        if missed := next((stage for stage in STAGES if stage not in stages), None):
            which = f"{method.name}: " if len(reached) > 1 else ""
            if method in rejected:
                return f"{which}the new body was rejected, for {rejected[method]}"
            if missed == STAGES[0]:
                return f"{which}no rewrite was requested"
            return f"{which}{STAGES[STAGES.index(missed) - 1]}, but never {missed}"
    return None
