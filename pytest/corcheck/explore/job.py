"""One process of the explorer, which compiles some methods. apps/Explorer/Compiling is its side."""

import dataclasses
import re
from collections.abc import Sequence
from pathlib import Path

from corcheck.explore import names
from corcheck.launch import loading, start
from corcheck.launch.request import Launch, Scenario
from corcheck.model import watch
from corcheck.model.check import Check
from corcheck.model.evidence import Profiling
from corcheck.model.exploration import Definition, Failure, Journal, Listed
from corcheck.product import events, layout
from corcheck.runtimes import windows
from corcheck.runtimes.dotnet import Runtime
from corcheck.session.context import Session

_JOURNAL = "methods.log"
_LONGEST_SLICE = 5.0  # seconds
_MOST_PATIENCES = 5  # the wait for ReJIT requests, in all
_LINE = re.compile(r"(\w+)(?: (\d+))?(?: (\d+) (\w+) ?(.*))?")


def launch(
    session: Session,
    runtime: Runtime,
    assembly: Listed,
    methods: Sequence[Definition],
    profiling: Profiling,
    file: Path,
) -> Launch:
    """Writes the job to FILE. The session's time limit is for one method."""
    assert session.trial
    check = Check(file, windows.path(runtime.platform, file), entry=layout.EXPLORER)
    trial = session.trial
    trial = dataclasses.replace(trial, watch=watch.CHEAP) if trial.watch is None else trial
    asked = dataclasses.replace(session.launch(Scenario(check, runtime), profiling), trial=trial)
    for_one = start.time_limit(asked) or start.DEFAULT_TIMEOUT
    # The app begins no method after its slice, and has a second slice for ReJITs.
    piece = min(for_one / 4, _LONGEST_SLICE * runtime.slowdown)
    given = dict([*trial.subject.settings, *trial.prepared, *session.options.settings])
    patience = loading.seconds(given, "CORCHECK_REJIT_WAIT", runtime.slowdown)
    waits = 0 if profiling is Profiling.BARE else piece + _MOST_PATIENCES * patience

    tokens = ",".join(str(method.token) for method in methods)
    paths = (field for name, _, load in assembly.dependencies for field in (name, load))
    fields = [assembly.name, assembly.load, str(int(piece * 1000)), tokens, *paths]
    file.write_text("\0".join(fields), "utf-8", "replace")

    settings = _compiling(assembly, runtime)
    if trial.is_ours and not given.get("CORCHECK_WRAP"):
        settings["CORCHECK_REWRITE"] = names.patterns(methods)
    if trial.is_ours and not trial.subject.fault:  # it would list every method twice
        settings["CORCHECK_TRACE"] = ""
    mask = events.default_mask() if trial.subject.fault else 0  # so that its callbacks come
    app = Scenario(dataclasses.replace(check, mask=mask, settings=(*settings.items(),)), runtime)
    return dataclasses.replace(asked, app=app, timeout=for_one + piece + waits)


def _compiling(assembly: Listed, runtime: Runtime) -> dict[str, str]:
    """Every method must reach the JIT, which is quickest and folds least unoptimised."""
    settings = {"CORCHECK_LAYER_LOG": ""}
    if re.fullmatch(r"[\w.-]+", assembly.name, re.ASCII):
        settings["DOTNET_ReadyToRunExcludeList"] = assembly.name
    else:
        settings["DOTNET_ReadyToRun"] = "0"
    if "no-tiering" not in runtime.mode.split("+"):
        settings["DOTNET_JITMinOpts"] = "1"
    return settings


def journal(directory: Path) -> Journal:
    """The app may have run on methods that the subject has broken, so a line may be anything."""
    path = directory / _JOURNAL
    lines = path.read_bytes().decode(errors="replace").split("\n")[:-1] if path.exists() else []
    said: dict[str, set[int]] = {}
    failures, in_progress = {}, None
    for line in filter(None, map(_LINE.fullmatch, lines)):
        what, token = line[1], int(line[2] or 0)
        said.setdefault(what, set()).add(token)
        if what == "failed" and line[3]:
            failures[token, int(line[3])] = Failure(line[4], line[5])
        elif what in ("begun", "ended", "again"):
            in_progress = token if what == "begun" else None
    sets = (frozenset(said.get(what, ())) for what in ("compiled", "ended", "again", "unsatisfied"))
    compiled, ended, again, unsatisfied = sets
    flags = "rejits" in said, "settled" in said
    return Journal(compiled, ended, again, unsatisfied, failures, in_progress, *flags)
