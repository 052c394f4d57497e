"""What injection did, in figures and in words. It stands apart from what happened by itself."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from corcheck.base.text import clipped, counted, indented, one_line, printable, short_path
from corcheck.inject.kinds import shortages
from corcheck.inject.proposals import Reach
from corcheck.inject.sweep import Sweep, sound
from corcheck.judge import status
from corcheck.model.result import Injection, Outcome, Result
from corcheck.model.tally import Tally, combined
from corcheck.reports import finding_text
from corcheck.reports.reproduce import Reproduce

_SHOWN = 30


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
    sites, injected = _natural(sweep).sites, _injected(sweep)
    struck = [r for r in sweep.results if _of(r).fired and _of(r).kind not in shortages.NAMES]
    hit = {_site(result) for result in injected if _of(result).kind == "failure"}
    hit &= {_site(result) for result in struck}
    broken = {_site(result) for result in struck if result.needs_attention}
    return {
        "sites": len({site for site, _ in sites}),
        "injected": len(injected),
        "survived": sum(result.outcome is Outcome.PASSED for result in injected),
        "sites_that_can_fail": len({site for site, failure in sites if failure}),
        "sites_injected": len(hit),
        "sites_survived": len(hit - broken),
    }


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
    groups: dict[tuple[object, ...], list[Result]] = {}
    # Other kinds force an order of events. Delays only make one likely, so their replays come last.
    for result in sorted(sweep.results, key=lambda r: (_of(r).kind == "delay", _of(r).key)):
        if result.needs_attention:
            rules = frozenset(finding.rule.id for finding in result.findings if finding.stands)
            aim = (_of(result).kind, _site(result)) if _of(result).fired else ()
            groups.setdefault((aim, rules), []).append(result)
    return list(groups.values())


def entries(sweep: Sweep, replay: Reproduce) -> list[str]:
    """Each distinct failure once, and then the summary."""
    groups = failures(sweep)
    shown = [_failure(group, replay) for group in groups[:_SHOWN]]
    if len(groups) > _SHOWN:
        shown.append(f"and {len(groups) - _SHOWN} more injected failures; --json lists them all")
    return [*shown, _summary(sweep)]


def _failure(group: Sequence[Result], replay: Reproduce) -> str:
    result, injection = group[0], _of(group[0])
    errors = result.but(findings=tuple(f for f in result.findings if f.stands))
    frames = [one_line(clipped(str(frame), 1000)) for frame in injection.site if injection.fired]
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


def _summary(sweep: Sweep) -> str:
    facts = figures(sweep)
    lines = [
        "injection: call sites found: {sites};"
        " plans injected: {injected}, survived: {survived}".format_map(facts),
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
    lines = [f"not injected: {', '.join(kinds)}, since {why}" for why, kinds in by_cause.items()]
    if missed := sum(result.outcome is Outcome.NOT_EXERCISED for result in sweep.results):
        lines.append(
            f"not injected: {counted(missed, 'plan')} whose point the profiler never reached"
        )
    for row in own_calls(sweep):
        if row.stacks_left_out == row.stacks:
            lines.append(
                f"not injected: the profiler's own `{row.kind}` calls, which are those of the"
                " Native AOT runtime inside it"
            )
        # One plan is a replay, which is not meant to cover anything.
        elif row.stacks_left_out and row.injected > 1:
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
    if sound(sweep.natural):
        only = sweep.results[0].reason if len(sweep.results) == 1 else ""
        return sweep.obstacle or only or "the profiler reached no point of injection"
    return "even with nothing injected, the profiler did not load or the app failed"


def _injected(sweep: Sweep) -> list[Result]:
    return status.tested(sweep.results)


def _natural(sweep: Sweep) -> Tally:
    return combined(result.subject.tally for result in sweep.natural)


def _of(result: Result) -> Injection:
    assert result.injection
    return result.injection


def _site(result: Result) -> tuple[str, ...]:
    """What an injection was aimed at."""
    arguments = _of(result).arguments
    return tuple(arguments.get(name, "") for name in ("api", "site", "method", "callback"))
