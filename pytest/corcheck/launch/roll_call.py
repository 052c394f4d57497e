"""Has the witness describe the threads of processes that are about to be killed as hung."""

import time
from collections.abc import Collection
from pathlib import Path

from corcheck.launch import files, witness
from corcheck.launch.identities import Identities
from corcheck.launch.witness import Life
from corcheck.system import procfs, signals

_SILENCE_SECONDS = 5.0  # a process that is stopped, or blocks the request, never answers
_SECONDS_BETWEEN_LOOKS = 0.02


def take(identities: Identities, host_pids: Collection[int]) -> None:
    """Those that answer never run on."""
    directory = identities.directory
    watched = {host_pid: life for life, host_pid in identities.among(host_pids)}
    asked = {life.pid: pid for pid, life in watched.items() if _ask(life, pid, directory)}
    written, deadline = -1, 0.0
    while asked:
        size = sum((directory / f"{files.WITNESS}{pid}").stat().st_size for pid in asked)
        answered = set()
        if size != written:
            written, deadline = size, time.monotonic() + _SILENCE_SECONDS
            answered = {life.pid for life in witness.lives(directory) if life.has_called_roll}
        elif time.monotonic() > deadline:
            return
        asked = {
            p: host for p, host in asked.items() if p not in answered and procfs.is_running(host)
        }
        time.sleep(_SECONDS_BETWEEN_LOOKS * bool(asked))


def _ask(life: Life, host_pid: int, directory: Path) -> bool:
    if not life.is_of_windows:
        return signals.ask_for_threads(host_pid)
    (directory / f"{files.WITNESS}{life.pid}.call").write_text("now")
    return not life.exit  # ExitProcess has killed the thread that would answer
