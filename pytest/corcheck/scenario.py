"""Takes one check file to its result: parse, run as often as asked, judge, keep the evidence."""

import contextlib
import difflib
import hashlib
import itertools
import shutil
import time
from pathlib import Path

from corcheck import (
    api,
    app,
    checkfile,
    corpus,
    filecheck,
    layout,
    modes,
    trace,
    verdict,
    workspace,
)
from corcheck.check import Check, MalformedCheck
from corcheck.dotnet import Runtime
from corcheck.errors import SetupError, describe_os_error
from corcheck.options import Options
from corcheck.results import Outcome, Result
from corcheck.subject_runs import SubjectRuns
from corcheck.text import clipped
from corcheck.trial import LAYER_TRACE, Trial
from corcheck.workspace import Workspace

_DIFF_LINES_SHOWN = 30


def blank_result(path: Path, runtime: Runtime) -> Result:
    return Result(
        checkfile.scenario_id(path),
        str(path),
        runtime=runtime.major,
        runtime_version=runtime.version,
        arch=runtime.arch,
        mode=runtime.mode,
        cell=runtime.label,
        cell_arguments=list(runtime.arguments),
        among_cells=runtime.among_others,
    )


def run(
    path: Path, options: Options, runtime: Runtime, trial: Trial | None, space: Workspace
) -> Result:
    result = blank_result(path, runtime)
    started = time.monotonic()
    try:
        with space.scratch() as scratch:
            check = checkfile.parse(path, api.load().flags, runtime)
            if not path.is_relative_to(layout.CHECKS):  # a test of ours does that for the suite
                filecheck.validate(check, scratch)
            unmet = check.unmet_requirement(runtime)
            if unmet := unmet or _failure_under_qemu(check, options, runtime, scratch):
                result.outcome, result.reason = Outcome.SKIPPED, unmet
            else:
                if trial:
                    runs = SubjectRuns(
                        check, options, runtime, trial.on(runtime.arch), scratch, result
                    )
                    evidence = runs.run_all()
                else:
                    evidence = _ReferenceRuns(check, options, runtime, scratch, result).run_all()
                if check.for_each_shape:
                    result.shapes = _shapes_in(evidence, layered=trial is not None)
                if options.keep or result.needs_attention:
                    cell = runtime.label if runtime.among_others else ""
                    area = (options.keep or space.root) / cell / path.parent.name
                    destination = area / checkfile.scenario_name(path)
                    workspace.keep(evidence, destination)
                    result.kept = str(destination)
    except SetupError as error:
        result.outcome, result.reason = Outcome.ERROR, str(error)
    except OSError as error:
        result.outcome, result.reason = Outcome.ERROR, describe_os_error(error)
    result.seconds = round(time.monotonic() - started, 3)
    return result


def _failure_under_qemu(check: Check, options: Options, runtime: Runtime, scratch: Path) -> str:
    """The file's word is not enough for a skip: this QEMU may do better."""
    if not (runtime.emulated and check.qemu_failure):
        return ""
    failures = app.run(check, options, runtime, scratch / "bare", profiled=False).findings
    if not failures:
        return ""
    return f"fails under QEMU with no profiler ({failures[-1].message}): {check.qemu_failure}"


def _shapes_in(run: Path, *, layered: bool) -> dict[str, list[corpus.Progress]]:
    log = run / verdict.CANONICAL_LOG
    if not layered:
        return {shape: [] for shape in corpus.probed(log)}
    if not log.exists():
        with contextlib.suppress(SetupError):  # the result says so if the trace is unreadable
            trace.write_canonical(run / LAYER_TRACE, log)
    return corpus.progress(log)


class _ReferenceRuns:
    """Runs a scenario --repeat times, or until a run does not pass, and fills in the result."""

    def __init__(
        self, check: Check, options: Options, runtime: Runtime, scratch: Path, result: Result
    ) -> None:
        self.check, self.options, self.runtime = check, options, runtime
        self.scratch, self.result = scratch, result

    def run_all(self) -> Path:
        """Returns the directory of the run that best explains the result."""
        result = self.result
        first_with_log: dict[str, Path] = {}
        for number in range(1, self.options.repeat + 1):
            directory = self.scratch / str(number)
            result.runs = number
            self._run_once(directory)
            if result.outcome is not Outcome.PASSED:
                result.failed_runs = int(result.outcome is Outcome.FAILED)
                if number > 1:
                    result.reason += f"\nThat was run {number}; the earlier ones passed."
                return directory
            log = (directory / verdict.CANONICAL_LOG).read_bytes()
            digest = hashlib.sha256(log).hexdigest()
            if first_with_log.setdefault(digest, directory) != directory:
                shutil.rmtree(directory)
            result.distinct_logs = len(first_with_log)

        first, *others = first_with_log.values()
        if others and not modes.repeats(self.runtime.mode):
            return first
        if others:
            result.outcome = Outcome.FAILED
            result.reason = (
                f"{result.distinct_logs} distinct canonical logs in {result.runs} runs\n"
            )
            result.reason += _difference(first, others[0])
            shutil.copy(first / verdict.CANONICAL_LOG, others[0] / workspace.FIRST_CANONICAL_LOG)
            return others[0]
        (result.canonical_sha256,) = first_with_log
        return first

    def _run_once(self, directory: Path) -> None:
        result = self.result
        run = app.run(self.check, self.options, self.runtime, directory)
        result.app_exit = run.status
        try:
            summary = verdict.read_summary(run)
            judged = verdict.judge(self.check, run, summary, self._run_control)
        except MalformedCheck:
            raise
        except SetupError as error:  # such as a corrupt trace, which is then kept
            summary, judged = None, verdict.Verdict(Outcome.ERROR, str(error))
        result.outcome, result.reason = judged.outcome, judged.reason
        result.findings, result.checked = judged.findings, sorted(judged.checked)
        if summary:
            seen = {event for event, count in summary.events.items() if count}
            result.provoked = sorted(seen.union(result.provoked))
            for name, count in summary.invariants.items():
                result.invariants[name] = result.invariants.get(name, 0) + count

    def _run_control(self) -> app.AppRun:
        directory = self.scratch / "control"
        return app.run(self.check, self.options, self.runtime, directory, profiled=False)


def _difference(first: Path, other: Path) -> str:
    before, after = (
        (run / verdict.CANONICAL_LOG).read_text("utf-8", "replace").split("\n")
        for run in (first, other)
    )
    diff = difflib.unified_diff(
        before, after, f"run {first.name}", f"run {other.name}", n=2, lineterm=""
    )
    return "\n".join(clipped(line) for line in itertools.islice(diff, _DIFF_LINES_SHOWN))
