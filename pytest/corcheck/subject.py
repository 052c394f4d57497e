"""The profiler under test, from --profiler and --clsid, --config or --fault.

read() describes it, prepare() runs once for a session, and variables() gives one app's settings.
"""

import argparse
import contextlib
import dataclasses
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from corcheck import arches, clsid, config, layout, placeholders, setup_command
from corcheck.errors import SetupError
from corcheck.faults import FAULTS, NEAR_MISS, Fault
from corcheck.suppression import Suppression

Settings = list[tuple[str, str]]


@dataclass(frozen=True)
class Subject:
    library: Path  # absolute; it need not exist
    clsid: str  # upper case, in braces
    settings: Settings = field(default_factory=list)  # with placeholders, and without --env
    fault: str | None = None
    setup: list[str] | None = None
    setup_directory: Path | None = None  # the config's directory
    setup_timeout: float = config.SETUP_TIMEOUT
    ready_file: str | None = None
    ready_seconds: float = 0.0  # a delay, after the file has come
    ready_timeout: float = config.READY_TIMEOUT
    timeout: float | None = None
    suppressions: list[Suppression] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)  # the words that name it, without --env
    arch: str = field(default_factory=arches.host)  # of the process that it is meant for
    libraries: dict[str, Path] = field(default_factory=dict)  # by architecture, if they differ

    def on(self, arch: str) -> "Subject":
        return dataclasses.replace(self, arch=arch, library=self.libraries.get(arch, self.library))

    @property
    def longest_wait(self) -> float:
        """To be added to an app's time limit, so that waiting is never taken for a hang."""
        return self.ready_seconds + (self.ready_timeout if self.ready_file else 0.0)


def declare(add: Callable[..., object]) -> None:
    """ADD is argparse's add_argument or pytest's addoption."""
    for name, metavar, description, convert in (
        ("profiler", "LIB", "test this profiler library; needs --clsid", _absolute),
        ("clsid", "GUID", "the profiler's CLSID, with or without braces", str),
        ("config", "FILE", "test the profiler that this TOML file describes", _absolute),
    ):
        add(f"--{name}", dest=f"corcheck_{name}", metavar=metavar, help=description, type=convert)


def read(parsed: argparse.Namespace, *, any_clsid: bool = False) -> Subject | None:
    """None stands for the reference. With ANY_CLSID, a malformed one is kept as it is written."""
    library, written = parsed.corcheck_profiler, parsed.corcheck_clsid
    file, fault = parsed.corcheck_config, parsed.corcheck_fault
    sources = {"--profiler": library, "--config": file, "--fault": fault}
    given = [option for option, value in sources.items() if value]
    if len(given) > 1:
        raise SetupError(f"{given[0]} and {given[1]} each name a profiler; give one of them")
    if library and written is None:
        raise SetupError("--profiler needs --clsid, the value of CORECLR_PROFILER")
    if written is not None and not library:
        raise SetupError("--clsid needs --profiler")

    if file:
        return _from_config(Path(file), any_clsid)
    if fault:
        return from_fault(FAULTS[fault], parsed.corcheck_env or [])
    if not library:
        return None
    normal = clsid.normalized(written)
    if normal is None and not any_clsid:
        raise SetupError(f"--clsid: {clsid.complaint(written)}")
    identity = normal or written
    arguments = ["--profiler", library, "--clsid", identity.strip("{}")]
    libraries = {arch: Path(_for_arch(library, arch)) for arch in arches.KNOWN}
    if libraries[arches.host()].parent == layout.REFERENCE.library.parent:
        libraries = _twins(libraries[arches.host()])
    return Subject(libraries[arches.host()], identity, arguments=arguments, libraries=libraries)


def reference() -> Subject:
    library, identity = layout.built(layout.REFERENCE.library), layout.REFERENCE.clsid
    arguments = ["--profiler", str(library), "--clsid", identity.strip("{}")]
    return Subject(library, identity, arguments=arguments, libraries=_twins(library))


def _twins(library: Path) -> dict[str, Path]:
    """One of our own libraries stands for its build for each architecture."""
    return {arch: layout.twin(library, arch) for arch in arches.KNOWN}


def _for_arch(path: str, arch: str) -> str:
    """Only these two placeholders, since a path on a command line has no escapes."""
    for name, value in placeholders.of_arch(arch).items():
        path = path.replace(f"${{{name}}}", value)
    return path


def prepare(subject: Subject, directory: Path) -> Settings:
    """Runs the set-up command. DIRECTORY must last as long as the session."""
    if subject.setup_directory is None:
        return []
    session = directory / "session"
    session.mkdir(parents=True, exist_ok=True)
    prepared = [("CORCHECK_SESSION_DIR", str(session))]
    if subject.setup:
        for name, value in setup_command.run(
            subject.setup, subject.setup_directory, session, subject.setup_timeout
        ):
            if problem := config.activation_conflict(name, value, subject.library, subject.clsid):
                raise SetupError(f"the set-up command handed back {name}, which {problem}")
            if not config.is_activation(name):
                prepared.append((name, value))
    if subject.ready_file:
        prepared.append(("CORCHECK_READY_FILE", subject.ready_file))
        prepared.append(("CORCHECK_READY_TIMEOUT", repr(subject.ready_timeout)))
    if subject.ready_seconds:
        prepared.append(("CORCHECK_READY_DELAY", repr(subject.ready_seconds)))
    return prepared


def variables(subject: Subject, prepared: Sequence[Sequence[str]], directory: Path) -> Settings:
    """The subject's settings and PREPARED, for the app whose scratch directory is DIRECTORY.

    --env goes after them.
    """
    settings = dict(subject.settings) | {pair[0]: pair[1] for pair in prepared}
    places = {
        "config_dir": subject.setup_directory,
        "session_dir": settings.get("CORCHECK_SESSION_DIR"),
        "scenario_dir": directory,
        **placeholders.of_arch(subject.arch),
    }
    settings = {name: placeholders.expand(value, places) for name, value in settings.items()}
    if file := settings.get("CORCHECK_READY_FILE"):
        path = directory / os.path.expanduser(file)
        settings["CORCHECK_READY_FILE"] = str(path)
        # A file that an earlier app left says nothing of this one, until it is written again.
        with contextlib.suppress(OSError):
            settings["CORCHECK_READY_STALE"] = str(path.stat().st_mtime_ns)
    return list(settings.items())


def from_fault(fault: Fault, overrides: Sequence[str]) -> Subject:
    library = layout.built(layout.MISBEHAVING.library)
    settings = [("CORCHECK_FAULT", fault.name), *fault.settings]
    if NEAR_MISS not in overrides:
        library = library.with_name(fault.library or library.name)
        settings += fault.deployment
    arguments = ["--fault", fault.name]
    libraries, identity = _twins(library), layout.MISBEHAVING.clsid
    return Subject(
        library, identity, settings, fault.name, arguments=arguments, libraries=libraries
    )


def _from_config(path: Path, any_clsid: bool) -> Subject:
    described = config.load(path, any_clsid=any_clsid)
    arguments = ["--config", str(path)]
    library = described.libraries[arches.host()]
    return Subject(library, **vars(described), setup_directory=path.parent, arguments=arguments)


def _absolute(text: str) -> str:
    """A shell leaves the ~ of --profiler=~/lib.so alone."""
    if not text:
        raise argparse.ArgumentTypeError("the path is empty")
    return str(Path.cwd() / os.path.expanduser(text))
