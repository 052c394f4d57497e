"""What a kind of injection is, and what it makes its plans from."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from corcheck.model.plan import Plan
from corcheck.model.result import Result
from corcheck.model.tally import Tally
from corcheck.model.watch import Families

HELD_SECONDS = 3.0  # CC_HOLD_ALLOWANCE_SECONDS, in the layer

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


def by_opening(reaches: Sequence[Reach], *opening: str) -> Iterator[tuple[str, list[Reach]]]:
    """Each method that has such openings, with the scenarios that have the most first."""
    for name in sorted({name for reach in reaches for name in reach.openings(*opening)}):
        counts = [(reach.openings(*opening).get(name, 0), reach) for reach in reaches]
        yield name, [reach for count, reach in sorted(counts, key=lambda c: -c[0]) if count]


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
    # Why a plan did not strike, though the subject made the call.
    ruled_out: Callable[[Plan], str] = lambda _: "its cause could not hold at any of those calls"
    optional: Mapping[str, Choices] = field(default_factory=dict)  # arguments that a key may have
    # Whether a limit on the number of plans has left some of its points without one.
    is_capped: Callable[[Sequence[Reach]], bool] = lambda _: False
    # Whether it can be injected, and its harm seen, with only these families watched.
    works_with: Callable[[Families], bool] = lambda _: True
