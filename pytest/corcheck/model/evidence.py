"""What one run of an app leaves for the judge. It holds facts, and no verdict."""

from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from corcheck.base import statuses
from corcheck.model.cell import LINUX
from corcheck.model.check import Check
from corcheck.model.ending import Ending, Reaped, Sent, Stop
from corcheck.model.finding import Finding
from corcheck.model.sanitizer import Sanitized
from corcheck.model.summary import Call, Summary

# Why a runtime refuses an attach.
ALREADY_ACTIVE = 0x8013136A
NOT_YET_AVAILABLE = 0x8013135B
BACKGROUND_GC_TIMEOUT = 0x80131379

NOT_STARTED = (126, 127)  # the statuses with which a shell says that it cannot run a program


class Profiling(Enum):
    REFERENCE = "the reference profiler"
    LAYERED = "the subject, under the layer"
    DIRECT = "the subject, with no layer"
    BARE = "no profiler"


@dataclass(frozen=True)
class Exit:
    """How the process that we started ended."""

    status: int | None  # see base/statuses.py; None if it was killed at the time limit
    pid: int
    at_ns: int  # when it ended or was stopped, on the monotonic clock
    interrupt: int | None = None  # a signal that asked corcheck to stop meanwhile
    peak_bytes: int = 0  # of memory

    # What the status means on this system.
    aborted: bool = False
    loader_failed: bool = False  # as when a function that nothing defines is called
    child_crash: int | None = None  # the status of a crashed child, which a shell has passed on

    stopped_with: int | None = None  # the signal that first asked it to stop; ours, or an interrupt
    reaped: tuple[Reaped, ...] = ()  # the command itself, and the orphans below it
    sent: tuple[Sent, ...] = ()  # by corcheck
    overdue: tuple[int, ...] = ()  # those killed at the time limit, or after the grace period

    @property
    def timed_out(self) -> bool:
        return self.status is None and not self.stopped_with

    @property
    def code(self) -> int | None:
        """The status for a report."""
        return statuses.reported(self.status)

    @property
    def shell_status(self) -> int | None:
        return 128 - self.code if self.code and self.code < 0 else self.code

    @property
    def was_stopped(self) -> bool:
        """Whether its status only says that it was asked to stop."""
        number = self.stopped_with
        if number is None:
            return False
        return self.status in (None, -number, 128 + number, statuses.CONTROL_C_EXIT)


@dataclass(frozen=True)
class Process:
    """A .NET process that the profiler was to be in."""

    pid: int
    command: str | None = None  # None if it was gone before it was noticed
    trace: Path | None = None  # the layer's, or else the reference's
    summary: Summary | None = None
    unreadable: str = ""  # why a trace that exists has no summary
    running: bool = False  # it outlived the command
    refusal: int = 0  # the HRESULT of an attach that failed
    kept_library: bool = False  # with no layer, the only proof of a load
    pinned_library: bool = False  # it might have been kept though the runtime refused the profiler
    may_be_refused: bool = False  # the library is in the process, but no main profiler is active
    ending: Ending = field(default_factory=Ending)
    stuck: tuple[
        Call, ...
    ] = ()  # after the command's end, these did not return in the grace period
    major: int | None = None  # of its runtime, if corcheck lent the command one
    is_sdk: bool = False  # it is the `dotnet` command itself, or one of its build tools
    is_build_server: bool = False
    sanitized: Sanitized | None = None  # if the subject was built with a sanitizer

    @property
    def loaded(self) -> bool:
        return self.summary.ready if self.summary else self.kept_library


@dataclass(frozen=True)
class Turn:
    """A time in which the corpus's app was loading or calling one shape."""

    shape: str
    began_ns: int  # on the monotonic clock
    ended_ns: int | None
    failures: slice  # of the report's


@dataclass(frozen=True)
class Report:
    """What a scenario's app says of itself."""

    failures: tuple[str, ...] = ()
    expectations: int | None = None  # how many it checked; None if it did not reach its end
    unready: str | None = None  # what it waited for in vain, before the scenario
    undetached: str | None = None  # a detach that it waited for in vain
    refusal: int = 0  # the HRESULT of an attach that failed
    turns: tuple[Turn, ...] = ()  # in the order in which they began
    finished: frozenset[str] = frozenset()  # the shapes with which the profiler had every chance


@dataclass(frozen=True)
class OtherTrace:
    """The companion's trace, or that of a later attach."""

    name: str
    summary: Summary | None
    difference: str | None = None  # from the OTHER lines


@dataclass(frozen=True)
class Comparison:
    """How a run's logs compare with its check file."""

    obstacle: str = ""  # why they could not be compared
    difference: str | None = None

    # Under the layer.
    unmet: tuple[tuple[str, ...], ...] = ()  # the EXERCISES lines that no event meets
    difference_beyond_registers: str | None = None  # if no hook had changed a register

    # Of the reference.
    checked: frozenset[str] = frozenset()  # the events that a directive pinned down
    digest: str = ""  # of the canonical log
    probed: frozenset[str] = frozenset()  # the corpus's modules in which a probe ran
    others: tuple[OtherTrace, ...] = ()


@dataclass(frozen=True)
class ScenarioEvidence:
    check: Check
    report: Report
    comparison: Comparison | None  # None if there was nothing worth comparing
    companion_loaded: bool
    detach_requested: bool  # the app had a way to ask the profiler to go
    undefined_symbol: str | None  # the dynamic loader's complaint, if that ended the app


@dataclass(frozen=True)
class Bypass:
    """A process that was told to load the subject, or a copy of it, without the layer."""

    pid: int
    command: str | None
    setting: str  # the variable that names the library, with its value; or the registry
    remedy: str


@dataclass(frozen=True)
class Evidence:
    profiling: Profiling
    directory: Path  # with the run's traces and logs
    command: str
    ended: Exit
    timeout: float | None
    seconds: float
    output: str  # the last lines; empty if the app had the terminal
    processes: tuple[Process, ...]  # a scenario has exactly one
    scenario: ScenarioEvidence | None = None  # None for a user's own app
    stop: Stop = field(default_factory=Stop)
    os: str = LINUX
    outsiders: tuple[str, ...] = ()  # a command's .NET processes that were not on our musl runtime

    # With a subject.
    attached: bool = False
    abort_on_finding: bool = False
    obstacles: tuple[Finding, ...] = ()  # what in the variables keeps it from loading
    bypasses: tuple[Bypass, ...] = ()
    if_refused: tuple[Finding, ...] = ()  # why its library does not suit the C library
    if_opened: tuple[Finding, ...] = ()  # those of them that matter even if the loader took it
    refusals: tuple[tuple[int, int], ...] = ()  # each process that took a request to attach
    fault_missed: bool = False  # the subject is one of our faults, and that never fired
    own_errors: tuple[str, ...] = ()  # what one of our profilers wrote in its own trace
