"""Whether a profiler's library suits a platform, as far as its files can show."""

from collections.abc import Mapping
from pathlib import Path

from corcheck.model.cell import WINDOWS, Platform
from corcheck.subjects.cause import Fit
from corcheck.subjects.fit import dlls, libc, library_file
from corcheck.system.binaries import pe


def of(
    library: Path, platform: Platform, variables: Mapping[str, str], *, went_well: bool = False
) -> Fit:
    """What matters only after a failure is left out for an app that WENT_WELL."""
    if platform.os != WINDOWS and not pe.has_magic(library):
        return libc.fit(library, platform, variables)
    if unusable := library_file.examine(library, str(library), platform):
        return Fit((unusable,))
    return dlls.fit(library, platform, variables, wines_too=not went_well)
