"""Runs a project's own app for one of its tests, and keeps the account of that test's runs."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.base.text import short_path
from corcheck.judge import layered, merging, verdict
from corcheck.launch import files, launcher
from corcheck.launch.request import Assembly
from corcheck.model.evidence import Evidence, Profiling
from corcheck.model.plan import Plan
from corcheck.model.result import Outcome, Result, Runs
from corcheck.model.subject import Settings
from corcheck.runtimes import apps
from corcheck.runtimes.dotnet import Runtime
from corcheck.session import own_check, workspace
from corcheck.session.context import Session


@dataclass(frozen=True)
class Ran:
    evidence: Evidence
    result: Result  # of all its processes
    void: str  # why it proves nothing, if so

    @property
    def trace(self) -> Path:
        return self.evidence.directory / files.LAYER_TRACE


@dataclass
class Ledger:
    session: Session
    runtime: Runtime
    scratch: Path
    blank: Result  # names the test and its cell
    runs: list[Ran] = field(default_factory=list)

    def run(
        self,
        assembly: Path,
        arguments: Sequence[str],
        settings: Settings,
        plan: Plan | None,
        timeout: float | None,
    ) -> Ran:
        if self.session.options.no_layer:
            raise SetupError("the corcheck fixture needs the layer; drop --no-layer")
        if not assembly.is_file():
            raise SetupError(f"there is no app {short_path(assembly)}; build it first")
        if timeout is not None and not 0 < timeout < float("inf"):
            raise SetupError(f"timeout takes seconds above 0, not {timeout}")
        if not all(isinstance(text, str) for pair in settings for text in pair):
            raise SetupError(f"env takes strings, not {dict(settings)}")
        if (named := apps.app_in([str(assembly)])) and named.needs_web:
            from corcheck.runtimes import packs  # its imports are slow

            packs.add_web_framework(self.runtime)
        app = Assembly(assembly, arguments, self.runtime)
        usual = self.session.launch(app, Profiling.LAYERED, plan)
        launch = dataclasses.replace(
            usual,
            settings=[*usual.settings, *settings],
            timeout=timeout * self.runtime.slowdown if timeout else usual.timeout,
        )
        evidence = launcher.run(launch, self.scratch / str(len(list(self.scratch.iterdir()))))
        results = verdict.judge(evidence, self.session.terms(self.blank))
        if plan is None:
            results = own_check.after_app(self.session.trial, results, evidence.directory)
        result = merging.merged(self.blank, [results])
        self.runs.append(ran := Ran(evidence, result, _why_void(evidence, result, plan)))

        ran.trace.unlink()
        for process in evidence.processes:
            if process.trace and process.pid == evidence.ended.pid:
                process.trace.replace(ran.trace)
        return ran

    def leave_to_test(self, ran: Ran) -> None:
        excuse = "left to the test, by check=False"
        found = tuple(
            dataclasses.replace(f, excuse=f.excuse or excuse) for f in ran.result.findings
        )
        self.runs[self.runs.index(ran)] = dataclasses.replace(
            ran, result=ran.result.but(findings=found)
        )

    def conclude(self, outcome: Outcome, reason: str) -> Result:
        """With pytest's OUTCOME. The test's files are kept if it failed, or with --keep."""
        parts = [ran.result for ran in self.runs]
        result = self.blank.but(runs=Runs(1))
        if parts:
            # The runs may be of different apps, so each keeps its own findings.
            whole = merging.merged(self.blank, [parts]).with_subject(mask=parts[-1].subject.mask)
            found = tuple(finding for part in parts for finding in part.findings)
            runs = Runs(1, 0, whole.runs.seconds, parts[-1].runs.app_exit)
            result = whole.but(findings=found, runs=runs)
        result = result.but(outcome=outcome, reason=reason)
        keep = self.session.options.keep
        if keep or result.needs_attention:
            name = "".join(c if c.isalnum() or c in "._-" else "-" for c in result.label)[-200:]
            for ran in self.runs:
                destination = self.session.workspace.fresh(keep, f"tests/{name.strip('-')}")
                workspace.keep(ran.evidence.directory, destination)
                result = result.but(kept=destination.parent)
        return result


def _why_void(evidence: Evidence, result: Result, plan: Plan | None) -> str:
    if result.outcome is Outcome.ERROR:
        return "the run cannot be judged"
    own = (each for each in evidence.processes if each.pid == evidence.ended.pid)
    if not any(layered.took_part(each.summary) for each in own):
        return "the profiler did not load"
    if plan and not result.subject.tally.injections:
        call, method = plan.arguments["call"], plan.arguments["api"]
        which = "a call" if call == "all" else f"call {call}"
        return f"nothing was injected: the profiler never made {which} of {method} that can fail"
    return ""
