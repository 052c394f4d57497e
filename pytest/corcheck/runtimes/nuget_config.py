"""Which NuGet sources may supply a package, by the NuGet.Config files that a restore would read."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from corcheck.base.errors import SetupError
from corcheck.runtimes import dotnet

SOURCE_VARIABLE = "CORCHECK_NUGET_SOURCE"

_NAMES = ("nuget.config", "NuGet.config", "NuGet.Config")  # a directory's first one counts
_MAX_BYTES = 1 << 20


class NoSource(Exception):
    """The message says why no source may supply the package."""


@dataclass(frozen=True)
class Source:
    location: str  # a URL, or a directory
    allows_http: bool = False


@dataclass(frozen=True)
class _Item:
    """A child of one of a file's sections."""

    element: ElementTree.Element
    file: Path

    def attribute(self, name: str) -> str:
        return _attribute(self.element, name)

    def setting(self, name: str) -> str:
        """With each %NAME% that the environment defines replaced."""
        return re.sub(r"%([^%]+)%", lambda m: os.environ.get(m[1], m[0]), self.attribute(name))


class Config:
    def __init__(self) -> None:
        """Reads the files that apply in the current directory."""
        if not (os.environ.get(SOURCE_VARIABLE) or os.path.exists(_users_file())):
            # The SDK writes its default source there when it first looks.
            any(dotnet.ask(program, "nuget", "list", "source") for program in dotnet.hosts())
        self._roots = {file: _parse(file) for file in files()}

    @property
    def requires_signatures(self) -> bool:
        mode = self._section("config", "add").get("signatureValidationMode")
        return mode is not None and mode.setting("value").strip().lower() == "require"

    def sources_for(self, package: str) -> list[Source]:
        """The nearest file's come first."""
        listed = self._sources()
        if chosen := os.environ.get(SOURCE_VARIABLE):
            same = (each for each in listed.values() if each.location == chosen)
            return [Source(chosen, any(each.allows_http for each in same))]
        disabled = self._section("disabledPackageSources", "add")  # whatever the value is
        enabled = {name: source for name, source in listed.items() if name not in disabled}
        if not enabled:
            raise NoSource(
                "NuGet.Config has no source that is enabled"
                if self._roots
                else "there is no NuGet.Config, and no .NET SDK to write one"
            )
        mapped = self._mapped(package)
        if mapped is None:
            return list(enabled.values())
        folded = {name.lower() for name in mapped}
        if allowed := [source for name, source in enabled.items() if name.lower() in folded]:
            return allowed
        if mapped:
            names = ", ".join(mapped)
            raise NoSource(f"packageSourceMapping maps it to {names}, which is no enabled source")
        raise NoSource(f"no pattern in NuGet.Config's packageSourceMapping matches {package}")

    def _sources(self) -> dict[str, Source]:
        nearness = list(self._roots)
        items = self._section("packageSources", "add").items()
        by_folded: dict[str, tuple[str, Source]] = {}
        for name, item in sorted(items, key=lambda pair: nearness.index(pair[1].file)):
            value = item.setting("value")
            location = value if "://" in value else str(item.file.parent / value)
            allows_http = item.setting("allowInsecureConnections").strip().lower() == "true"
            by_folded.setdefault(name.lower(), (name, Source(location, allows_http)))
        return dict(by_folded.values())

    def _mapped(self, package: str) -> list[str] | None:
        """The names of the sources with the most specific pattern. None if there is no mapping."""
        mapping = self._section("packageSourceMapping", "packageSource")
        if not mapping:
            return None
        fits = [
            (fit, item.attribute("key").strip())
            for item in mapping.values()
            for pattern in _children(item.element, "package")
            if (fit := _fit(_attribute(pattern, "pattern"), package)) is not None
        ]
        best = max((fit for fit, _ in fits), default=0)
        return list(dict.fromkeys(name for fit, name in fits if fit == best))

    def _section(self, name: str, tag: str) -> dict[str, _Item]:
        """By key. A nearer item replaces a farther one whole, and <clear/> drops all before it."""
        merged: dict[str, _Item] = {}
        for file, root in reversed(self._roots.items()):
            sections = [each for each in root if _tag(each) == name]
            for element in (each for first in sections[:1] for each in first):
                if _tag(element).lower() == "clear":
                    merged.clear()
                elif _tag(element).lower() == tag.lower():
                    key = _attribute(element, "key")
                    merged[key if tag == "add" else key.lower()] = _Item(element, file)
        return merged


def files() -> list[Path]:
    """The nearest first: the directory's and its parents', the user's, and the machine's."""
    here, user = Path.cwd(), _users_file()
    found = [
        next((folder / name for name in _NAMES if os.path.isfile(folder / name)), None)
        for folder in (here, *here.parents)
    ]
    machine = Path(os.environ.get("NUGET_COMMON_APPLICATION_DATA") or "/etc/opt")
    found += [user, *sorted((user.parent / "config").glob("*.[Cc]onfig"))]
    found += sorted((machine / "NuGet/Config").glob("*.[Cc]onfig"))
    return [file for file in dict.fromkeys(found) if file and os.path.isfile(file)]


def _users_file() -> Path:
    home = os.environ.get("DOTNET_CLI_HOME") or os.path.expanduser("~")
    return Path(home, ".nuget/NuGet/NuGet.Config")


def _fit(pattern: str, package: str) -> int | None:
    """How much of the name the pattern spells out; None if it does not match."""
    prefix, star, _ = pattern.strip().lower().partition("*")
    matches = package.lower().startswith(prefix) if star else package.lower() == prefix
    return len(prefix) if matches else None


def _parse(file: Path) -> ElementTree.Element:
    """A file that cannot be read may forbid what the others allow, so it is never passed over."""
    try:
        with file.open("rb") as stream:
            data = stream.read(_MAX_BYTES + 1)
        if len(data) > _MAX_BYTES:
            raise SetupError(f"{file} is over {_MAX_BYTES >> 20} MiB; is it a NuGet.Config?")
        root = ElementTree.fromstring(data)
    except OSError as error:
        raise SetupError(f"cannot read {file}: {error.strerror}") from None
    except (ElementTree.ParseError, ValueError, LookupError) as error:  # or an unknown encoding
        raise SetupError(f"{file} is not valid XML: {error}") from None
    if _tag(root) != "configuration":
        raise SetupError(f"{file} is no NuGet.Config: its root is not <configuration>")
    return root


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _children(element: ElementTree.Element, tag: str) -> Iterator[ElementTree.Element]:
    return (child for child in element if _tag(child).lower() == tag)


def _attribute(element: ElementTree.Element, name: str) -> str:
    return next((value for key, value in element.items() if key.lower() == name.lower()), "")
