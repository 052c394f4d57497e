"""Keeps a launcher busy with a stand-in for an app, which tells its variables and then waits.

Everything is in the files of one directory, so that any of corcheck's processes can look.
"""

import contextlib
import os
import shlex
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from corcheck.system import files, host, keeper
from corcheck.system.keeper import Tree
from corcheck.system.signals import take_defaults

_LOOK_SECONDS = 0.02
_GRACE_SECONDS = 2.0
# It takes no arguments, since launchers garble those. A shell hides some variables from `env`.
_STAND_IN = """\
#!/bin/sh
here={directory}
exec 3<>"$here/release"
/bin/cat /proc/$$/environ >"$here/variables" || exit
: >"$here/ready"
read -r _ <&3
"""
_NOTING_STATUS = 'file=$1; shift; (exec "$@"); echo $? >"$file"'


@dataclass(frozen=True)
class Holder:
    directory: Path

    @property
    def program(self) -> Path:
        return self.directory / "app"

    @property
    def output(self) -> Path:
        """The launcher's."""
        return self.directory / "output"

    def install_script(self) -> None:
        os.mkfifo(self.directory / "release")
        script = _STAND_IN.format(directory=shlex.quote(str(self.directory)))
        self.program.write_bytes(os.fsencode(script))
        self.program.chmod(0o700)

    def variables(self) -> dict[str, str] | None:
        """None until the launcher has started the program."""
        if not (self.directory / "ready").exists():
            return None
        return host.variables_in(self.directory / "variables")

    def status(self) -> int | None:
        """The launcher's, as a shell gives it. None while it runs."""
        text = files.tail(self.directory / "status", 8)
        return int(text) if text.endswith("\n") else None

    def is_waiting(self) -> bool:
        return self._write(b"")

    def release(self) -> bool:
        """False if the program was not waiting."""
        return self._write(b"\n")

    def _write(self, data: bytes) -> bool:
        try:  # a pipe with no reader refuses
            pipe = os.open(self.directory / "release", os.O_WRONLY | os.O_NONBLOCK)
        except OSError:
            return False
        with contextlib.suppress(OSError):
            os.write(pipe, data)
        os.close(pipe)
        return True


@contextlib.contextmanager
def launching(
    holder: Holder, command: Sequence[str], variables: Mapping[str, str], directory: Path
) -> Iterator[Tree]:
    """Runs COMMAND away from our terminal. Nothing that it starts outlives the block, or us."""

    def spawn() -> "subprocess.Popen[bytes]":
        with holder.output.open("ab") as log:
            return subprocess.Popen(
                ["/bin/sh", "-c", _NOTING_STATUS, "sh", holder.directory / "status", *command],
                env=variables,
                cwd=directory,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                preexec_fn=take_defaults,
            )

    # The keeper must see no error of ours: it would kill all the children that we have had since.
    with contextlib.closing(contextlib.ExitStack()) as stack:
        tree = stack.enter_context(keeper.keeping(spawn))
        stack.callback(tree.kill)
        try:
            yield tree
        finally:
            tree.send(signal.SIGTERM, tree.members())
            wait(tree, _GRACE_SECONDS)


def wait(tree: Tree, seconds: float, until: Callable[[], object] = lambda: False) -> None:
    """Also returns when no process is left."""
    limit = time.monotonic() + seconds
    while not (until() or tree.is_empty) and time.monotonic() < limit:
        tree.listen(_LOOK_SECONDS)
