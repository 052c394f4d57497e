"""Runs generated methods: with no profiler to learn their results, and then to compare them."""

import dataclasses
import itertools
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.fuzz import generator
from corcheck.fuzz.generator import Sample
from corcheck.judge import verdict
from corcheck.launch import launcher
from corcheck.launch.request import Scenario
from corcheck.model.check import Check
from corcheck.model.evidence import Profiling
from corcheck.model.finding import Finding
from corcheck.model.result import REJECTED, REPLACED, Result
from corcheck.model.subject import Settings
from corcheck.product import catalogue, layout
from corcheck.runtimes import modes, windows
from corcheck.runtimes.dotnet import Runtime
from corcheck.session.context import Session
from corcheck.subjects import naming
from corcheck.subjects.trial import Trial

AIM = "Fuzz.*"  # for our own profilers
_UNOPTIMISED = (("DOTNET_JITMinOpts", "1"),)
_OPTIMISED = (("DOTNET_TieredCompilation", "0"),)
_FIX = (
    "Compare the IL before and after. All that is left of the method is needed for the failure, so"
    " look for an instruction, a target, a clause or a local that your rewrite has changed."
)
_MOST_RESTARTS = 8


@dataclass
class Learnt:
    samples: list[Sample] = field(default_factory=list)  # with their expected results
    ways_taken: dict[int, int] = field(default_factory=dict)  # by the sample's number
    refused: int = 0  # the runtime could not run them, with no profiler


@dataclass(frozen=True)
class Compared:
    """What became of each sample in one process. The keys are the samples' numbers."""

    result: Result
    agreed: set[int]  # under the layer, only those that had been rewritten
    failed: dict[int, Finding]
    left: list[Sample]  # those not yet decided when a crash or a hang ended the process
    rewritten: set[int]  # they were given a body, whatever came of it
    unreached: int  # the process did not get to them in its time
    listings: dict[int, str]  # the IL before and after, if results were in words


@dataclass
class Runner:
    session: Session
    runtime: Runtime
    scratch: Path
    in_words: bool = False  # results can be read, and are not only hashes
    _names: "itertools.count[int]" = field(default_factory=itertools.count)

    def directory(self) -> Path:
        """One that does not exist yet."""
        return self.scratch / str(next(self._names))

    def learn(self, samples: Sequence[Sample], least_inputs: int) -> Learnt:
        learnt, left = Learnt(), {each.number: each for each in samples}
        settings = [("CORCHECK_LEAST_INPUTS", str(least_inputs))]
        for _ in range(_MOST_RESTARTS):
            result, journal = self._run("Learn", list(left.values()), Profiling.BARE, settings)
            if not journal:
                raise SetupError(f"a program fails with no profiler: {result.explanation()}")
            for news, number, *details in journal:
                if news == "learnt":
                    sample = dataclasses.replace(left.pop(int(number)), expected=details[1:])
                    learnt.samples.append(sample)
                    learnt.ways_taken[sample.number] = int(details[0])
                elif news == "refused":
                    del left[int(number)]
            # A method that has the time limit to itself, and uses it up, is the one to blame.
            is_hang = any(each.rule.id == "app.hang" for each in result.findings)
            culprit = _being_called(journal)
            if culprit is not None and not (is_hang and len(journal) > 1):
                del left[culprit]
            if not left:
                break
        # The simpler versions of a method that meets a bug in the JIT may all meet it.
        learnt.refused = len(samples) - len(learnt.samples)
        return learnt

    def compare(
        self,
        samples: Sequence[Sample],
        profiling: Profiling = Profiling.LAYERED,
        settings: Settings = (),
        timeout: float | None = None,
    ) -> Compared:
        result, journal = self._run("Compare", samples, profiling, settings, timeout)
        by_number = {each.number: each for each in samples}
        by_method = {(str(each.file), each.token): each for each in samples}
        agreed = {int(row[1]) for row in journal if row[0] == "agreed"}
        failed = {
            int(row[1]): _wrong_result(by_number[int(row[1])], *row[2:])
            for row in journal
            if row[0] == "differed"
        }
        left, rewritten, listings = [], set(), {}
        ending = next((each for each in result.findings if each.is_ending), None)
        if ending and (culprit := _being_called(journal)) is not None:
            failed[culprit] = ending
            left = [each for each in samples if each.number not in agreed | failed.keys()]
        by_rule = {each.rule.id: each for each in result.findings if each.severity == "error"}
        for rewrite in result.subject.rewrites:
            if sample := by_method.get((rewrite.module, rewrite.token)):
                rewritten |= {sample.number} if rewrite.stage in (REPLACED, REJECTED) else set()
                if rewrite.stage == REJECTED and rewrite.rule in by_rule:
                    failed[sample.number] = by_rule[rewrite.rule]
                elif rewrite.listing:
                    listings[sample.number] = rewrite.listing
        weighed = {
            number: self.session.terms(result).weighed([each])[0] for number, each in failed.items()
        }
        called = {row[1] for row in journal if row[0] == "calling"}
        unreached = len(samples) - len(called) if called and not ending else 0
        agreed -= failed.keys()
        return Compared(result, agreed, weighed, left, rewritten, unreached, listings)

    def unstable(self, samples: Sequence[Sample]) -> set[int]:
        """Those that can accuse no profiler, since the JIT has a bug that they reach.

        Their results depend on whether it optimises, or change under the reference's rewriters too.
        """
        found: set[int] = set()
        for runner, profiling, settings in self._controls():
            left = [each for each in samples if each.number not in found]
            found |= runner._until_decided(left, settings, profiling=profiling)[1]
        return found

    def needing_optimiser(
        self, samples: Sequence[Sample], timeout: float | None = None
    ) -> set[int]:
        """Those that pass with no optimisation, and fail again in the same company with it."""
        passing = self._until_decided(samples, _UNOPTIMISED, timeout)[0]
        return passing and passing & self._until_decided(samples, (), timeout)[1]

    def _until_decided(
        self,
        samples: Sequence[Sample],
        settings: Settings,
        timeout: float | None = None,
        profiling: Profiling = Profiling.LAYERED,
    ) -> tuple[set[int], set[int]]:
        """Those that agreed, and those that failed, in as many processes as it takes."""
        agreed: set[int] = set()
        failed: set[int] = set()
        while samples:
            compared = self.compare(samples, profiling, settings, timeout)
            agreed, failed = agreed | compared.agreed, failed | compared.failed.keys()
            samples = compared.left
        return agreed, failed

    def _controls(self) -> Iterator[tuple["Runner", Profiling, Settings]]:
        yield self, Profiling.BARE, _UNOPTIMISED
        yield self, Profiling.BARE, _OPTIMISED
        if self.session.trial and self.session.trial.subject.clsid != layout.REFERENCE.clsid:
            trial = Trial(naming.reference(), watch=())
            trusted = dataclasses.replace(
                self, session=dataclasses.replace(self.session, trial=trial)
            )
            for used, unused in itertools.permutations(("CORCHECK_REWRITE", "CORCHECK_WRAP")):
                yield trusted, Profiling.LAYERED, [(used, AIM), (unused, "")]

    def _run(
        self,
        app: str,
        samples: Sequence[Sample],
        profiling: Profiling,
        settings: Settings,
        timeout: float | None = None,
    ) -> tuple[Result, list[list[str]]]:
        directory = self.directory()
        plan = directory.with_suffix(".tsv")
        lines = (each.line(windows.path(self.runtime.platform, each.file)) for each in samples)
        plan.write_text("".join(lines), "utf-8")
        own = {"CORCHECK_ASSEMBLY": str(layout.RUNNER), "CORCHECK_PLAN": str(plan)}
        own |= {"CORCHECK_IN_WORDS": "1" * self.in_words, "CORCHECK_NO_LISTINGS": "1"}
        usual = [*usual_settings(self.session, self.runtime), *own.items()]
        check = Check(plan, f"Corcheck.Fuzzing.{app}", settings=tuple(usual))
        launch = self.session.launch(Scenario(check, self.runtime), profiling)
        launch = dataclasses.replace(
            launch, settings=[*launch.settings, *settings], timeout=timeout or launch.timeout
        )
        evidence = launcher.run(launch, directory)
        (result,) = verdict.judge(evidence, self.session.terms(Result("fuzz", self.runtime.cell)))
        journal = directory / "journal.tsv"
        news = generator.rows(journal) if journal.exists() else []
        shutil.rmtree(directory, ignore_errors=True)  # a profiler's daemon may still write there
        return result, news


def usual_settings(session: Session, runtime: Runtime) -> list[tuple[str, str]]:
    """With tiering on, most methods are compiled without optimisation, which is much quicker."""
    quick = {"DOTNET_TieredCompilation": "1", "DOTNET_TieredPGO": "0"}
    quick["DOTNET_EnableWriteXorExecute"] = "0"  # it maps the pages of each new method twice
    wraps = dict(session.options.settings).get("CORCHECK_WRAP")
    aim = {} if wraps else {"CORCHECK_REWRITE": AIM}
    return list((quick | modes.settings(runtime.mode, runtime.platform) | aim).items())


def _being_called(journal: Sequence[Sequence[str]]) -> int | None:
    """After the last method, the journal says `ended`."""
    return int(journal[-1][1]) if journal and journal[-1][0] == "calling" else None


def _wrong_result(sample: Sample, expected: str, actual: str) -> Finding:
    lines = [
        f"{sample.name} does something else once it is rewritten",
        f"with no profiler:  {expected}",
        f"with the profiler: {actual}",
    ]
    finding = catalogue.finding("app.wrong-result", "\n".join(lines))
    rule = dataclasses.replace(finding.rule, fix=_FIX)
    return dataclasses.replace(finding, rule=rule, method=sample.name, of_one_method=True)
