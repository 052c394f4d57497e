"""Has the witness describe the threads of processes that are about to be killed as hung."""

import time
from collections.abc import Collection
from pathlib import Path

from corcheck.launch import files, witness
from corcheck.system import procfs, signals

_SILENCE_SECONDS = 5.0  # a process that is stopped, or blocks the request, never answers
_SECONDS_BETWEEN_LOOKS = 0.02


def take(directory: Path, pids: Collection[int]) -> None:
    """Those that answer never run on."""
    watched = {life.pid for life in witness.lives(directory) if life.pid in pids}
    asked = {pid for pid in watched if signals.ask_for_threads(pid)}
    written, deadline = -1, 0.0
    while asked:
        size = sum((directory / f"{files.WITNESS}{pid}").stat().st_size for pid in asked)
        if size != written:
            written, deadline = size, time.monotonic() + _SILENCE_SECONDS
            asked -= {life.pid for life in witness.lives(directory) if life.has_called_roll}
        elif time.monotonic() > deadline:
            return
        asked = set(filter(procfs.is_running, asked))
        time.sleep(_SECONDS_BETWEEN_LOOKS * bool(asked))
