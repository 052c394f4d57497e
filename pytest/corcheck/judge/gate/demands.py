"""Fails a run in which the subject did less than the baseline or the config's [require] demands."""

from collections.abc import Collection, Iterator, Sequence

from corcheck.base.text import counted, listed
from corcheck.judge.gate.baseline import Baseline
from corcheck.model.cell import Cell
from corcheck.model.result import REPLACED, Outcome, Result, by_cell, systems_of
from corcheck.model.rule import Rule
from corcheck.model.subject import Requirements
from corcheck.model.suppression import matches
from corcheck.model.tally import combined
from corcheck.product import catalogue

_LOST = (
    "The profiler exercised this scenario in the baseline, and no longer does."
    " If that is intended, write a new baseline."
)
_REQUIRED = "The config requires this scenario (require.scenarios), and it was not exercised."


def of_scenario(result: Result, required: Requirements, baseline: Baseline) -> Result:
    if not _is_idle(result) or result.subject.races or result.subject.reference_only:
        return result
    if any(matches(pattern, result.id) for pattern in required.scenarios):
        demand = _REQUIRED
    # An accepted crash may come sooner than it did then.
    elif baseline.exercised(result) and not result.has_ending:
        demand = _LOST
    else:
        return result
    runs = result.runs.but(failed=result.runs.count)
    return result.but(
        outcome=Outcome.FAILED, reason=f"{demand}\n{result.reason}".strip(), runs=runs
    )


def _is_idle(result: Result) -> bool:
    """A subject that did not load has a status of its own."""
    has_run = result.details is not None
    return has_run and result.outcome is Outcome.NOT_EXERCISED and not result.not_loaded


def of_run(
    results: Sequence[Result], required: Requirements, deselected: Collection[str]
) -> list[Result]:
    """A failed result for each requirement that the scenarios did not meet together.

    DESELECTED has the scenarios that exist, but that this run left out.
    """
    if not results or any(result.not_loaded for result in results):
        return []
    unmet = [each for group in by_cell(results) for each in _totals(group, required, group[0].cell)]
    if causes := [*filter(None, (_why_idle(p, results, deselected) for p in required.scenarios))]:
        unmet.append(_failure("scenarios", results[0].cell, causes))
    return unmet


def of_command(processes: Sequence[Result], required: Requirements) -> list[Result]:
    """The same for all the processes of a user's command, which is no scenario."""
    loaded = [each for each in processes if each.subject.loaded]
    return list(_totals(processes, required, loaded[0].cell)) if loaded else []


def methods_rewritten(results: Sequence[Result]) -> int:
    rewrites = (each for result in results for each in result.subject.rewrites)
    return len({each for each in rewrites if each.stage == REPLACED})


def _totals(results: Sequence[Result], required: Requirements, cell: Cell) -> Iterator[Result]:
    checks = combined(result.subject.tally for result in results).checks
    systems = systems_of(results)
    demanded = {rule for pattern in required.rules for rule in _named_by(pattern, systems)}
    causes = [
        f"{rule.id} was not checked in this run: it needs {rule.needs_under(systems)}"
        for rule in catalogue.rules().values()
        if rule in demanded and not checks.get(rule.id)
    ]
    if causes:
        yield _failure("rules", cell, causes)
    if (number := methods_rewritten(results)) < required.rewritten_methods:
        done = f"the profiler rewrote {counted(number, 'method')} in this run"
        cause = f"{done}, and must rewrite {required.rewritten_methods}"
        yield _failure("rewritten_methods", cell, [cause])


def _named_by(pattern: str, systems: Collection[str]) -> list[Rule]:
    """Another system's rules count only if the pattern would otherwise demand nothing."""
    named = [rule for rule in catalogue.rules().values() if matches(pattern, rule.id)]
    return [rule for rule in named if rule.applies_under(systems)] or named


def _why_idle(pattern: str, results: Sequence[Result], deselected: Collection[str]) -> str:
    """Says so if no scenario of the pattern was tested, and none has failed for that already."""
    named = [result for result in results if matches(pattern, result.id)]
    if any(each.outcome is Outcome.PASSED or each.needs_attention for each in named):
        return ""
    if any(matches(pattern, name) for name in deselected):
        return ""
    if not named:
        return f"no scenario matches '{pattern}'"
    names = listed(list(dict.fromkeys(each.id for each in named)))
    return f"{names}: {named[0].outcome.value}: {named[0].reason}"


def _failure(key: str, cell: Cell, causes: Sequence[str]) -> Result:
    reason = "\n".join([f"The config's require.{key} is not met:", *causes])
    return Result(f"require/{key}", cell, outcome=Outcome.FAILED, reason=reason)
