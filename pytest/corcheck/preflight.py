"""Makes each cell of the matrix ready, and fails once for what would fail all of its scenarios."""

import dataclasses
import tempfile
from pathlib import Path

from corcheck import api, app, arches, dotnet, filecheck, layout, modes, qemu
from corcheck.check import Check
from corcheck.dotnet import Runtime
from corcheck.errors import SetupError
from corcheck.faults import FAULTS
from corcheck.matrix import Cell
from corcheck.options import Options
from corcheck.subject import Subject
from corcheck.text import short_path


def runtimes(options: Options, *, prove: bool = True) -> dict[str, Runtime]:
    """By their labels. To PROVE a cell is to start an app in it, which one process need do."""
    cells = options.cells()
    for cell in cells:  # before any download
        _refuse_what_cannot_run(cell, options, alone=len({each.arch for each in cells}) == 1)
    filecheck.find()
    if options.keep:
        try:
            options.keep.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise SetupError(f"cannot create {options.keep}: {error.strerror}") from error

    found = {cell.label: _runtime_of(cell, among_others=len(cells) > 1) for cell in cells}
    api.load()
    for runtime in found.values():
        if prove and runtime.arguments:
            _prove(runtime, options)
    return found


def _refuse_what_cannot_run(cell: Cell, options: Options, *, alone: bool) -> None:
    tested = options.subject.on(cell.arch) if options.subject else None
    # On this machine's architecture alone, the runtime gets to refuse it, with a finding.
    if tested and not tested.fault and not (alone and cell.arch == arches.host()):
        _refuse_other_architecture(tested)
    if tested and tested.fault and not (fault := FAULTS[tested.fault]).exists_on(cell.arch):
        raise SetupError(
            f"the fault {fault.name} exists only on {fault.arch}; use --arch {fault.arch}"
        )
    qemu.prefix(cell.arch)
    if cell.arch != arches.host() or tested:
        layout.for_arch(layout.LAYER, cell.arch)
    settings = [*(tested.settings if tested else []), *options.settings]
    if variable := modes.overridden(cell.mode, settings):
        raise SetupError(f"--mode {cell.mode} sets {variable}, and so do your settings; drop one")


def _refuse_other_architecture(tested: Subject) -> None:
    actual = arches.of_file(tested.library)
    if actual not in (None, tested.arch):
        raise SetupError(
            f"{short_path(tested.library)} is a library for {actual}, which the {tested.arch}"
            f" runtime cannot load; name your {tested.arch} build, or write ${{arch}} in the path"
            " for a build of each"
        )


def _runtime_of(cell: Cell, *, among_others: bool) -> Runtime:
    found = cell.given or dotnet.installed(cell.wanted, cell.arch)
    if found is None:
        from corcheck import runtime_packs  # its imports are slow

        found = runtime_packs.get(cell.wanted, cell.arch)
    return dataclasses.replace(
        found, mode=cell.mode, label=cell.label, arguments=cell.arguments, among_others=among_others
    )


def _prove(runtime: Runtime, options: Options) -> None:
    facts = {"MAJOR": str(runtime.major), "ARCH": runtime.arch, "MODES": runtime.mode}
    settings = [(f"HARNESS_{name}", value) for name, value in facts.items()]
    check = Check(Path("preflight"), app="Harness.Cell", settings=settings)
    with tempfile.TemporaryDirectory(prefix="corcheck-") as scratch:
        patient = dataclasses.replace(options, timeout=None, subject=None)
        run = app.run(check, patient, runtime, Path(scratch, "run"), profiled=False)
        if run.findings:
            said = [*(finding.message for finding in run.findings), run.last_output()]
            raise SetupError(
                f"{runtime} in {runtime.host.parent} cannot run an app, even with no profiler:"
                f" {'; '.join(filter(None, said))}"
            )
