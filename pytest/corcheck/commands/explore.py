"""`corcheck explore`: aims the subject at every method of some assemblies."""

import dataclasses
import functools
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from corcheck.base.errors import SetupError, Status, signal_of
from corcheck.base.text import short_path
from corcheck.commands import carry_out
from corcheck.explore import allowance, inputs, listing, names, report, survey
from corcheck.explore.batch import Batch
from corcheck.explore.survey import Entry, Explored
from corcheck.judge import status
from corcheck.judge.gate import demands
from corcheck.judge.gate.review import Review
from corcheck.model import watch
from corcheck.model.result import Outcome, Result
from corcheck.model.subject import Requirements
from corcheck.reports import closing, reproduce, summary
from corcheck.reports.account import Account
from corcheck.reports.destinations import Destinations
from corcheck.reports.progress import Progress
from corcheck.reports.summary import Note, Worth
from corcheck.runtimes import dotnet, modes
from corcheck.runtimes.dotnet import Runtime
from corcheck.session import arguments, context, preflight
from corcheck.session.context import Session
from corcheck.session.executor import Task
from corcheck.system import host

Values = Mapping[str, Any]

_START_IN_METHODS = 500  # a process takes about as long to start as these take to compile


def declare(add: arguments.Add) -> None:
    named = "a file, a directory of them, or the name of one of the framework's"
    add("paths", nargs="*", metavar="ASSEMBLY", help=named)
    add("--framework", action="store_true", help="explore the runtime's whole shared framework")
    only = "only methods like 'Ns.Type::Name*', or the one with a token like 0x06000001; may repeat"
    add("--method", metavar="PAT", action="append", default=[], help=only)
    search = "also look for dependencies in DIR; may repeat"
    add("--lib", metavar="DIR", type=arguments.path, action="append", default=[], help=search)
    arguments.declare_subject(add)
    baseline = "fail only on findings that this earlier --json report lacks"
    add("--baseline", metavar="FILE", type=arguments.path, help=baseline)
    inside = f"look inside the profiler: all, none, or some of {', '.join(watch.FAMILIES)}"
    inside += f" ({','.join(watch.CHEAP)})"
    add("--watch", metavar="LIST", type=arguments.watch_list, help=inside)
    hang = "take a method for a hang after S seconds (20; 200 under QEMU)"
    add("--timeout", metavar="S", type=arguments.seconds, help=hang)
    most = f"start no process again after N crashes; a hang counts {allowance.SLOW} (%(default)s)"
    add("--max-crashes", metavar="N", type=arguments.count, default=allowance.USUAL, help=most)
    runtimes = f"{dotnet.LISTED_MAJORS}, whole versions or paths; missing ones are fetched (10)"
    add("--runtime", metavar="LIST", default=str(dotnet.DEFAULT_MAJOR), help=runtimes)
    arguments.declare_platforms(add)
    mode = f"{', '.join(modes.SETTINGS)}; no-tiering has the JIT optimise"
    add("--mode", metavar="LIST", default=modes.DEFAULT, help=mode)
    add("--jobs", metavar="N", type=arguments.count, help="processes at a time (one for each core)")
    keep = "keep each process's trace and logs in DIR/explore/ASSEMBLY/N"
    add("--keep", metavar="DIR", type=arguments.path, help=keep)
    arguments.declare_reports(add)
    arguments.declare_verbose(add)


def main(values: Values) -> int:
    files = Destinations(values, "explore")

    def work() -> tuple[Account, carry_out.Show]:
        with tempfile.TemporaryDirectory(prefix="corcheck-") as copies:
            account, explored = _account(values, files, Path(copies))
        return account, functools.partial(_show, explored=explored, verbose=values["verbose"])

    return carry_out.main(files, work)


def _account(values: Values, files: Destinations, copies: Path) -> tuple[Account, list[Explored]]:
    started = time.monotonic()
    if not (values["paths"] or values["framework"]):
        raise SetupError("explore needs an assembly, a directory of them, or --framework")
    for directory in values["lib"]:
        if not Path(directory).is_dir():
            raise SetupError(f"--lib: {short_path(Path(directory))} is not a directory")
    options = arguments.read_layered(values)
    runtimes = preflight.runtimes(options)
    entries = [each for runtime in runtimes.values() for each in _entries(values, runtime, copies)]
    files.claim(entry.assembly.path for entry in entries)
    _refuse_idle_patterns(values["method"], entries)

    def offered() -> list[dict[str, object]]:
        once = {entry.assembly.path: entry for entry in entries if entry.offered}.values()
        return [listing.target(each.assembly, method) for each in once for method in each.offered]

    with context.opened(options, runtimes, offered=offered) as session:
        files.claim(session.inputs())
        explored, interrupt = _explore(session, entries, values)

    # Only all of an assembly's methods show that a finding has gone, or that none is rewritten.
    results = [each.result for each in explored]
    whole = [] if values["method"] else [e.result for e in explored if not e.record.left]
    if not (values["method"] or interrupt):
        results = [demands.of_scenario(each, Requirements(), session.baseline) for each in results]
    libraries = [str(each) for each in _directories(values, [e.assembly.path for e in entries])]
    causes = report.causes(explored, interrupted=bool(interrupt))
    return Account(
        "explore",
        options.subject,
        results,
        128 + interrupt if interrupt else status.of(results),
        report.reproducer(explored, options, values["method"], libraries),
        Review() if interrupt else session.review(whole),
        seconds=time.monotonic() - started,
        facts=report.facts(explored),
        about={
            "Command": reproduce.our_command(sys.argv[1:]),
            "Methods": report.headline(explored),
            **{key.capitalize(): "; ".join(map(str.strip, rows)) for key, rows in causes.items()},
        },
    ), explored


def _refuse_idle_patterns(patterns: Sequence[str], entries: Sequence[Entry]) -> None:
    """If there are only files that cannot be read, their causes say more."""
    methods = [method for entry in entries for method in entry.methods]
    used = names.matching(patterns, methods)
    idle = next((each for each in patterns if each not in used), None)
    if idle is not None and (methods or not entries):
        raise SetupError(f"no method of these assemblies matches --method {idle}")


def _directories(values: Values, files: Sequence[Path]) -> list[Path]:
    """Where any of the assemblies may have its dependencies."""
    return list(dict.fromkeys([*map(Path, values["lib"]), *(file.parent for file in files)]))


def _entries(values: Values, runtime: Runtime, copies: Path) -> list[Entry]:
    words = [*values["paths"], *[str(runtime.framework)] * values["framework"]]
    files, mistakes = inputs.find(words, runtime)
    directories = [*_directories(values, files), *inputs.aspnet(runtime)]
    assemblies = [*listing.read(files, runtime, directories, copies), *mistakes]
    blanks, patterns = survey.blanks([each.path for each in assemblies], runtime), values["method"]
    entries = [
        Entry(blank, runtime, assembly, assembly.methods, is_mistake=number >= len(files))
        for number, (blank, assembly) in enumerate(zip(blanks, assemblies, strict=True))
    ]
    if not patterns:
        return entries
    narrowed = (
        dataclasses.replace(e, methods=[m for m in e.methods if names.is_chosen(m, patterns)])
        for e in entries
    )
    return [entry for entry in narrowed if entry.methods or entry.assembly.obstacle]


def _explore(
    session: Session, entries: Sequence[Entry], values: Values
) -> tuple[list[Explored], int | None]:
    """Also returns the signal that cut it short, if one did."""
    shared, interrupt = session.workspace.shared(), None
    allowed = allowance.Allowance(shared, values["max_crashes"])
    batches = [list(entry.batches(shared / str(n))) for n, entry in enumerate(entries)]
    # The largest go first, so that no worker is left alone with one at the end.
    ordered = sorted((each for own in batches for each in own), key=lambda b: -len(b.methods))
    tasks = [Task(each.blank, functools.partial(each.run, session, allowed)) for each in ordered]
    results: list[Result] = []
    try:
        if tasks:
            runtimes, options = list(session.runtimes.values()), session.options
            carry_out.announce(report.what(entries), runtimes, options, verbose=values["verbose"])
            jobs, weigh = options.jobs or host.cores(), _scale(ordered)
            with Progress(sys.stdout, verbose=values["verbose"]) as progress:
                carry_out.with_progress(tasks, jobs, progress, "batches", results, weigh=weigh)
    except KeyboardInterrupt as stop:
        interrupt = signal_of(stop)
    errors = [each for each in results if each.outcome is Outcome.ERROR and each.reason]
    return [
        survey.concluded(
            entry,
            [each.record(session) for each in own],
            [each for each in errors if each.label == entry.blank.label],
        )
        for entry, own in zip(entries, batches, strict=True)
    ], interrupt


def _scale(batches: Sequence[Batch]) -> Callable[[Result], float]:
    """A result names only its assembly, so all the batches of one weigh the same."""
    sizes: dict[str, list[int]] = {}
    for batch in batches:
        sizes.setdefault(batch.blank.label, []).append(len(batch.methods) + _START_IN_METHODS)
    return lambda result: statistics.fmean(sizes[result.label])


def _show(account: Account, explored: Sequence[Explored], *, verbose: bool) -> None:
    entries, unchecked = summary.of_rules(account, verbose=verbose)
    causes = report.causes(explored, interrupted=account.interrupted)
    if verbose or account.status != Status.PASSED:
        notes = [Note(line) for key, rows in causes.items() for line in (f"{key}:", *rows)]
    else:
        notes = [Note(line, Worth.CONTEXT) for line in report.in_brief(causes)]
    notes = [Note(f"methods: {report.headline(explored)}"), *notes, *unchecked]
    told = [each for each in account.results if each.outcome is not Outcome.PASSED]
    closing.show(account, told, entries, notes, verbose=verbose, counting="assemblies")
