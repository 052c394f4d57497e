"""The end of a run, on the terminal. One that passes with no finding takes ten lines in all."""

import sys
from collections.abc import Sequence
from typing import TextIO

from corcheck.base.errors import Status
from corcheck.base.statuses import describe_exit
from corcheck.base.text import one_line, tell
from corcheck.judge import status
from corcheck.model.evidence import Exit
from corcheck.model.result import Outcome, Result
from corcheck.reports import coverage, finding_text, injection, reach, result_text, summary
from corcheck.reports.account import Account
from corcheck.reports.colour import Brush
from corcheck.reports.summary import Note, Worth
from corcheck.session.options import Options

_MOST_LINES = 10
_OPENING_LINES = 2  # the heading, and the progress in a log
_CONTROL_LINES = 3  # two runs, and a line to say that they show nothing
_CHEAP_WATCH = "not watched: the profiler's heap and leaks; --watch all adds them"
_UNLAYERED = "with no layer, no rule was checked: only the apps' results and endings"


def of_run(account: Account, *, verbose: bool) -> None:
    if not account.results:
        if not account.interrupted:
            tell([f"nothing was tested: {account.obstacle}"])
        return
    results = account.results
    if account.subject is None:
        entries, notes = list[str](), [Note(f"coverage: {coverage.summary(coverage.of(results))}")]
    else:
        entries, notes = summary.of_scenarios(account, verbose=verbose)
    if any(each.subject.loaded for each in results) and not reach.was_watched(results):
        notes.append(Note(_UNLAYERED))
    untold = (Outcome.PASSED, Outcome.NOT_EXERCISED) if account.subject else (Outcome.PASSED,)
    told = [each for each in results if each.needs_attention or each.outcome not in untold]
    show(account, told, entries, notes, verbose=verbose)


def show(
    account: Account,
    told: Sequence[Result],
    entries: Sequence[str],
    notes: Sequence[Note],
    *,
    verbose: bool,
    counting: str = "",
) -> None:
    """TOLD are the results whose endings are worth telling. COUNTING labels the last line."""
    if not (verbose or account.status == Status.NOTHING_TESTED):
        quiet = (Outcome.NOT_EXERCISED, Outcome.SKIPPED)
        notes = [*notes, *(note for each in quiet for note in summary.by_reason(told, each))]
        told = [each for each in told if each.needs_attention or each.outcome not in quiet]
    if verbose or account.status != Status.PASSED:
        notes = [*notes, *map(Note, result_text.cell_lines(account.results))]
    lines = _body(account, told, entries, notes, sys.stdout, _OPENING_LINES, verbose=verbose)
    last = f"{counting}: " * bool(counting) + _totals(account)
    print(*lines, Brush(sys.stdout).totals(last), sep="\n", flush=True)


def of_exec(account: Account, ended: Exit, options: Options, *, verbose: bool) -> None:
    """Standard output is the app's."""
    results = account.results
    entries, unchecked = summary.of_rules(account, verbose=verbose)
    if verbose or account.status != Status.PASSED:
        processes = list(map(Note, result_text.process_lines(results)))
    else:
        processes = [Note(line, Worth.CONTEXT) for line in result_text.processes_in_brief(results)]
    if verbose or ended.status is None or ended.stopped_with:
        processes.insert(0, Note(describe_command(ended), Worth.DETAIL))
    notes = [*processes, *summary.seen(account, verbose=verbose)]
    notes += [*summary.unused_features(account, verbose=verbose), *unchecked]
    if options.watch is None and reach.was_watched(results):
        notes.append(Note(_CHEAP_WATCH, Worth.CONTEXT))
    told = [each for each in results if each.needs_attention]
    lines_used = _CONTROL_LINES * options.control + bool(options.keep) + bool(options.injection)
    lines = _body(account, told, entries, notes, sys.stderr, lines_used, verbose=verbose)

    line, expected = Brush(sys.stderr).totals(_totals(account)), options.expected_exit
    # It need not be a finding, but a failed command must not end in a bare "passed".
    if ended.status and not ended.was_stopped:
        line += f"; the command ended with {describe_exit(ended.status)}"
        if expected != ended.shell_status:
            passed_over = expected is None and account.status == Status.PASSED
            line = (
                f"the command failed{', which needs --expect-exit to count' * passed_over}; {line}"
            )
    print(*(f"corcheck: {each}" for each in (*lines, line)), sep="\n", file=sys.stderr, flush=True)


def describe_command(ended: Exit) -> str:
    if ended.status is None:
        return "the app was killed, with its children"
    if ended.stopped_with and not ended.interrupt:
        return f"the app was told to stop, and ended with {describe_exit(ended.status)}"
    return f"the app ended with {describe_exit(ended.status)}"


def _body(
    account: Account,
    told: Sequence[Result],
    entries: Sequence[str],
    notes: Sequence[Note],
    screen: TextIO,
    lines_used: int,
    *,
    verbose: bool,
) -> list[str]:
    """Prints the entries, and gives the lines that go between them and the last."""
    findings = finding_text.describe_all(account.results, account.reproduce, verbose=verbose)
    entries = [*entries, *findings]
    entries += result_text.endings(told, account.reproduce, verbose=verbose)
    if account.swept:
        entries += injection.entries(account.swept, account.reproduce, verbose=verbose)
        notes = [*notes, *map(Note, [] if verbose else injection.brief(account.swept))]
    if entries:
        brush = Brush(screen)
        print("".join(f"\n{brush.entry(entry)}\n" for entry in entries), file=screen)
    if account.status == Status.PASSED and not verbose:
        notes = summary.within(notes, _MOST_LINES - lines_used - 1)
    return [one_line(note.text) for note in notes]


def _totals(account: Account) -> str:
    line = result_text.totals(account.results, account.seconds, account.injected)
    is_idle = account.status == Status.NOTHING_TESTED != status.of(account.everything)
    return line + ", but nothing was injected" * is_idle
