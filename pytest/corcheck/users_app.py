"""What `record` and `exec` share: the user's own command, with its environment and its terminal."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from corcheck import environment, process
from corcheck.text import describe_exit, one_line

NO_PROCESS_LOADED = (
    "no process loaded the profiler. Likely causes: the command started no .NET runtime, or only"
    " a Native AOT, Mono or 32-bit one; it cleared its environment; it handed the work to a"
    " server that was already running; or it ran as a user who cannot write the trace"
)


def variables() -> dict[str, str]:
    """Not from os.environ, to which Python adds LC_CTYPE in the C locale."""
    entries = os.fsdecode(Path("/proc/self/environ").read_bytes()).split("\0")
    initial = {name: value for name, _, value in (e.partition("=") for e in entries) if name}
    return environment.for_users_app(initial)


def describe_ending(ended: process.Exit) -> str:
    if ended.status is None:
        return "the app was killed, with its children"
    return f"the app ended with {describe_exit(ended.status)}"


def tell(lines: Iterable[str]) -> None:
    """Standard output is the app's."""
    for line in lines:
        print(f"corcheck: {one_line(line)}", file=sys.stderr, flush=True)
