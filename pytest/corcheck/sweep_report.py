"""What injection did, for people and for programs. It stands apart from what happened by itself."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from corcheck import diagnosis, report
from corcheck.errors import Status
from corcheck.results import Injection, Outcome, Result, exit_status
from corcheck.sweep import Sweep
from corcheck.text import clipped, counted, indented, one_line, printable, short_path

Replay = Callable[[Result], str]

_SHOWN = 30
_LOSSES = {
    "labels dropped": "from sites beyond the 4,000 or so that a process can note",
    "sites in no library": "from code in no library, such as managed code",
}


def status(sweep: Sweep) -> Status:
    found = exit_status([*sweep.natural, *sweep.results])
    return Status.NOTHING_TESTED if found is Status.PASSED and not _injected(sweep) else found


def added_to(document: dict[str, Any], sweep: Sweep, replay: Replay) -> dict[str, Any]:
    """DOCUMENT is the JSON report of the natural runs."""
    found = [
        report.finding_in(result, finding) | {"replay": replay(result)}
        for result in sweep.results
        for finding in result.findings
    ]
    return document | {
        "findings": [*document["findings"], *found],
        "injection": figures(sweep) | {"runs": [_run(result, replay) for result in sweep.results]},
    }


def figures(sweep: Sweep) -> dict[str, int]:
    sites, injected = sweep.sites(), _injected(sweep)
    hit = {_site(result) for result in injected if _of(result).kind == "failure"}
    broken = {_site(result) for result in sweep.results if result.needs_attention}
    return {
        "sites": len(sites),
        "injected": len(injected),
        "survived": sum(result.outcome is Outcome.PASSED for result in injected),
        "sites_that_can_fail": sum(sites.values()),
        "sites_injected": len(hit),
        "sites_survived": len(hit - broken),
    }


def _run(result: Result, replay: Replay) -> dict[str, object]:
    facts = {key: getattr(result, key) for key in ("app_exit", "runs", "failed_runs", "kept")}
    return {
        **dataclasses.asdict(_of(result)),
        **facts,
        **report.place_of(result),
        "cell": result.cell,
        "outcome": result.outcome.value,
        "reason": result.explanation() or None,
        "replay": replay(result),
    }


def failures(sweep: Sweep) -> list[list[Result]]:
    """The injections that were not survived. Those that did the same are together."""
    groups: dict[tuple[object, ...], list[Result]] = {}
    for result in sorted(sweep.results, key=lambda result: _of(result).key):
        if result.needs_attention:
            rules = frozenset(finding.rule for finding in result.findings if finding.stands)
            groups.setdefault((_of(result).kind, _site(result), rules), []).append(result)
    return list(groups.values())


def entries(sweep: Sweep, replay: Replay) -> list[str]:
    """Each distinct failure once, and then the summary."""
    groups = failures(sweep)
    shown = [_failure(group, replay) for group in groups[:_SHOWN]]
    if len(groups) > _SHOWN:
        shown.append(f"and {len(groups) - _SHOWN} more injected failures; --json lists them all")
    return [*shown, _summary(sweep)]


def _failure(group: Sequence[Result], replay: Replay) -> str:
    result, injection = group[0], _of(group[0])
    errors = dataclasses.replace(result, findings=[f for f in result.findings if f.stands])
    frames = [one_line(clipped(str(frame), 1000)) for frame in injection.site]
    lines = [f"{'  ' if depth else 'at'} {frame}" for depth, frame in enumerate(frames)]
    lines += [*diagnosis.describe_all([errors], None), result.rate, result.reason]
    if len(group) > 1:
        lines.append(f"{counted(len(group) - 1, 'other injection')} of this kind did the same")
    if result.kept:
        lines.append(f"trace and logs: {short_path(Path(result.kept))}")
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
        "  sites: {sites_that_can_fail} can fail, {sites_injected} were made to,"
        " {sites_survived} survived every failure".format_map(facts),
    ]
    if kinds := [f"{kind} {passed} of {tried}" for kind, passed, tried in survival(sweep)]:
        lines.append(f"  survived: {', '.join(kinds)}")
    lines += [f"  {gap}" for gap in gaps(sweep)]
    if cause := why_nothing(sweep):
        lines.append(f"  nothing was injected, so this is no pass: {one_line(cause)}")
    return "\n".join(lines)


def survival(sweep: Sweep) -> list[tuple[str, int, int]]:
    """Each kind of injection, how many were survived, and how many struck."""
    injected = _injected(sweep)
    tried = Counter(_of(result).kind for result in injected)
    passed = Counter(_of(result).kind for result in injected if result.outcome is Outcome.PASSED)
    return [(kind, passed[kind], count) for kind, count in sorted(tried.items())]


def gaps(sweep: Sweep) -> list[str]:
    lines = []
    if missed := sum(result.outcome is Outcome.NOT_EXERCISED for result in sweep.results):
        lines.append(f"{counted(missed, 'plan')} never struck; --json lists them")
    for label, what in _LOSSES.items():
        if calls := sum(each.counters.get(label, {}).get("calls", 0) for each in sweep.natural):
            lines.append(f"not covered: {counted(calls, 'call')} {what}")
    return lines


def why_nothing(sweep: Sweep) -> str:
    """Empty if anything was injected."""
    if _injected(sweep):
        return ""
    cause = "no plan struck" if sweep.sound() else "no run was sound without injection"
    return sweep.obstacle or cause


def _injected(sweep: Sweep) -> list[Result]:
    return [each for each in sweep.results if each.outcome in (Outcome.PASSED, Outcome.FAILED)]


def _of(result: Result) -> Injection:
    assert result.injection
    return result.injection


def _site(result: Result) -> tuple[str, ...]:
    """What an injection was aimed at."""
    arguments = _of(result).arguments
    return tuple(arguments.get(name, "") for name in ("api", "site", "method", "callback"))
