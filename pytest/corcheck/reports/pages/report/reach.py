"""What the run did and did not put to the test."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from corcheck.model.result import Outcome, Result, by_cell
from corcheck.reports import coverage, reach, unexercised
from corcheck.reports.account import Account
from corcheck.reports.pages.report import cutting, parts
from corcheck.reports.pages.report.cutting import Folded
from corcheck.reports.pages.report.parts import Place

_CAUSES_UNFOLDED = 8
_LONGEST_CAUSE = 300


@dataclass(frozen=True)
class Cause:
    words: str
    result_count: int
    places: tuple[Place, ...]


@dataclass(frozen=True)
class Kind:
    title: str
    result_count: int
    advice: str
    causes: Folded[Cause]


@dataclass(frozen=True)
class NotExercised:
    count: int
    results_right: int  # of those: the profiler was loaded, and did the app no harm
    kinds: tuple[Kind, ...]
    skips: Folded[Cause]
    corpus_methods: int
    corpus_stages: tuple[tuple[str, int], ...]  # each stage, and how many methods reached it
    corpus_rejections: tuple[Cause, ...]
    why_unrewritten: str | None


@dataclass(frozen=True)
class Rules:
    total: int
    several_cells: bool
    checked: tuple[tuple[str, int], ...]  # each rule, and how often
    unchecked: tuple[tuple[str, tuple[str, ...]], ...]  # each need, and the rules that have it
    unchecked_count: int
    unwatched: tuple[str, ...]


@dataclass(frozen=True)
class UncheckedCallback:
    name: str
    status: str
    note: str


@dataclass(frozen=True)
class Callbacks:
    summary: str
    unchecked: tuple[UncheckedCallback, ...]


def not_exercised(account: Account) -> NotExercised | None:
    results, lacks = account.results, unexercised.causes(account)
    skips: dict[str, list[Result]] = {}
    for result in results:
        if result.outcome is Outcome.SKIPPED:
            skips.setdefault(result.reason, []).append(result)
    methods, stages = reach.corpus_progress(results)
    if not (lacks or skips or methods):
        return None
    return NotExercised(
        sum(len(cause.results) for cause in lacks),
        sum(cause.results_right for cause in lacks),
        tuple(
            Kind(
                unexercised.TITLES[why].capitalize(),
                sum(len(cause.results) for cause in own),
                own[0].advice,
                _causes((cause.words, cause.results) for cause in own),
            )
            for why, own in unexercised.by_kind(lacks).items()
        ),
        _causes(skips.items()),
        methods,
        tuple(stages.items()),
        tuple(
            Cause(f"rejected for {rule}", count, parts.places(shapes))
            for rule, shapes, count in reach.corpus_rejections(results)
        ),
        reach.why_unrewritten(results),
    )


def _causes(groups: Iterable[tuple[str, Sequence[Result]]]) -> Folded[Cause]:
    causes = (
        Cause(cutting.line(words, _LONGEST_CAUSE), len(group), parts.places(group))
        for words, group in groups
    )
    return cutting.folded(causes, _CAUSES_UNFOLDED)


def rules_checked(account: Account) -> Rules | None:
    if not reach.was_watched(account.results):
        return None
    times = reach.times_checked(account.tally)
    by_need = reach.unchecked(account.tally, account.systems)
    return Rules(
        total=len(times),
        several_cells=len(by_cell(account.results)) > 1,
        checked=tuple((rule, count) for rule, count in times.items() if count),
        unchecked=tuple((need, tuple(names)) for need, names in by_need.items()),
        unchecked_count=sum(map(len, by_need.values())),
        unwatched=tuple(reach.unwatched(account.tally)),
    )


def callbacks(account: Account) -> Callbacks | None:
    """Only a run of the reference profiler checks callbacks."""
    if account.subject or not account.results:
        return None
    rows = coverage.of(account.results)
    unchecked = tuple(
        UncheckedCallback(row.callback, row.status, row.note or "")
        for row in rows
        if row.status != coverage.CHECKED
    )
    return Callbacks(coverage.summary(rows), unchecked)
