"""All that the reports say, from the samples."""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from corcheck.base.errors import Status
from corcheck.base.text import counted
from corcheck.model.budget import FIGURES, Budget
from corcheck.overhead import causes, comparison, runs
from corcheck.overhead.causes import Explanation
from corcheck.overhead.comparison import Compared, Judged
from corcheck.overhead.experiment import Measured

_BUSY_CLIENT = 0.85
_VAGUE_LOSS = 0.5
_CLIENT_IS_LIMIT = "the load generator was the limit, so the loss may be greater"
_UNPROFILED = (
    "the profiler was not active in the process that was measured; start your app directly"
)
# Another figure's explanation speaks for these.
_SAME_CAUSES = {
    "wall": ("cpu",),
    "cpu": ("wall",),
    "throughput": ("cpu_per_request",),
    "p50": ("cpu_per_request",),
    "p99": ("cpu_per_request", "gc_pause"),
    "gc_longest": ("gc_pause",),
    "gc_total": ("gc_pause",),
}


@dataclass(frozen=True)
class Outcome:
    title: str  # of the workload
    status: int
    problem: str = ""  # why there are no figures
    rounds: int = 0
    rate: float | None = None  # of the requests whose latency was measured
    compared: Mapping[str, Compared] = field(default_factory=dict)
    unmeasured: Mapping[str, str] = field(default_factory=dict)  # with the reasons
    explanations: Sequence[Explanation] = ()
    flags: Sequence[str] = ()
    remarks: Sequence[str] = ()
    budgets: Sequence[Judged] = ()


def of(
    title: str,
    found: Measured,
    unmeasurable: Mapping[str, str],
    budgets: Sequence[Budget],
    rate: float | None,
) -> Outcome:
    compared, unmeasured = {}, dict(unmeasurable)
    is_limit = statistics.median(s.get(runs.CLIENT_BUSY, 0) for s in found.without) > _BUSY_CLIENT
    for key in (key for key in FIGURES if key not in unmeasurable):
        columns = [[each.get(key, 0.0) for each in arm] for arm in (found.without, found.with_it)]
        if all(columns[0]) and all(columns[1]):
            understated = _CLIENT_IS_LIMIT * (is_limit and key == "throughput")
            understated += _UNPROFILED * (key in found.of_unprofiled)
            compared[key] = Compared(FIGURES[key], columns[0], columns[1], understated)
        else:
            unmeasured[key] = _why_missing(key, *columns)
    explanations = causes.explain(compared, found)
    judged = [comparison.judge(budget, compared, unmeasured) for budget in budgets]
    status: Status = comparison.status_of(judged)
    return Outcome(
        title,
        status,
        rounds=len(found.without),
        rate=rate,
        compared=compared,
        unmeasured=unmeasured,
        explanations=explanations,
        flags=causes.flags_of(found.counts) if found.counts else (),
        remarks=list(_remarks(found, compared, explanations)),
        budgets=judged,
    )


def _why_missing(key: str, without: Sequence[float], with_it: Sequence[float]) -> str:
    lack = "no collection ran" if key.startswith("gc_") else "there was no value"
    if key == "startup":
        lack = "no Main was called"
    if not any([*without, *with_it]):
        return lack
    shares = (f"{arm.count(0.0)} of {len(arm)} runs" for arm in (without, with_it))
    return "{} in {} without the profiler, and in {} with it".format(lack, *shares)


def _remarks(
    found: Measured, compared: Mapping[str, Compared], explanations: Sequence[Explanation]
) -> Iterator[str]:
    explained = {each.figure.key for each in explanations}
    left = [
        key
        for key, each in compared.items()
        if causes.is_clear(each) and explained.isdisjoint((key, *_SAME_CAUSES.get(key, ())))
    ]
    if found.counts is None:
        yield f"No difference is explained, since the run under the layer failed: {found.uncounted}"
    elif left:
        yield f"Not explained: {', '.join(left)}."
    summaries = found.counts.summaries if found.counts else ()
    warned = {f.rule.id for each in summaries for f in each.findings if f.rule.family == "cost"}
    if warned and (left or explained):
        yield f"The layer warned of {', '.join(sorted(warned))}; `corcheck rules ID` has the fix."
    unsure = [e for e in compared.values() if not e.is_worse and e.loss[1] > _VAGUE_LOSS]
    if unsure:
        names = ", ".join(each.figure.key for each in unsure)
        yield f"Noise could hide a cost of over {_VAGUE_LOSS:.0%} ({names}); give more --rounds."
    if any(each.asked_to_detach for each in summaries):
        yield "The profiler asked to detach, so it was active for only a part of each run."
    if any(
        statistics.median(s.get(runs.COLD, 0) for s in arm)
        for arm in (found.without, found.with_it)
    ):
        yield "The JIT was still at work when the load began; more --seconds give it longer."
    if found.rounds_with_loss:
        yield (
            f"In {counted(found.rounds_with_loss, 'round')}, a .NET process crashed or was killed"
            " only with the profiler. No rerun showed a crash; try corcheck exec."
        )
    if found.processes > 1:
        yield (
            f"The profiler was active in {found.profiled} of {found.processes} .NET processes."
            " Peak memory is that of the largest."
        )
    for each in compared.values():
        if each.understated:
            yield f"For {each.figure.title}, {each.understated}."
