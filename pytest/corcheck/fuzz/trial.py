"""Takes one program from its seed to what became of each of its methods."""

import dataclasses
import time
from collections import Counter
from dataclasses import dataclass, field

from corcheck.base.errors import SetupError
from corcheck.fuzz import generator
from corcheck.fuzz.runner import Compared, Runner
from corcheck.judge import generated, unrewritten
from corcheck.model.finding import Finding
from corcheck.model.result import Result
from corcheck.runtimes.dotnet import Runtime
from corcheck.session.context import Session

LEAST_INPUTS = 6
_MOST_PROCESSES = 4  # for a program that keeps crashing; another program tells as much
_MOST_DOUBTED = 16  # more failures in one program are not the JIT's; each one shrunk is checked
_MOST_REFUSED = 0.05  # the JIT's bugs take a hundredth of this
_STRIDE = 37


@dataclass(frozen=True)
class Failure:
    seed: int
    cell: str
    slot: int | None  # None if the finding was not traced to a method
    finding: Finding
    features: frozenset[str] = frozenset()


@dataclass
class Counts:
    """Of methods, unless a name says otherwise."""

    generated: int = 0
    agreed: int = 0  # rewritten, and then called with the same results
    failed: int = 0
    tested: int = 0  # rewritten, and then agreed or failed
    unreached: int = 0  # a program's time was up, or it had crashed too often
    dropped: int = 0  # the runtime itself refused them, or they fail in the control runs too
    ways: int = 0  # of the branches in those that were tested
    ways_taken: int = 0
    covered: Counter[str] = field(default_factory=Counter)  # features of the same methods
    harmless: Counter[str] = field(default_factory=Counter)  # features of those that agreed

    def add(self, other: "Counts") -> None:
        for name, value in vars(other).items():
            if isinstance(value, Counter):
                getattr(self, name).update(value)  # unlike +=, this keeps the zeros
            else:
                setattr(self, name, getattr(self, name) + value)


@dataclass(frozen=True)
class Tried:
    seed: int
    result: Result  # its findings are in `failures` too, if they stand
    counts: Counts = field(default_factory=Counts)
    failures: tuple[Failure, ...] = ()


def blank(seed: int, runtime: Runtime) -> Result:
    return Result(f"fuzz/seed-{seed}", runtime.cell)


def in_order(samples: list[generator.Sample], seed: int) -> list[generator.Sample]:
    """A slow profiler gets through only a part of a program, so each begins at another place."""
    start = seed * _STRIDE % max(len(samples), 1)
    return samples[start:] + samples[:start]


def run(session: Session, runtime: Runtime, seed: int) -> Tried:
    started = time.monotonic()
    with session.workspace.scratch() as scratch:
        runner = Runner(session, runtime, scratch)
        plan = generator.program(seed, runner.directory(), runtime.major)
        learnt = runner.learn(plan.samples, LEAST_INPUTS)
        if learnt.refused > _MOST_REFUSED * len(plan.samples):
            raise SetupError(f"{learnt.refused} of the program's methods fail with no profiler")
        runs: list[Compared] = [runner.compare(in_order(learnt.samples, seed))]
        while runs[-1].left and len(runs) < _MOST_PROCESSES:
            runs.append(runner.compare(runs[-1].left))
        agreed = {number for each in runs for number in each.agreed}
        failed = {number: found for each in runs for number, found in each.failed.items()}
        doubted = [each for each in learnt.samples if _needs_control(failed.get(each.number))]
        doubted = doubted if len(doubted) <= _MOST_DOUBTED else []
        unstable = runner.unstable(doubted)
        stable = [each for each in doubted if each.number not in unstable]
        the_jits = [failed[number] for number in unstable]
        for number in runner.needing_optimiser(stable):
            the_jits.append(failed[number])
            failed[number] = dataclasses.replace(failed[number], harmless=True)

    standing = {n: found for n, found in failed.items() if n not in unstable and not found.excuse}
    rewritten = {number for each in runs for number in each.rewritten}
    judged = agreed | (failed.keys() & rewritten) - unstable
    counts = Counts(
        generated=len(plan.samples),
        agreed=len(agreed),
        failed=len(failed.keys() - unstable),
        tested=len(judged),
        unreached=runs[-1].unreached + len(runs[-1].left),
        dropped=learnt.refused + len(unstable),
        ways=sum(plan.samples[number].ways for number in judged),
        ways_taken=sum(learnt.ways_taken[number] for number in judged),
        covered=plan.count(judged),
        harmless=plan.count(agreed),
    )
    offered = {str(each.file) for each in plan.samples}
    aimed = bool(session.trial and (session.trial.subject.setup or session.trial.is_ours))
    idle = unrewritten.why(runs[0].result.subject, offered, aimed=aimed)
    result = generated.of_program(
        blank(seed, runtime),
        [each.result for each in runs],
        [found for number, found in failed.items() if number not in unstable],
        the_jits,
        agreed=len(agreed),
        why_idle=idle,
    )
    failures = [
        Failure(seed, runtime.label, number, found, plan.features_of(plan.samples[number]))
        for number, found in standing.items()
    ]
    traced = {each.finding.cause for each in failures}
    failures += [
        Failure(seed, runtime.label, None, found)
        for found in result.findings
        if found.fails and found.cause not in traced
    ]
    seconds = round(time.monotonic() - started, 3)
    return Tried(seed, result.but(runs=result.runs.but(seconds=seconds)), counts, tuple(failures))


def _needs_control(found: Finding | None) -> bool:
    return found is not None and found.is_ending and not found.place
