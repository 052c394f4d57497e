"""Runs a scenario's app once, and reads what it says of itself."""

import os
from dataclasses import dataclass
from pathlib import Path

from corcheck import environment, layout, loading, process, rules
from corcheck.check import Check, MalformedCheck
from corcheck.dotnet import Runtime
from corcheck.findings import Finding
from corcheck.options import Options
from corcheck.text import clipped, describe_exit
from corcheck.trial import Mode, Trial

# The files of one run, in a directory of its own.
TRACE = "trace"
OUTPUT = "output.log"
RESULT = "result.log"

_MAX_RESULT_BYTES = 1 << 20
_FAILURES_SHOWN = 3
_OUTPUT_LINES_SHOWN = 6


@dataclass(frozen=True)
class AppRun:
    directory: Path
    ended: process.Exit
    expectations: int | None  # None if the app did not reach its end
    findings: list[Finding]  # how it differs from a good run
    unready: str | None  # what the app waited for in vain, before the scenario
    variables: dict[str, str]
    refusal: int = 0  # the HRESULT of an attach that failed
    undetached: str | None = None  # a detach that the app waited for in vain

    @property
    def status(self) -> int | None:
        return self.ended.status

    @property
    def trace(self) -> Path:
        return self.directory / TRACE

    def last_output(self) -> str:
        return last_output(self.directory)


def last_output(directory: Path) -> str:
    with (directory / OUTPUT).open("rb") as stream:
        stream.seek(max(0, stream.seek(0, os.SEEK_END) - 4096))
        lines = stream.read().decode(errors="replace").strip().split("\n")
    return "\n".join(clipped(line) for line in lines[-_OUTPUT_LINES_SHOWN:])


def run(
    check: Check, options: Options, runtime: Runtime, directory: Path, *, profiled: bool = True
) -> AppRun:
    """With the reference, or with no profiler."""
    variables = _variables(directory, runtime)
    if profiled:
        variables |= environment.activation(
            layout.REFERENCE, directory / TRACE, check.mask, runtime.arch
        )
        variables |= {"CORCHECK_DETACH": loading.OWN_DETACH, "CORCHECK_DETACH_LEAVES_NOTHING": "1"}
    variables = environment.overridden(variables, [*check.settings, *options.settings])
    if profiled:
        variables = loaded(variables, check, runtime.arch, directory, attach=check.attaches > 0)
    else:
        variables["CORECLR_ENABLE_PROFILING"] = "0"
    return _run(check, options, runtime, directory, variables, options.time_limit(runtime))


def run_subject(
    check: Check, options: Options, runtime: Runtime, directory: Path, trial: Trial, mode: Mode
) -> AppRun:
    base = _variables(directory, runtime) | environment.recording(directory / TRACE, check.mask)
    base["CORCHECK_REJIT_WAIT"] = str(
        runtime.slowdown
    )  # seconds for which the corpus waits for a ReJIT
    if mode is Mode.LAYERED:
        base["CORCHECK_LAYER_LOG"] = "1"
    base = environment.overridden(base, check.settings)
    variables = trial.on(runtime.arch).variables(base, options.settings, mode, directory)
    # Only a profiler that attached is asked to go: at start-up it may have done the irreversible.
    if mode is Mode.BARE or not check.attaches:
        variables.pop("CORCHECK_DETACH", None)
    if mode is not Mode.BARE:
        variables = loaded(variables, check, runtime.arch, directory, attach=trial.attach)
    timeout = options.time_limit(runtime) + trial.extra_seconds
    return _run(check, options, runtime, directory, variables, timeout)


def loaded(
    variables: dict[str, str], check: Check, arch: str, directory: Path, *, attach: bool
) -> dict[str, str]:
    """From the VARIABLES of a plain start-up. The app must run in DIRECTORY."""
    if check.companion:
        variables = variables | loading.companion(check.companion, check.mask, arch, directory)
    if attach:
        variables = loading.self_attached(variables, directory, first=not check.attaches)
    return variables


def _variables(directory: Path, runtime: Runtime) -> dict[str, str]:
    directory.mkdir()
    variables = environment.for_scenario(os.environ) | runtime.variables
    return variables | {"CORCHECK_RESULT": str(directory / RESULT)}


def _run(
    check: Check,
    options: Options,
    runtime: Runtime,
    directory: Path,
    variables: dict[str, str],
    timeout: float,
) -> AppRun:
    command = runtime.command(layout.built(layout.RUNNER), check.app)
    if "CORCHECK_DETACH" in variables:
        patience = loading.seconds(variables, "CORCHECK_DETACH_TIMEOUT", loading.DETACH_TIMEOUT)
        variables = variables | {"CORCHECK_DETACH_TIMEOUT": repr(patience)}
        timeout += 0 if options.timeout else min(check.attaches, 5) * patience
    ended = process.run_isolated(
        command, variables, directory / OUTPUT, timeout, core_dump=options.abort_on_finding
    )
    failures, expectations, notes = _read_result(check, directory / RESULT)
    findings = _compare(check, timeout, ended.status, failures, expectations)
    unready, undetached = notes.get("unready"), notes.get("undetached")
    refusal = int(notes.get("unattached", "0"), 16)
    return AppRun(directory, ended, expectations, findings, unready, variables, refusal, undetached)


def _read_result(check: Check, path: Path) -> tuple[list[str], int | None, dict[str, str]]:
    failures, expectations, notes = [], None, {}
    if path.exists():
        with path.open("rb") as stream:
            lines = stream.read(_MAX_RESULT_BYTES).decode(errors="replace").split("\n")
        for kind, _, rest in (line.partition(" ") for line in lines):
            if kind == "unknown":
                raise MalformedCheck(check.path, check.app_line, rest)
            if kind == "failed":
                failures.append(clipped(rest, 400))
            elif kind in ("unready", "unattached", "undetached"):
                notes[kind] = clipped(rest, 400)
            elif kind == "finished" and rest.isdecimal():
                expectations = int(rest)
    return failures, expectations, notes


def _compare(
    check: Check,
    timeout: float,
    status: int | None,
    failures: list[str],
    expectations: int | None,
) -> list[Finding]:
    findings = []
    if failures:
        shown = failures[:_FAILURES_SHOWN]
        if len(failures) > len(shown):
            shown.append(f"and {len(failures) - len(shown)} more")
        findings.append(Finding(rules.APP_WRONG_RESULT.id, "\n".join(shown)))

    if status is None:
        return [*findings, hang(timeout)]
    if status < 0 and (status != check.exit_status or expectations is None):
        return [*findings, crash(status)]
    ended = f"the app ended with {describe_exit(status)}"
    if not findings and expectations is None:
        return [Finding(rules.APP_WRONG_RESULT.id, f"{ended} before it had finished")]
    if not findings and status != check.exit_status:
        expected = describe_exit(check.exit_status)
        return [Finding(rules.APP_WRONG_RESULT.id, f"{ended}, expected {expected}")]
    return findings


def hang(timeout: float) -> Finding:
    return Finding(rules.APP_HANG.id, f"the app was still running after {timeout:g} s")


def crash(status: int) -> Finding:
    return Finding(rules.APP_CRASH.id, f"the app died of {describe_exit(status)}")
