"""`corcheck fuzz`: compares generated programs with and without the subject."""

import functools
import random
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from corcheck.base.errors import Interrupted, SetupError, signal_of
from corcheck.base.text import counted, one_line, short_path
from corcheck.fuzz import campaign, report
from corcheck.fuzz.campaign import Campaign, Limits
from corcheck.judge import status
from corcheck.judge.gate.review import Review
from corcheck.model import watch
from corcheck.model.result import Outcome, Result
from corcheck.reports import finding_text, reproduce, result_text
from corcheck.reports.account import Account
from corcheck.reports.colour import Brush
from corcheck.reports.destinations import Destinations
from corcheck.runtimes import dotnet, modes
from corcheck.session import arguments, context, preflight
from corcheck.session.options import Options
from corcheck.system import host

Values = Mapping[str, Any]

_USUAL_SECONDS = 60.0
_USUAL_DIRECTORY = "fuzz-failures"
_UNJUDGED = (Outcome.NOT_EXERCISED, Outcome.ERROR)
_SECONDS_PER_LINE = 15.0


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
    runtimes = "8, 9, 10, whole versions or paths; the programs take turns among them (10)"
    add("--runtime", metavar="LIST", default=str(dotnet.DEFAULT_MAJOR), help=runtimes)
    add("--arch", metavar="LIST", help="x64, arm64; the latter needs QEMU on x64 (this machine's)")
    mode = f"{', '.join(modes.SETTINGS)}; no-tiering has the JIT optimise every method"
    add("--mode", metavar="LIST", default=modes.DEFAULT, help=mode)
    add("--jobs", metavar="N", type=arguments.count, help="programs at a time (one for each core)")
    arguments.declare_reports(add)


def main(values: Values) -> int:
    files = Destinations(values, "fuzz")
    with files.explaining():
        account, lines = _account(values, files)
    exit_status = files.deliver(account, functools.partial(_show, lines=lines))
    if account.interrupted:
        raise Interrupted(account.status - 128)
    return exit_status


def _account(values: Values, files: Destinations) -> tuple[Account, dict[str, str]]:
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
            print(_heading(done, seed), flush=True)
            done.run(_progress(done))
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
    ), lines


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


def _heading(done: Campaign, seed: int) -> str:
    subject, limits = done.session.options.subject, done.limits
    assert subject
    tested = f"the fault {subject.fault}" if subject.fault else short_path(subject.library)
    tested = one_line(tested) if subject.arguments else "the reference"
    what = counted(limits.programs, "program") if limits.programs else "programs"
    when = f" for {limits.seconds:g} s" if limits.seconds else ""
    where = ", ".join(map(str, done.session.runtimes.values()))
    return f"{what} from seed {seed}{when}, on {where} with {tested} under the layer"


def _progress(done: Campaign) -> Callable[[], None]:
    """A whole line now and then, since CI systems kill a job that is silent."""
    started = last = time.monotonic()

    def tick() -> None:
        nonlocal last
        if (now := time.monotonic()) - last >= _SECONDS_PER_LINE:
            last, counts = now, done.counts
            tested = f"{counts.tested:,} methods tested, {counts.failed:,} failed"
            print(f"  after {now - started:.0f} s: {tested}", flush=True)

    return tick


def _show(account: Account, lines: Mapping[str, str]) -> None:
    brush = Brush(sys.stdout)
    # A program that failed has nothing to add to the finding that says why.
    told = [r for r in account.results if r.file or r.outcome in _UNJUDGED]
    entries = finding_text.describe_all(account.results, account.reproduce)
    entries += result_text.endings(told, account.reproduce)
    print("".join(f"\n{brush.entry(entry)}\n" for entry in entries))
    for name, line in lines.items():
        print(f"{name}: {one_line(line)}")
    totals = result_text.cell_lines(account.results)
    what = "programs and saved scenarios" if "saved" in lines else "programs"
    totals.append(f"{what}: {result_text.totals(account.results, account.seconds)}")
    print(*map(brush.totals, totals), sep="\n", flush=True)
