"""The web servers that `overhead` can load: corcheck's own, and a user's on loopback."""

import contextlib
import ipaddress
import math
import os
import socket
import time
import urllib.parse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from corcheck.base.errors import SetupError
from corcheck.base.text import clipped, command_line
from corcheck.explore import listing
from corcheck.model.ending import Stop
from corcheck.overhead import command
from corcheck.overhead.runs import Run
from corcheck.product import layout
from corcheck.repros.overload import load, server
from corcheck.repros.overload.server import Failure, Server
from corcheck.runtimes import dotnet, environment
from corcheck.system import procfs
from corcheck.system.metering import Metered

_LIVE_OBJECTS = 500_000
_GEN0_BYTES = 16 << 20  # otherwise the size of the CPU's cache decides how often it collects
_COLLECTIONS = 8
_HANDLERS = ("Corcheck.Program::Answer", "Corcheck.Shop::PriceOrder")

_WARMING_STEP = 0.2  # seconds; the runtime waits 0.1 s before it counts calls for the next tier
_REST_SECONDS = 0.04
_QUIET_METHODS = 50  # in two steps, since the first may come before it has begun
_MOST_WARMING, _USERS_WARMING = 4, 2  # times the length of a load
_POLL_SECONDS = 0.005
_DYING_SECONDS = 2.0


class Serving(Protocol):
    """A server that is ready for its first request."""

    @property
    def target(self) -> load.Target: ...

    @property
    def began(self) -> float: ...

    @property
    def ready(self) -> float: ...

    @property
    def depth(self) -> int:
        """How many requests a connection may send at once."""

    def cpu_seconds(self) -> float: ...

    def warm_up(self, client: load.Client, seconds: float) -> bool:
        """False if it is known not to have reached its full speed."""

    def collect(self, seconds: float) -> tuple[float, int]:
        """Has it work, so that it collects. Gives the start, and the requests that it served."""


class Host(Protocol):
    @property
    def title(self) -> str: ...

    def started(self, run: Run) -> contextlib.AbstractContextManager[Serving]: ...


@dataclass(frozen=True)
class BuiltIn:
    runtime: dotnet.Runtime
    timeout: float | None

    @property
    def title(self) -> str:
        return f"corcheck's web server on {self.runtime}"

    def targets(self) -> list[dict[str, object]]:
        """What an agent would instrument in a real server: a few methods of each request."""
        (found,) = listing.read([layout.built(layout.SERVER, "server")], self.runtime)
        chosen = (each for each in found.methods if f"{each.owner}::{each.name}" in _HANDLERS)
        return [listing.target(found, method) for method in chosen]

    @contextlib.contextmanager
    def started(self, run: Run) -> Iterator[Serving]:
        # Tiering and background collection stay on, as in production, for a profiler to turn off.
        base = environment.for_scenario(os.environ)
        base = {
            name: value for name, value in base.items() if name not in environment.DETERMINISTIC
        }
        base |= {"DOTNET_GCgen0size": f"{_GEN0_BYTES:#x}"} | self.runtime.variables
        words, variables = server.command_for(self.runtime, run.directory), run.variables(base)
        try:
            with server.started("the server", words, 0, variables, run.directory) as running:
                running.patience = self.timeout or max(running.patience, run.subject.timeout or 0)
                running.await_start(run.subject.longest_wait)
                yield _OwnServer(running, running.began, running.listening)
                running.stop(must_exit=True)
        except Failure as failure:
            raise run.blamed(str(failure)) from None


@dataclass(frozen=True)
class _OwnServer:
    target: Server
    began: float
    ready: float
    depth = 8  # or it would outrun the load generator

    def cpu_seconds(self) -> float:
        return sum(map(procfs.cpu_seconds, self._processes()))

    def warm_up(self, client: load.Client, seconds: float) -> bool:
        """Until a load gives the JIT little more to do."""
        self._stock()
        deadline, compiled = time.monotonic() + _MOST_WARMING * seconds, list[int]()
        while time.monotonic() < deadline:
            client.flood(min(_WARMING_STEP, seconds), self.depth)
            client.flood(min(_WARMING_STEP, seconds) / 4, 1)
            _await_rest(self, deadline)
            compiled.append(self.target.ask("/compiled"))
            if len(compiled) > 2 and compiled[-1] - compiled[-3] <= _QUIET_METHODS:
                return True
        return False

    def collect(self, seconds: float) -> tuple[float, int]:
        self._stock()
        return time.monotonic(), sum(self.target.ask("/collect") for _ in range(_COLLECTIONS))

    def _stock(self) -> None:
        self.target.ask(f"/stock?objects={_LIVE_OBJECTS}")

    def _processes(self) -> list[int]:
        return [self.target.process.pid, *procfs.descendants_of(self.target.process.pid)]


@dataclass(frozen=True)
class Url:
    host: str
    port: int
    path: str

    @staticmethod
    def parse(text: str) -> "Url":
        try:
            parts = urllib.parse.urlsplit(text)
            name = "127.0.0.1" if parts.hostname == "localhost" else parts.hostname or ""
            is_local = parts.scheme == "http" and ipaddress.ip_address(name).is_loopback
            port = 80 if parts.port is None else parts.port
        except ValueError:
            is_local = False
        if not is_local or not port or parts.username is not None:
            expected = "expected plain HTTP on loopback, like http://127.0.0.1:5000/orders"
            raise SetupError(f"--url: {expected}, not '{clipped(text, 80)}'")
        path = urllib.parse.urlunsplit(("", "", parts.path or "/", parts.query, ""))
        return Url(name, port, urllib.parse.quote(os.fsencode(path), safe="%/?&=:@!$'()*+,;[]"))

    def is_taken(self) -> bool:
        try:
            socket.create_connection((self.host, self.port), _DYING_SECONDS).close()
        except OSError:
            return False
        return True


@dataclass(frozen=True)
class Users:
    words: Sequence[str]
    url: Url
    timeout: float | None

    @property
    def title(self) -> str:
        return command_line(self.words)

    @contextlib.contextmanager
    def started(self, run: Run) -> Iterator[Serving]:
        if self.url.is_taken():  # so that no other server gets the load
            raise SetupError(
                f"--url: port {self.url.port} is in use; corcheck starts the server for each run"
            )
        patience = self.timeout or max(server.PATIENCE, run.subject.timeout or 0)
        with command.started(self.words, run) as metered:
            target = _Address(self.url.host, self.url.port, self.url.path, patience, metered)
            yield _UsersServer(target, metered.began, target.await_answer(), metered.cpu_seconds)
            if metered.wait(0):
                raise target.failure("before it was told to stop")
            if not metered.stop(Stop.grace):
                raise target.failure("as it exited")


@dataclass
class _Address:
    host: str
    port: int
    path: str
    patience: float
    metered: Metered

    def await_answer(self) -> float:
        """Gives the time of the first success. A server may be unavailable while it starts."""
        seen = f"did not listen on port {self.port}"
        while time.monotonic() < self.metered.began + self.patience:
            try:
                load.ask_once(self)
                return time.monotonic()
            except load.BadAnswer as error:
                if " 503" not in (seen := str(error)):
                    raise self.failure(f"for {self.path}", seen) from None
            except ConnectionRefusedError:
                pass
            except OSError:
                seen = "gave no answer"
            if self.metered.wait(_POLL_SECONDS):
                raise self.failure("before it answered")
        raise self.failure(f"in its first {self.patience:g} s (see --timeout)", seen)

    def failure(self, when: str, seen: str = "") -> Failure:
        if not seen and self.metered.wait(_DYING_SECONDS):
            seen = command.ending(self.metered.status or 0)
        return Failure(f"the server {seen or 'stopped answering'} {when}")


@dataclass(frozen=True)
class _UsersServer:
    target: load.Target
    began: float
    ready: float
    cpu_seconds: Callable[[], float]
    depth = 1

    def warm_up(self, client: load.Client, seconds: float) -> bool:
        for _ in range(_USERS_WARMING):
            client.flood(seconds, self.depth)
            _await_rest(self, time.monotonic() + seconds)
        return True

    def collect(self, seconds: float) -> tuple[float, int]:
        with load.connected(self.target) as client:
            flood = client.flood(seconds, self.depth)
        return flood.start, flood.answered


def _await_rest(serving: Serving, deadline: float) -> None:
    """Lets the JIT finish its work in the background, for which a load leaves it little time."""
    used = math.inf
    while used > _REST_SECONDS / 10 and time.monotonic() < deadline:
        before = serving.cpu_seconds()
        time.sleep(_REST_SECONDS)
        used = serving.cpu_seconds() - before
