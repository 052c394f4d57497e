"""Reads packages from a NuGet source: a feed of protocol 3, or a folder."""

import contextlib
import http.client
import json
import re
import urllib.parse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from corcheck.runtimes import dotnet, web
from corcheck.runtimes.nuget_config import Source
from corcheck.runtimes.web import Unavailable

MAX_PACKAGE_BYTES = 512 << 20

_MAX_JSON_BYTES = 8 << 20
_CHUNK_BYTES = 1 << 18


@dataclass(frozen=True)
class Package:
    version: str
    location: str | Path  # a URL, or a file
    source: Source


@dataclass(frozen=True)
class Download:
    size: int  # 0 if it is not known
    chunks: Iterator[bytes]


def packages(source: Source, name: str) -> list[Package]:
    """NAME is in lower case."""
    scheme, is_url, rest = source.location.partition("://")
    if not is_url:
        return _in_folder(source, Path(source.location), name)
    if scheme.lower() != "file":
        return _in_feed(source, name)
    machine, _, path = rest.partition("/")
    if machine.lower() not in ("", "localhost"):
        raise Unavailable("a folder on another machine is not supported; write file:///PATH")
    return _in_folder(source, Path("/", urllib.parse.unquote(path)), name)


@contextlib.contextmanager
def download(package: Package) -> Iterator[Download]:
    """Only the source's failures become Unavailable, and not those of the caller's own writing."""
    with _opened(package.location, package.source, MAX_PACKAGE_BYTES, "the package") as opened:
        yield opened


def check_signature(package: Path) -> None:
    """The SDK holds it to the trustedSigners of the NuGet.Config files."""
    demand = "NuGet.Config sets signatureValidationMode to require"
    sdk = next((each for each in dotnet.hosts() if dotnet.ask(each, "--list-sdks")), None)
    ran = sdk and dotnet.run(sdk, "nuget", "verify", "--all", str(package))
    if not ran:
        raise Unavailable(f"{demand}, and no .NET SDK is here to verify the package")
    if ran.returncode != 0:
        said = (ran.stdout + ran.stderr).decode(errors="replace")
        causes = re.findall(r"error: (NU[0-9]+: .*)", said) or said.strip().splitlines()[:1]
        raise Unavailable(f"{demand}, and `dotnet nuget verify` failed: {' '.join(causes[:1])}")


def _in_feed(source: Source, name: str) -> list[Package]:
    try:
        resources = _read_json(source.location, source)["resources"]
        base = next(r["@id"] for r in resources if r["@type"] == "PackageBaseAddress/3.0.0")
        home = f"{base.rstrip('/')}/{name}"
        versions = [v.lower() for v in _read_json(f"{home}/index.json", source)["versions"]]
    except (ValueError, LookupError, TypeError, AttributeError, StopIteration, RecursionError):
        raise Unavailable("its answer is not that of a NuGet feed of protocol 3") from None
    return [Package(v, f"{home}/{v}/{name}.{v}.nupkg", source) for v in versions]


def _in_folder(source: Source, folder: Path, name: str) -> list[Package]:
    """Packages lie in the folder itself, one level down, or in NAME/VERSION."""
    try:
        if not folder.is_dir():
            raise Unavailable("there is no such directory")
        files = [*folder.iterdir(), *folder.glob("*/*.nupkg"), *folder.glob(f"{name}/*/*.nupkg")]
        ours = re.compile(rf"{re.escape(name)}\.(.+)\.nupkg")
        named = ((ours.fullmatch(file.name.lower()), file) for file in files)
        return [
            Package(match[1], file, source) for match, file in named if match and file.is_file()
        ]
    except OSError as error:
        raise Unavailable(web.described(error)) from None


def _read_json(url: str, source: Source) -> Any:
    with _opened(url, source, _MAX_JSON_BYTES, "its index") as opened:
        return json.loads(b"".join(opened.chunks))


@contextlib.contextmanager
def _opened(location: str | Path, source: Source, limit: int, what: str) -> Iterator[Download]:
    stream: IO[bytes]
    if isinstance(location, Path):
        with _blaming_the_source():
            size, stream = location.stat().st_size, location.open("rb")
    else:
        stream = response = web.get(location, allow_http=source.allows_http)
        size = response.length or 0
    with stream:
        yield Download(size, _chunks(stream, size, limit, what))


def _chunks(stream: IO[bytes], size: int, limit: int, what: str) -> Iterator[bytes]:
    done = 0
    with _blaming_the_source():
        while max(done, size) <= limit and (chunk := stream.read(_CHUNK_BYTES)):
            done += len(chunk)
            yield chunk
    if max(done, size) > limit:
        raise Unavailable(f"{what} is larger than {limit >> 20} MiB")
    if done < size:
        raise Unavailable(f"the download stopped after {done:,} of {size:,} bytes")


@contextlib.contextmanager
def _blaming_the_source() -> Iterator[None]:
    try:
        yield
    except (OSError, http.client.HTTPException) as error:
        raise Unavailable(web.described(error)) from None
