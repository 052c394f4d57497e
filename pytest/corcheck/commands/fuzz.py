"""`corcheck fuzz`: compares generated programs with and without the subject."""

import functools
import random
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from corcheck.base.errors import SetupError, signal_of
from corcheck.base.text import counted, short_path
from corcheck.commands import carry_out
from corcheck.fuzz import campaign, report
from corcheck.fuzz.campaign import Campaign, Limits
from corcheck.judge import status
from corcheck.judge.gate.review import Review
from corcheck.model import watch
from corcheck.model.result import Outcome, Result
from corcheck.reports import closing, reproduce, summary
from corcheck.reports.account import Account
from corcheck.reports.destinations import Destinations
from corcheck.reports.progress import Progress
from corcheck.reports.summary import Note
from corcheck.runtimes import dotnet, modes
from corcheck.session import arguments, context, preflight
from corcheck.session.options import Options
from corcheck.system import host

Values = Mapping[str, Any]

_USUAL_SECONDS = 60.0
_USUAL_DIRECTORY = "fuzz-failures"
_UNJUDGED = (Outcome.NOT_EXERCISED, Outcome.ERROR)


def declare(add: arguments.Add) -> None:
    arguments.declare_subject(add)
    seconds = f"start no program after S seconds ({_USUAL_SECONDS:g}, unless --programs is given)"
    add("--seconds", metavar="S", type=arguments.seconds, help=seconds)
    add("--programs", metavar="N", type=arguments.count, help="try at most N programs")
    seed = "the same seed gives the same programs (a new one each time)"
    add("--seed", dest="first_seed", metavar="N", type=arguments.seed, help=seed)
    saved = f"save each failure in DIR, as a scenario for run ({_USUAL_DIRECTORY})"
    add("-o", dest="output", metavar="DIR", type=arguments.path, help=saved)
    inside = f"look inside the profiler: all, none, or some of {', '.join(watch.FAMILIES)}"
    inside += f" (all in every fourth program; {','.join(watch.CHEAP)} in the others)"
    add("--watch", metavar="LIST", type=arguments.watch_list, help=inside)
    hang = "kill a program after S seconds (20; 200 under QEMU)"
    add("--timeout", metavar="S", type=arguments.seconds, help=hang)
    runtimes = f"{dotnet.LISTED_MAJORS}, whole versions or paths; programs take turns (10)"
    add("--runtime", metavar="LIST", default=str(dotnet.DEFAULT_MAJOR), help=runtimes)
    arguments.declare_platforms(add)
    mode = f"{', '.join(modes.SETTINGS)}; no-tiering has the JIT optimise every method"
    add("--mode", metavar="LIST", default=modes.DEFAULT, help=mode)
    add("--jobs", metavar="N", type=arguments.count, help="programs at a time (one for each core)")
    arguments.declare_reports(add)
    arguments.declare_verbose(add)


def main(values: Values) -> int:
    files = Destinations(values, "fuzz")
    return carry_out.main(files, lambda: _account(values, files))


def _account(values: Values, files: Destinations) -> tuple[Account, carry_out.Show]:
    started, options, interrupt = time.monotonic(), arguments.read_layered(values), None
    seed = values["first_seed"]
    seed = random.randrange(campaign.SEED_LIMIT) if seed is None else seed
    seconds = values["seconds"] or (None if values["programs"] else _USUAL_SECONDS)
    limits = Limits(seconds, values["programs"], options.jobs or host.cores())
    if limits.programs and limits.programs < len(options.choices):
        raise SetupError(f"--programs must be at least {len(options.choices)}, one for each cell")
    directory = _usable(Path(values["output"] or _USUAL_DIRECTORY).absolute())

    with context.opened(options, preflight.runtimes(options)) as session:
        files.claim(session.inputs())
        done = Campaign(session, seed, limits, directory)
        try:
            runtimes = list(session.runtimes.values())
            carry_out.announce(_what(limits, seed), runtimes, options, verbose=values["verbose"])
            with Progress(sys.stdout, verbose=values["verbose"]) as progress:
                progress.begin("programs", limits.programs, seconds and time.monotonic() + seconds)
                done.run(lambda: progress.update(len(done.programs), _failed(done)))
        except KeyboardInterrupt as stop:
            interrupt = signal_of(stop)

    sorting, elapsed = done.sorting(), time.monotonic() - started
    for repeat in sorting.repeats:
        repeat.remove()
    results, lines = report.results(done, sorting), report.lines(done, sorting, elapsed)
    about = {name.capitalize(): line for name, line in lines.items()}
    return Account(
        "fuzz",
        options.subject,
        results,
        128 + interrupt if interrupt else status.of(results),
        _reproducer(options),
        Review(),
        seconds=elapsed,
        facts={"fuzz": report.facts(done, sorting, seed, elapsed)},
        about={"Command": reproduce.our_command(sys.argv[1:]), "Seed": str(seed), **about},
    ), functools.partial(_show, lines=lines, verbose=values["verbose"])


def _usable(directory: Path) -> Path:
    """Refuses it now, and not when a failure has been found. It is made only then."""
    existing = next(
        each for each in (directory, *directory.parents) if each.is_symlink() or each.exists()
    )
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise SetupError(
            f"cannot save failures in {short_path(directory)}: {error.strerror}"
        ) from None
    return directory


def _reproducer(options: Options) -> reproduce.Reproduce:
    of_saved = reproduce.of_scenarios(options)

    def command(result: Result) -> str:
        if result.file:
            return of_saved(result)
        own = ["--seed", result.id.rpartition("-")[2], "--programs", "1", *result.cell.arguments]
        return reproduce.our_command(["fuzz", *options.verdict_arguments(), *own])

    return command


def _what(limits: Limits, seed: int) -> str:
    what = counted(limits.programs, "program") if limits.programs else "programs"
    return f"{what} from seed {seed}{f' for {limits.seconds:g} s' if limits.seconds else ''}"


def _failed(done: Campaign) -> int:
    return sum(each.result.needs_attention for each in done.programs)


def _show(account: Account, lines: Mapping[str, str], *, verbose: bool) -> None:
    entries, unchecked = summary.of_rules(account, verbose=verbose)
    notes = [Note(f"{name}: {line}") for name, line in lines.items()]
    # A program that failed has nothing to add to the finding that says why.
    told = [r for r in account.results if r.file or r.outcome in _UNJUDGED]
    what = "programs and saved scenarios" if "saved" in lines else "programs"
    closing.show(account, told, entries, [*notes, *unchecked], verbose=verbose, counting=what)
