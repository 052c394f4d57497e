"""`corcheck overhead`: what a profiler costs, and whether that is within its budget."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from corcheck.base import outfile
from corcheck.base.errors import SetupError, Status, cause_of, signal_of
from corcheck.base.text import tell
from corcheck.launch import sanitizing
from corcheck.model.budget import Budget
from corcheck.overhead import hosts, outcome, report
from corcheck.overhead.command import Finite
from corcheck.overhead.experiment import Experiment
from corcheck.overhead.outcome import Outcome
from corcheck.overhead.runs import Spoilt, Workload
from corcheck.overhead.served import Served
from corcheck.reports.destinations import UNFINISHED
from corcheck.runtimes import dotnet, matrix, modes, packs
from corcheck.session import arguments, context, preflight
from corcheck.session.options import Options
from corcheck.subjects import targets
from corcheck.system import host

_USUAL_SECONDS = 1.0
_LIMITS = {"rounds": 1000, "seconds": 600, "rate": 20_000}


def declare(add: Callable[..., object]) -> None:
    arguments.declare_subject(add)
    rounds = "pairs of runs, at least 2 (6 to 40: as many as take about 75 s)"
    add("--rounds", metavar="N", type=arguments.count, help=rounds)
    seconds = f"for a server: the length of each load ({_USUAL_SECONDS:g})"
    add("--seconds", metavar="S", type=arguments.seconds, help=seconds)
    rate = "for a server: requests a second while latency is measured (1000, or fewer)"
    add("--rate", metavar="N", type=arguments.count, help=rate)
    add("--url", metavar="URL", help="COMMAND is a web server; load this address on loopback")
    expected = "COMMAND ends with this status when all is well (0)"
    add("--expect-exit", metavar="N", type=arguments.status, help=expected)
    timeout = "the longest wait for a command's end, or a server's start or answer"
    add("--timeout", metavar="S", type=arguments.seconds, help=timeout)
    versions = f"{dotnet.LISTED_MAJORS}, a whole version or a path ({dotnet.DEFAULT_MAJOR})"
    runtime = f"for corcheck's server: {versions}"
    add("--runtime", metavar="ONE", dest="one_runtime", help=runtime)
    add("--os", metavar="NAME", dest="one_os", help="only this machine's can be measured")
    add("--mode", metavar="ONE", help=f"for corcheck's server: {', '.join(modes.SETTINGS)}")
    add("--no-budget", action="store_true", help="only measure; ignore the config's [budget]")
    add("--json", metavar="FILE", type=arguments.path, help="write the results as JSON")
    add("--html", metavar="FILE", type=arguments.path, help="write the results as charts")


def main(values: Mapping[str, Any]) -> int:
    _refuse_misplaced(values)
    preflight.require_own_system("overhead", values["one_os"])
    options = arguments.read(values)
    if options.subject is None:
        raise SetupError("overhead needs a profiler: --profiler and --clsid, --config or --fault")
    workload, offered = _workload(values, options)
    budgets = () if values["no_budget"] else options.subject.budgets
    for budget in budgets:
        if reason := workload.unmeasurable.get(budget.figure.key):
            raise SetupError(
                f"{budget.where}: budget.{budget.figure.key} cannot be measured: {reason}"
                " (--no-budget ignores the budgets)"
            )

    with context.opened(options, {}, offered=offered) as session:
        files = [arguments.optional_path(values[name]) for name in ("json", "html")]
        named = [arguments.optional_path(values["config"]), *outfile.named_by(values["command"])]
        outfile.claim(*files, inputs=[*named, *session.inputs()])
        _write(Outcome(workload.title, Status.ERROR, UNFINISHED), *map(_on_disk, files))
        try:
            found = _measure(session, workload, values["rounds"], budgets)
        except Spoilt as error:
            tell([str(error)])
            _write(Outcome(workload.title, error.status, str(error)), *files)
            return error.status
        except (SetupError, OSError) as error:
            _write(Outcome(workload.title, Status.ERROR, cause_of(error)), *files)
            raise
        except KeyboardInterrupt as interrupt:
            _write(Outcome(workload.title, 128 + signal_of(interrupt), "interrupted"), *files)
            raise
    try:
        _write(found, *files)
    finally:
        print(*report.lines(found), sep="\n")
    return found.status


def _refuse_misplaced(values: Mapping[str, Any]) -> None:
    for name, most in _LIMITS.items():
        if (values[name] or 0) > most:
            raise SetupError(f"--{name} is at most {most:,}")
    if values["rounds"] == 1:
        raise SetupError("--rounds is at least 2, since one round says nothing of the noise")
    has_url = values["url"] is not None
    is_finite = bool(values["command"]) and not has_url
    of_server, of_ours = (
        "is for a server; give --url",
        "is for corcheck's own server, not a command",
    )
    misplaced = {
        "--url needs the command that starts the server": not values["command"] and has_url,
        "--expect-exit is for a command that ends": not is_finite and values["expect_exit"],
        f"--seconds {of_server}": is_finite and values["seconds"],
        f"--rate {of_server}": is_finite and values["rate"],
        f"--runtime {of_ours}": values["command"] and values["one_runtime"],
        f"--mode {of_ours}": values["command"] and values["mode"],
    }
    for problem in (problem for problem, is_so in misplaced.items() if is_so):
        raise SetupError(problem)


def _workload(values: Mapping[str, Any], options: Options) -> tuple[Workload, targets.Offer]:
    words, load = values["command"], (values["seconds"] or _USUAL_SECONDS, values["rate"])
    if not words:
        own = hosts.BuiltIn(_runtime(values, options), options.timeout)
        return Served(own, *load), own.targets
    if values["url"] is None:
        return Finite(words, values["expect_exit"] or 0, options.timeout), targets.compute
    users = hosts.Users(words, hosts.Url.parse(values["url"]), options.timeout)
    return Served(users, *load), targets.compute


def _runtime(values: Mapping[str, Any], options: Options) -> dotnet.Runtime:
    wanted = values["one_runtime"] or str(dotnet.DEFAULT_MAJOR)
    cell, *others = matrix.choices(wanted, None, values["mode"] or modes.DEFAULT)
    preflight.require_own_system("overhead", cell.platform.os)
    if others:
        raise SetupError("overhead measures one --runtime in one --mode; run them one by one")
    if cell.platform.arch != host.arch():
        raise SetupError(
            f"--runtime {wanted} is for {cell.platform.arch}, and times under QEMU mean nothing"
        )
    runtime = preflight.runtimes(dataclasses.replace(options, choices=[cell]))[cell.label]
    packs.add_web_framework(runtime)
    return runtime


def _measure(
    session: context.Session, workload: Workload, rounds: int | None, budgets: Sequence[Budget]
) -> Outcome:
    assert session.trial
    with session.workspace.scratch() as scratch:
        if sanitizing.build_for(session.trial, host.platform(), session.options.settings, scratch):
            raise SetupError("the profiler is built with a sanitizer; measure a build without one")
    found = Experiment(session, workload).run(rounds)
    rate = workload.rate if isinstance(workload, Served) else None
    return outcome.of(workload.title, found, workload.unmeasurable, budgets, rate)


def _on_disk(path: Path | None) -> Path | None:
    """A pipe must get only the last report."""
    return path if path and outfile.is_replaceable(path) else None


def _write(found: Outcome, json_file: Path | None, html: Path | None) -> None:
    if json_file:
        outfile.write_json(json_file, report.as_json(found))
    if html:
        from corcheck.overhead import page  # Jinja2 is slow to import

        outfile.write(html, page.render(found))
