"""Makes a failure as small as it can, by trying simpler versions of its method."""

import dataclasses
import itertools
import time
from collections.abc import Sequence
from dataclasses import dataclass

from corcheck.fuzz import generator, trial
from corcheck.fuzz.generator import Plan, Sample
from corcheck.fuzz.runner import Compared, Runner
from corcheck.fuzz.trial import Failure
from corcheck.model.finding import Finding

_LEAST_INPUTS = 24  # an edit changes what each input draws, so a rare value needs many
_MOST_SECONDS = 90.0
_HANG_SECONDS = 4.0  # for a trial; the saved scenario is confirmed with the whole time limit


@dataclass(frozen=True)
class Shrunk:
    samples: Sequence[Sample]  # one, unless the failure needs several methods; results in words
    finding: Finding
    features: frozenset[str]  # of the one method
    listing: str
    needs_optimiser: bool  # it does not fail when the JIT optimises nothing


def shrink(runner: Runner, failure: Failure) -> Shrunk | None:
    """None if the failure is not about any of the generated methods."""
    search, whole = _Search(runner, failure.finding), None
    if (slot := failure.slot) is None or failure.finding.is_ending:
        whole = generator.program(failure.seed, runner.directory(), runner.runtime.major)
    if slot is None:
        assert whole
        if all(search.first_failing([each]) for each in (whole.samples[0], whole.samples[-1])):
            return None
        culprit = search.first_failing(trial.in_order(list(whole.samples), failure.seed))
        slot = culprit.number if culprit else None

    # A profiler that rewrites a module as it loads ends the process at its first method.
    file = whole.samples[slot].file if whole and slot is not None else None
    neighbours = [each.number for each in whole.samples if each.file == file] if whole else []
    slots = [] if slot is None else list(dict.fromkeys([slot, *neighbours]))
    if whole and failure.finding.rule.id == "app.hang":
        search.shorten_hangs([each for each in whole.samples if each.file != file][:2])
    steps = search.simplify(generator.alone(failure.seed, slots, runner.directory()))
    for plan, sample in [*steps[-1:], *steps[:1]]:
        if shrunk := search.described([sample], plan.features_of(sample)):
            return shrunk
    whole = whole or generator.program(failure.seed, runner.directory(), runner.runtime.major)
    return search.in_company(trial.in_order(list(whole.samples), failure.seed), failure)


def _is_alike(found: Finding, wanted: Finding) -> bool:
    return found.stands and found.cause == dataclasses.replace(wanted, harmless=False).cause


class _Search:
    def __init__(self, runner: Runner, wanted: Finding) -> None:
        self.runner, self.wanted = runner, wanted
        self.deadline = time.monotonic() + _MOST_SECONDS * runner.runtime.slowdown
        self.one_at_a_time = False
        self.timeout: float | None = None

    def shorten_hangs(self, others: Sequence[Sample]) -> None:
        """Each trial that hangs waits for its limit, so that is set by how long OTHERS take."""
        passing = self.runner.compare(self.runner.learn(others, 1).samples).result
        if not passing.has_ending:
            self.timeout = _HANG_SECONDS * self.runner.runtime.slowdown + 2 * passing.runs.seconds

    def simplify(self, start: Plan) -> list[tuple[Plan, Sample]]:
        """Each step that kept the failure, from one of START's samples on."""
        first = self.first_failing(start.samples)
        steps = [(start, first)] if first else []
        pages = itertools.count()
        while steps and time.monotonic() < self.deadline:
            plan = generator.simpler(steps[-1][1], next(pages), self.runner.directory())
            if not plan.samples:
                break
            if simpler := self.first_failing(plan.samples):
                steps.append((plan, simpler))
                pages = itertools.count()
        return steps

    def first_failing(self, samples: Sequence[Sample]) -> Sample | None:
        left = self.runner.learn(samples, _LEAST_INPUTS).samples if samples else []
        while left and time.monotonic() < self.deadline:
            tried = left[:1] if self.one_at_a_time else left
            compared = self.runner.compare(tried, timeout=self.timeout)
            for sample in tried:
                if (found := compared.failed.get(sample.number)) and _is_alike(found, self.wanted):
                    return sample
            if self._seen_in(compared):
                return self._by_halves(tried)
            # Some profilers rewrite only one of several assemblies that have the same name.
            rewritten = compared.agreed | compared.failed.keys()
            if len(rewritten) <= 1 < len(tried) and not compared.left:
                self.one_at_a_time = True
            else:
                left = [*compared.left, *left[len(tried) :]]
        return None

    def described(self, samples: Sequence[Sample], features: frozenset[str]) -> Shrunk | None:
        """Runs them again for results in words and for the IL. None if they do not fail then."""
        runner = dataclasses.replace(self.runner, in_words=True)
        learnt = runner.learn(samples, _LEAST_INPUTS).samples
        compared = runner.compare(learnt) if learnt else None
        if not compared or not (found := self._seen_in(compared)):
            return None
        is_placed = not found.is_ending or bool(found.place)
        if not is_placed and runner.unstable(learnt):
            return None
        needs_optimiser = not is_placed and bool(runner.needing_optimiser(learnt, self.timeout))
        if self.wanted.harmless and not needs_optimiser:  # it has slipped to another cause
            return None
        found = dataclasses.replace(found, harmless=self.wanted.harmless)
        listing = compared.listings.get(learnt[0].number, "") if len(learnt) == 1 else ""
        return Shrunk(learnt, found, features, listing, needs_optimiser)

    def in_company(self, samples: Sequence[Sample], failure: Failure) -> Shrunk:
        """For a failure that no method shows alone: the method's assembly, or else the program."""
        files = [each.file for each in samples if each.number == failure.slot]
        unit = [each for each in samples if each.file in files]
        if unit and (shrunk := self.described(unit, frozenset())):
            return shrunk
        runner = dataclasses.replace(self.runner, in_words=True)
        learnt = runner.learn(samples, trial.LEAST_INPUTS).samples
        return Shrunk(learnt, failure.finding, frozenset(), "", needs_optimiser=False)

    def _seen_in(self, compared: Compared) -> Finding | None:
        found = [*compared.failed.values(), *compared.result.findings]
        return next((each for each in found if _is_alike(each, self.wanted)), None)

    def _by_halves(self, samples: Sequence[Sample]) -> Sample | None:
        """For a finding that names no sample, such as an overrun of the profiler's own heap."""
        if len(samples) == 1:
            return samples[0]
        for half in (samples[: len(samples) // 2], samples[len(samples) // 2 :]):
            if self._seen_in(self.runner.compare(half, timeout=self.timeout)):
                return self._by_halves(half)
        return None
