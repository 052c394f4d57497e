"""Sees to the .NET processes that outlive a user's command, so that they too can be judged.

A build server is stopped: it would keep the profiler, and do the next build's work unchecked.
A process that is ending is waited for. So is a callback in progress, which may be a deadlock.
Any other process is left to run.
"""

import signal
import time

from corcheck.launch import roll_call
from corcheck.launch.census import Census, Member
from corcheck.launch.identities import Identities
from corcheck.model.summary import Call
from corcheck.system.keeper import Tree
from corcheck.traces import summaries

_SECONDS_BETWEEN_LOOKS = 0.1


class Leftovers:
    def __init__(self, identities: Identities, traces: Census | None, grace: float) -> None:
        self._identities, self._traces, self._grace = identities, traces, grace
        self._began = self._last_look = 0.0
        self._unreturned: dict[int, set[Call]] = {}  # in progress at every look so far
        self._stopped: set[int] = set()
        self._past_shutdown: set[int] = set()
        self.stuck: dict[int, tuple[Call, ...]] = {}
        self.overdue: list[int] = []

    def linger(self, tree: Tree) -> bool:
        """Whether to wait longer."""
        now = time.monotonic()
        if now - self._last_look < _SECONDS_BETWEEN_LOOKS:
            return True
        self._began, self._last_look = self._began or now, now
        members = set(tree.members())
        lives = self._identities.among(members)
        servers = {host_pid for life, host_pid in lives if life.is_build_server}
        tree.send(signal.SIGTERM, servers - self._stopped)
        self._stopped |= servers
        busy = self._busy(members)
        if now - self._began < self._grace:
            return bool(busy or servers or members & self._past_shutdown) or any(
                life.is_ending for life, _ in lives
            )

        self.stuck = busy
        late = {life.pid: pid for life, pid in lives if life.must_end or life.is_build_server}
        self.overdue = list(late)
        stuck = [each.host_pid for each in self._traced() if each.pid in busy]
        doomed = members & {*stuck, *late.values()}
        roll_call.take(self._identities, doomed)
        tree.send(signal.SIGKILL, doomed - {s.pid for s in tree.sent if s.number == signal.SIGKILL})
        return False

    def _traced(self) -> list[Member]:
        return self._traces.members() if self._traces else []

    def _busy(self, pids: set[int]) -> dict[int, tuple[Call, ...]]:
        busy = {}
        for member in self._traced():
            if (
                member.host_pid
                and member.host_pid in pids
                and self._unreturned.get(member.pid, True)
            ):
                summary = summaries.read_if_possible(member.file)
                if summary and summary.finished:
                    self._past_shutdown.add(member.host_pid)
                calls = (
                    [c for c in summary.in_progress if c.activity.kind != "api"] if summary else []
                )
                self._unreturned[member.pid] = self._unreturned.get(member.pid, {*calls}) & {*calls}
                if unreturned := tuple(c for c in calls if c in self._unreturned[member.pid]):
                    busy[member.pid] = unreturned
        return busy
