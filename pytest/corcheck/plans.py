"""A plan is one way to make the runtime hostile, for one run of an app."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from corcheck.tally import Counters

# The values that an argument may have, or a regular expression for them.
Choices = Collection[str] | Callable[[], Collection[str]] | str


@dataclass(frozen=True)
class Plan:
    kind: str
    arguments: Mapping[str, str]  # a seed is one of them
    library: str | None = None  # the one that holds its call site

    def variables(self) -> list[tuple[str, str]]:
        """How it reaches the layer."""
        named = [(f"CORCHECK_INJECT_{name}", value) for name, value in self.arguments.items()]
        return [("CORCHECK_INJECT", self.kind), *named]


SURVEY = Plan("survey", {})  # it only learns what the subject does


@dataclass(frozen=True)
class Reach:
    """What the subject did in a scenario, or in the user's command, with nothing injected."""

    scenario: str
    counters: Counters

    def openings(self, kind: str) -> dict[str, int]:
        """By method; see profiler/layer/openings.h."""
        prefix = f"opening {kind} "
        labels = (label for label in self.counters if label.startswith(prefix))
        return {label.removeprefix(prefix): self.counters[label]["calls"] for label in labels}


def covering(reaches: Sequence[Reach]) -> list[Reach]:
    """A few scenarios that between them have every callback, hook and call site."""
    kinds = ("callback ", "hook ", "site ")
    left = [
        (r, {k for k, c in r.counters.items() if k.startswith(kinds) and c["calls"]})
        for r in reaches
    ]
    chosen = []
    while left:
        best, covered = max(left, key=lambda entry: len(entry[1]))
        chosen.append(best)
        left = [(reach, labels - covered) for reach, labels in left if labels - covered]
    return chosen


@dataclass(frozen=True)
class Proposal:
    plan: Plan
    # Best first. The plan runs in the first, and in the next only if it did not fire there.
    places: Sequence[Reach]


@dataclass(frozen=True)
class Kind:
    name: str  # the layer's injector has the same
    parameters: Mapping[str, Choices]  # each argument that a key must have
    # From the scenarios that ended well, the least work first, and from --seed.
    propose: Callable[[Sequence[Reach], int], Iterable[Proposal]]
    describe: Callable[[Plan], str]  # one line for people: what is done to the subject
    # The most that it holds a process up, in all. The time limit grows by it.
    held_seconds: float = 0.0
    # Raises SetupError for a key whose arguments are each well-formed, but do not fit together.
    validate: Callable[[Plan], None] = lambda _: None
