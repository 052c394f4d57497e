"""What the system can tell of a process that we did not start ourselves."""

import contextlib
import glob
import math
import os
import re
import shlex
import struct
import time
from dataclasses import dataclass, field
from pathlib import Path

from corcheck.base.text import clipped
from corcheck.system import host

_MAX_COMMAND_BYTES = 4096
# The system calls in which a thread sleeps until another of the app's acts, or a time has passed.
_TIMED_SLEEPS = {
    "x64": {202: "futex", 35: "nanosleep", 230: "clock_nanosleep"},
    "arm64": {98: "futex", 101: "nanosleep", 115: "clock_nanosleep"},
}
_ENDLESS_SLEEPS = {"x64": (61, 247, 130, 34), "arm64": (260, 95, 133)}  # for a child, or a signal
_FUTEX_WAIT, _FUTEX_WAIT_BITSET, _FUTEX_PRIVATE, _FUTEX_REALTIME = 0, 9, 128, 256
_TIMER_ABSTIME = 1


@dataclass(frozen=True)
class Task:
    """A thread, as the scheduler sees it. Two looks at one that has not run between are equal."""

    id: int
    name: str
    state: bytes
    turns: int  # on a processor
    queued: float  # the seconds for which it has been ready to run, and had no processor
    # The most seconds until it wakes, if no other thread wakes it: infinite for a wait with no time
    # limit, and 0 if it may wake at any moment, as for input.
    sleep: float = field(compare=False)

    @property
    def is_running(self) -> bool:
        return self.state == b"R"

    @property
    def is_on_disk(self) -> bool:
        return self.state == b"D"


def is_running(pid: int) -> bool:
    return _status(pid)[:1] not in ([], [b"Z"])


def children_of(parent: int) -> set[int]:
    return {pid for pid in everyone() if _status(pid)[1:2] == [b"%d" % parent]}


def descendants_of(ancestor: int) -> list[int]:
    """Each comes after its parent. Those that have ended are left out."""
    by_parent: dict[int, list[int]] = {}
    for pid in everyone():
        if status := _status(pid):
            by_parent.setdefault(int(status[1]), []).append(pid)
    found = [ancestor]
    for pid in found:
        found += by_parent.pop(pid, [])
    return list(filter(is_running, found[1:]))


def ignores(pid: int, number: int) -> bool:
    return any(int(mask) >> (number - 1) & 1 for mask in _status(pid)[30:31])


def catches(pid: int, number: int) -> bool:
    return any(int(mask) >> (number - 1) & 1 for mask in _status(pid)[31:32])


def group_of(pid: int) -> int | None:
    return next(map(int, _status(pid)[2:3]), None)


def command_of(pid: int) -> str | None:
    try:
        with open(f"/proc/{pid}/cmdline", "rb") as stream:
            words = os.fsdecode(stream.read(_MAX_COMMAND_BYTES)).rstrip("\0")
    except OSError:
        return None
    return clipped(shlex.join(words.split("\0")), _MAX_COMMAND_BYTES) if words else None


def has_mapped(pid: int, file: Path) -> bool:
    return os.fsencode(os.path.realpath(file)) in Path(f"/proc/{pid}/maps").read_bytes()


def is_under_wine(pid: int) -> bool:
    with contextlib.suppress(OSError):
        return b"/ntdll.so\n" in Path(f"/proc/{pid}/maps").read_bytes()
    return False


def has_open(pid: int, file: Path) -> bool:
    """Or mapped. False if it has gone."""
    with contextlib.suppress(OSError):
        opened = (os.path.realpath(each) for each in glob.glob(f"/proc/{pid}/fd/*"))
        return has_mapped(pid, file) or os.path.realpath(file) in opened
    return False


def cpu_seconds(pid: int) -> float:
    """Of all its threads, and of the children that it has waited for. 0 if it has gone."""
    of_children = sum(map(int, _status(pid)[13:15])) / os.sysconf("SC_CLK_TCK")
    try:
        return time.clock_gettime(~pid << 3 | 2) + of_children  # as clock_getcpuclockid has it
    except OSError:
        return 0.0


def peak_bytes(pid: int) -> int:
    """The most memory that it has had resident. 0 if it has gone."""
    try:
        found = re.search(rb"^VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_bytes(), re.M)
    except OSError:
        return 0
    return int(found[1]) << 10 if found else 0


def tasks_of(pid: int) -> list[Task]:
    """The oldest first."""
    tasks = []
    for directory in map(Path, glob.glob(f"/proc/{pid}/task/*")):
        with contextlib.suppress(OSError):  # it has ended
            name, _, rest = (directory / "stat").read_bytes().partition(b"(")[2].rpartition(b") ")
            queued, turns = _schedule(directory)
            state, sleep = rest[:1], _sleep(directory) if rest[:1] == b"S" else 0.0
            tasks.append(Task(int(directory.name), os.fsdecode(name), state, turns, queued, sleep))
    return tasks


def _schedule(task: Path) -> tuple[float, int]:
    try:
        _, queued, turns = map(int, (task / "schedstat").read_bytes().split())
    except FileNotFoundError:  # a kernel may be built without it
        return 0.0, 0
    return queued / 1e9, turns


def _sleep(task: Path) -> float:
    """0 also if the system does not let us see."""
    with contextlib.suppress(OSError, ValueError, OverflowError, struct.error):
        words = (task / "syscall").read_bytes().split()
        number, first, second, third, fourth = (int(word, 0) for word in words[:5])
        if number in _ENDLESS_SLEEPS[host.arch()]:
            return math.inf
        match _TIMED_SLEEPS[host.arch()].get(number):
            case "nanosleep":
                return _seconds_at(task, first)
            case "clock_nanosleep":
                now = time.clock_gettime(first) if second & _TIMER_ABSTIME else 0
                return max(_seconds_at(task, third) - now, 0)
            case "futex":
                return _futex_sleep(task, first, second, fourth)
    return 0.0


def _futex_sleep(task: Path, address: int, operation: int, timeout: int) -> float:
    command = operation & (_FUTEX_PRIVATE - 1)
    if command not in (_FUTEX_WAIT, _FUTEX_WAIT_BITSET):
        return 0.0
    if not operation & _FUTEX_PRIVATE and _is_shared(task, address):
        return 0.0
    if not timeout:
        return math.inf
    now = time.time() if operation & _FUTEX_REALTIME else time.monotonic()
    return max(_seconds_at(task, timeout) - now * (command == _FUTEX_WAIT_BITSET), 0)


def _is_shared(task: Path, address: int) -> bool:
    """With other processes, which need not be the app's."""
    for line in (task / "maps").read_bytes().splitlines():
        span, permissions = line.split()[:2]
        start, end = (int(each, 16) for each in span.split(b"-"))
        if start <= address < end:
            return permissions.endswith(b"s")
    return True


def _seconds_at(task: Path, address: int) -> float:
    """Of a struct timespec in its memory."""
    with open(task / "mem", "rb", buffering=0) as memory:
        seconds, nanoseconds = struct.unpack("qq", os.pread(memory.fileno(), 16, address))
    return float(seconds + nanoseconds / 1e9)


def everyone() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdigit()]


def _status(pid: int) -> list[bytes]:
    """From "PID (NAME) STATE PARENT ...", what follows NAME, which may hold anything."""
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return []
