"""Lays a runtime pack out as an installation, taking nothing in the archive on trust."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from corcheck.base.text import clipped
from corcheck.model.cell import Platform
from corcheck.runtimes import cache, dotnet, stand_in
from corcheck.runtimes.web import Unavailable

_MAX_BYTES = 2 << 30
_MAX_FILES = 2000
_MAX_MANIFEST_BYTES = 1 << 20
_CHUNK_BYTES = 1 << 18
_ENCRYPTED = 1  # among a member's flags


def package_name(platform: Platform, framework: str = dotnet.FRAMEWORKS) -> str:
    return f"{Path(framework).name.lower()}.runtime.{platform.rid}"


def unpack(
    package: Path, version: str, platform: Platform, root: Path, framework: str = dotnet.FRAMEWORKS
) -> None:
    try:
        with zipfile.ZipFile(package) as archive:
            _check_identity(archive, f"{package_name(platform, framework)} {version}")
            _write_files(archive, version, platform, root, framework)
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        NotImplementedError,
        ValueError,
        LookupError,
        ElementTree.ParseError,
    ) as error:
        raise Unavailable(f"the package is damaged: {clipped(str(error))}") from None
    if framework == dotnet.FRAMEWORKS:
        found = dotnet.in_root(root)
        resolver = root / stand_in.RESOLVERS / version / stand_in.resolver(platform)
        is_whole = found and found.platform == platform and resolver.exists()
    else:
        is_whole = (root / framework / version / f"{Path(framework).name}.deps.json").exists()
    if not is_whole:
        raise Unavailable(f"the package is no runtime for {platform.rid}")


def _check_identity(archive: zipfile.ZipFile, wanted: str) -> None:
    """A signature covers the manifest but not the file's name, so an old pack could pose as new."""
    for member in archive.infolist():
        if not re.fullmatch(r"[^/]+\.nuspec", member.filename, re.I):
            continue
        if member.file_size > _MAX_MANIFEST_BYTES:
            raise ValueError(f"its manifest is larger than {_MAX_MANIFEST_BYTES >> 20} MiB")
        manifest = ElementTree.fromstring(b"".join(_contents(archive, member)))
        parts = (manifest.findtext(f"{{*}}metadata/{{*}}{tag}", "") for tag in ("id", "version"))
        found = " ".join(part.strip().partition("+")[0] for part in parts)
        if found.lower() != wanted:
            raise Unavailable(f"the package says that it is {clipped(found)}, not {wanted}")


def _write_files(
    archive: zipfile.ZipFile, version: str, platform: Platform, root: Path, framework: str
) -> None:
    folder = rf"runtimes/{platform.rid}/(?:native|lib/net[0-9.]+)"
    ours = re.compile(rf"{folder}/(\w[\w.+-]{{0,200}})", re.ASCII)
    members = {m[1]: each for each in archive.infolist() if (m := ours.fullmatch(each.filename))}
    if len(members) > _MAX_FILES:
        raise Unavailable(f"the package has more than {_MAX_FILES} files")
    if sum(member.file_size for member in members.values()) > _MAX_BYTES:
        raise Unavailable(f"the package unpacks to more than {_MAX_BYTES >> 30} GiB")
    for name, member in members.items():
        home = root / (stand_in.RESOLVERS if name == stand_in.resolver(platform) else framework)
        (home / version).mkdir(parents=True, exist_ok=True)
        contents = _contents(archive, member)
        cache.keep(contents, home / version / name, executable=name == "createdump")


def _contents(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    is_usual = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if member.flag_bits & _ENCRYPTED or not is_usual:
        raise ValueError(f"{member.filename} is encrypted, or packed as NuGet never packs")
    with archive.open(member) as packed:
        while chunk := packed.read(_CHUNK_BYTES):
            yield chunk
