"""What injection did, in figures and in words. It stands apart from what happened by itself."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from corcheck.base.text import clipped, counted, indented, one_line, printable, short_path
from corcheck.inject import kinds
from corcheck.inject.kinds import failures as failing
from corcheck.inject.kinds import shortages
from corcheck.inject.proposals import Reach
from corcheck.inject.sweep import CUT_OFF, NOT_CHOSEN, Sweep, sound, unfinished_kinds
from corcheck.judge import status
from corcheck.model.finding import Frame
from corcheck.model.result import Injection, Outcome, Result, by_cell
from corcheck.model.tally import Tally, combined
from corcheck.reports import finding_text
from corcheck.reports.reproduce import Reproduce

_SHOWN = 30
_FRAMES_SHOWN = 12
_TOTALS = "injection: call sites found: {sites}; plans injected: {injected}, survived: {survived}"

_Point = tuple[tuple[str, ...], str]  # a site, and its callers; "" for all of them


@dataclass(frozen=True)
class Shortage:
    """The failures of the profiler's own calls of one kind, which are not the API's."""

    kind: str
    sites: int
    stacks: int
    sites_left_out: int
    stacks_left_out: int
    injected: int
    survived: int
    gave_up: int  # of those survived: the profiler ended the app on purpose


def figures(sweep: Sweep) -> dict[str, int]:
    """A site that can fail counts once for each chain of callers."""
    sites, injected = _natural(sweep).sites, _injected(sweep)
    chains = {(site, chain) for found in _surveys(sweep) for site, chain in found.chains}
    further = len(chains) - len({site for site, _ in chains})
    struck = [r for r in injected if _of(r).fired and _of(r).kind == "failure"]
    hit = _points(struck)
    broken = _points([result for result in struck if result.needs_attention], among=hit)
    return {
        "sites": len({site for site, _ in sites}) + further,
        "injected": len(injected),
        "survived": sum(result.outcome is Outcome.PASSED for result in injected),
        "sites_that_can_fail": len({site for site, failure in sites if failure}) + further,
        "sites_injected": len(hit),
        "sites_survived": len(hit - broken),
    }


def coverage(sweep: Sweep) -> dict[str, object]:
    """What was left out, for JSON."""
    return {
        "complete": not (unfinished_kinds(sweep) or _natural(sweep).calls_from_no_library),
        "plans_left_out": len(_skipped(sweep)),
        "sites_left_out": _sites_left_out(sweep),
        "sites_with_unknown_callers": _unfollowed(sweep),
        "left_out": gaps(sweep),
    }


def _points(results: Sequence[Result], among: Collection[_Point] = ()) -> set[_Point]:
    """A plan for all of a site's callers counts only if no plan for some of them does."""
    points = {(_site(result), _callers(result)) for result in results}
    told_apart = {site for site, chain in points if chain}
    whole = {site for site, _ in points} - told_apart
    covered = {(site, chain) for site, chain in among if site in whole}
    return {(site, chain) for site, chain in points if chain or site in whole} | covered


def own_calls(sweep: Sweep) -> list[Shortage]:
    """For each kind of which the profiler made calls."""
    reaches, rows = [Reach(result) for result in sound(sweep.natural)], []
    for kind in shortages.NAMES:
        found = shortages.survey(kind, reaches)
        struck = [result for result in _injected(sweep) if _of(result).kind == kind]
        passed = [result for result in struck if result.outcome is Outcome.PASSED]
        gave_up = sum(any(f.rule.id == "life.out-of-memory" for f in r.findings) for r in passed)
        left_out = found.sites_left_out, found.stacks_left_out
        rows.append(
            Shortage(kind, found.sites, found.stacks, *left_out, len(struck), len(passed), gave_up)
        )
    return [row for row in rows if row.stacks and row.kind not in sweep.left_out]


def failures(sweep: Sweep) -> list[list[Result]]:
    """The injections that were not survived. Those that did the same are together."""

    def order(result: Result) -> tuple[bool, tuple[str, ...], bool, str]:
        # Other kinds force an order of events. Delays only make one likely, so they come last.
        return _of(result).kind == "delay", _site(result), not _callers(result), _of(result).key

    groups: dict[tuple[object, ...], list[list[Result]]] = {}
    for result in sorted((each for each in sweep.results if each.needs_attention), key=order):
        rules = frozenset(finding.rule.id for finding in result.findings if finding.stands)
        aim = (_of(result).kind, _site(result)) if _of(result).fired else ()
        alike = groups.setdefault((aim, rules), [])
        if group := next((each for each in alike if _is_one_bug(each[0], result)), None):
            group.append(result)
        else:
            alike.append([result])
    return [group for alike in groups.values() for group in alike]


def _is_one_bug(first: Result, other: Result) -> bool:
    """Two callers of one stub have a bug each, unless the harm comes at the same place."""

    def places(result: Result) -> set[tuple[Frame, ...]]:
        found = (each.place for each in result.findings if each.stands)
        return {place if place == _of(result).site else place[:1] for place in found}

    if not _of(other).fired or _callers(other) in ("", _callers(first)):
        return True
    return places(first) == places(other) and () not in places(first)


def entries(sweep: Sweep, replay: Reproduce, *, verbose: bool) -> list[str]:
    """Each distinct failure once. If VERBOSE, the inventory follows, in place of brief()."""
    groups = failures(sweep)
    shown = [_failure(group, replay) for group in groups[:_SHOWN]]
    if len(groups) > _SHOWN:
        shown.append(f"and {len(groups) - _SHOWN} more injected failures; --json lists them all")
    return [*shown, _inventory(sweep)] if verbose else shown


def _failure(group: Sequence[Result], replay: Reproduce) -> str:
    result, injection = group[0], _of(group[0])
    errors = result.but(findings=tuple(f for f in result.findings if f.stands))
    frames = [one_line(clipped(str(frame), 1000)) for frame in injection.site if injection.fired]
    if len(frames) > _FRAMES_SHOWN + 1:
        frames[_FRAMES_SHOWN:] = [f"and {len(frames) - _FRAMES_SHOWN} more callers"]
    lines = [f"{'  ' if depth else 'at'} {frame}" for depth, frame in enumerate(frames)]
    lines += [*finding_text.describe_all([errors], None), result.rate, result.reason]
    if len(group) > 1:
        kind = " of this kind" if injection.fired else ""
        lines.append(f"{counted(len(group) - 1, 'other injection')}{kind} had the same findings")
    if result.kept:
        lines.append(f"trace and logs: {short_path(result.kept)}")
    lines.append(f"replay: {one_line(replay(result))}")
    word = "INJECTED" if result.outcome is Outcome.FAILED else "ERROR under injection"
    body = indented(printable("\n".join(line for line in lines if line)))
    heading = one_line(clipped(f"{word} in {result.label}: {injection.description}", 1000))
    return f"{heading}\n{body}"


def brief(sweep: Sweep) -> list[str]:
    """The summary in one line, and in a second what was left out."""
    lines = [_TOTALS.format_map(figures(sweep))]
    if cause := why_nothing(sweep):
        return [*lines, f"nothing was injected, so this is no pass: {one_line(cause)}"]
    stacks = sum(row.stacks_left_out for row in own_calls(sweep) if not sweep.is_replay)
    tally = _natural(sweep)
    numbers = (
        (len(_skipped(sweep)), "plan", "for lack of time"),
        (len(sweep.left_out), "kind", "of plan"),
        (_sites_left_out(sweep), "call site", "beyond the limit"),
        (_unfollowed(sweep), "site", "with unknown callers"),
        (stacks, "stack", "of the profiler's own calls"),
        (tally.calls_from_dropped_sites + tally.calls_from_no_library, "call", "at no known site"),
        (_missed(sweep), "plan", "that never struck"),
    )
    parts = [f"{counted(number, noun)} {rest}" for number, noun, rest in numbers if number]
    return lines + [f"left out: {', '.join(parts)}; --verbose has more"] * bool(parts)


def _inventory(sweep: Sweep) -> str:
    facts = figures(sweep)
    lines = [
        _TOTALS.format_map(facts),
        "  call sites: {sites_that_can_fail} can fail, {sites_injected} were made to fail;"
        " the profiler survived every failure at {sites_survived}".format_map(facts),
    ]
    if kinds := [f"{kind} {passed} of {tried}" for kind, passed, tried in survival(sweep)]:
        lines.append(f"  survived: {', '.join(kinds)}")
    lines += [f"  {_own(row)}" for row in own_calls(sweep) if row.injected]
    lines += [f"  {gap}" for gap in gaps(sweep)]
    if cause := why_nothing(sweep):
        lines.append(f"  nothing was injected, so this is no pass: {one_line(cause)}")
    return "\n".join(lines)


def _own(row: Shortage) -> str:
    line = (
        f"the profiler's own `{row.kind}` calls: {counted(row.sites, 'site')},"
        f" {counted(row.stacks, 'stack')}; survived {row.survived} of {row.injected}"
    )
    return line + f", though it ended the app on purpose at {row.gave_up}" * bool(row.gave_up)


def survival(sweep: Sweep) -> list[tuple[str, int, int]]:
    """Each kind of injection but the shortages, how many were survived, and how many struck."""
    injected = [result for result in _injected(sweep) if _of(result).kind not in shortages.NAMES]
    tried = Counter(_of(result).kind for result in injected)
    passed = Counter(_of(result).kind for result in injected if result.outcome is Outcome.PASSED)
    return [(kind, passed[kind], count) for kind, count in sorted(tried.items())]


def gaps(sweep: Sweep) -> list[str]:
    by_cause: dict[str, list[str]] = {}
    for kind, cause in sweep.left_out.items():
        by_cause.setdefault(cause, []).append(f"`{kind}`")
    lines = [f"not injected: {', '.join(names)}, since {why}" for why, names in by_cause.items()]
    if skipped := _skipped(sweep):
        by_kind = sorted(Counter(_of(result).kind for result in skipped).items())
        cut_off = sum(result.reason == CUT_OFF for result in skipped)
        lines.append(
            f"not injected: {len(skipped)} of the {counted(len(sweep.results), 'plan')}, since the"
            f" time budget was spent ({', '.join(f'{kind} {n}' for kind, n in by_kind)})"
            + f"; {cut_off} had begun"
            * bool(cut_off)
        )
    if sites := _sites_left_out(sweep):
        lines.append(
            f"not injected: {counted(sites, 'call site')}, to keep the plans few; each differs only"
            " in its callers from one that had a plan"
        )
    if sites := _unfollowed(sweep):
        lines.append(
            f"not covered: some callers of {counted(sites, 'call site')}, which are too many or too"
            " deep to tell apart, or have no unwind tables"
        )
    if missed := _missed(sweep):
        lines.append(
            f"not injected: {counted(missed, 'plan')} whose point the profiler never reached"
        )
    for row in own_calls(sweep):
        if row.stacks_left_out == row.stacks:
            lines.append(
                f"not injected: the profiler's own `{row.kind}` calls, which are those of the"
                " Native AOT runtime inside it"
            )
        elif row.stacks_left_out and not sweep.is_replay:
            lines.append(
                f"not injected: {row.stacks_left_out} of the {row.stacks} stacks with the"
                f" profiler's own `{row.kind}` calls, to keep the plans few; "
                + (
                    f"{counted(row.sites_left_out, 'site')} had no plan"
                    if row.sites_left_out
                    else "every site had a plan"
                )
            )
    tally = _natural(sweep)
    for calls, what in (
        (
            tally.calls_from_dropped_sites,
            "from sites beyond the 4,000 or so that a process can note",
        ),
        (tally.calls_from_no_library, "from code in no library, such as managed code"),
    ):
        if calls:
            lines.append(f"not covered: {counted(calls, 'call')} {what}")
    return lines


def why_nothing(sweep: Sweep) -> str:
    """Empty if anything was injected."""
    if _injected(sweep):
        return ""
    if _skipped(sweep):
        return "the time budget was spent before any plan had struck and ended"
    if sound(sweep.natural):
        only = sweep.results[0].reason if len(sweep.results) == 1 else ""
        return sweep.obstacle or only or _why_no_plans(sweep)
    return "even with nothing injected, the profiler did not load or the app failed"


def _why_no_plans(sweep: Sweep) -> str:
    def named(names: Iterable[str]) -> str:
        return ", ".join(f"`{name}`" for name in sorted(names))

    if not (tried := kinds.by_name().keys() - sweep.left_out.keys()):
        barred = {k: why for k, why in sweep.left_out.items() if not why.endswith(NOT_CHOSEN)}
        return f"there are no plans for {named(barred)}, since {next(iter(barred.values()))}"
    is_few = len(tried) < len(sweep.left_out)
    return "the profiler reached no point of injection" + f" for {named(tried)}" * is_few


def _injected(sweep: Sweep) -> list[Result]:
    return status.tested(sweep.results)


def _skipped(sweep: Sweep) -> list[Result]:
    return [result for result in sweep.results if result.outcome is Outcome.SKIPPED]


def _missed(sweep: Sweep) -> int:
    return sum(result.outcome is Outcome.NOT_EXERCISED for result in sweep.results)


def _surveys(sweep: Sweep) -> list[failing.Survey]:
    return [failing.survey(list(map(Reach, sound(cell)))) for cell in by_cell(sweep.natural)]


def _swept_surveys(sweep: Sweep) -> list[failing.Survey]:
    return [] if sweep.is_replay or "failure" in sweep.left_out else _surveys(sweep)


def _sites_left_out(sweep: Sweep) -> int:
    return len({chain for found in _swept_surveys(sweep) for chain in found.chains_left_out})


def _unfollowed(sweep: Sweep) -> int:
    return len({site for found in _swept_surveys(sweep) for site in found.unfollowed})


def _callers(result: Result) -> str:
    return _of(result).arguments.get("callers", "") if _of(result).kind == "failure" else ""


def _natural(sweep: Sweep) -> Tally:
    return combined(result.subject.tally for result in sweep.natural)


def _of(result: Result) -> Injection:
    assert result.injection
    return result.injection


def _site(result: Result) -> tuple[str, ...]:
    """What an injection was aimed at."""
    arguments = _of(result).arguments
    return tuple(arguments.get(name, "") for name in ("api", "site", "method", "callback"))
