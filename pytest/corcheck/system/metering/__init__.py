"""Runs a command in the background, and tells what its processes have used."""

import contextlib
import mmap
import resource
import signal
import struct
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.system import capture, children, keeper, procfs, signals
from corcheck.system.keeper import Tree
from corcheck.system.process import CRASHES

_STAMP = struct.Struct("d")


@dataclass(frozen=True)
class Metered:
    tree: Tree
    began: float  # just before the exec, on the monotonic clock

    @property
    def status(self) -> int | None:
        """Negative for a crash too that a shell has passed on. None while the command runs."""
        if self.tree.first is None:
            return None
        status = self.tree.first.status
        return 128 - status if status - 128 in CRASHES else status

    def wait(self, seconds: float | None) -> bool:
        """Whether the command has ended. Processes that it started may live on."""
        deadline = None if seconds is None else time.monotonic() + seconds
        while not self.tree.first:
            left = None if deadline is None else max(0.0, deadline - time.monotonic())
            self.tree.listen(left)
            if left == 0:
                break
        return self.tree.first is not None

    def cpu_seconds(self) -> float:
        """Of all its processes so far."""
        self.tree.catch_up()
        living = sum(map(procfs.cpu_seconds, self.tree.members()))
        return living + sum(each.cpu_seconds for each in self.tree.reaped)

    def stop(self, grace: float) -> bool:
        """Asks all its processes to end. False if the command then crashed."""
        self.tree.send(signal.SIGTERM, self.tree.members())
        self.wait(grace)
        return -(self.status or 0) not in CRASHES


@contextlib.contextmanager
def started(
    command: Sequence[str], variables: Mapping[str, str], output: Path
) -> Iterator[Metered]:
    """It has no input. Nothing outlives the block, after which OUTPUT has the end of its output."""
    stamp = mmap.mmap(-1, _STAMP.size)  # the forks before the exec must not count

    def prepare_child() -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        children.die_with_parent()
        signals.take_defaults()
        _STAMP.pack_into(stamp, 0, time.monotonic())

    def spawn() -> "subprocess.Popen[bytes]":
        try:
            return subprocess.Popen(
                command,
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=stream,
                stderr=stream,
                start_new_session=True,
                preexec_fn=prepare_child,
            )
        except OSError as error:
            raise SetupError(f"cannot run {command[0]}: {error.strerror}") from error

    with stamp, capture.tail(output) as stream, keeper.keeping(spawn) as tree:
        yield Metered(tree, _STAMP.unpack_from(stamp)[0])
        tree.kill()
