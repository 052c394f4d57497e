"""An outcome in words, for the terminal and the page alike; and as JSON."""

import textwrap
from collections.abc import Iterator

from corcheck.base.text import clipped, counted, one_line
from corcheck.overhead.causes import Explanation
from corcheck.overhead.comparison import Compared, Judged, Standing
from corcheck.overhead.intervals import CONFIDENCE
from corcheck.overhead.outcome import Outcome
from corcheck.repros.overload.account import Table, aligned

_WIDTH = 100
_AS_FACTOR = 4  # a larger ratio is easier to read as one than in percent
_UNITS = {
    "s": (("s", 1.0), ("ms", 1e-3), ("us", 1e-6), ("ns", 1e-9)),
    "bytes": (("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)),
    "requests/s": (("requests/s", 1.0),),
}
_NO_SUSPECT = "it may be in the profiler's own threads or managed code"


def unit_for(value: float, unit: str) -> tuple[str, float]:
    """The name and the size of the one in which VALUE reads best."""
    return next((each for each in _UNITS[unit] if abs(value) >= each[1]), _UNITS[unit][-1])


def amount(value: float, unit: str, sign: str = "") -> str:
    name, size = unit_for(value, unit)
    scaled = value / size
    digits = 2 if abs(scaled) < 9.995 else 1 if abs(scaled) < 99.95 else 0
    return f"{scaled:{sign},.{digits}f}{'/s' if unit == 'requests/s' else f' {name}'}"


def percent(fraction: float) -> str:
    is_fine = abs(fraction) < 0.1 or fraction < -0.98
    return f"{fraction:+,.{int(is_fine)}%}"


def change(compared: Compared) -> tuple[str, str]:
    """The estimate, and its interval."""
    ratio = compared.ratio
    write = _factor if ratio.value >= _AS_FACTOR else lambda each: percent(each - 1)
    high = "any amount" if ratio.high > 1e3 * ratio.value else write(ratio.high)
    return write(ratio.value), f"{write(ratio.low)} to {high}"


def _factor(ratio: float) -> str:
    return f"{ratio:,.{0 if ratio >= 20 else 1 if ratio >= 1 else 2}f}x"


def heading(outcome: Outcome) -> str:
    rate = f", latency at {outcome.rate:,g} requests a second" if outcome.rate else ""
    return f"{clipped(outcome.title, 200)}: {counted(outcome.rounds, 'round')}{rate}"


def table(outcome: Outcome) -> Table:
    heads = ["", "without", "with", "difference", "change", f"{CONFIDENCE:.0%} interval", ""]
    rows = [
        [
            each.figure.title,
            amount(each.without, each.figure.unit),
            amount(each.with_it, each.figure.unit),
            amount(each.difference, each.figure.unit, "+"),
            *change(each),
            each.verdict,
        ]
        for each in outcome.compared.values()
    ]
    return heads, rows


def parts(explanation: Explanation) -> list[tuple[float, str]]:
    """Each with its seconds. The last is what is left, if `left` is not 0."""
    found = [(cause.seconds, cause.what) for cause in explanation.causes]
    if not explanation.left:
        return found
    if explanation.suspects:
        left = f"not explained by anything timed; suspect {'; '.join(explanation.suspects)}"
    else:
        left = f"not explained by any callback or flag; {_NO_SUSPECT}"
    return [*found, (explanation.left, left)]


def remarks(outcome: Outcome) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for key, reason in outcome.unmeasured.items():
        # Nobody misses the wall time of a server.
        if not (outcome.rate and key in ("wall", "cpu", "gc_total")):
            by_reason.setdefault(reason, []).append(key)
    missing = (f"Not measured ({', '.join(keys)}): {why}." for why, keys in by_reason.items())
    return [*outcome.remarks, *missing]


def verdict(judged: Judged) -> str:
    budget, name = judged.budget, judged.standing.name.lower()
    said = judged.reason
    if judged.loss:
        unit = budget.figure.unit
        ends = (percent(e) if budget.is_relative else amount(e, unit, "+") for e in judged.loss)
        said = "; ".join(filter(None, ("the cost is {} to {}".format(*ends), judged.reason)))
    if judged.standing is Standing.UNDECIDED and not judged.reason:
        said += ", which is too wide to tell; give more --rounds, or use a quieter machine"
    return f"budget {name}: {budget.figure.key} = {budget.written}; {said}"


def lines(outcome: Outcome) -> Iterator[str]:
    yield one_line(heading(outcome))
    yield from (line.rstrip() for line in aligned(table(outcome)))
    yield from [""] * bool(outcome.explanations)
    for each in outcome.explanations:
        yield f"{each.figure.title}, {amount(each.difference, 's', '+')}, is roughly:"
        for seconds, what in parts(each):
            yield _wrapped(f"{amount(seconds, 's'):>10}  {what}", 12)
    closing = [*remarks(outcome), *map(verdict, outcome.budgets)]
    yield from [""] * bool(closing)
    yield from (_wrapped(line, 2) for line in closing)


def _wrapped(line: str, indent: int) -> str:
    return textwrap.fill(
        one_line(line), _WIDTH, subsequent_indent=" " * indent, break_on_hyphens=False
    )


def as_json(outcome: Outcome) -> dict[str, object]:
    return {
        "status": int(outcome.status),
        "problem": outcome.problem or None,
        "workload": outcome.title,
        "rounds": outcome.rounds,
        "confidence": CONFIDENCE,
        "rate": outcome.rate,
        "figures": {key: _figure(each) for key, each in outcome.compared.items()},
        "unmeasured": dict(outcome.unmeasured),
        "flags": list(outcome.flags),
        "explanations": {each.figure.key: _explanation(each) for each in outcome.explanations},
        "remarks": list(outcome.remarks),
        "budgets": {each.budget.figure.key: _budget(each) for each in outcome.budgets},
    }


def _figure(compared: Compared) -> dict[str, object]:
    return {
        "unit": compared.figure.unit,
        "without": compared.without,
        "with": compared.with_it,
        "ratio": compared.ratio.value,
        "interval": [compared.ratio.low, compared.ratio.high],
        "verdict": compared.verdict,
        "rounds_without": list(compared.rounds_without),
        "rounds_with": list(compared.rounds_with),
    }


def _explanation(explanation: Explanation) -> dict[str, object]:
    return {
        "seconds": explanation.difference,
        "causes": [{"what": each.what, "seconds": each.seconds} for each in explanation.causes],
        "unexplained_seconds": explanation.left,
        "suspects": list(explanation.suspects),
    }


def _budget(judged: Judged) -> dict[str, object]:
    return {
        "limit": judged.budget.written,
        "standing": judged.standing.name.lower(),
        "message": verdict(judged),
    }
