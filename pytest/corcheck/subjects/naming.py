"""From --profiler and --clsid, --config or --fault to a Subject."""

from pathlib import Path

from corcheck.base.errors import SetupError, unknown
from corcheck.model.cell import PLATFORMS, Platform
from corcheck.model.rule import NEAR_MISS, Fault
from corcheck.model.subject import Settings, Subject
from corcheck.product import catalogue, layout
from corcheck.subjects import clsid, config, placeholders
from corcheck.system import host


def named(
    library: str | None,
    identity: str | None,
    file: str | None,
    fault: str | None,
    settings: Settings,
    *,
    any_clsid: bool = False,
) -> Subject | None:
    """None stands for the reference. With ANY_CLSID, a malformed one is kept as it is written."""
    sources = {"--profiler": library, "--config": file, "--fault": fault}
    given = [option for option, value in sources.items() if value is not None]
    if len(given) > 1:
        raise SetupError(f"{given[0]} and {given[1]} each name a profiler; give one of them")
    if identity is not None and not library:
        raise SetupError("--clsid needs --profiler")

    if file:
        return config.load(Path(file), any_clsid=any_clsid)
    if fault is not None:
        if fault not in catalogue.faults():
            raise SetupError(f"--fault: {unknown('fault', fault, catalogue.faults())}")
        return of_fault(catalogue.faults()[fault], near_miss=NEAR_MISS in settings)
    if not library:
        return None
    if identity is None:
        raise SetupError("--profiler needs --clsid, the value of CORECLR_PROFILER")
    normal = clsid.normalized(identity)
    if normal is None and not any_clsid:
        raise SetupError(f"--clsid: {clsid.complaint(identity)}")
    return of_library(library, normal or identity)


def of_library(path: Path | str, identity: str) -> Subject:
    libraries = {each: Path(_for_platform(str(path), each)) for each in PLATFORMS}
    if libraries[host.platform()].parent == layout.REFERENCE.library.parent:
        libraries = _twins(libraries[host.platform()])
    arguments = ("--profiler", str(path), "--clsid", identity.strip("{}"))
    return Subject(libraries[host.platform()], identity, arguments=arguments, libraries=libraries)


def reference() -> Subject:
    return of_library(layout.built(layout.REFERENCE.library), layout.REFERENCE.clsid)


def of_fault(fault: Fault, *, near_miss: bool = False) -> Subject:
    """A near miss also needs NEAR_MISS among the settings of its launch."""
    library = layout.built(layout.MISBEHAVING.library)
    settings = [("CORCHECK_FAULT", fault.name), *fault.settings]
    # Only the same build shows that a sanitizer has nothing against the near miss.
    if not near_miss or fault.rule.family == "san":
        library = library.with_name(fault.library or library.name)
    if not near_miss:
        settings += fault.deployment
    return Subject(
        library,
        layout.MISBEHAVING.clsid,
        settings,
        fault.name,
        arguments=("--fault", fault.name),
        libraries=_twins(library),
    )


def _twins(library: Path) -> dict[Platform, Path]:
    """One of our own libraries stands for its build for each platform."""
    return {each: layout.twin(library, each) for each in PLATFORMS}


def _for_platform(path: str, platform: Platform) -> str:
    """Only these placeholders, since a path on a command line has no escapes."""
    for name, value in placeholders.of_platform(platform).items():
        path = path.replace(f"${{{name}}}", value)
    return path
