"""The page of `overhead`: its table, and the geometry of its charts."""

from collections.abc import Iterator
from dataclasses import dataclass

from corcheck.overhead import report
from corcheck.overhead.causes import Explanation
from corcheck.overhead.comparison import Compared
from corcheck.overhead.intervals import CONFIDENCE
from corcheck.overhead.outcome import Outcome
from corcheck.reports.pages.drawing import PALETTE, Axes, Box, Curve, Scale
from corcheck.reports.pages.rendering import fill

_WITHOUT, _WITH = PALETTE[0], PALETTE[2]
_COLOURS = {"worse": PALETTE[2], "better": PALETTE[1], "within noise": PALETTE[6]}
_WIDTH, _LEFT, _RIGHT, _ROW = 760, 180, 730, 28
_FARTHEST = 3.0  # times the estimates, for the scale; a wider interval runs off it
_TICK_GAP = 52
_ROUND_RATIOS = (2, 0.5, 10, 0.1, 100, 0.01, 1000, 5, 0.2, 1.5, 0.75, 1.25, 1.1, 0.9, 1.05, 0.95)


@dataclass(frozen=True)
class Interval:
    title: str
    y: float
    estimate: float
    bar: Box
    colour: str
    budget: float | None
    runs_off: tuple[bool, bool]  # the scale, on the left and on the right


@dataclass(frozen=True)
class Rounds:
    title: str
    axes: Axes
    curves: tuple[Curve, ...]


@dataclass(frozen=True)
class Part:
    amount: str
    what: str
    percent: float
    is_left: bool


@dataclass(frozen=True)
class Causes:
    title: str
    parts: tuple[Part, ...]


@dataclass(frozen=True)
class Overhead:
    heading: str
    problem: str
    budgets: tuple[tuple[str, str], ...]  # each a standing and its sentence
    heads: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    remarks: tuple[str, ...]
    confidence: str
    axes: Axes
    unchanged: float
    intervals: tuple[Interval, ...]
    colours: tuple[tuple[str, str], ...]
    causes: tuple[Causes, ...]
    flags: tuple[str, ...]
    rounds: tuple[Rounds, ...]


def render(outcome: Outcome) -> str:
    heads, rows = report.table(outcome)
    limits = _limits(outcome)
    x, bottom = _scale(outcome, list(limits.values())), _ROW * len(rows) + 8
    view = Overhead(
        heading=outcome.title if outcome.problem else report.heading(outcome),
        problem=outcome.problem,
        budgets=tuple((e.standing.name.lower(), report.verdict(e)) for e in outcome.budgets),
        heads=tuple(heads),
        rows=tuple(map(tuple, rows)),
        remarks=tuple(report.remarks(outcome)),
        confidence=f"{CONFIDENCE:.0%}",
        axes=Axes(_WIDTH, bottom + 22, _LEFT, _RIGHT, bottom, _ticks(x), ()),
        unchanged=x(1),
        intervals=tuple(_intervals(outcome, x, limits)),
        colours=tuple(_COLOURS.items()),
        causes=tuple(map(_causes, outcome.explanations)),
        flags=tuple(outcome.flags),
        rounds=tuple(map(_rounds, outcome.compared.values())),
    )
    return fill("overhead.html", view)


def _limits(outcome: Outcome) -> dict[str, float]:
    """Each budget as a ratio."""
    found = {}
    for budget in (each.budget for each in outcome.budgets if each.loss):
        key, figure = budget.figure.key, budget.figure
        loss = budget.limit / (1 if budget.is_relative else outcome.compared[key].without)
        found[key] = 1 + loss if figure.more_is_worse else 1 - loss
    return {key: ratio for key, ratio in found.items() if ratio > 0}


def _scale(outcome: Outcome, limits: list[float]) -> Scale:
    ratios = [each.ratio for each in outcome.compared.values()]
    lows = [max(each.low, each.value / _FARTHEST) for each in ratios]
    highs = [min(each.high, each.value * _FARTHEST) for each in ratios]
    low, high = min(0.95, 1, *lows, *limits), max(1.05, 1, *highs, *limits)
    margin = (high / low) ** 0.03
    return Scale(low / margin, high * margin, _LEFT, _RIGHT, logarithmic=True)


def _ticks(x: Scale) -> tuple[tuple[float, str], ...]:
    ticks = [(x(1), "no change")]
    for ratio in _ROUND_RATIOS:
        if x.low <= ratio <= x.high and all(abs(x(ratio) - at) > _TICK_GAP for at, _ in ticks):
            ticks.append((x(ratio), f"{ratio:g}x" if ratio >= 2 else f"{ratio - 1:+.0%}"))
    return tuple(ticks)


def _intervals(outcome: Outcome, x: Scale, limits: dict[str, float]) -> Iterator[Interval]:
    for row, (key, each) in enumerate(outcome.compared.items()):
        y, low, high = _ROW * (row + 0.5) + 4, x(each.ratio.low), x(each.ratio.high)
        bar = Box(low, y - 2, max(1, high - low), 4, "{} ({})".format(*report.change(each)))
        budget = x(limits[key]) if key in limits else None
        runs_off = each.ratio.low < x.low, each.ratio.high > x.high
        colour = _COLOURS[each.verdict]
        yield Interval(each.figure.title, y, x(each.ratio.value), bar, colour, budget, runs_off)


def _causes(explanation: Explanation) -> Causes:
    found = report.parts(explanation)
    whole = max([explanation.difference, *(seconds for seconds, _ in found)])
    parts = tuple(
        Part(report.amount(seconds, "s"), what, 100 * seconds / whole, n == len(explanation.causes))
        for n, (seconds, what) in enumerate(found)
    )
    difference = report.amount(explanation.difference, "s", "+")
    return Causes(f"{explanation.figure.title}: {difference}", parts)


def _rounds(compared: Compared) -> Rounds:
    arms = (("without", _WITHOUT, compared.rounds_without), ("with", _WITH, compared.rounds_with))
    most = max(*compared.rounds_without, *compared.rounds_with)
    unit, size = report.unit_for(most, compared.figure.unit)
    x, y = Scale(1, len(compared.rounds_with), 52, 340), Scale(0, most / size * 1.05, 132, 24)
    curves = tuple(
        Curve(name, colour, tuple((x(n), y(value / size)) for n, value in enumerate(values, 1)))
        for name, colour, values in arms
    )
    whole = [tick for tick in x.ticks() if tick == round(tick)]
    return Rounds(f"{compared.figure.title}, {unit}", Axes.of(x, y, whole), curves)
