"""Doctor's evidence: a real run of a tiny app, with the layer standing in for the library."""

import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.base.statuses import describe_exit
from corcheck.base.text import clipped
from corcheck.launch import identities
from corcheck.model.evidence import Exit
from corcheck.model.sanitizer import Sanitized
from corcheck.model.summary import Summary
from corcheck.product import layout
from corcheck.runtimes import windows
from corcheck.runtimes.dotnet import Runtime
from corcheck.runtimes.lookup import CLSID, ENABLE
from corcheck.sanitizers import build
from corcheck.sanitizers import process as sanitizing
from corcheck.subjects.cause import Cause
from corcheck.system import files, linker, process
from corcheck.traces import summaries

_TAIL_BYTES = 1 << 16


@dataclass(frozen=True)
class Run:
    ended: Exit
    summary: Summary | None  # None if the runtime never opened the layer
    output: str
    facts: list[tuple[str, str]]  # the runner's result file
    sanitized: Sanitized | None = None

    @property
    def loaded(self) -> bool:
        return self.summary is not None and self.summary.ready

    @property
    def unready(self) -> str | None:
        return dict(self.facts).get("unready")

    @property
    def survived(self) -> bool:
        return bool(self.unready) or (self.ended.status == 0 and "finished" in dict(self.facts))

    @property
    def last_output(self) -> str:
        return " | ".join(clipped(line) for line in self.output.strip().split("\n")[-4:])


@dataclass(frozen=True)
class Probe:
    runtime: Runtime
    scratch: Path
    timeout: float

    def run(self, variables: Mapping[str, str], library: Path | None, *, work: bool = False) -> Run:
        """Changes nothing that decides the load but the path. With no LIBRARY, a control run.

        With WORK, the app gives the profiler something to do, and the facts describe the profiler.
        """
        directory = Path(tempfile.mkdtemp(dir=self.scratch))
        result, log, record = directory / "result", directory / "output", directory / "trace"
        changes, lookup = {"CORCHECK_RESULT": str(result)}, self.runtime.lookup
        description = directory / "description"
        changes |= {"CORCHECK_DESCRIPTION": str(description)} if work else {}
        if variables.get("CORCHECK_TRACE"):
            changes["CORCHECK_TRACE"] = str(directory / "subject-trace")
        if library:
            layer = str(layout.for_platform(layout.LAYER, self.runtime.platform))
            changes |= {
                lookup.path_name(variables): layer,
                "CORCHECK_LAYER": layer,
                "CORCHECK_SUBJECT": str(library),
                "CORCHECK_LAYER_TRACE": str(record),
            }
        else:
            changes[lookup.name(variables, ENABLE)] = "0"
        command = self.runtime.command(layout.built(layout.RUNNER), "--probe")
        variables, platform = {**variables, **changes}, self.runtime.platform
        if built := library and build.of(library, platform, variables):
            variables = sanitizing.variables(built, variables, platform, directory)
        given = windows.variables(platform, variables, os.environ)
        with identities.witnessed(platform) as (added, known):
            ended = known(
                process.run_isolated(command, given | added, log, self.timeout, Path.cwd())
            )
        told = files.tail(description, _TAIL_BYTES) + files.tail(result, _TAIL_BYTES)
        facts = [line.partition(" ")[::2] for line in told.split("\n")]
        summary = summaries.read(record) if record.exists() else None
        said = (
            sanitizing.read(built, directory, ended.pid, ended.status, loaded=True)
            if built
            else None
        )
        if said and said.trouble:
            raise SetupError(said.trouble)
        return Run(ended, summary, files.tail(log, _TAIL_BYTES), facts, said)

    def explain(self, run: Run, variables: Mapping[str, str]) -> list[Cause]:
        """What RUN itself shows to be wrong. After a good load, findings are for `run`."""
        went_well, system = run.loaded and run.survived, self.runtime.platform.os
        causes = [
            Cause(finding.rule.id, finding.message, finding.rule.special_fix_under(system))
            for finding in (run.summary.findings if run.summary else ())
            if finding.severity == "error" and not went_well
        ]
        if run.sanitized and run.sanitized.ended_it:
            for each in run.sanitized.findings:
                causes.append(Cause(each.rule.id, f"{each.message}\nat {each.stack[0]}"))
        elif not (run.survived or _died_of_import(run, causes)):
            causes.append(self._death(run, variables))
        elif run.summary is None and self.runtime.platform.preloads:
            causes += _injections(run, variables, self.runtime)
        return causes

    def _death(self, run: Run, variables: Mapping[str, str]) -> Cause:
        lookup = linker.lookup_failure(run.output) if run.ended.loader_failed else None
        if lookup and lookup.symbol:
            message = f"the app ended at the first call of {lookup.symbol}, which nothing defines"
            return Cause("load.unresolved-symbol", message)
        control = self.run(variables, None)
        if not control.survived:
            problem = f"even with no profiler, a tiny app {self._ending(control)} here"
            raise SetupError(f"{problem}: {control.last_output or 'it printed nothing'}")
        message = f"the app {self._ending(run)}, but passes with no profiler"
        if run.summary:
            message += f"\n{run.summary.describe_in_progress()}"
        if run.last_output:
            message += f"\nits output: {run.last_output}"
        if not run.loaded:
            return Cause("load.initialize-crashed", message)
        if run.ended.status is None:
            return Cause("app.hang", message)
        return Cause("app.crash" if run.ended.status < 0 else "app.wrong-result", message)

    def _ending(self, run: Run) -> str:
        if run.ended.status is None:
            return f"was still running after {self.timeout:g} s"
        return f"ended with {describe_exit(run.ended.status)}"


def _died_of_import(run: Run, causes: list[Cause]) -> bool:
    return not run.loaded and any(each.rule == "load.unresolved-symbol" for each in causes)


def _injections(run: Run, variables: Mapping[str, str], runtime: Runtime) -> list[Cause]:
    """Another profiler's variables, set from inside the process before the runtime read them."""
    layer = layout.twin(layout.LAYER, runtime.platform)
    given = {**variables, runtime.lookup.path_name(variables): str(layer)}
    seen = (rest.partition("=")[::2] for kind, rest in run.facts if kind == "variable")
    changed = [
        f"{name}='{value}'"
        for name, value in sorted(seen)
        if name.startswith(runtime.lookup.names(CLSID)) and value != given.get(name, "")
    ]
    if not changed:
        return []
    message = f"something inside the process sets {', '.join(changed)}"
    fix = f"Look for an agent's injector in {linker.PRELOADERS}."
    return [Cause("load.slot-taken", message, fix)]
