"""With no path variable, the runtime on Windows looks a profiler's CLSID up in the registry."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from corcheck.model.cell import Platform
from corcheck.runtimes import registry
from corcheck.runtimes.lookup import CLSID, PATH, Lookup
from corcheck.subjects import activation
from corcheck.subjects.cause import Cause

_CLASSES = r"HKLM\Software\Classes"
_USERS_CLASSES = r"HKCU\Software\Classes"
_CLASSES_32 = rf"{_CLASSES}\Wow6432Node"
_SET_PATH = f"Set {PATH}, which wins over the registry."

Variables = Mapping[str, str]


@dataclass(frozen=True)
class Registration:
    library: str  # the path that is meant, as it is written; empty if there is none
    cause: Cause  # only a note if the runtime does find the path


def of(variables: Variables, lookup: Lookup, platform: Platform) -> Registration | None:
    """None unless the runtime would ask the registry."""
    identity = activation.intended_clsid(lookup.value(variables, CLSID))
    if not (platform.has_registry and identity) or lookup.path(variables):
        return None
    unset = activation.unset_path(variables, lookup)

    def found(library: str, news: str, fix: str, *, is_note: bool = False) -> Registration:
        return Registration(library, Cause("load.no-path", f"{unset}, {news}", fix, is_note))

    if entry := _server(platform, _CLASSES, identity):
        if entry.expands:
            news = f"and the registry has {entry.text} as REG_EXPAND_SZ, which the runtime ignores"
            return found("", news, f"Register the whole path as REG_SZ. Or else: {_SET_PATH}")
        news = f"so the runtime takes {entry.text} from {_key(_CLASSES, identity)}"
        fix = (
            f"This works only where the DLL is registered, and no other agent has left a {PATH}."
            " Setting that variable is safer; `run` and `exec` do so."
        )
        return found(entry.text, news, fix, is_note=True)
    if entry := _server(platform, _USERS_CLASSES, identity):
        news = (
            f"and {identity} is registered only in HKCU, which the runtime ignores in an elevated"
            " process, such as a service or any process under Wine"
        )
        return found(entry.text, news, f"Register it in {_CLASSES}. Or else: {_SET_PATH}")
    if entry := _server(platform, _CLASSES_32, identity):
        news = f"and {identity} is registered only for 32-bit processes, as {entry.text}"
        return found(
            "", news, f"Register the x64 DLL with a 64-bit installer. Or else: {_SET_PATH}"
        )
    return found("", f"and the registry has no {_key(_CLASSES, identity)}", "")


def overridden(variables: Variables, lookup: Lookup, platform: Platform) -> Sequence[Cause]:
    """A path variable wins, even one that was meant for another profiler."""
    identity, path = (
        activation.intended_clsid(lookup.value(variables, CLSID)),
        lookup.path(variables),
    )
    if not (platform.has_registry and identity and path):
        return []
    entry = _server(platform, _CLASSES, identity)
    if not entry or activation.same_file(entry.text, path):
        return []
    name = lookup.path_name(variables)
    message = f"{name}='{path}' wins over {entry.text}, which the registry has for {identity}"
    return [Cause("load.path-overridden", message, f"To use the registered DLL, unset {name}.")]


def with_clsid(variables: Variables, lookup: Lookup, platform: Platform) -> dict[str, str]:
    """On Windows the runtime also takes a ProgID, which is here replaced by its CLSID."""
    written = lookup.value(variables, CLSID).replace('"', "")
    may_be_name = platform.has_registry and written and not activation.intended_clsid(written)
    entry = registry.default(platform, rf"{_CLASSES}\{written}\CLSID") if may_be_name else None
    return {**variables, **({lookup.name(variables, CLSID): entry.text} if entry else {})}


def _key(classes: str, identity: str) -> str:
    return rf"{classes}\CLSID\{identity}\InprocServer32"


def _server(platform: Platform, classes: str, identity: str) -> registry.Value | None:
    return registry.default(platform, _key(classes, identity))
