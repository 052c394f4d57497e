"""What a kind of injection is, and what it makes its plans from."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from corcheck.model.plan import Plan
from corcheck.model.result import Result
from corcheck.model.tally import Tally

# The values that an argument may have, or a regular expression for them.
Choices = Collection[str] | Callable[[], Collection[str]] | str


@dataclass(frozen=True)
class Reach:
    """What the subject did in a scenario, or in the user's command, with nothing injected."""

    natural: Result

    @property
    def tally(self) -> Tally:
        return self.natural.subject.tally

    def openings(self, kind: str, detail: str = "") -> dict[str, int]:
        """How often the layer's injector of that KIND could have struck, by method."""
        found = self.tally.openings.items()
        return {each.method: n for each, n in found if (each.kind, each.detail) == (kind, detail)}


def covering(reaches: Sequence[Reach]) -> list[Reach]:
    """A few scenarios that between them have every callback, hook and call site."""

    def ground(tally: Tally) -> set[object]:
        return {*tally.sites, *(a for a in tally.activities if a.kind in ("callback", "hook"))}

    left, chosen = [(reach, ground(reach.tally)) for reach in reaches], []
    while left:
        best, covered = max(left, key=lambda entry: len(entry[1]))
        chosen.append(best)
        left = [(reach, own - covered) for reach, own in left if own - covered]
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
