"""Fetches Microsoft's runtime packs into a cache, each laid out as an installation.

A pack is unpacked beside its place and then renamed, so the cache never holds a part of one.
"""

import contextlib
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from corcheck.base.errors import SetupError
from corcheck.base.text import one_line
from corcheck.model.cell import Platform
from corcheck.runtimes import cache, dotnet, nuget, nuget_config, unpacking, web
from corcheck.runtimes.dotnet import Runtime
from corcheck.system import files, host

_UNFINISHED = ".unfinished"
_NAMES = {  # of each framework, and of its package in a distribution
    dotnet.FRAMEWORKS: (".NET", "dotnet-runtime"),
    dotnet.WEB_FRAMEWORKS: ("ASP.NET Core", "aspnetcore-runtime"),
}
_PROGRESS_STEPS = 10
_BYTES_PER_STEP = 4 << 20  # if the total is unknown


def directory() -> Path:
    return cache.directory() / "runtimes"


def get(wanted: str, platform: Platform) -> Runtime:
    """WANTED is a major version or a whole one. The network is used only if the cache has none."""
    if runtime := _cached(wanted, platform):
        return runtime
    with _explaining(wanted, platform), _exclusive() as scratch:
        return _cached(wanted, platform) or _fetch(wanted, platform, scratch, dotnet.FRAMEWORKS)


def add_web_framework(runtime: Runtime) -> None:
    """Gives a fetched runtime ASP.NET Core. An installed one is left alone."""
    root = runtime.host.parent
    place = root / dotnet.WEB_FRAMEWORKS
    if root.parent.resolve() == directory().resolve() and not place.exists():
        with _explaining(runtime.version, runtime.platform), _exclusive() as scratch:
            if not place.exists():
                _fetch(runtime.version, runtime.platform, scratch, dotnet.WEB_FRAMEWORKS)


@contextlib.contextmanager
def _explaining(wanted: str, platform: Platform) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SetupError(
            f"cannot keep .NET {wanted} for {platform} in {directory()}: {error.strerror};"
            f" set {cache.VARIABLE} to a directory with room that you may write to"
        ) from None


def _cached(wanted: str, platform: Platform) -> Runtime | None:
    roots = directory().glob(f"{platform.rid}-{wanted}*")
    found = (dotnet.in_root(root, wanted) for root in roots)
    by_version = {runtime.version: runtime for runtime in found if runtime}
    return by_version.get(dotnet.newest(_releases(list(by_version), wanted), wanted) or "")


def _releases(versions: list[str], wanted: str) -> list[str]:
    """A preview is used only if it is named."""
    return [version for version in versions if "-" not in version or version == wanted]


@contextlib.contextmanager
def _exclusive() -> Iterator[Path]:
    """Holds the cache's lock, and gives an empty directory in it."""
    scratch = directory() / _UNFINISHED
    directory().mkdir(parents=True, exist_ok=True)
    with files.locked(directory() / ".lock"):
        shutil.rmtree(scratch, ignore_errors=True)  # of a run that was killed
        scratch.mkdir()
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _fetch(wanted: str, platform: Platform, scratch: Path, framework: str) -> Runtime:
    name, config = unpacking.package_name(platform, framework), nuget_config.Config()
    try:
        sources, problems = config.sources_for(name), []
    except nuget_config.NoSource as problem:
        sources, problems = [], [str(problem)]
    for source in sources:
        try:
            offered = nuget.packages(source, name)
            is_web = framework == dotnet.WEB_FRAMEWORKS
            package = _newest(offered, _runnable_on(wanted, offered) if is_web else wanted)
            root = directory() / f"{platform.rid}-{wanted if is_web else package.version}"
            _install(package, platform, root, scratch, framework, verify=config.requires_signatures)
            return dotnet.at(root, package.version, platform)
        except web.Unavailable as problem:
            problems.append(f"{web.shown(source.location)}: {problem}")
    title, distributed = _NAMES[framework]
    is_own = platform == host.platform()  # a distribution has no package for another
    install = f" install {distributed}-{wanted.partition('.')[0]}.0," * is_own
    raise SetupError(
        f"{title} {wanted} for {platform} is not installed, and cannot be fetched"
        f" ({'; '.join(problems)});"
        f" set {nuget_config.SOURCE_VARIABLE} to a feed or a folder that has {name},{install}"
        " or give --runtime the path of an installation"
    )


def _newest(packages: list[nuget.Package], wanted: str) -> nuget.Package:
    offered = {package.version: package for package in packages}
    version = dotnet.newest(_releases(list(offered), wanted), wanted)
    if version is None:
        raise web.Unavailable(_why_none(list(offered), wanted))
    return offered[version]


def _runnable_on(version: str, packages: list[nuget.Package]) -> str:
    """A feed may get ASP.NET Core later than the runtime, and an earlier patch of it will do."""
    offered = _releases([package.version for package in packages], version)
    earlier = [each for each in offered if dotnet.newest([each, version]) == version]
    return dotnet.newest(earlier, version.partition(".")[0]) or version


def _why_none(versions: list[str], wanted: str) -> str:
    if preview := dotnet.newest(versions, wanted):
        return f"it has only previews of {wanted}; to try the newest, use --runtime {preview}"
    latest = dotnet.newest(versions, wanted.partition(".")[0]) or dotnet.newest(versions)
    return f"it has no version {wanted}" + (f", but has {latest}" if latest else "")


def _install(
    package: nuget.Package,
    platform: Platform,
    root: Path,
    scratch: Path,
    framework: str,
    *,
    verify: bool,
) -> None:
    title = f"fetching {_NAMES[framework][0]} {package.version} for {platform} into {directory()}"
    with tempfile.TemporaryDirectory(dir=scratch) as private:
        archive, unpacked = Path(private, "runtime.nupkg"), Path(private, "root")
        with nuget.download(package) as download, archive.open("wb") as file:
            _copy_with_progress(download, file, title)
        if verify:
            nuget.check_signature(archive)
        unpacking.unpack(archive, package.version, platform, unpacked, framework)
        part = "" if framework == dotnet.FRAMEWORKS else framework
        shutil.rmtree(root / part, ignore_errors=True)  # what is there was of no use
        (unpacked / part).rename(root / part)


def _copy_with_progress(download: nuget.Download, file: IO[bytes], title: str) -> None:
    """One growing line, which reads as well in a log as on a terminal."""
    done, total, steps_shown = 0, download.size, 0
    print(f"corcheck: {one_line(title)}:", end="", file=sys.stderr, flush=True)
    try:
        for chunk in download.chunks:
            done += file.write(chunk)
            steps = done * _PROGRESS_STEPS // total if total else done // _BYTES_PER_STEP
            if steps > steps_shown:
                steps_shown = steps
                figure = f"{steps * 100 // _PROGRESS_STEPS}%" if total else f"{done >> 20} MiB"
                print(f" {figure}", end="", file=sys.stderr, flush=True)
    finally:
        print(file=sys.stderr, flush=True)
