"""Fetches Microsoft's runtime packs into a cache, each laid out as an installation.

A pack is unpacked beside its place and then renamed, so the cache never holds a part of one.
"""

import contextlib
import os
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

from corcheck.base.errors import SetupError, cause_of
from corcheck.base.text import one_line
from corcheck.runtimes import dotnet, nuget
from corcheck.runtimes.dotnet import Runtime
from corcheck.system import files, host

CACHE_VARIABLE = "CORCHECK_CACHE"

_UNFINISHED = ".unfinished"
_MAX_UNPACKED_BYTES = 2 << 30
_PROGRESS_STEPS = 10
_BYTES_PER_STEP = 4 << 20  # if the total is unknown


def cache() -> Path:
    if chosen := os.environ.get(CACHE_VARIABLE):
        return Path(chosen).absolute() / "runtimes"
    return host.caches() / "corcheck/runtimes"


def get(wanted: str, arch: str) -> Runtime:
    """WANTED is a major version or a whole one. The network is used only if the cache has none."""
    if runtime := _cached(wanted, arch):
        return runtime
    try:
        with _exclusive() as scratch:
            return _cached(wanted, arch) or _fetch(wanted, arch, scratch)
    except OSError as error:
        raise SetupError(
            f"cannot keep .NET {wanted} for {arch} in the cache: {cause_of(error)};"
            f" set {CACHE_VARIABLE} to a directory with room that you may write to"
        ) from None


def _cached(wanted: str, arch: str) -> Runtime | None:
    found = (dotnet.in_root(root, wanted) for root in cache().glob(f"{host.runtime_id(arch)}-*"))
    by_version = {runtime.version: runtime for runtime in found if runtime}
    return by_version.get(dotnet.newest(_releases(list(by_version), wanted), wanted) or "")


def _releases(versions: list[str], wanted: str) -> list[str]:
    """A preview is used only if it is named."""
    return [version for version in versions if "-" not in version or version == wanted]


@contextlib.contextmanager
def _exclusive() -> Iterator[Path]:
    """Holds the cache's lock, and gives an empty directory in it."""
    scratch = cache() / _UNFINISHED
    cache().mkdir(parents=True, exist_ok=True)
    with files.locked(cache() / ".lock"):
        shutil.rmtree(scratch, ignore_errors=True)  # of a run that was killed
        scratch.mkdir()
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _fetch(wanted: str, arch: str, scratch: Path) -> Runtime:
    problems = []
    for source in nuget.sources():
        try:
            return _fetch_from(source, wanted, arch, scratch)
        except nuget.Unavailable as problem:
            problems.append(f"{nuget.without_password(source)}: {problem}")
    cause = "; ".join(problems) or "no .NET SDK is here to name a NuGet source"
    package = f"dotnet-runtime-{wanted.partition('.')[0]}.0"
    raise SetupError(
        f".NET {wanted} for {arch} is not installed, and cannot be fetched ({cause}); set"
        f" {nuget.SOURCE_VARIABLE} to a feed or a folder that has {_name(arch)}, install {package},"
        " or give --runtime the path of an installation"
    )


def _name(arch: str) -> str:
    return f"microsoft.netcore.app.runtime.{host.runtime_id(arch)}"


def _fetch_from(source: str, wanted: str, arch: str, scratch: Path) -> Runtime:
    offered = {package.version: package for package in nuget.packages(source, _name(arch))}
    version = dotnet.newest(_releases(list(offered), wanted), wanted)
    if version is None:
        raise nuget.Unavailable(f"it has no version {wanted}")
    unpacked = Path(tempfile.mkdtemp(dir=scratch)) / "root"
    with tempfile.TemporaryFile(dir=scratch) as archive:
        with _progress(f"fetching .NET {version} for {arch} into {cache()}") as progress:
            nuget.download(offered[version], archive, progress)
        try:
            _unpack(zipfile.ZipFile(archive), version, arch, unpacked)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
            raise nuget.Unavailable(f"the package is damaged: {error}") from None

    root = cache() / f"{host.runtime_id(arch)}-{version}"
    shutil.rmtree(root, ignore_errors=True)  # it has no runtime, or it would have been found
    unpacked.rename(root)
    return Runtime(root / "dotnet", version, arch)


def _unpack(archive: zipfile.ZipFile, version: str, arch: str, root: Path) -> None:
    ours = re.compile(rf"runtimes/{host.runtime_id(arch)}/(?:native|lib/net[0-9.]+)/(\w[\w.+-]*)")
    members = {m[1]: each for each in archive.infolist() if (m := ours.fullmatch(each.filename))}
    if sum(member.file_size for member in members.values()) > _MAX_UNPACKED_BYTES:
        raise nuget.Unavailable(f"the package unpacks to more than {_MAX_UNPACKED_BYTES >> 30} GiB")
    for name, member in members.items():
        home = "host/fxr" if name == dotnet.RESOLVER else dotnet.FRAMEWORKS
        (root / home / version).mkdir(parents=True, exist_ok=True)
        with archive.open(member) as packed, (root / home / version / name).open("wb") as file:
            shutil.copyfileobj(packed, file)
            if name == "createdump":
                os.chmod(file.name, 0o755)
            file.flush()
            os.fsync(file.fileno())  # or a power cut could leave the name without the contents
    found = dotnet.in_root(root)
    if found is None or found.arch != arch or dotnet.RESOLVER not in members:
        raise nuget.Unavailable(f"the package is no runtime for {host.runtime_id(arch)}")


@contextlib.contextmanager
def _progress(title: str) -> Iterator[Callable[[int, int], None]]:
    """One growing line, which reads as well in a log as on a terminal."""
    steps_shown = 0

    def show(done: int, total: int) -> None:
        nonlocal steps_shown
        steps = done * _PROGRESS_STEPS // total if total else done // _BYTES_PER_STEP
        if steps > steps_shown:
            steps_shown = steps
            figure = f"{steps * 100 // _PROGRESS_STEPS}%" if total else f"{done >> 20} MiB"
            print(f" {figure}", end="", file=sys.stderr, flush=True)

    print(f"corcheck: {one_line(title)}:", end="", file=sys.stderr, flush=True)
    try:
        yield show
    finally:
        print(file=sys.stderr, flush=True)
