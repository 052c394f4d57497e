"""The options that `corcheck run` and plain pytest share."""

import argparse
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from corcheck import dotnet, environment
from corcheck.errors import unknown
from corcheck.faults import FAULTS

DEFAULT_TIMEOUT = 20.0
_MAX_SECONDS = 10_000_000


@dataclass(frozen=True)
class Options:
    fault: str | None
    settings: list[tuple[str, str]]
    repeat: int
    timeout: float
    runtimes: str
    arches: str
    keep: Path | None
    json: Path | None

    def verdict_arguments(self) -> list[str]:
        """The options that can change a scenario's outcome, as a command line."""
        arguments = ["--fault", self.fault] if self.fault else []
        arguments += [f"--env={name}={value}" for name, value in self.settings]
        if self.repeat != 1:
            arguments += ["--repeat", str(self.repeat)]
        if self.timeout != DEFAULT_TIMEOUT:
            arguments += ["--timeout", f"{self.timeout:g}"]
        return arguments


def declare(add: Callable[..., object]) -> None:
    """ADD is argparse's add_argument or pytest's addoption.

    The values stay plain strings and numbers, because xdist sends them to its workers.
    """

    def option(name: str, metavar: str, description: str, **details: object) -> None:
        add(f"--{name}", dest=f"corcheck_{name}", metavar=metavar, help=description, **details)

    option("fault", "NAME", "test the misbehaving profiler, with this fault", type=_fault)
    option("env", "K=V", "set a variable for the apps; K= unsets", type=_setting, action="append")
    option("repeat", "N", "run N times and require one canonical log", type=count, default=1)
    option(
        "timeout", "S", "kill an app after S seconds (20)", type=seconds, default=DEFAULT_TIMEOUT
    )
    option("runtime", "LIST", ".NET versions (10)", default=str(dotnet.SUPPORTED_RUNTIME))
    option("arch", "LIST", "architectures (x64)", default=dotnet.SUPPORTED_ARCH)
    option("keep", "DIR", "keep each scenario's trace and logs in DIR/AREA/NAME", type=path)
    option("json", "FILE", "write the results as JSON", type=path)


def read(parsed: argparse.Namespace) -> Options:
    return Options(
        fault=parsed.corcheck_fault,
        settings=[environment.parse_setting(text) for text in parsed.corcheck_env or []],
        repeat=parsed.corcheck_repeat,
        timeout=parsed.corcheck_timeout,
        runtimes=parsed.corcheck_runtime,
        arches=parsed.corcheck_arch,
        keep=Path(parsed.corcheck_keep) if parsed.corcheck_keep else None,
        json=Path(parsed.corcheck_json) if parsed.corcheck_json else None,
    )


def count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not '{text}'")
    return int(text)


def seconds(text: str) -> float:
    try:
        if 0 < float(text) <= _MAX_SECONDS:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected seconds above 0, up to {_MAX_SECONDS}: '{text}'")


def path(text: str) -> str:
    if not text:
        raise argparse.ArgumentTypeError("the path is empty")
    return os.path.join(os.getcwd(), text)


def _fault(name: str) -> str:
    if name not in FAULTS:
        raise argparse.ArgumentTypeError(unknown("fault", name, FAULTS))
    return name


def _setting(text: str) -> str:
    try:
        environment.parse_setting(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return text
