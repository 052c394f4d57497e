"""`repro gc-overload`: what a profiler's GC mask does to a web server."""

import argparse
import textwrap
from collections.abc import Callable
from pathlib import Path

from corcheck.base import outfile
from corcheck.base.errors import SetupError, Status
from corcheck.base.text import printable
from corcheck.repros.overload import account, server
from corcheck.repros.overload.experiment import GC_KINDS, Experiment
from corcheck.runtimes import packs
from corcheck.session import arguments, context, preflight
from corcheck.system import children, signals

_LIMITS = {"rate": 20_000, "seconds": 600, "objects": 100_000_000, "port": 65_530}


def declare(add: Callable[..., object]) -> None:
    arguments.declare_subject(add)
    arguments.declare_one_runtime(add)
    add("--gc", choices=GC_KINDS, help="only this kind of GC")
    add("--rate", metavar="N", type=arguments.count, default=800, help="requests a second (800)")
    add(
        "--seconds", metavar="S", type=arguments.seconds, default=15, help="load for each kind (15)"
    )
    add(
        "--objects",
        metavar="N",
        type=arguments.count,
        default=2_000_000,
        help="live ones (2000000)",
    )
    add("--port", metavar="N", type=arguments.count, help="the first of six ports (any free ones)")
    add("--html", metavar="FILE", type=arguments.path, help="write the charts")


def main(parsed: argparse.Namespace) -> Status:
    for name, most in _LIMITS.items():
        if (getattr(parsed, name) or 0) > most:
            raise SetupError(f"--{name} is at most {most:,}")
    options = arguments.read(vars(parsed))
    json_file, html = (Path(name) if name else None for name in (parsed.json, parsed.html))
    outfile.claim(json_file, html)
    preflight.require_own_system("gc-overload", parsed.one_os)
    runtime = preflight.one_runtime(parsed.one_runtime)
    preflight.require_own_system("gc-overload", runtime.platform.os)  # a path may name another
    packs.add_web_framework(runtime)

    with (
        context.opened(options, {}) as session,
        session.workspace.scratch() as scratch,
        children.adopted() as orphanage,
        signals.on_stop_signal(orphanage.kill_all),
    ):
        command = server.command_for(runtime, scratch)
        load = parsed.port or 0, parsed.rate, parsed.seconds, parsed.objects
        experiment = Experiment(
            command, runtime.major, session.trial, options.settings, scratch, *load
        )
        try:
            by_gc = {gc: experiment.run(gc) for gc in GC_KINDS if parsed.gc in (None, gc)}
        finally:
            orphanage.kill_all()

    for gc, found in by_gc.items():
        setting = f"{parsed.rate} requests a second, {parsed.objects:,} live objects"
        print(f"\n{gc} GC, {setting}, {runtime}")
        _print_table(account.latencies(found))
        _print_table(account.callbacks(found))
    paragraphs = account.conclusion(next(iter(by_gc.values())))
    print("".join(f"\n{textwrap.fill(printable(each), 100)}\n" for each in paragraphs), end="")
    if json_file:
        variants = [each.as_json() for found in by_gc.values() for each in found]
        outfile.write_json(
            json_file,
            {"variants": variants, "conclusion": paragraphs, "runtime_version": runtime.version},
        )
    if html:
        from corcheck.repros.overload import page  # Jinja2 is slow to import

        outfile.write(html, page.render(by_gc))
    return Status.PASSED


def _print_table(table: account.Table) -> None:
    print("", *account.aligned(table), sep="\n")
