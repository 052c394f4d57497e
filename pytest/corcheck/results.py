"""What became of a scenario, and what a set of such results means."""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from corcheck.corpus import Progress
from corcheck.errors import Status
from corcheck.findings import Finding
from corcheck.suppression import Suppression
from corcheck.symbols import Frame
from corcheck.tally import Counters


class Outcome(str, Enum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_EXERCISED = "not-exercised"
    SKIPPED = "skipped"
    ERROR = "error"


@dataclass(frozen=True)
class Injection:
    kind: str
    arguments: dict[str, str]
    description: str
    key: str
    site: list[Frame]  # empty unless a call site was made to fail
    fired: int


@dataclass
class Result:
    id: str
    path: str
    outcome: Outcome = Outcome.ERROR
    reason: str = ""  # why it did not pass, beyond what the findings say
    findings: list[Finding] = field(default_factory=list)
    runtime: int | None = None
    runtime_version: str | None = None
    arch: str | None = None
    mode: str | None = None
    cell: str | None = None  # the label of these four
    cell_arguments: list[str] = field(default_factory=list)  # the options that select it
    among_cells: bool = False  # the run has several
    seconds: float = 0.0
    app_exit: int | None = None  # negative for a signal; None if it never ran or was killed
    runs: int = 0
    failed_runs: int = 0
    kept: str | None = None  # the directory with the trace and the logs

    # Of the corpus: by shape, as a run found them; and those of this result's own shape.
    shapes: dict[str, list[Progress]] = field(default_factory=dict)
    methods: list[Progress] = field(default_factory=list)

    # Of the reference alone.
    distinct_logs: int = 0
    canonical_sha256: str | None = None
    invariants: dict[str, int] = field(default_factory=dict)
    provoked: list[str] = field(default_factory=list)  # events in the trace
    checked: list[str] = field(default_factory=list)  # events that a directive pinned down

    # Of a subject alone.
    loaded: bool = False
    mask: str | None = None
    counters: Counters = field(default_factory=dict)
    blame: str | None = None  # what the control runs showed
    injection: Injection | None = None  # such a result is never serialized
    pid: int | None = None  # with `exec`, which has a result for each process
    command: str | None = None
    rerun: str | None = None  # the command line for a project's own test, which is no check file

    @property
    def label(self) -> str:
        if self.pid is not None:
            return f"process {self.pid}"
        return f"{self.id}[{self.cell}]" if self.among_cells else self.id

    @property
    def not_loaded(self) -> bool:
        return any(finding.means_not_loaded and finding.stands for finding in self.findings)

    @property
    def needs_attention(self) -> bool:
        return self.outcome in (Outcome.FAILED, Outcome.ERROR) or self.not_loaded

    @property
    def rate(self) -> str:
        repeated = self.runs > 1 and self.failed_runs
        return f"failed in {self.failed_runs} of {self.runs} runs" if repeated else ""

    def explanation(self) -> str:
        parts = [f"{f.rule}: {f.message}" for f in self.findings if f.stands]
        return "\n".join(part for part in (*parts, self.rate, self.reason) if part)

    def serialize(self) -> str:
        return json.dumps(dataclasses.asdict(self))

    @staticmethod
    def deserialize(text: str) -> "Result":
        fields = json.loads(text)
        fields["outcome"] = Outcome(fields["outcome"])
        fields["findings"] = [Finding.from_fields(finding) for finding in fields["findings"]]
        return Result(**fields)


@dataclass(frozen=True)
class Review:
    """What a vendor has accepted, though it no longer happens."""

    stale: Sequence[Suppression] = ()
    fixed: Sequence[Mapping[str, Any]] = ()  # findings of the baseline


def by_cell(results: Sequence[Result]) -> list[list[Result]]:
    """Ordered by architecture, mode and runtime."""
    groups: dict[str | None, list[Result]] = {}
    for result in results:
        groups.setdefault(result.cell, []).append(result)

    def order(group: list[Result]) -> tuple[bool, bool, str, int, str]:
        first = group[0]
        mode = first.mode or ""
        return first.arch != "x64", mode != "default", mode, first.runtime or 0, first.cell or ""

    return sorted(groups.values(), key=order)


def exit_status(results: Sequence[Result]) -> Status:
    outcomes = {result.outcome for result in results}
    if Outcome.ERROR in outcomes:
        return Status.ERROR
    if Outcome.FAILED in outcomes:
        return Status.FAILED
    if not results or idle_cells(results) or any(result.not_loaded for result in results):
        return Status.NOTHING_TESTED
    return Status.PASSED


def idle_cells(results: Sequence[Result]) -> list[str | None]:
    """Those in which nothing passed or failed. The others' passes say nothing of them."""
    tested = (Outcome.PASSED, Outcome.FAILED)
    return [g[0].cell for g in by_cell(results) if not any(r.outcome in tested for r in g)]
