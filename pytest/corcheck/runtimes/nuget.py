"""Reads packages from the user's NuGet sources: feeds of protocol 3, and folders."""

import contextlib
import http.client
import json
import os
import re
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from corcheck.base.errors import cause_of
from corcheck.runtimes import dotnet

SOURCE_VARIABLE = "CORCHECK_NUGET_SOURCE"
MAX_PACKAGE_BYTES = 512 << 20

_ENABLED_SOURCE = re.compile(r"^E[A-Z]* (.+?)\r?$", re.M)
_SILENCE_SECONDS = 30
_MAX_JSON_BYTES = 8 << 20
_CHUNK_BYTES = 1 << 18


class Unavailable(Exception):
    """The message says what went wrong with one source."""


@dataclass(frozen=True)
class Package:
    version: str
    location: str | Path  # a URL, or a file


def sources() -> list[str]:
    """Asking the SDK honours the user's NuGet.Config, and so their mirror."""
    if chosen := os.environ.get(SOURCE_VARIABLE):
        return [chosen]
    listings = (
        dotnet.ask(h, "nuget", "list", "source", "--format", "short") for h in dotnet.hosts()
    )
    return _ENABLED_SOURCE.findall(next(filter(None, listings), ""))


def without_password(source: str) -> str:
    return re.sub(r"(?<=://)[^/]*@", "", source)


def packages(source: str, name: str) -> list[Package]:
    if not source.startswith(("http://", "https://")):
        return _in_folder(Path(source), name)
    if without_password(source) != source:
        raise Unavailable("a source with a password is not supported")
    try:
        resources = _read_json(source)["resources"]
        base = next(r["@id"] for r in resources if r["@type"] == "PackageBaseAddress/3.0.0")
        if not base.startswith(("http://", "https://")):
            raise ValueError(base)
        home = f"{base.rstrip('/')}/{name}"
        versions = _read_json(f"{home}/index.json")["versions"]
        return [Package(v.lower(), f"{home}/{v}/{name}.{v}.nupkg") for v in versions]
    except (ValueError, LookupError, TypeError, AttributeError, StopIteration):
        raise Unavailable("its answer is not that of a NuGet feed of protocol 3") from None


def download(package: Package, to: IO[bytes], progress: Callable[[int, int], None]) -> None:
    """PROGRESS is given the bytes so far, and their total or 0."""
    with _opened(package.location) as (stream, total):
        done = 0
        while max(done, total) <= MAX_PACKAGE_BYTES and (chunk := stream.read(_CHUNK_BYTES)):
            done += to.write(chunk)
            progress(done, total)
    if max(done, total) > MAX_PACKAGE_BYTES:
        raise Unavailable(f"the package is larger than {MAX_PACKAGE_BYTES >> 20} MiB")
    if done < total:
        raise Unavailable(f"the download stopped after {done:,} of {total:,} bytes")


def _in_folder(folder: Path, name: str) -> list[Package]:
    if not folder.is_dir():
        raise Unavailable("there is no such directory")
    files = [*folder.glob("*.nupkg"), *folder.glob(f"{name}/*/*.nupkg")]
    ours = [file for file in files if file.name.lower().startswith(f"{name}.")]
    return [Package(file.stem[len(name) + 1 :].lower(), file) for file in ours]


def _read_json(url: str) -> Any:
    with _opened(url) as (stream, _):
        return json.loads(stream.read(_MAX_JSON_BYTES))


@contextlib.contextmanager
def _opened(location: str | Path) -> Iterator[tuple[IO[bytes], int]]:
    try:
        if isinstance(location, Path):
            with location.open("rb") as file:
                yield file, location.stat().st_size
        else:
            with urllib.request.urlopen(location, timeout=_SILENCE_SECONDS) as response:
                yield response, response.length or 0
    except urllib.error.HTTPError as error:
        raise Unavailable(f"HTTP status {error.code} for {error.filename}") from None
    except urllib.error.URLError as error:
        cause = error.reason
        raise Unavailable(cause if isinstance(cause, str) else _described(cause)) from None
    except (OSError, http.client.HTTPException) as error:
        raise Unavailable(_described(error)) from None


def _described(error: BaseException) -> str:
    return cause_of(error) if isinstance(error, OSError) else repr(error)
