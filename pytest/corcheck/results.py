"""What became of a scenario, and what a set of such results means."""

import dataclasses
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum

from corcheck import rules
from corcheck.errors import Status


class Outcome(str, Enum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_EXERCISED = "not-exercised"
    SKIPPED = "skipped"
    ERROR = "error"


@dataclass(frozen=True)
class Finding:
    rule: str
    message: str


@dataclass
class Result:
    id: str
    path: str
    outcome: Outcome = Outcome.ERROR
    reason: str = ""  # why it did not pass, beyond what the findings say
    findings: list[Finding] = field(default_factory=list)
    seconds: float = 0.0
    app_exit: int | None = None  # negative for a signal; None if it never ran or was killed
    runs: int = 0
    distinct_logs: int = 0
    canonical_sha256: str | None = None
    kept: str | None = None  # the directory with the trace and the logs
    invariants: dict[str, int] = field(default_factory=dict)
    provoked: list[str] = field(default_factory=list)  # events in the trace
    checked: list[str] = field(default_factory=list)  # events that a directive pinned down

    @property
    def not_loaded(self) -> bool:
        return any(finding.rule == rules.NOT_LOADED.id for finding in self.findings)

    @property
    def needs_attention(self) -> bool:
        return self.outcome in (Outcome.FAILED, Outcome.ERROR) or self.not_loaded

    def explanation(self) -> str:
        parts = [f"{finding.rule}: {finding.message}" for finding in self.findings]
        return "\n".join(part for part in (*parts, self.reason) if part)

    def serialize(self) -> str:
        return json.dumps(dataclasses.asdict(self))

    @staticmethod
    def deserialize(text: str) -> "Result":
        fields = json.loads(text)
        fields["outcome"] = Outcome(fields["outcome"])
        fields["findings"] = [Finding(**finding) for finding in fields["findings"]]
        return Result(**fields)


def exit_status(results: Sequence[Result]) -> Status:
    outcomes = {result.outcome for result in results}
    if Outcome.ERROR in outcomes:
        return Status.ERROR
    if Outcome.FAILED in outcomes:
        return Status.FAILED
    if Outcome.PASSED not in outcomes or any(result.not_loaded for result in results):
        return Status.NOTHING_TESTED
    return Status.PASSED
