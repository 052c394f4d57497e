"""Saves a shrunk failure as a scenario: a check file, and a folder with its assemblies."""

import dataclasses
import itertools
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from corcheck.base import outfile
from corcheck.base.text import indented, printable
from corcheck.checks import checkfile
from corcheck.fuzz import generator, runner, shrinker
from corcheck.fuzz.runner import Runner
from corcheck.fuzz.shrinker import Shrunk
from corcheck.fuzz.trial import Failure
from corcheck.judge import generated
from corcheck.model.result import Result
from corcheck.session import scenarios
from corcheck.session.context import Session

_NOPS = re.compile(r"^( +IL_\w+: nop)\n(?: +IL_\w+: nop\n){2,}", re.M)
_INSTRUCTION = re.compile(r"^ +IL_\w+: ", re.M)
_OPTIMISER = (
    "It passes when the JIT optimises nothing. Unless the new body relies on what ECMA-335 leaves"
    " open,\nit has met a bug in the JIT."
)
_HEADERS = """\
FORMAT: 1
APP: Calling.Scenario
ASSEMBLY: {assembly}
{requires}MASK: NONE
{aim}DIFFERS: Tiering is on, as it was for fuzz. In the no-tiering mode the methods are optimised.
[!no-tiering] ENV: DOTNET_TieredCompilation=1
ENV: DOTNET_TieredPGO=0
EXERCISES: RewriteReached stage="executed"

CHECK: Initialize
CHECK: Shutdown
"""


@dataclass(frozen=True)
class Saved:
    failure: Failure
    features: frozenset[str]  # of the shrunk method
    result: Result  # of the scenario
    path: Path
    methods: int
    instructions: int | None  # in the one method; a run of nops counts as one

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)
        shutil.rmtree(self.path.with_suffix(""), ignore_errors=True)


def shrink_and_save(session: Session, failure: Failure, directory: Path) -> Saved | None:
    runtime = session.runtimes[failure.cell]
    with session.workspace.scratch() as scratch:
        if not (shrunk := shrinker.shrink(Runner(session, runtime, scratch), failure)):
            return None
        listing = _NOPS.sub(lambda run: f"{run[1]} x {run[0].count(chr(10))}\n", shrunk.listing)
        aims = "CORCHECK_REWRITE" in dict(runner.usual_settings(session, runtime))
        path = _write(shrunk, failure, listing, directory, aims=aims)
    message = "\n".join([shrunk.finding.message, *[_OPTIMISER] * shrunk.needs_optimiser])
    history = shrunk.finding.history or listing
    found = dataclasses.replace(shrunk.finding, message=message, history=history)
    result = generated.of_saved(scenarios.run(session, path, runtime), found)
    before = (listing or shrunk.finding.history).partition("IL after:")[0]
    size = len(_INSTRUCTION.findall(before)) or None
    return Saved(failure, shrunk.features, result, path, len(shrunk.samples), size)


def _write(shrunk: Shrunk, failure: Failure, listing: str, directory: Path, *, aims: bool) -> Path:
    folder = _new_folder(
        directory, f"seed-{failure.seed}-{failure.finding.rule.id.partition('.')[2]}"
    )
    files = list(dict.fromkeys(each.file for each in shrunk.samples))
    for file in files:
        shutil.copy(file, folder)
        shutil.copy(file.with_suffix(".pdb"), folder)
    plan = "".join(each.line(each.file.name) for each in shrunk.samples)
    outfile.write(folder / "expected.tsv", plan)

    found = shrunk.finding
    what = "One method of it, shrunk" if len(shrunk.samples) == 1 else "No method of it fails alone"
    said = [
        f"corcheck fuzz found this in the program of --seed {failure.seed}. {what}.",
        f"{found.rule.id}: {found.message}",
        *(f"\n{part}" for part in [listing or found.history] if part),
    ]
    comment = "".join(
        f"#{line}".rstrip() + "\n" for line in indented(printable("\n".join(said)), 1).split("\n")
    )
    aim = f"ENV: CORCHECK_REWRITE={runner.AIM}\n" * aims
    needs_async = any(each.needs_async for each in shrunk.samples)
    requires = f"REQUIRES: runtime>={generator.FIRST_WITH_ASYNC}\n" * needs_async
    headers = _HEADERS.format(assembly=f"{folder.name}/{files[0].name}", requires=requires, aim=aim)
    path = folder.with_name(folder.name + checkfile.SUFFIX)
    outfile.write(path, comment[: checkfile.MAX_BYTES // 8].rstrip("\n") + "\n" + headers)
    return path


def _new_folder(directory: Path, stem: str) -> Path:
    """An earlier run's failures stay."""
    directory.mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        folder = directory / (f"{stem}-{number}" if number > 1 else stem)
        try:
            if not folder.with_name(folder.name + checkfile.SUFFIX).exists():
                folder.mkdir()
                break
        except FileExistsError:
            continue
    return folder
