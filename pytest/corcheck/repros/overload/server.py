"""The web server of the repro and of `overhead`, on loopback."""

import contextlib
import http.client
import json
import os
import subprocess
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.base.statuses import describe_exit
from corcheck.launch import files, notes
from corcheck.launch.notes import Span
from corcheck.product import layout
from corcheck.runtimes import dotnet
from corcheck.system import capture, process, procfs
from corcheck.system.files import last_lines

PATIENCE = 60.0

_STOP_SECONDS = 5.0


class Failure(SetupError):
    """A server has died, hung or answered wrongly."""


@dataclass(eq=False)
class Server:
    name: str
    process: subprocess.Popen[bytes]
    directory: Path
    began: float  # on the monotonic clock
    port: int = 0
    patience: float = PATIENCE
    host: str = "127.0.0.1"
    path: str = "/order"  # of the requests that load it
    listening: float = 0.0  # since when
    failed: Failure | None = None

    def await_start(self, extra_seconds: float) -> None:
        result = self.directory / files.RESULT
        deadline = time.monotonic() + self.patience + extra_seconds
        while True:
            ended = self.process.poll() is not None
            if result.exists() and (said := result.read_text("utf-8", "replace")).endswith("\n"):
                break
            if ended:
                raise self.failure("before it listened")
            if time.monotonic() > deadline:
                raise self.failure(f"within {self.patience + extra_seconds:g} s", "did not listen")
            time.sleep(0.02)
        kind, _, rest = said.strip().partition(" ")
        if kind == "unbound":
            raise SetupError(f"cannot listen on port {self.port}: {rest}; choose another --port")
        if kind != "listening":
            raise SetupError(f"{self.name} did not start: {rest}")
        self.port, nanoseconds = map(int, rest.split())
        self.listening = nanoseconds / 1e9

    def ask(self, path: str) -> int:
        connection = http.client.HTTPConnection(self.host, self.port, timeout=self.patience)
        try:
            connection.request("GET", path)
            return int(connection.getresponse().read())
        except (OSError, ValueError, http.client.HTTPException):
            raise self.failure(f"while it answered {path}") from None
        finally:
            connection.close()

    def failure(self, when: str, seen: str = "") -> Failure:
        try:
            seen = seen or f"died of {describe_exit(self.process.wait(_STOP_SECONDS))}"
        except subprocess.TimeoutExpired:
            seen = "stopped answering"
        self.failed = Failure(f"{self.name} {seen} {when}")
        return self.failed

    def stop(self, *, must_exit: bool = False) -> None:
        """Unless it MUST_EXIT, one that is slow to end is left to be killed."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.communicate(timeout=self.patience if must_exit else _STOP_SECONDS)
        if must_exit and self.process.returncode is None:
            raise self.failure(f"within {self.patience:g} s (see --timeout)", "did not exit")
        if self.process.returncode:
            raise self.failure("as it exited")

    def pauses(self, start: float, end: float) -> list[Span]:
        for noted in notes.read(self.directory):
            if noted.pid == self.process.pid and noted.is_watched:
                return [pause for pause in noted.pauses if start <= pause[0] <= end]
        raise SetupError(f"the runtime did not load the stopwatch in {self.name}")

    def has_mapped(self, library: Path) -> bool:
        return procfs.has_mapped(self.process.pid, library)


def command_for(runtime: dotnet.Runtime, scratch: Path) -> list[str]:
    """The server's own settings would take the oldest runtime, and not this one."""
    installed = (runtime.host.parent / dotnet.WEB_FRAMEWORKS).glob("*")
    versions = [each.name for each in installed]
    web = dotnet.newest(versions, runtime.version) or dotnet.newest(versions, str(runtime.major))
    if web is None:
        raise SetupError(
            f"{runtime.host} has no ASP.NET Core {runtime.major} runtime;"
            f" install aspnetcore-runtime-{runtime.major}.0"
        )
    own = layout.built(layout.SERVER, "server").with_suffix(".runtimeconfig.json")
    config = json.loads(own.read_bytes())
    for framework in config["runtimeOptions"]["frameworks"]:
        is_web = dotnet.WEB_FRAMEWORKS.endswith(framework["name"])
        framework["version"] = web if is_web else runtime.version
    (scratch / own.name).write_text(json.dumps(config))
    *start, assembly = runtime.command(layout.SERVER)
    return [*start, "--runtimeconfig", str(scratch / own.name), assembly]


@contextlib.contextmanager
def started(
    name: str, command: list[str], port: int, variables: Mapping[str, str], directory: Path
) -> Iterator[Server]:
    """It is not yet listening. It ends with its stdin, so it cannot outlive us."""
    variables = {**variables, "CORCHECK_RESULT": str(directory / files.RESULT)}
    with capture.tail(directory / files.OUTPUT) as sink, open(os.dup(sink), "wb") as output:
        began = time.monotonic()
        with process.serving([*command, str(port)], variables, directory, output) as running:
            server = Server(name, running, directory, began, port)
            try:
                yield server
                return
            except Failure as failure:
                if failure is not server.failed:
                    raise
    said = last_lines(directory / files.OUTPUT)  # which is written only now
    raise Failure(f"{server.failed}: {said}" if said else str(server.failed))
