"""Each assembly in each cell: its batches, and then what became of it as a whole."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from corcheck.base.text import listed
from corcheck.explore import names
from corcheck.explore.batch import Batch
from corcheck.explore.record import Obstacle, Record
from corcheck.judge import merging
from corcheck.model.exploration import AREA, Definition, Listed
from corcheck.model.finding import Finding
from corcheck.model.result import REJECTED, Outcome, Result
from corcheck.runtimes.dotnet import Runtime

BATCH_SIZE = 2000  # enough to pay for a process, and few enough to share out among the cores

_NO_BODIES = "it has no method with a body"
_NOT_REACHED = "the run ended before its methods had their turn"


@dataclass(frozen=True)
class Entry:
    blank: Result
    runtime: Runtime
    assembly: Listed
    methods: Sequence[Definition]  # those that --method has chosen, with or without a body
    is_mistake: bool = False  # its path names no file

    @property
    def offered(self) -> list[Definition]:
        return [method for method in self.methods if not method.bodiless]

    def batches(self, directory: Path) -> Iterator[Batch]:
        directory.mkdir()
        offered = self.offered
        count = -(-len(offered) // BATCH_SIZE)
        for n in range(count):
            methods = offered[n * len(offered) // count : (n + 1) * len(offered) // count]
            yield Batch(self.blank, self.runtime, self.assembly, methods, directory / str(n))


def blanks(paths: Sequence[Path], runtime: Runtime) -> Iterator[Result]:
    """Suppressions and baselines need an ID that lasts, so it has no directory in it."""
    seen: Counter[str] = Counter()
    for path in paths:
        name = path.name.removesuffix(".dll").lstrip(".") or "unnamed"
        seen[name] += 1
        yield Result(f"{AREA}{name}{f'~{seen[name]}' * (seen[name] > 1)}", runtime.cell)


@dataclass(frozen=True)
class Explored:
    """Each method that was offered is compiled, refused, lost or left, or has an obstacle."""

    entry: Entry
    result: Result
    record: Record
    rewritten: frozenset[int]
    rejected: dict[int, str]  # by the layer, with the rule; or by the runtime, with the exception

    @property
    def not_compiled(self) -> dict[int, Obstacle]:
        bodiless = {m.token: Obstacle(m.bodiless) for m in self.entry.methods if m.bodiless}
        return bodiless | self.record.obstacles


def concluded(entry: Entry, records: Sequence[Record], errors: Sequence[Result]) -> Explored:
    """ERRORS are those of the batches that corcheck itself could not finish."""
    whole = Record(list(errors))
    for each in records:
        whole.parts += each.parts
        whole.compiled |= each.compiled
        whole.obstacles |= each.obstacles
        whole.refused |= each.refused
        whole.lost |= each.lost
        whole.left |= each.left
    result = _merged(entry, whole) if whole.parts else _unexplored(entry, whole)
    rewrites = sorted(result.subject.rewrites, key=lambda each: each.rule)
    rejected = whole.refused | {r.token: r.rule for r in rewrites if r.stage == REJECTED}
    return Explored(entry, result, whole, frozenset(each.token for each in rewrites), rejected)


def _unexplored(entry: Entry, record: Record) -> Result:
    if entry.offered:
        reason = _NOT_REACHED if record.left else _why_none_compiled(record)
        return entry.blank.but(outcome=Outcome.NOT_EXERCISED, reason=reason)
    outcome = Outcome.ERROR if entry.is_mistake else Outcome.SKIPPED
    return entry.blank.but(outcome=outcome, reason=entry.assembly.obstacle or _NO_BODIES)


def _merged(entry: Entry, record: Record) -> Result:
    # The part that has had its control runs explains the most.
    parts = sorted(record.parts, key=lambda part: (merging.rank(part), not part.subject.blame))
    whole = merging.merged(entry.blank, [parts])
    kept = next((part.kept for part in parts if part.kept), None)
    whole = whole.but(findings=_one_for_each_cause(record.parts, entry.offered), kept=kept)
    if whole.outcome is Outcome.NOT_EXERCISED and len(record.obstacles) == len(entry.offered):
        return whole.but(reason=_why_none_compiled(record))
    return whole


def _why_none_compiled(record: Record) -> str:
    causes = sorted({": ".join(filter(None, each)) for each in record.obstacles.values()})
    return f"none of its methods could be compiled: {listed(causes, 2)}"


def _one_for_each_cause(
    parts: Sequence[Result], offered: Sequence[Definition]
) -> tuple[Finding, ...]:
    """Each is shown by a method that was offered, if it struck any.

    A subject that rewrites as the module loads repeats itself in every process, so a method's
    count is the highest of any process.
    """
    causes: dict[object, Finding] = {}
    shown: set[object] = set()
    counts: dict[object, Counter[str]] = {}
    for part in parts:
        own: dict[object, Counter[str]] = {}
        for each in part.findings:
            causes.setdefault(each.identity, each)
            if each.identity not in shown and names.meant_by(each.method, offered):
                causes[each.identity] = each
                shown.add(each.identity)
            own.setdefault(each.identity, Counter())[each.method] += each.count
        for cause, by_method in own.items():
            before = counts.get(cause, Counter())
            counts[cause] = before | by_method
            counts[cause][""] = before[""] + by_method[""]
    return tuple(
        dataclasses.replace(each, count=sum(counts[cause].values()))
        for cause, each in causes.items()
    )
