"""Between what this machine knows of an app's processes, and what they know of themselves.

Under Wine a process has another ID and another clock, and Linux sees one byte of its exit code.
Traces and notes have the process's own view, so that is the one that the judge gets.
"""

import contextlib
import dataclasses
import signal
import tempfile
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from corcheck.base import statuses
from corcheck.launch import files, witness
from corcheck.launch.witness import Life
from corcheck.model.cell import Platform
from corcheck.model.ending import Reaped, Sent
from corcheck.model.evidence import Exit
from corcheck.system import procfs, wine
from corcheck.system.wine import server


class Identities:
    def __init__(self, directory: Path, platform: Platform) -> None:
        self.directory, self._platform = directory, platform
        self._host_pids: dict[int, int] = {}

    def among(self, host_pids: Collection[int]) -> list[tuple[Life, int]]:
        """The lives of those of this machine's processes, each with its ID there."""
        found = [(life, self._host_pid(life)) for life in witness.lives(self.directory)]
        return [(life, pid) for life, pid in found if pid and pid in host_pids]

    def is_running(self, pid: int) -> bool:
        """PID is as the app knows it."""
        if wine.is_needed(self._platform):
            return server.holder_of(self.directory / f"{files.WITNESS}{pid}") is not None
        return procfs.is_running(pid)

    def _host_pid(self, life: Life) -> int | None:
        if not wine.is_needed(self._platform):
            return life.pid
        if life.reaped:
            return None
        notes = self.directory / f"{files.WITNESS}{life.pid}"
        if holder := self._host_pids.get(life.pid) or server.holder_of(notes):
            self._host_pids[life.pid] = holder
        return holder

    def as_app_knows(self, ended: Exit) -> Exit:
        if not wine.is_needed(self._platform):
            return ended
        lead, lives = wine.clock_lead_ns(self._platform), witness.lives(self.directory)
        names = (witness.THE_COMMAND, ended.pid)
        top = next((life for life in lives if life.started_as in names), None)
        for life in lives:
            if started_as := ended.pid if life is top else life.started_as:
                self._host_pids.setdefault(life.pid, started_as)

        sent = [each for life in lives for each in self._sent_to(life, ended, lead)]
        reaped = [
            dataclasses.replace(each, pid=pid, status=_unnoted(each), at_ns=each.at_ns + lead)
            for pid, host_pid in self._host_pids.items()
            for each in ended.reaped
            if each.pid == host_pid
        ]
        own = _status(top, reaped) if top else witness.status_of_command(self.directory, names)
        status = ended.status if ended.status is None or own is None else own
        is_taken = any(life.pid == ended.pid for life in lives)
        return dataclasses.replace(
            ended,
            status=status,
            pid=top.pid if top else 0 if is_taken else ended.pid,
            at_ns=ended.at_ns + lead,
            aborted=statuses.is_abort(status),
            loader_failed=False,
            child_crash=ended.child_crash if own is None else None,
            reaped=tuple(reaped),
            sent=tuple(sent),
            overdue=tuple(s.pid for s in sent if ended.overdue and s.number == signal.SIGKILL),
        )

    def _sent_to(self, life: Life, ended: Exit, lead: int) -> list[Sent]:
        """The request to stop went to every process, as did the kill at the end of their time."""
        to_all = (ended.stopped_with, ended.overdue and signal.SIGKILL)
        return [
            Sent(life.pid, each.number, each.at_ns + lead)
            for each in ended.sent
            if each.pid == self._host_pids.get(life.pid) or each.number in to_all
            if life.began_ns < each.at_ns + lead
            and not (life.reaped and life.reaped.at_ns < each.at_ns + lead)
        ]


@contextlib.contextmanager
def witnessed(platform: Platform) -> Iterator[tuple[dict[str, str], Callable[[Exit], Exit]]]:
    """For an app that starts with no Launch: variables to add, and what makes its Exit whole."""
    if platform.preloads:
        yield {}, lambda ended: ended
        return
    with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
        added = witness.for_windows(Path(scratch), platform)
        yield added, Identities(Path(scratch), platform).as_app_knows


def _status(life: Life, reaped: Sequence[Reaped]) -> int | None:
    fault = next((each.status for each in life.signals if each.kind == "fault"), None)
    said = life.reaped or next((each for each in reaped if each.pid == life.pid), None)
    return fault or (said.status if said else None)


def _unnoted(reaped: Reaped) -> int:
    """The status of a process whose witness saw no end: it failed fast, or it was killed."""
    if reaped.status == statuses.FAST_FAIL & 0xFF:
        return statuses.crashed(statuses.FAST_FAIL)
    return reaped.status if reaped.status < 0 else -signal.SIGKILL
