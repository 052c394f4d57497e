"""`repro gc-overload`: what a profiler's GC mask does to a web server."""

import argparse
import tempfile
import textwrap
from collections.abc import Callable
from pathlib import Path

from corcheck import children, dotnet, options, output, process
from corcheck.errors import SetupError, Status
from corcheck.repros.overload import account, server
from corcheck.repros.overload.experiment import GC_KINDS, Experiment
from corcheck.text import printable
from corcheck.trial import Trial

_LIMITS = {"rate": 20_000, "seconds": 600, "objects": 100_000_000, "port": 65_530}


def declare(add: Callable[..., object]) -> None:
    options.declare_subject(add)
    add("--gc", choices=GC_KINDS, help="only this kind of GC")
    add("--rate", metavar="N", type=options.count, default=800, help="requests a second (800)")
    add("--seconds", metavar="S", type=options.seconds, default=15, help="load for each kind (15)")
    add("--objects", metavar="N", type=options.count, default=2_000_000, help="live ones (2000000)")
    add("--port", metavar="N", type=options.count, help="the first of five ports (any free ones)")
    add("--html", metavar="FILE", type=options.path, help="write the charts")


def main(arguments: argparse.Namespace) -> Status:
    for name, most in _LIMITS.items():
        if (getattr(arguments, name) or 0) > most:
            raise SetupError(f"--{name} is at most {most:,}")
    arguments.corcheck_baseline, arguments.corcheck_abort = None, False
    arguments.corcheck_attach = False
    chosen = options.read_subject(arguments)
    command = server.command_for(dotnet.find())
    json_file, html = (Path(name) if name else None for name in (arguments.json, arguments.html))
    output.claim(json_file, html)

    with (
        tempfile.TemporaryDirectory(prefix="corcheck-", ignore_cleanup_errors=True) as scratch,
        children.adopted() as orphanage,
        process.on_stop_signal(lambda _: orphanage.kill_all()),
    ):
        trial = Trial.prepare(chosen, Path(scratch))
        load = arguments.port or 0, arguments.rate, arguments.seconds, arguments.objects
        experiment = Experiment(command, trial, chosen.settings, Path(scratch), *load)
        try:
            by_gc = {gc: experiment.run(gc) for gc in GC_KINDS if arguments.gc in (None, gc)}
        finally:
            orphanage.kill_all()

    for gc, found in by_gc.items():
        print(f"\n{gc} GC, {arguments.rate} requests a second, {arguments.objects:,} live objects")
        _print_table(account.latencies(found))
        _print_table(account.callbacks(found))
    paragraphs = account.conclusion(next(iter(by_gc.values())))
    print("".join(f"\n{textwrap.fill(printable(each), 100)}\n" for each in paragraphs), end="")
    if json_file:
        variants = [each.as_json() for found in by_gc.values() for each in found]
        output.write_json(json_file, {"variants": variants, "conclusion": paragraphs})
    if html:
        from corcheck.repros.overload import page  # only a page needs Jinja2

        output.write(html, page.render(by_gc))
    return Status.PASSED


def _print_table(table: account.Table) -> None:
    rows = [table[0], *table[1]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print()
    for first, *rest in rows:
        cells = (cell.rjust(width) for cell, width in zip(rest, widths[1:], strict=True))
        print("  ".join([first.ljust(widths[0]), *cells]))
