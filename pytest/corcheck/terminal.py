"""A run's results for people."""

import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from corcheck import layout
from corcheck.errors import Status
from corcheck.options import Options
from corcheck.results import Outcome, Result, exit_status
from corcheck.text import indented, printable, short_path

_MARKS = {
    Outcome.PASSED: ".",
    Outcome.FAILED: "F",
    Outcome.NOT_EXERCISED: "n",
    Outcome.SKIPPED: "s",
    Outcome.ERROR: "E",
}
_MARKS_PER_LINE = 60
_NAMES_SHOWN = 4


class Progress:
    """One character for each scenario, as it ends."""

    def __init__(self, total: int) -> None:
        self.total, self.done = total, 0

    def __call__(self, result: Result) -> None:
        self.done += 1
        line_is_full = self.done % _MARKS_PER_LINE == 0 or self.done == self.total
        end = f" [{self.done}/{self.total}]\n" if line_is_full else ""
        print(_MARKS[result.outcome], end=end, flush=True)


def details(result: Result, options: Options) -> str:
    """Why a scenario did not pass; for a failure, also where its files are and how to rerun it."""
    lines = [result.explanation()]
    if result.kept and result.needs_attention:
        command = [short_path(layout.LAUNCHER), "run", short_path(Path(result.path))]
        if "/" not in command[0]:
            command[0] = f"./{command[0]}"
        lines.append(f"trace and logs: {short_path(Path(result.kept))}")
        lines.append(f"reproduce: {shlex.join(command + options.verdict_arguments())}")
    return printable("\n".join(lines))


def problems(results: Sequence[Result], options: Options) -> str:
    """Everything that did not pass, the worst last. Scenarios with one cause share an entry."""
    groups: dict[tuple[Outcome, str], list[Result]] = {}
    for result in sorted(results, key=lambda result: result.needs_attention):
        if result.outcome is not Outcome.PASSED:
            groups.setdefault((result.outcome, result.explanation()), []).append(result)

    entries = []
    for (outcome, _), group in groups.items():
        names = ", ".join(result.id for result in group[:_NAMES_SHOWN])
        if len(group) > _NAMES_SHOWN:
            names += f" and {len(group) - _NAMES_SHOWN} more"
        entries.append(
            f"\n{outcome.value.upper()} {names}\n{indented(details(group[0], options))}\n"
        )
    return "".join(entries)


def totals(results: Sequence[Result], seconds: float) -> str:
    counts = Counter(result.outcome for result in results)
    parts = [f"{counts[outcome]} {outcome.value}" for outcome in Outcome if counts[outcome]]
    line = f"{', '.join(parts)} in {seconds:.1f} s"
    if exit_status(results) is Status.NOTHING_TESTED:
        line += f": {why_untested(results)}"
    return line


def why_untested(results: Sequence[Result]) -> str:
    if any(result.not_loaded for result in results):
        return "the profiler did not load, so this is no pass"
    return "nothing was tested"
