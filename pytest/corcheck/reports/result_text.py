"""A run's results for people."""

from collections import Counter
from collections.abc import Iterable, Sequence

from corcheck.base.errors import Status
from corcheck.base.text import (
    clipped,
    counted,
    excerpt,
    fitted,
    indented,
    listed,
    one_line,
    short_path,
)
from corcheck.judge import status
from corcheck.judge.causes.grouping import by_cause
from corcheck.model.result import Outcome, Result, by_cell
from corcheck.reports import finding_text, unexercised
from corcheck.reports.reproduce import Reproduce

_ENDINGS_OF_A_KIND = 3
_PROCESSES_SHOWN = 30
_REASON_LINES_SHOWN = 200


def details(result: Result, reproduce: Reproduce, *, verbose: bool = False) -> str:
    """All about one scenario: its findings, why it did not pass, and where its files are."""
    parts = finding_text.describe_all([result], reproduce, verbose=verbose)
    parts += [_remarks(result, reproduce), unexercised.showed(result)]
    return "\n".join(part for part in parts if part)


def endings(results: Sequence[Result], reproduce: Reproduce, *, verbose: bool) -> list[str]:
    """What became of each of these, besides its findings."""
    report = []
    told: Counter[tuple[object, ...]] = Counter()
    untold: dict[tuple[object, ...], list[Result]] = {}
    for group in alike(sorted(results, key=lambda result: result.needs_attention)):
        first = group[0]
        # One bug may end every app, each time with other frames in its output.
        kind = first.outcome, _broken_rules(first), first.subject.blame
        told[kind] += 1
        if _broken_rules(first) and told[kind] > _ENDINGS_OF_A_KIND and not verbose:
            untold.setdefault(kind, []).extend(group)
        else:
            remarks = _remarks(first, reproduce)
            report.append(_heading(group) + f"\n{indented(remarks)}" * bool(remarks))
    return [*report, *(f"{_heading(rest)}; --verbose shows each" for rest in untold.values())]


def _heading(group: Sequence[Result]) -> str:
    names, broken = listed([result.label for result in group]), _broken_rules(group[0])
    return f"{group[0].outcome.value.upper()} {names}" + f": {broken}" * bool(broken)


def alike(results: Iterable[Result]) -> list[list[Result]]:
    """Those of which the same is to be said are together."""
    groups: dict[tuple[object, ...], list[Result]] = {}
    for result in results:
        key = (result.outcome, _broken_rules(result), result.rate, result.reason)
        groups.setdefault(key, []).append(result)
    return list(groups.values())


def _broken_rules(result: Result) -> str:
    return ", ".join(sorted({finding.rule.id for finding in result.findings if finding.stands}))


def _remarks(result: Result, reproduce: Reproduce) -> str:
    lines = [result.rate, excerpt(result.reason, _REASON_LINES_SHOWN, 2500)]
    if result.kept and result.needs_attention:
        lines.append(f"trace and logs: {one_line(short_path(result.kept))}")
        if not _broken_rules(result):  # a finding has its own
            lines.append(f"reproduce: {reproduce(result)}")
    return "\n".join(line for line in lines if line)


def process_lines(results: Sequence[Result]) -> list[str]:
    lines = []
    for result in sorted(results, key=lambda r: not r.needs_attention)[:_PROCESSES_SHOWN]:
        note = f" ({result.reason})" if result.reason and not result.needs_attention else ""
        words = result.process.command if result.process else None
        command = f": {clipped(words)}" if words else ""
        lines.append(f"{result.label} {result.outcome.value}{note}{command}")
    if len(results) > len(lines):
        lines.append(f"and {len(results) - len(lines)} more; --json lists them all")
    return lines


def processes_in_brief(results: Sequence[Result]) -> list[str]:
    """A line for all those of which the same is to be said."""
    lines = []
    for first, *others in sorted(alike(results), key=lambda group: not group[0].reason):
        who = counted(len(others) + 1, "process", "processes") if others else first.label
        note = f" ({clipped(first.reason, 100)})" * bool(first.reason)
        commands = (each.process.command for each in (first, *others) if each.process)
        programs = list(dict.fromkeys(map(_program, filter(None, commands))))
        start = one_line(f"{who} {first.outcome.value}{note}")
        lines.append(fitted(f"{start}: ", programs) if programs else start)
    return lines


def _program(command: str) -> str:
    """Its assembly, or else its executable."""
    words = [word.strip("'") for word in command.split()] or [command]
    return next((word for word in words if word.endswith(".dll")), words[0]).rpartition("/")[2]


def cell_lines(results: Sequence[Result]) -> list[str]:
    """A line for each cell, if there are several."""
    groups = by_cell(results)
    width = max((len(group[0].cell.label or "") for group in groups), default=0)
    lines = [f"{group[0].cell.label or '':{width}}  {_outcomes(group)}" for group in groups]
    return lines if len(lines) > 1 else []


def _outcomes(results: Sequence[Result]) -> str:
    counts = Counter(result.outcome for result in results)
    return ", ".join(f"{counts[outcome]} {outcome.value}" for outcome in Outcome if counts[outcome])


def totals(results: Sequence[Result], seconds: float, injected: Sequence[Result] = ()) -> str:
    line = f"{_outcomes(results)} in {seconds:.1f} s"
    leads = [cause.finding for cause in by_cause(results)]
    kinds = Counter("suppressed finding" if f.excuse else f.severity for f in leads)
    if kinds:
        line += f"; found {', '.join(counted(kinds[kind], kind) for kind in sorted(kinds))}"
    if failed := sum(result.outcome is Outcome.FAILED for result in injected):
        line += f"; {counted(failed, 'injection')} not survived"
    if status.of([*results, *injected]) is Status.NOTHING_TESTED:
        line += f": {why_untested(results)}"
    return line


def why_untested(results: Sequence[Result]) -> str:
    if any(result.not_loaded for result in results):
        return "the profiler did not load, so this is no pass"
    if any(result.subject.maybe_deadlocked for result in results):
        return status.MAYBE_DEADLOCKED
    if (idle := status.idle_cells(results)) and len(idle) < len(by_cell(results)):
        return f"nothing was tested in {listed(idle)}"
    return "nothing was tested"
