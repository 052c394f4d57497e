"""A plan is one way to make the runtime hostile, for one run of an app."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from corcheck.tally import Counters


@dataclass(frozen=True)
class Plan:
    kind: str
    arguments: Mapping[str, str]  # a seed is one of them

    def variables(self) -> list[tuple[str, str]]:
        """How it reaches the layer."""
        named = [(f"CORCHECK_INJECT_{name}", value) for name, value in self.arguments.items()]
        return [("CORCHECK_INJECT", self.kind), *named]


@dataclass(frozen=True)
class Reach:
    """What the subject did in a scenario, or in the user's command, with nothing injected."""

    scenario: str
    counters: Counters
    mask: str | None

    def calls(self, label: str) -> int:
        return self.counters.get(label, {}).get("calls", 0)


@dataclass(frozen=True)
class Proposal:
    plan: Plan
    # Best first. The plan runs in the first, and in the next only if it did not fire there.
    places: Sequence[Reach]


@dataclass(frozen=True)
class Kind:
    name: str  # the layer's injector has the same
    # Each argument that a key must have: its choices, or a regular expression.
    parameters: Mapping[str, Collection[str] | str]
    # From the scenarios that ended well, the least work first, and from --seed.
    propose: Callable[[Sequence[Reach], int], Iterable[Proposal]]
    describe: Callable[[Plan], str]  # one line for people: what is done to the subject
    # The most that it holds a process up, in all. The time limit grows by it.
    held_seconds: float = 0.0
    # Raises SetupError for a key whose arguments are each well-formed, but do not fit together.
    validate: Callable[[Plan], None] = lambda _: None
