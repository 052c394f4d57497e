"""Attaches a profiler to each .NET process of a user's command.

DOTNET_DiagnosticPorts has each of them connect to a socket or a named pipe of ours, so no other
process is ever spoken to. A runtime connects, says who it is, serves one command, and connects
again.
"""

import contextlib
import os
import struct
import threading
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.launch import files, loading
from corcheck.model.cell import Platform
from corcheck.model.evidence import ALREADY_ACTIVE, NOT_YET_AVAILABLE
from corcheck.product import layout
from corcheck.runtimes import windows
from corcheck.system import ports, wine
from corcheck.system.wine import relay

_GREETING = struct.Struct("<8s16sQH")  # magic, the runtime's cookie, its process ID
_HEADER = struct.Struct("<14sHBBH")  # magic, the whole size, the command's set and number
_ATTACH = (3, 1)
_MILLISECONDS_FOR_BACKGROUND_GC = 10_000
_POLL_SECONDS = 0.005


@dataclass
class Target:
    """One runtime."""

    pid: int
    attaches: int = 0
    refusal: int = 0  # the last attempt's HRESULT, if it failed
    turn: threading.Lock = field(default_factory=threading.Lock)


def request(clsid: str, library: str, data: bytes) -> bytes:
    path = f"{library}\0".encode("utf-16-le", "surrogatepass")
    body = struct.pack("<I16s", _MILLISECONDS_FOR_BACKGROUND_GC, uuid.UUID(clsid).bytes_le)
    body += struct.pack("<I", len(path) // 2) + path + struct.pack("<I", len(data)) + data
    if (size := _HEADER.size + len(body)) > 0xFFFF:
        raise SetupError(f"cannot attach: {len(data)} bytes of data do not fit a 64 KiB message")
    return _HEADER.pack(b"DOTNET_IPC_V1", size, *_ATTACH, 0) + body


class Attacher:
    def __init__(self, variables: Mapping[str, str], platform: Platform, directory: Path) -> None:
        """VARIABLES are those of loading.attached()."""
        for_app = windows.variables(platform, variables, os.environ)
        library, clsid = for_app["CORCHECK_ATTACH"], variables["CORCHECK_ATTACH_CLSID"]
        self._request = request(clsid, library, _data(variables, for_app))
        self._delay = loading.seconds(variables, "CORCHECK_ATTACH_DELAY", 0.0)
        times = variables.get("CORCHECK_ATTACH_TIMES", "1")
        if not times.isascii() or not times.isdecimal() or int(times) == 0:
            raise SetupError(f"CORCHECK_ATTACH_TIMES: expected a number above 0, not '{times}'")
        self._times = int(times)
        self._variables, self._platform, self._directory = variables, platform, directory
        self._stopped = threading.Event()
        self._targets: dict[bytes, Target] = {}

    @contextlib.contextmanager
    def serving(self) -> Iterator[dict[str, str]]:
        """Gives the variables to add for the command."""
        with self._port() as address:
            try:
                yield loading.with_port(self._variables, address)
            finally:
                self._stopped.set()

    def refusals(self) -> dict[int, int]:
        """For each process that connected, the HRESULT of its last attach if that failed, or 0."""
        return {target.pid: target.refusal for target in list(self._targets.values())}

    def _port(self) -> contextlib.AbstractContextManager[str]:
        if not wine.is_needed(self._platform):
            return ports.listening(self._directory, self._serve)
        program = layout.for_platform(layout.RELAY, self._platform)
        return relay.listening(windows.command(self._platform, program), self._serve)

    def _serve(self, connection: ports.Connection) -> None:
        with contextlib.suppress(struct.error):  # the process has ended
            _, cookie, pid, _ = _GREETING.unpack(connection.receive(_GREETING.size))
            target = self._targets.setdefault(cookie, Target(pid))
            # The runtime connects again before its last reply has been read.
            with target.turn:
                self._await_need(target)
                if not self._stopped.is_set():
                    self._attach(connection, target)

    def _await_need(self, target: Target) -> None:
        # The profiler's slot is freed a moment after its library is closed.
        passing = [NOT_YET_AVAILABLE] + [ALREADY_ACTIVE] * bool(target.attaches)
        if target.refusal in passing:
            self._stopped.wait(_POLL_SECONDS)
        elif target.refusal or target.attaches == self._times:
            self._stopped.wait()
        else:
            news = self._directory / f"{files.NEWS}{target.pid}"
            while _detaches(news) < target.attaches and not self._stopped.wait(_POLL_SECONDS):
                pass
            self._stopped.wait(self._delay)

    def _attach(self, connection: ports.Connection, target: Target) -> None:
        connection.send(self._request)
        reply = connection.receive(_HEADER.size + 4)
        (result,) = struct.unpack_from("<I", reply, _HEADER.size)
        target.refusal = result if result >> 31 else 0
        target.attaches += not target.refusal


def _detaches(news: Path) -> int:
    return news.read_text().split().count("unloaded") if news.exists() else 0


def _data(variables: Mapping[str, str], for_app: Mapping[str, str]) -> bytes:
    if name := variables.get("CORCHECK_ATTACH_DATA_FILE"):
        try:
            return Path(name).read_bytes()
        except OSError as error:
            raise SetupError(f"cannot attach: {name}: {error.strerror}") from None
    return os.fsencode(for_app.get("CORCHECK_ATTACH_DATA", ""))
