"""Starts an app with its subject's sanitizers, and reads what they left.

libcorcheck_sanitizing.so carries this out, in each .NET process of the app and in no other.
"""

import itertools
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from corcheck.base.text import clipped
from corcheck.model.cell import Platform
from corcheck.model.sanitizer import ADDRESS, NAMES, Sanitized
from corcheck.product import layout
from corcheck.sanitizers import findings, options, reports, runtimes
from corcheck.sanitizers.build import Build
from corcheck.sanitizers.reports import Report
from corcheck.system import host, linker, qemu

_OURS = "CORCHECK_SANITIZER_"
_FILES = "sanitizer-"
_MOST_REPORTS = 20_000  # in one process
_STATUS_AT_DEATH = 1
_FAILURE = re.compile(r"FATAL|CHECK failed|ERROR|failed to|ABORTING|incompatible")
_ASAN_ENDS = "==ABORTING"
_ENDING = re.compile(rf"FATAL: |CHECK failed|{_ASAN_ENDS}")
# Under QEMU, ASan covers 39 bits of address space. The GC's usual 256 GB would use up the rest.
_EMULATED_HEAP = {"DOTNET_GCRegionRange": f"{32 << 30:#x}"}
_ADDRESS_SPACE = (
    "If the sanitizer could not map its memory, lift any `ulimit -v`, and run"
    " `sysctl vm.mmap_rnd_bits=28` or let the container call personality()."
)


def variables(
    subject: Build,
    given: Mapping[str, str],
    platform: Platform,
    directory: Path,
    *,
    ahead: Sequence[Path] = (),
    preferred: Mapping[str, Mapping[str, str]] = {},
    abort: bool = False,
) -> dict[str, str]:
    """GIVEN, with what the sanitizers need. AHEAD are our libraries that must precede them."""
    ours = [*ahead, layout.for_platform(layout.SANITIZING, platform)]
    paths = [linker.preloadable(each, directory) for each in (*ours, *subject.runtimes)]
    log = directory / f"{_FILES}log"
    added = options.additions(subject.kinds, given, log, preferred, abort=abort)
    result = dict(given) | {f"{_OURS}{name}": value for name, value in added.items()}
    result[f"{_OURS}FILES"] = str(directory / _FILES)
    result[f"{_OURS}RUNTIMES"] = ":".join(paths[len(ours) :])
    if platform.arch != host.arch():  # an emulated program cannot start itself again
        result |= {name: f"{given.get(name, '')}:{value}" for name, value in added.items()}
        result |= qemu.for_guest({linker.PRELOAD: ":".join(paths)})
        heap = _EMULATED_HEAP if ADDRESS in subject.kinds else {}
        return heap | result | {f"{_OURS}APPLIED": "0"}

    result[f"{_OURS}{linker.PRELOAD}"] = ":".join(paths)
    # A runtime that the user preloads would otherwise be in every program, without our options.
    others = [each for each in linker.preloaded(given) if not runtimes.kind_of(each)]
    return result | {linker.PRELOAD: ":".join([*others, paths[len(ahead)]])}


def read(
    subject: Build, directory: Path, pid: int, status: int | None, *, loaded: bool
) -> Sanitized:
    stray: list[str] = []
    logs = sorted(directory.glob(f"{_FILES}log-*.{pid}"))
    unread = itertools.chain.from_iterable(reports.parse(_lines(log), stray) for log in logs)
    said = list(itertools.islice(unread, _MOST_REPORTS))
    found, foreign = findings.of(said, subject)
    died = (directory / f"{_FILES}died.{pid}").exists()
    # A runtime that is linked into the subject leaves no such note.
    died |= bool(found) and not subject.runtimes and status == _STATUS_AT_DEATH
    is_ready = (directory / f"{_FILES}ready.{pid}").exists()
    names = " and ".join(NAMES[kind] for kind in subject.kinds)

    last_words = [line for log in logs for line in _lines(log) if died and _ENDING.search(line)]
    fatal = _fatal_report(said, last_words) if died else None
    failures = dict.fromkeys(filter(_FAILURE.search, map(str.strip, [*stray, *last_words])))
    trouble = ""
    if next(unread, None):
        trouble = f"{names} made more than {_MOST_REPORTS:,} reports; the rest were not read"
    elif fatal and fatal in foreign:
        trouble = f"{names} ended the app at a report that is not about the profiler: {fatal.head}"
    elif not fatal and (died or (failures and not is_ready)):
        cause = clipped(" ".join(failures or stray) or "it gave no reason", 600)
        hint = f"\n{_ADDRESS_SPACE}" if re.search(r"mapping|[Ss]hadow|ulimit", cause) else ""
        trouble = f"{names} could not run: {cause}{hint}"
    elif loaded and not is_ready:
        trouble = (
            f"{names} was not set up in this process, which does not look like a .NET host"
            f" or has changed {linker.PRELOAD}"
        )
    return Sanitized(subject.kinds, tuple(found), died and not trouble, trouble)


def _fatal_report(said: Sequence[Report], last_words: Sequence[str]) -> Report | None:
    """None if a sanitizer itself broke. Only ASan says that it is ending the process."""
    if any(_ASAN_ENDS not in line for line in last_words):
        return None
    is_asans = bool(last_words)
    return next((each for each in reversed(said) if (each.sanitizer == ADDRESS) == is_asans), None)


def _lines(log: Path) -> Iterator[str]:
    with log.open("rb") as stream:
        yield from map(os.fsdecode, stream)
