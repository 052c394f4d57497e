"""The bar on a terminal, and the line in a log."""

import contextlib
import fcntl
import io
import itertools
import os
import pty
import termios
from dataclasses import dataclass

import pytest

from corcheck.reports.progress import Progress
from support import CORCHECK, EXERCISED, PATIENCE


@dataclass
class Clock:
    now: float = 0.0

    def __call__(self):
        return self.now


def terminal(columns):
    ours, theirs = pty.openpty()
    size = b"".join(n.to_bytes(2, "little") for n in (24, columns, 0, 0))
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, size)
    return ours, theirs


def rest_of(ours):
    shown = b""
    with contextlib.suppress(OSError):  # EIO, once the other end is closed
        while chunk := os.read(ours, 1 << 16):
            shown += chunk
    os.close(ours)
    return shown.decode()


def left_on_screen(written):
    """The lines that a wide terminal shows in the end."""
    lines = []
    for line in written.split("\n"):
        shown = ""
        for part in line.split("\r"):
            shown = part + shown[len(part) :]
        lines.append(shown.rstrip())
    return lines


def frames(monkeypatch, columns, steps, deadline=None):
    """STEPS has the time and the number done, of 100."""
    monkeypatch.setenv("TERM", "xterm")
    (ours, theirs), clock = terminal(columns), Clock()
    with open(theirs, "w") as screen, Progress(screen, clock=clock) as progress:
        progress.begin("scenarios", 100, deadline)
        for clock.now, done in steps:
            progress.update(done, failed=done // 50)
    written = rest_of(ours)
    assert left_on_screen(written) == [""]
    assert max(map(len, written.split("\r"))) < (columns or 80)
    return [frame.rstrip() for frame in written.split("\r") if frame.strip()]


def test_the_bar_gives_the_time_left(monkeypatch):
    assert frames(monkeypatch, 100, [(0, 0), (100, 25), (180, 75)]) == [
        f"[{'-' * 40}] 0/100 scenarios",
        f"[{'#' * 10}{'-' * 30}] 25/100 scenarios, 5 min left",
        f"[{'#' * 30}{'-' * 10}] 75/100 scenarios, 1 failed, 60 s left",
    ]


def test_a_deadline_bounds_the_time_left(monkeypatch):
    half, over = frames(monkeypatch, 100, [(30, 1), (61, 2)], deadline=60)
    assert half == f"[{'#' * 20}{'-' * 20}] 1/100 scenarios, 30 s left"
    assert over == f"[{'#' * 40}] 2/100 scenarios, finishing"


@pytest.mark.parametrize(
    ("columns", "end"),
    [(0, "10 s left"), (50, "10 s left"), (20, "50% 10 s left"), (5, "50%"), (1, "")],
)
def test_the_bar_never_wraps(monkeypatch, columns, end):
    assert "".join(frames(monkeypatch, columns, [(10, 50)])).endswith(end)


def test_a_log_gets_one_line_and_is_never_silent_for_long():
    screen, clock, changes = io.StringIO(), Clock(), [0]
    with Progress(screen, clock=clock) as progress:
        for nouns in "scenarios", "injections":
            progress.begin(nouns, 1800)
            for done in range(1800):
                clock.now, before = clock.now + 1, screen.tell()
                progress.update(done, 0)
                changes += [clock.now] * (screen.tell() > before)
    line, nothing = screen.getvalue().split("\n")
    assert (line.isprintable(), len(line) < 100, nothing) == (True, True, "")
    assert line.startswith("scenarios: 2% 5% ")
    assert "%; injections: " in line
    assert max(after - before for before, after in itertools.pairwise(changes)) < 300


def test_a_verbose_log_gets_whole_lines():
    screen, clock = io.StringIO(), Clock()
    with Progress(screen, verbose=True, clock=clock) as progress:
        progress.begin("scenarios", 4)
        for clock.now in 1, 30, 31:
            progress.update(1, 0)
    assert screen.getvalue() == "1/4 scenarios, 90 s left\n"


def test_ctrl_c_leaves_no_bar(shell, unruly, as_a_job):
    ours, theirs = terminal(80)
    words = ["run", shell.check("Throws", EXERCISED), *unruly("hang"), f"--timeout={PATIENCE}"]

    def take_terminal():
        as_a_job["preexec_fn"]()
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)

    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    popen = as_a_job | streams | {"preexec_fn": take_terminal}
    process = shell.start([*CORCHECK, *words], {"TERM": "xterm"}, **popen)
    os.close(theirs)
    written = b""
    while written.count(b"0/1 scenarios") < 2:  # the second comes from the loop that waits
        written += os.read(ours, 1 << 16)
    os.write(ours, b"\x03")
    heading, *rest = left_on_screen(written.decode() + rest_of(ours))
    assert (process.wait(), heading.startswith("1 scenario on ")) == (130, True)
    assert [line for line in rest if line] == ["corcheck: interrupted"]
