"""What became of a scenario, of a project's own test, or of a process under `exec`."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any

from corcheck.model.cell import PLATFORMS, Cell
from corcheck.model.finding import Finding, Frame
from corcheck.model.summary import Rewrite
from corcheck.model.tally import Tally

EXEC = "exec"  # the ID of every process: suppressions and baselines need a name that lasts
STAGES = ("requested", "rewritten", "compiled", "executed")  # of a rewrite in the corpus
REPLACED, REJECTED = "replaced", "rejected"  # the stages that are recorded for any method


class Outcome(str, Enum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_EXERCISED = "not-exercised"
    SKIPPED = "skipped"
    ERROR = "error"


class Why(str, Enum):
    """A scenario was not exercised. Only a whole run can tell the three kinds of aim apart."""

    UNUSED = "unused"  # the profiler does not use the feature
    UNAIMED = "not-aimed"  # it uses the feature, but on none of the scenarios' methods
    MAYBE_UNAIMED = "unused-or-not-aimed"
    PASSED_OVER = "passed-over"  # it took other scenarios' methods, and not this one's
    OTHER = "other"


@dataclass(frozen=True)
class Lack:
    why: Why
    words: str  # the same for each scenario that lacks the same
    feature: str = ""


@dataclass(frozen=True)
class FromFile:
    path: Path  # a check file, or the file of a project's own test
    rerun: str | None = None  # the command line for such a test


@dataclass(frozen=True)
class FromProcess:
    pid: int
    command: str | None


@dataclass(frozen=True)
class Runs:
    count: int = 0
    failed: int = 0
    seconds: float = 0.0
    app_exit: int | None = None  # negative for a signal; None if it never ran or was killed

    def but(self, **changes: Any) -> "Runs":
        return dataclasses.replace(self, **changes)


@dataclass(frozen=True)
class Method:
    """One of the corpus's."""

    module: str
    token: int
    type: str
    name: str


@dataclass(frozen=True)
class Injection:
    kind: str
    arguments: Mapping[str, str]
    description: str
    key: str
    site: tuple[Frame, ...]  # empty unless a call site was made to fail
    fired: int = 0


@dataclass(frozen=True)
class ReferenceDetails:
    provoked: frozenset[str] = frozenset()  # events in the trace
    checked: frozenset[str] = frozenset()  # events that a directive pinned down
    invariants: Mapping[str, int] = field(default_factory=dict)  # how often each was checked
    logs: tuple[str, ...] = ()  # the digest of each distinct canonical log that passed
    probed: frozenset[str] = frozenset()  # the corpus's modules in which a probe ran


@dataclass(frozen=True)
class SubjectDetails:
    loaded: bool = False
    mask: str | None = None
    tally: Tally = field(default_factory=Tally)
    aborted: bool = False  # --abort-on-finding stopped the app, or a deadlock did
    blame: str | None = None  # what the control runs showed
    attach: bool = False  # the subject was attached to the running app
    exercised: bool = False  # it did what the scenario is about, whether or not it passed
    races: bool = False  # what the scenario shows differs from run to run, on purpose
    reference_only: bool = False  # no subject can exercise the scenario
    maybe_deadlocked: bool = False  # it was stopped in a callback, too soon to tell
    lacking: tuple[str, ...] = ()  # if not exercised: the events, one of which it needed first
    lack: Lack | None = None  # and what that means, where the reason does not say it all
    undisturbed: bool = False  # it loaded, drew no error, and the app's own results were right
    rewrites: frozenset[Rewrite] = frozenset()
    # For a shape of the corpus: its methods, each with the stages that its rewrite reached.
    methods: Mapping[Method, frozenset[str]] = field(default_factory=dict)
    rejected: Mapping[Method, str] = field(default_factory=dict)  # the rule that a body broke
    beside: frozenset[str] = frozenset()  # the rules of its process's findings that are no shape's
    # For the whole corpus: the identities of those of its findings that its shapes report.
    handed_on: frozenset[tuple[object, ...]] | None = None
    unrewritten: str | None = None  # why it rewrote none of the methods that the app offered


@dataclass(frozen=True)
class Result:
    """With no more than its first three fields it is a blank, for the judge to fill in."""

    id: str
    cell: Cell = field(default_factory=Cell)
    origin: FromFile | FromProcess | None = None
    outcome: Outcome = Outcome.ERROR
    reason: str = ""  # why it did not pass, beyond what the findings say
    findings: tuple[Finding, ...] = ()
    runs: Runs = field(default_factory=Runs)
    details: ReferenceDetails | SubjectDetails | None = None
    injection: Injection | None = None
    kept: Path | None = None  # the directory with the trace and the logs

    def but(self, **changes: Any) -> "Result":
        return dataclasses.replace(self, **changes)

    def with_subject(self, **changes: Any) -> "Result":
        return self.but(details=dataclasses.replace(self.subject, **changes))

    @property
    def reference(self) -> ReferenceDetails:
        return self.details if isinstance(self.details, ReferenceDetails) else ReferenceDetails()

    @property
    def subject(self) -> SubjectDetails:
        return self.details if isinstance(self.details, SubjectDetails) else SubjectDetails()

    @property
    def process(self) -> FromProcess | None:
        return self.origin if isinstance(self.origin, FromProcess) else None

    @property
    def file(self) -> FromFile | None:
        return self.origin if isinstance(self.origin, FromFile) else None

    @property
    def label(self) -> str:
        if self.process:
            return f"process {self.process.pid}"
        return f"{self.id}[{self.cell.label}]" if self.cell.among_others else self.id

    @property
    def not_loaded(self) -> bool:
        return any(finding.means_not_loaded and finding.stands for finding in self.findings)

    @property
    def ended_badly(self) -> bool:
        return any(finding.is_ending and finding.stands for finding in self.findings)

    @property
    def has_ending(self) -> bool:
        """Like ended_badly, but also if the user has accepted that."""
        return any(finding.is_ending for finding in self.findings)

    @property
    def needs_attention(self) -> bool:
        return self.outcome in (Outcome.FAILED, Outcome.ERROR) or self.not_loaded

    @property
    def rate(self) -> str:
        repeated = self.runs.count > 1 and self.runs.failed
        return f"failed in {self.runs.failed} of {self.runs.count} runs" if repeated else ""

    def explanation(self) -> str:
        parts = [f"{f.rule.id}: {f.message}" for f in self.findings if f.stands]
        return "\n".join(part for part in (*parts, self.rate, self.reason) if part)


def by_cell(results: Sequence[Result]) -> list[list[Result]]:
    """Ordered by platform, mode and runtime."""
    groups: dict[str | None, list[Result]] = {}
    for result in results:
        groups.setdefault(result.cell.label, []).append(result)

    def order(group: list[Result]) -> tuple[int, bool, str, int, str]:
        cell = group[0].cell
        mode = cell.mode or ""
        place = PLATFORMS.index(cell.platform or PLATFORMS[0])
        return place, mode != "default", mode, cell.runtime or 0, cell.label or ""

    return sorted(groups.values(), key=order)


def cell_names(results: Iterable[Result]) -> list[str]:
    return sorted({result.cell.name for result in results} - {""})


def systems_of(results: Iterable[Result]) -> set[str]:
    return {each.cell.os for each in results if each.cell.os}
