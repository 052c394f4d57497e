"""The options that `corcheck run`, `corcheck exec` and plain pytest share."""

import argparse
import functools
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from corcheck import dotnet, environment, matrix, modes, shards, subject
from corcheck.errors import SetupError, unknown
from corcheck.faults import FAULTS
from corcheck.subject import Subject

DEFAULT_TIMEOUT = 20.0
_MAX_SECONDS = 10_000_000


@dataclass(frozen=True)
class SubjectOptions:
    subject: Subject | None  # None for the reference, without the layer
    settings: list[tuple[str, str]]
    baseline: Path | None
    abort_on_finding: bool
    attach: bool = False


@dataclass(frozen=True)
class Options(SubjectOptions):
    repeat: int = 1
    timeout: float | None = None
    runtimes: str = str(dotnet.DEFAULT_MAJOR)
    arches: str | None = None
    modes: str = modes.DEFAULT
    shard: shards.Shard | None = None
    keep: Path | None = None
    json: Path | None = None
    html: Path | None = None

    def cells(self) -> list[matrix.Cell]:
        return matrix.cells(self.runtimes, self.arches, self.modes)

    def time_limit(self, runtime: dotnet.Runtime) -> float:
        usual = (self.subject.timeout if self.subject else None) or DEFAULT_TIMEOUT
        return self.timeout or usual * runtime.slowdown

    def matrix_arguments(self) -> list[str]:
        chosen = {"runtime": self.runtimes, "arch": self.arches, "mode": self.modes}
        return [f"--{name}={value}" for name, value in chosen.items() if value]

    def verdict_arguments(self) -> list[str]:
        """The options that can change a scenario's outcome, as a command line."""
        arguments = list(self.subject.arguments) if self.subject else []
        arguments += [f"--env={name}={value}" for name, value in self.settings]
        if self.repeat != 1:
            arguments += ["--repeat", str(self.repeat)]
        if self.timeout:
            arguments += ["--timeout", f"{self.timeout:g}"]
        if self.baseline:
            arguments += ["--baseline", str(self.baseline)]
        return (
            arguments + ["--abort-on-finding"] * self.abort_on_finding + ["--attach"] * self.attach
        )


def declare_subject(add: Callable[..., object]) -> None:
    """ADD is argparse's add_argument or pytest's addoption.

    The values stay plain strings and numbers, because xdist sends them to its workers.
    """
    subject.declare(add)
    option = functools.partial(_option, add)
    option("fault", "NAME", "test the misbehaving profiler, with this fault", type=_fault)
    option("env", "K=V", "set a variable for the apps; K= unsets", type=_setting, action="append")


def declare_judging(add: Callable[..., object]) -> None:
    description = "fail only on findings that this earlier --json report lacks"
    _option(add, "baseline", "FILE", description, type=path)
    description = "abort the app at the first error, for a debugger or a core dump"
    add("--abort-on-finding", dest="corcheck_abort", action="store_true", help=description)
    description = "start each app with no profiler, and attach the profiler to it"
    add("--attach", dest="corcheck_attach", action="store_true", help=description)


def declare_injection(add: Callable[..., object]) -> None:
    add("--inject", action="store_true", help="then fail each call site, and disturb the timing")
    add("--seed", metavar="N", type=_seed, help="with --inject, choose other delays (0)")
    add("--replay", metavar="KEY", help="make one injection again, from the key in a report")


def declare(add: Callable[..., object]) -> None:
    declare_subject(add)
    declare_judging(add)
    option = functools.partial(_option, add)
    repeats = "run N times: a subject's failures are a rate; the reference must give one log"
    option("repeat", "N", repeats, type=count, default=1)
    option("timeout", "S", "kill an app after S seconds (20; 200 under QEMU)", type=seconds)
    runtimes = "8, 9, 10, whole versions or paths; missing ones are fetched (10)"
    option("runtime", "LIST", runtimes, default=str(dotnet.DEFAULT_MAJOR))
    option("arch", "LIST", "x64, arm64; the latter needs QEMU on x64 (this machine's)")
    names = f"{', '.join(modes.SETTINGS)}; + joins several into one"
    option("mode", "LIST", names, default=modes.DEFAULT)
    option("shard", "I/N", "run part I of N, as one of N jobs", type=shards.validated)
    option("keep", "DIR", "keep each scenario's trace and logs in DIR/AREA/NAME", type=path)
    option("json", "FILE", "write the results as JSON", type=path)
    option("html", "FILE", "write the results as one web page", type=path)


def _option(
    add: Callable[..., object], name: str, metavar: str, description: str, **details: object
) -> None:
    add(f"--{name}", dest=f"corcheck_{name}", metavar=metavar, help=description, **details)


def read_subject(parsed: argparse.Namespace) -> SubjectOptions:
    chosen = SubjectOptions(
        subject=subject.read(parsed) or _injected_reference(parsed),
        settings=[environment.parse_setting(text) for text in parsed.corcheck_env or []],
        baseline=Path(parsed.corcheck_baseline) if parsed.corcheck_baseline else None,
        abort_on_finding=parsed.corcheck_abort,
        attach=parsed.corcheck_attach,
    )
    if chosen.subject is None and (chosen.baseline or chosen.abort_on_finding):
        option = "--baseline" if chosen.baseline else "--abort-on-finding"
        raise SetupError(f"{option} needs a profiler: --profiler and --clsid, --config or --fault")
    return chosen


def _injected_reference(parsed: argparse.Namespace) -> Subject | None:
    """Injection needs the layer, so the reference is then a subject like any other."""
    wanted = getattr(parsed, "inject", False) or getattr(parsed, "replay", None) is not None
    if not wanted or hasattr(parsed, "command"):
        return None
    return subject.reference()


def read(parsed: argparse.Namespace) -> Options:
    chosen = read_subject(parsed)
    return Options(
        **vars(chosen),
        repeat=parsed.corcheck_repeat,
        timeout=parsed.corcheck_timeout,
        runtimes=parsed.corcheck_runtime,
        arches=parsed.corcheck_arch,
        modes=parsed.corcheck_mode,
        shard=shards.parse(parsed.corcheck_shard) if parsed.corcheck_shard else None,
        keep=Path(parsed.corcheck_keep) if parsed.corcheck_keep else None,
        json=Path(parsed.corcheck_json) if parsed.corcheck_json else None,
        html=Path(parsed.corcheck_html) if parsed.corcheck_html else None,
    )


def defaults(tested: Subject | None) -> Options:
    return Options(tested, [], None, False)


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


def _seed(text: str) -> int:
    if not text.isascii() or not text.isdecimal() or len(text) > 18:
        raise argparse.ArgumentTypeError(f"expected a whole number of up to 18 digits: '{text}'")
    return int(text)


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
