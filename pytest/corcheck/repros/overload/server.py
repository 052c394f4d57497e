"""The web server of the repro: one process for each variant, on loopback."""

import contextlib
import http.client
import subprocess
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.base.text import describe_exit
from corcheck.launch import files
from corcheck.product import layout
from corcheck.runtimes import dotnet
from corcheck.system import process, procfs
from corcheck.system.files import last_lines

HOST = "127.0.0.1"

_PATIENCE = 60.0
_STOP_SECONDS = 5.0
_PAUSES = "pauses"

Pause = tuple[float, float]  # its start and end, on the monotonic clock


@dataclass
class Server:
    name: str
    process: subprocess.Popen[bytes]
    directory: Path
    port: int = 0

    def await_start(self, extra_seconds: float) -> None:
        result, deadline = (
            self.directory / files.RESULT,
            time.monotonic() + _PATIENCE + extra_seconds,
        )
        while True:
            ended = self.process.poll() is not None
            if result.exists() and (said := result.read_text("utf-8", "replace")).endswith("\n"):
                break
            if ended or time.monotonic() > deadline:
                raise self.failure("before it listened")
            time.sleep(0.02)
        kind, _, rest = said.strip().partition(" ")
        if kind == "unbound":
            raise SetupError(f"cannot listen on port {self.port}: {rest}; choose another --port")
        if kind != "listening":
            raise SetupError(f"the server of {self.name} did not start: {rest}")
        self.port = int(rest)

    def ask(self, path: str) -> int:
        connection = http.client.HTTPConnection(HOST, self.port, timeout=_PATIENCE)
        try:
            connection.request("GET", path)
            return int(connection.getresponse().read())
        except (OSError, ValueError, http.client.HTTPException):
            raise self.failure(f"while it answered {path}") from None
        finally:
            connection.close()

    def failure(self, when: str) -> SetupError:
        try:
            what = f"died of {describe_exit(self.process.wait(_STOP_SECONDS))}"
        except subprocess.TimeoutExpired:
            what = "stopped answering"
        said = last_lines(self.directory / files.OUTPUT)
        return SetupError(
            f"the server of {self.name} {what} {when}" + (f": {said}" if said else "")
        )

    def pauses(self, start: float, end: float) -> list[Pause]:
        file = self.directory / _PAUSES
        if not file.exists():
            raise SetupError(f"the runtime did not load the stopwatch beside {self.name}")
        lines = [line.split() for line in file.read_text().split("\n")[:-1]]
        times = [(int(began) / 1e9, int(ended) / 1e9) for began, ended in lines]
        return [pause for pause in times if start <= pause[0] <= end]

    def has_mapped(self, library: Path) -> bool:
        return procfs.has_mapped(self.process.pid, library)


def command_for(runtime: dotnet.Runtime) -> list[str]:
    versions = (runtime.host.resolve().parent / "shared/Microsoft.AspNetCore.App").glob("*")
    if not any(each.name.startswith(f"{runtime.major}.") for each in versions):
        raise SetupError(
            f"{runtime.host} has no ASP.NET Core {runtime.major} runtime;"
            f" install aspnetcore-runtime-{runtime.major}.0"
        )
    layout.built(layout.SERVER, "server")
    return [str(runtime.host), "exec", "--roll-forward", "LatestMajor", str(layout.SERVER)]


@contextlib.contextmanager
def started(
    name: str, command: list[str], port: int, variables: Mapping[str, str], directory: Path
) -> Iterator[Server]:
    """It is not yet listening. It ends with its stdin, so it cannot outlive us."""
    stopwatch = layout.built(layout.library("corcheck_stopwatch"))
    own = {
        "CORECLR_ENABLE_NOTIFICATION_PROFILERS": "1",
        "CORECLR_NOTIFICATION_PROFILERS": f"{stopwatch}={layout.REFERENCE.clsid};",
        "CORCHECK_PAUSES": str(directory / _PAUSES),
        "CORCHECK_RESULT": str(directory / files.RESULT),
    }
    with (
        (directory / files.OUTPUT).open("wb") as output,
        process.serving([*command, str(port)], {**variables, **own}, directory, output) as server,
    ):
        yield Server(name, server, directory, port)
