"""Starts an app with its subject's sanitizers, and reads what they left.

libcorcheck_sanitizing.so carries this out, in each .NET process of the app and in no other.
"""

import itertools
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from corcheck.base.text import clipped
from corcheck.model.sanitizer import NAMES, Sanitized
from corcheck.product import layout
from corcheck.sanitizers import findings, options, reports, runtimes
from corcheck.sanitizers.build import Build
from corcheck.system import host, linker, qemu

_OURS = "CORCHECK_SANITIZER_"
_FILES = "sanitizer-"
_MOST_REPORTS = 20_000  # in one process
_STATUS_AT_DEATH = 1
_FAILURE = re.compile(r"FATAL|CHECK failed|ERROR|failed to|ABORTING|incompatible")
_ADDRESS_SPACE = (
    "If the sanitizer could not map its memory, lift any `ulimit -v`, and run"
    " `sysctl vm.mmap_rnd_bits=28` or let the container call personality()."
)


def variables(
    subject: Build,
    given: Mapping[str, str],
    arch: str,
    directory: Path,
    *,
    ahead: Sequence[Path] = (),
    preferred: Mapping[str, Mapping[str, str]] = {},
    abort: bool = False,
) -> dict[str, str]:
    """GIVEN, with what the sanitizers need. AHEAD are our libraries that must precede them."""
    ours = [*ahead, layout.for_arch(layout.SANITIZING, arch)]
    paths = [linker.preloadable(each, directory) for each in (*ours, *subject.runtimes)]
    log = directory / f"{_FILES}log"
    added = options.additions(subject.kinds, given, log, preferred, abort=abort)
    result = dict(given) | {f"{_OURS}{name}": value for name, value in added.items()}
    result[f"{_OURS}FILES"] = str(directory / _FILES)
    result[f"{_OURS}RUNTIMES"] = ":".join(paths[len(ours) :])
    if arch != host.arch():  # an emulated program cannot start itself again
        result |= {name: f"{given.get(name, '')}:{value}" for name, value in added.items()}
        result |= qemu.for_guest({linker.PRELOAD: ":".join(paths)})
        return result | {f"{_OURS}APPLIED": "0"}

    result[f"{_OURS}{linker.PRELOAD}"] = ":".join(paths)
    # A runtime that the user preloads would otherwise be in every program, without our options.
    others = [each for each in linker.preloaded(given) if not runtimes.kind_of(each)]
    return result | {linker.PRELOAD: ":".join([*others, paths[len(ahead)]])}


def read(
    subject: Build, directory: Path, pid: int, status: int | None, *, loaded: bool
) -> Sanitized:
    stray: list[str] = []
    logs = sorted(directory.glob(f"{_FILES}log-*.{pid}"))
    said = itertools.chain.from_iterable(reports.parse(_lines(log), stray) for log in logs)
    found, foreign = findings.of(itertools.islice(said, _MOST_REPORTS), subject)
    died = (directory / f"{_FILES}died.{pid}").exists()
    # A runtime that is linked into the subject leaves no such note.
    died |= bool(found) and not subject.runtimes and status == _STATUS_AT_DEATH
    names = " and ".join(NAMES[kind] for kind in subject.kinds)

    failures = [line for line in stray if _FAILURE.search(line)]
    trouble = ""
    if next(said, None):
        trouble = f"{names} made more than {_MOST_REPORTS:,} reports; the rest were not read"
    elif (died or failures) and not found and foreign:
        last = foreign[-1].head
        trouble = f"{names} ended the app at a report that is not about the profiler: {last}" * died
    elif (died or failures) and not found:
        cause = clipped(" ".join(failures or stray) or "it gave no reason", 600)
        hint = f"\n{_ADDRESS_SPACE}" if re.search(r"mapping|[Ss]hadow|ulimit", cause) else ""
        trouble = f"{names} could not run: {cause}{hint}"
    elif loaded and not (directory / f"{_FILES}ready.{pid}").exists():
        trouble = (
            f"{names} was not set up in this process, which does not look like a .NET host"
            f" or has changed {linker.PRELOAD}"
        )
    return Sanitized(subject.kinds, tuple(found), died and bool(found), trouble)


def _lines(log: Path) -> Iterator[str]:
    with log.open("rb") as stream:
        yield from map(os.fsdecode, stream)
