"""Makes each cell of the matrix ready, and fails once for what would fail all of its scenarios."""

import dataclasses
import tempfile
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.base.text import short_path, tell
from corcheck.checks import filecheck
from corcheck.judge import verdict
from corcheck.judge.terms import Terms
from corcheck.launch import launcher
from corcheck.launch.request import Launch, Scenario
from corcheck.model.cell import LINUX, PLATFORMS, WINDOWS, Platform
from corcheck.model.check import Check
from corcheck.model.evidence import Profiling
from corcheck.model.result import Result
from corcheck.model.subject import Subject
from corcheck.product import api, catalogue, layout
from corcheck.runtimes import dotnet, matrix, modes, windows
from corcheck.runtimes.dotnet import Runtime
from corcheck.runtimes.matrix import Choice
from corcheck.session.options import Options
from corcheck.system import binaries, elf, host, musl, qemu, wine


def runtimes(options: Options) -> dict[str, Runtime]:
    """By their labels."""
    cells = options.choices
    for cell in cells:  # before any download
        _refuse_what_cannot_run(cell, options, alone=len({each.platform for each in cells}) == 1)
    filecheck.find()

    found = {cell.label: runtime_of(cell, among_others=len(cells) > 1) for cell in cells}
    api.load()
    tell(dotnet.untested(runtime.major for runtime in found.values()))
    for runtime in found.values():
        if runtime.arguments:  # the default cell is spared the time
            _prove(runtime, options)
    if options.subject and options.subject.fault:
        fault = catalogue.faults()[options.subject.fault]
        if not all(fault.shows_on(runtime.major) for runtime in found.values()):
            tell([f"{fault.name} is a fault only on {fault.runtimes}"])
    return found


def one_runtime(wanted: str | None, system: str | None = None) -> Runtime:
    """For a command that has no matrix. With nothing asked for, nothing is fetched."""
    if wanted is None and system in (None, host.platform().os):
        return dotnet.find()
    return runtime_of(one_cell(wanted, system))


def one_cell(wanted: str | None, system: str | None) -> Choice:
    """It can run here, once its runtime is found."""
    version = str(dotnet.DEFAULT_MAJOR) if wanted is None else wanted
    cell, *others = matrix.choices(version, None, modes.DEFAULT, system)
    if others:
        raise SetupError("this command takes one --runtime and one --os; run it once for each")
    if cell.platform.arch != host.arch():
        raise SetupError(f"--runtime {wanted} is for {cell.platform.arch}, not for this machine")
    require_platform(cell.platform)
    layout.for_platform(layout.HOST, cell.platform)
    return cell


def require_own_system(command: str, system: str | None) -> None:
    """For a COMMAND that measures time."""
    if system not in (None, host.platform().os):
        matrix.choices(str(dotnet.DEFAULT_MAJOR), None, modes.DEFAULT, system)  # an unknown name
        if system == WINDOWS:
            raise SetupError(f"{command} cannot measure {WINDOWS}: times under Wine are Wine's")
        raise SetupError(
            f"{command} measures only this machine's own system, {host.platform().os}; measure a"
            " musl build on a musl machine, and a glibc build on a glibc one"
        )


def _refuse_what_cannot_run(cell: Choice, options: Options, *, alone: bool) -> None:
    platform = cell.platform
    require_build(options.subject, platform)
    tested = options.subject.on(platform) if options.subject else None
    # On this machine's architecture alone, the runtime gets to refuse it, with a finding.
    if tested and not tested.fault and not (alone and platform.arch == host.arch()):
        _refuse_other_system(tested.library, platform)
        _refuse_other_architecture(tested.library, platform.arch)
    if (
        tested
        and tested.fault
        and not (fault := catalogue.faults()[tested.fault]).exists_on(platform)
    ):
        is_arch = fault.exists_under(platform.os)
        option, names = ("--arch", [fault.arch]) if is_arch else ("--os", fault.os.split())
        where = " and ".join(names)
        raise SetupError(f"the fault {fault.name} exists only on {where}; use {option} {names[0]}")
    require_platform(platform)
    if platform != host.platform() or tested:
        layout.for_platform(layout.LAYER if tested else layout.HOST, platform)
    settings = [*(tested.settings if tested else []), *options.settings]
    if variable := modes.overridden(cell.mode, settings, platform):
        raise SetupError(f"--mode {cell.mode} sets {variable}, and so do your settings; drop one")


def require_platform(platform: Platform) -> None:
    """That this machine can run its programs."""
    if platform.os == host.platform().os:
        qemu.prefix(platform.arch)
    elif platform.os == LINUX:
        raise SetupError(f"--os {platform.os} needs a glibc machine, and this one has musl")
    elif platform.arch != host.arch():
        raise SetupError(f"--os {platform.os} needs an {platform.arch} machine")
    elif wine.is_needed(platform):
        windows.find_wine()
    else:
        musl.require_loader()


def require_build(subject: Subject | None, platform: Platform) -> None:
    if subject and not subject.has_build_for(platform):
        named = ",".join(dict.fromkeys(each.os for each in subject.libraries))
        raise SetupError(
            f"the config's [library] has no path for {platform.os}; add one, or use --os {named}"
        )


def _refuse_other_system(library: Path, platform: Platform) -> None:
    built = binaries.platform_of(library)
    if not built or built not in PLATFORMS or (built.os == WINDOWS) == (platform.os == WINDOWS):
        return
    kind = "a Windows DLL" if built.os == WINDOWS else "an ELF library, for Linux"
    raise SetupError(
        f"{short_path(library)} is {kind}, which the {platform.rid} runtime cannot load; use --os"
        f" {built.os}, or name a build for each system in a config's [library]"
    )


def _refuse_other_architecture(library: Path, arch: str) -> None:
    actual = elf.arch_of(library)
    if actual not in (None, arch):
        raise SetupError(
            f"{short_path(library)} is a library for {actual}, which the {arch}"
            f" runtime cannot load; name your {arch} build, or write ${{arch}} in the path"
            " for a build of each"
        )


def runtime_of(cell: Choice, *, among_others: bool = False) -> Runtime:
    found = cell.given or dotnet.installed(cell.wanted, cell.platform)
    if found is None:
        from corcheck.runtimes import packs  # its imports are slow

        found = packs.get(cell.wanted, cell.platform)
    if found.under_wine:
        windows.running_wine()  # before there are workers
    return dataclasses.replace(
        found, mode=cell.mode, label=cell.label, arguments=cell.arguments, among_others=among_others
    )


def _prove(runtime: Runtime, options: Options) -> None:
    facts = {"MAJOR": str(runtime.major), "ARCH": runtime.arch, "MODES": runtime.mode}
    facts["OS"] = runtime.platform.os
    settings = tuple((f"HARNESS_{name}", value) for name, value in facts.items())
    check = Check(Path("preflight"), app="Harness.Cell", settings=settings)
    launch = Launch(Scenario(check, runtime), Profiling.BARE, settings=options.settings)
    with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
        evidence = launcher.run(launch, Path(scratch, "run"))
    (result,) = verdict.judge(evidence, Terms(Result(check.app)))
    if result.findings:
        said = [*(finding.message for finding in result.findings), evidence.output]
        raise SetupError(
            f"{runtime} in {runtime.host.parent} cannot run an app, even with no profiler:"
            f" {'; '.join(filter(None, said))}"
        )
