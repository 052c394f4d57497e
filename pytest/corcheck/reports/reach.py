"""What a subject's run did and did not put to the test, and what the subject cost."""

import textwrap
from collections import Counter
from collections.abc import Collection, Sequence

from corcheck.base.text import clipped, counted, duration, listed, one_line
from corcheck.judge.gate.demands import methods_rewritten
from corcheck.judge.gate.review import Review
from corcheck.model.result import STAGES, Result
from corcheck.model.tally import Tally
from corcheck.product import catalogue
from corcheck.reports import costs, library_costs

_COSTS_SHOWN = 8


def inventories(tally: Tally, systems: Collection[str]) -> list[list[str]]:
    """The lines of each."""
    return [_rules(tally, systems), _not_watched(tally), _costs(tally)]


def was_watched(results: Sequence[Result]) -> bool:
    """Whether the subject loaded under the layer, so that the counters mean something."""
    return any(result.subject.mask is not None for result in results)


def corpus_progress(results: Sequence[Result]) -> tuple[int, dict[str, int]]:
    """How many methods of the corpus were followed, and how many of them reached each stage."""
    reached = [stages for result in results for stages in result.subject.methods.values()]
    return len(reached), {stage: sum(stage in stages for stages in reached) for stage in STAGES}


def corpus_rejections(results: Sequence[Result]) -> list[tuple[str, list[Result], int]]:
    """Each rule that rejected bodies of the corpus broke, their shapes, and how many they are."""
    bodies = Counter(rule for result in results for rule in result.subject.rejected.values())
    return [
        (rule, [each for each in results if rule in each.subject.rejected.values()], count)
        for rule, count in bodies.most_common()
    ]


def why_unrewritten(results: Sequence[Result]) -> str | None:
    """If the profiler rewrote no method of the corpus; or, where that did not run, none at all."""
    methods, stages = corpus_progress(results)
    whole = [each for each in results if each.subject.handed_on is not None]
    if stages["rewritten"] or (not (methods or whole) and methods_rewritten(results)):
        return None
    concerned = whole or [each for each in results if each.subject.methods] or results
    causes = Counter(filter(None, (each.subject.unrewritten for each in concerned)))
    return causes.most_common(1)[0][0] if causes else None


def corpus(results: Sequence[Result]) -> list[str]:
    methods, stages = corpus_progress(results)
    counts = ", ".join(f"{count} {stage}" for stage, count in stages.items())
    rejections = [
        one_line(f"  {count} rejected for {rule}: {listed([each.label for each in shapes], 3)}")
        for rule, shapes, count in corpus_rejections(results)
    ]
    heading = f"corpus: {counted(methods, 'method')}: {counts}; --json lists each"
    return [heading, *rejections] if methods else []


def times_checked(tally: Tally) -> dict[str, int]:
    return {rule: tally.checks.get(rule, 0) for rule in catalogue.rules()}


def unchecked(tally: Tally, systems: Collection[str]) -> dict[str, list[str]]:
    """The rules that were never checked, by what they need."""
    by_need: dict[str, list[str]] = {}
    for rule in catalogue.rules().values():
        if not tally.checks.get(rule.id):
            by_need.setdefault(rule.needs_under(systems), []).append(rule.id)
    return by_need


def _rules(tally: Tally, systems: Collection[str]) -> list[str]:
    times = times_checked(tally)
    checked = [f"{rule}\0({number:,})" for rule, number in times.items() if number]
    lines = [f"rules checked, and how often: {len(checked)} of {len(times)}"]
    lines += [line.replace("\0", " ") for line in wrapped(", ".join(checked), "  ")]
    if by_need := unchecked(tally, systems):
        lines.append(f"rules not checked: {len(times) - len(checked)}")
    for need, names in by_need.items():
        lines += wrapped(f"{', '.join(names)}: needs {need}", "    ")
    return lines


def unwatched(tally: Tally) -> list[str]:
    return [
        one_line(clipped(f"{each.family}: {each.what}", 1000)) + f" ({count:,})" * bool(count)
        for each, count in sorted(tally.unwatched.items())
    ]


def _not_watched(tally: Tally) -> list[str]:
    lines = [line for note in unwatched(tally) for line in wrapped(note, "    ")]
    return ["not watched:", *lines] if lines else []


def wrapped(text: str, hanging: str) -> list[str]:
    return textwrap.wrap(
        text, 100, initial_indent="  ", subsequent_indent=hanging, break_on_hyphens=False
    )


def _costs(tally: Tally) -> list[str]:
    if not (dearest := costs.of(tally)):
        return []
    table: list[tuple[str, ...]] = [("", "calls", "total", "mean", "longest", "stack")]
    for cost in (shown := dearest[:_COSTS_SHOWN]):
        table.append(_cost_row(f"{cost.kind} {cost.name}", cost))
        table += [_cost_row(f"  in {each.name}", each) for each in library_costs.of(cost, tally)]
    width = max(len(row[0]) for row in table)
    rows = [f"  {name:{width}}" + "".join(f"{c:>12}" for c in cells) for name, *cells in table]
    heading = f"cost, the top {len(shown)} of {len(dearest)} (a callback includes its API calls):"
    deepest = max(dearest, key=lambda cost: cost.stack_bytes or 0)
    unseen = deepest.stack_bytes and deepest not in shown
    note = [f"  the most stack is {one_line(deepest.name)}'s: {deepest.stack}"] if unseen else []
    return [heading, *rows, *note, *wrapped(one_line(library_costs.caveat(tally)), "    ")]


def _cost_row(label: str, cost: costs.Cost) -> tuple[str, ...]:
    times = (duration(ns) for ns in (cost.total_ns, cost.mean_ns, cost.longest_ns))
    return one_line(label), f"{cost.calls:,}", *times, cost.stack


def no_longer_seen(review: Review) -> list[str]:
    lines = [f"stale suppression, which matched nothing: {s.describe()}" for s in review.stale]
    gone: dict[str, list[str]] = {}
    for finding in review.fixed:
        gone.setdefault(finding["rule"], []).append(finding["scenario"])
    for rule, scenarios in gone.items():
        lines.append(f"in the baseline, but not seen: {rule} in {listed(sorted(set(scenarios)))}")
    return [one_line(clipped(line, 1000)) for line in lines]
