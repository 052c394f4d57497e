"""Runs a project's own app for one of its tests, and keeps the account of that test's runs."""

import dataclasses
import os
import shlex
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from corcheck import (
    app,
    census,
    environment,
    events,
    findings,
    layout,
    process,
    tally,
    users_command,
    workspace,
)
from corcheck.dotnet import Runtime
from corcheck.errors import SetupError
from corcheck.exec_verdict import Execution, Judge
from corcheck.plans import Plan
from corcheck.results import Outcome, Result
from corcheck.session import Context
from corcheck.text import short_path
from corcheck.trial import LAYER_TRACE, Mode, Trial

Settings = Sequence[tuple[str, str]]


@dataclass
class Ran:
    directory: Path
    result: Result  # of all its processes
    void: str  # why it proves nothing, if so

    @property
    def trace(self) -> Path:
        return self.directory / LAYER_TRACE


@dataclass
class Ledger:
    context: Context
    runtime: Runtime
    trial: Trial
    scratch: Path
    blank: Result  # names the test and its cell
    runs: list[Ran] = field(default_factory=list)

    def leave_to_test(self, ran: Ran) -> None:
        excuse = "left to the test, by check=False"
        found = [dataclasses.replace(f, excuse=f.excuse or excuse) for f in ran.result.findings]
        self.runs[self.runs.index(ran)] = dataclasses.replace(
            ran, result=dataclasses.replace(ran.result, findings=found)
        )

    def conclude(self, outcome: Outcome, reason: str) -> Result:
        """The test's result. Its files are kept if it failed, or with --keep."""
        results = [ran.result for ran in self.runs]
        result = dataclasses.replace(
            self.blank,
            outcome=outcome,
            reason=reason,
            findings=[finding for each in results for finding in each.findings],
            seconds=round(sum(each.seconds for each in results), 3),
            app_exit=results[-1].app_exit if results else None,
            runs=1,
            loaded=any(each.loaded for each in results),
            mask=results[-1].mask if results else None,
            counters=tally.combined(each.counters for each in results),
        )
        keep = self.context.options.keep
        if keep or result.needs_attention:
            name = "".join(c if c.isalnum() or c in "._-" else "-" for c in result.label)[-200:]
            for ran in self.runs:
                destination = self.context.workspace.fresh(keep, f"tests/{name.strip('-')}")
                workspace.keep(ran.directory, destination)
                result.kept = str(destination.parent)
        return result


def run(
    ledger: Ledger,
    assembly: Path,
    arguments: Sequence[str],
    settings: Settings,
    plan: Plan | None,
    timeout: float | None,
) -> Ran:
    if not assembly.is_file():
        raise SetupError(f"there is no app {short_path(assembly)}; build it first")
    if timeout is not None and not 0 < timeout < float("inf"):
        raise SetupError(f"timeout takes seconds above 0, not {timeout}")
    if not all(isinstance(text, str) for pair in settings for text in pair):
        raise SetupError(f"env takes strings, not {dict(settings)}")
    runtime, options = ledger.runtime, ledger.context.options
    trial = dataclasses.replace(ledger.trial, plan=plan)
    limit = timeout * runtime.slowdown if timeout else options.time_limit(runtime)
    (directory := ledger.scratch / str(len(list(ledger.scratch.iterdir())))).mkdir()
    variables = _variables(trial, runtime, [*options.settings, *settings], directory)
    # With the plain name taken, every process names its trace by its ID.
    (directory / LAYER_TRACE).touch()

    words, started = runtime.command(assembly, *arguments), time.monotonic()
    ended = process.run_isolated(
        words,
        variables,
        directory / app.OUTPUT,
        limit,
        core_dump=options.abort_on_finding,
        directory=Path.cwd(),
    )
    seconds = time.monotonic() - started
    members = census.Census(directory, f"{LAYER_TRACE}.pid").members()
    execution = Execution(
        trial, shlex.join(words), ended, limit, seconds, members, directory, frozenset(), variables
    )
    results = Judge(execution, None, compared=False).under_layer()
    (directory / LAYER_TRACE).unlink()
    if own := [member.file for member in members if member.pid == ended.pid]:
        own[-1].rename(directory / LAYER_TRACE)

    result = _as_one(ledger, results, ended, seconds)
    ledger.runs.append(Ran(directory, result, _why_void(results, ended.pid, plan)))
    return ledger.runs[-1]


def _variables(
    trial: Trial, runtime: Runtime, settings: Settings, directory: Path
) -> dict[str, str]:
    base = environment.for_scenario(os.environ) | runtime.variables
    base["CORCHECK_LAYER_LOG"] = "1"
    if trial.subject.fault or trial.subject.clsid == layout.REFERENCE.clsid:
        base |= environment.recording(
            directory / app.TRACE, events.mask(events.parse(events.DEFAULT))
        )
    variables = trial.variables(base, settings, Mode.LAYERED, directory)
    if not runtime.emulated:  # QEMU itself would get it, and runs no child of the app's
        ours = users_command.preloadable(layout.INHERIT, directory)
        variables["LD_PRELOAD"] = ":".join(filter(None, (variables.get("LD_PRELOAD"), ours)))
    return variables


def _as_one(
    ledger: Ledger, results: Sequence[Result], ended: process.Exit, seconds: float
) -> Result:
    found = findings.across_runs([[finding for each in results for finding in each.findings]])
    # Suppressions and the baseline go by the test's name.
    plain = [dataclasses.replace(each, excuse="", suppression=None) for each in found]
    found = [ledger.trial.excused(finding, ledger.blank) for finding in plain]
    if any(finding.fails for finding in found):
        outcome = Outcome.FAILED
    elif any(each.outcome in (Outcome.PASSED, Outcome.FAILED) for each in results):
        outcome = Outcome.PASSED
    else:
        outcome = Outcome.NOT_EXERCISED
    return dataclasses.replace(
        ledger.blank,
        outcome=outcome,
        reason="\n".join(dict.fromkeys(each.reason for each in results if each.reason)),
        findings=found,
        seconds=seconds,
        app_exit=ended.status,
        runs=1,
        loaded=any(each.loaded for each in results),
        mask=next((each.mask for each in results if each.pid == ended.pid), None),
        counters=tally.combined(each.counters for each in results),
    )


def _why_void(results: Sequence[Result], pid: int, plan: Plan | None) -> str:
    if any(each.outcome is Outcome.ERROR for each in results):
        return "the run cannot be judged"
    own = [each for each in results if each.pid == pid]
    # A call that was made to fail proves the load, though Initialize may then give up.
    if not any(each.loaded or _strikes(each) for each in own):
        return "the profiler did not load"
    if plan and not any(map(_strikes, results)):
        call, method = plan.arguments["call"], plan.arguments["api"]
        which = "a call" if call == "all" else f"call {call}"
        return f"nothing was injected: the profiler never made {which} of {method} that can fail"
    return ""


def _strikes(result: Result) -> int:
    return sum(c["calls"] for label, c in result.counters.items() if label.startswith("injected "))
